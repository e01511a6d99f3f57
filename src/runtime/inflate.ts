import { constants, inflateSync } from 'node:zlib';

/** Unpacks a zlib stream. It throws if that is broken, or holds more than `size` bytes. */
export function inflate(packed: Uint8Array, size: number): Uint8Array {
  // One chunk with room to spare is returned as it is, without a copy.
  return inflateSync(packed, { maxOutputLength: size + 1, chunkSize: Math.max(size + 1, constants.Z_MIN_CHUNK) });
}
