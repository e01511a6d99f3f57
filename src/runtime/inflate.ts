import { constants, inflateRawSync, inflateSync } from 'node:zlib';

/** Unpacks a zlib stream, or a raw one with no header and checksum. It throws if that is broken, or holds more than `size` bytes. */
export function inflate(packed: Uint8Array, size: number, form: 'zlib' | 'raw' = 'zlib'): Uint8Array {
  // One chunk with room to spare is returned as it is, without a copy.
  return (form === 'raw' ? inflateRawSync : inflateSync)(packed, {
    maxOutputLength: size + 1,
    chunkSize: Math.max(size + 1, constants.Z_MIN_CHUNK),
  });
}
