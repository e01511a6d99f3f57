import { NinuaError } from '../../errors.js';
import type { SideFiles } from '../../formats/files/side-files.js';
import type { Progress } from '../../formats/load-context.js';
import type { SideFile } from './session.js';

export async function request(route: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(route, { signal }).catch((cause) => {
    signal?.throwIfAborted();
    throw new NinuaError('FILE_UNREADABLE', 'the server does not answer; is ninua view still running?', { cause });
  });
  if (!response.ok) throw new NinuaError('FILE_UNREADABLE', await response.text());
  return response;
}

export async function fetchFile(
  route: string,
  name: string,
  signal?: AbortSignal,
  onProgress?: (progress: Progress) => void,
): Promise<File> {
  const { body, headers } = await request(route, signal);
  const [chunks, total] = [[] as BlobPart[], Number(headers.get('content-length'))];
  let done = 0;
  const write = (chunk: Uint8Array<ArrayBuffer>): void => {
    chunks.push(chunk);
    done += chunk.length;
    onProgress?.({ stage: 'read', done, total });
  };
  await body?.pipeTo(new WritableStream({ write }));
  return new File(chunks, name);
}

/** The server finds side files exactly as `ninua render` does. It is asked only if the model has any. */
export function servedSideFiles(signal: AbortSignal): SideFiles {
  let listing: Promise<SideFile[]> | undefined;
  return {
    async read(reference) {
      listing ??= request('side-files', signal).then((response) => response.json());
      const files = await listing;
      const index = files.findIndex((file) => file.reference === reference);
      const problem = index < 0 ? ({ code: 'FILE_NOT_FOUND', message: 'no such file' } as const) : files[index].problem;
      if (problem) throw new NinuaError(problem.code, problem.message);
      return new Uint8Array(await (await request(`side-files/${index}`, signal)).arrayBuffer());
    },
  };
}
