import { promisify } from 'node:util';
import { constants, deflate as zlibDeflate } from 'node:zlib';

export { crc32 } from 'node:zlib';

/** On filtered rows of a rendered picture, finding only runs is twice as quick as level 3, for files as small. */
export function deflate(bytes: Uint8Array): Promise<Uint8Array> {
  return promisify(zlibDeflate)(bytes, { strategy: constants.Z_RLE, chunkSize: Math.min(bytes.length + 64, 1 << 20) });
}
