import { NinuaError } from '../../errors.js';
import type { SideFiles } from '../../formats/files/side-files.js';
import type { Progress } from '../../formats/load-context.js';
import type { SideFile } from './session.js';

function stopped(cause: unknown): NinuaError {
  return new NinuaError('FILE_UNREADABLE', 'the server does not answer; is ninua view still running?', { cause });
}

/** Readers and decoders are fetched when they are first needed, so without the server a good file fails too. */
export async function blameServer(error: unknown): Promise<unknown> {
  let cause = error;
  while (cause instanceof Error && cause.cause) cause = cause.cause;
  // That is what a browser throws for a failed download.
  if (!(cause instanceof TypeError)) return error;
  return fetch('session').then(() => error, stopped);
}

export async function request(route: string, signal?: AbortSignal): Promise<Response> {
  const response = await fetch(route, { signal }).catch((cause) => {
    signal?.throwIfAborted();
    throw stopped(cause);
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
      const { problem } = files[index] ?? files.find((file) => file.reference === undefined) ?? {};
      if (problem) throw new NinuaError(problem.code, problem.message);
      if (index < 0) throw new NinuaError('FILE_NOT_FOUND', 'the server did not find it in the model; reload the page');
      return new Uint8Array(await (await request(`side-files/${index}`, signal)).arrayBuffer());
    },
  };
}
