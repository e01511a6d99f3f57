import { createGunzip } from 'node:zlib';

/** Unpacks a gzip stream, given in parts, a megabyte at a time. Node does it on another thread, ahead of the reader. */
export function gunzip(parts: readonly Uint8Array[]): AsyncIterable<Uint8Array> {
  const stream = createGunzip({ chunkSize: 1 << 20 });
  for (const part of parts) stream.write(part);
  return stream.end();
}
