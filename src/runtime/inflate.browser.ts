import { Inflate, Unzlib } from 'fflate';

/** Fed this much at a time, a stream that lies about its size is stopped within a few megabytes. */
const STEP = 1 << 14;

export function inflate(packed: Uint8Array, size: number, form: 'zlib' | 'raw' = 'zlib'): Uint8Array {
  const bytes = new Uint8Array(size);
  let length = 0;
  const stream = new (form === 'raw' ? Inflate : Unzlib)((chunk) => {
    bytes.set(chunk, length);
    length += chunk.length;
  });
  for (let at = 0; at < packed.length; at += STEP)
    stream.push(packed.subarray(at, at + STEP), at + STEP >= packed.length);
  return bytes.subarray(0, length);
}
