/** Finds and starts `occt-import-js`, the optional package with Open CASCADE. */
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import { NinuaError } from '../../errors.js';
import type { LoadContext } from '../load-context.js';

export interface OcctWorker {
  postMessage(message: unknown): void;
  terminate(): void;
}

/** One of the files in the package's `dist` folder. */
export async function occtFile(name: string, _context?: LoadContext): Promise<Uint8Array<ArrayBuffer>> {
  // Written inside the call, it would make webpack bundle the whole folder.
  const specifier = `occt-import-js/dist/${name}`;
  try {
    return await readFile(createRequire(import.meta.url).resolve(specifier));
  } catch (cause) {
    throw new NinuaError('UNSUPPORTED', 'STEP and IGES need one more package: npm install occt-import-js', { cause });
  }
}

/** Runs a classic script, in which `port` leads back here. `bytes` bounds its JavaScript heap. */
export function startScript(
  script: string,
  bytes: number,
  onMessage: (message: never) => void,
  onError: (error: unknown) => void,
): OcctWorker {
  const source = `const port = require('node:worker_threads').parentPort;${script}`;
  const resourceLimits = { maxOldGenerationSizeMb: Math.max(64, bytes / 2 ** 20) };
  return new Worker(source, { eval: true, execArgv: [], resourceLimits })
    .on('message', (message) => onMessage(message as never))
    .on('error', onError);
}
