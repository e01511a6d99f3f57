/** A page fetches `occt-import-js`, since a bundler would fail on an import of a package that is not installed. */
import { messageOf, NinuaError } from '../../errors.js';
import type { LoadContext } from '../load-context.js';
import type { OcctWorker } from './occt-library.js';

export async function occtFile(name: string, { choices, signal }: LoadContext): Promise<Uint8Array<ArrayBuffer>> {
  const address = `${(choices?.occtUrl ?? 'node_modules/occt-import-js/dist').replace(/\/$/, '')}/${name}`;
  try {
    const response = await fetch(address, { signal });
    // Many servers answer any unknown address with their front page.
    if (!response.ok || response.headers.get('content-type')?.includes('html')) throw new Error('it is not there');
    return new Uint8Array(await response.arrayBuffer());
  } catch (cause) {
    signal?.throwIfAborted();
    const remedy = 'npm install occt-import-js, serve its dist folder, and give that address as occtUrl';
    throw new NinuaError('UNSUPPORTED', `STEP and IGES need ${name} (${messageOf(cause)}): ${remedy}`, { cause });
  }
}

export function startScript(
  script: string,
  _bytes: number,
  onMessage: (message: never) => void,
  onError: (error: unknown) => void,
): OcctWorker {
  const address = URL.createObjectURL(new Blob(['const port = self;', script], { type: 'text/javascript' }));
  const worker = new Worker(address);
  URL.revokeObjectURL(address);
  worker.onmessage = ({ data }) => onMessage(data as never);
  worker.onerror = ({ message }) => onError(new Error(message ?? 'the page does not allow blob: scripts'));
  return worker;
}
