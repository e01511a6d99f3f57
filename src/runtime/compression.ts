import { promisify } from 'node:util';
import { deflate as zlibDeflate } from 'node:zlib';

export { crc32 } from 'node:zlib';

/** Level 3 is three times as quick as the default on rendered pictures, for files a tenth larger. */
export function deflate(bytes: Uint8Array): Promise<Uint8Array> {
  return promisify(zlibDeflate)(bytes, { level: 3, chunkSize: 1 << 20 });
}
