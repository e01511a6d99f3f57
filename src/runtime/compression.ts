import { constants, createDeflate } from 'node:zlib';

export { crc32 } from 'node:zlib';

const ADLER_MODULUS = 65521;
const HEADER_BYTES = 2;
/** An empty block that ends a stream. */
const LAST_BLOCK = [3, 0];

interface Piece {
  readonly length: number;
  /** A zlib header, and blocks that end on a whole byte. */
  readonly packed: Buffer;
  readonly checksum: number;
}

/** On filtered rows of a rendered picture, finding only runs is twice as quick as level 3, for files as small. */
function deflatePiece(bytes: Uint8Array): Promise<Piece> {
  const { length } = bytes;
  const chunkSize = Math.min(length >> 2, 1 << 20) + 1024;
  const stream = createDeflate({ strategy: constants.Z_RLE, flush: constants.Z_SYNC_FLUSH, chunkSize });
  const chunks: Buffer[] = [];
  return new Promise((resolve, reject) => {
    stream.on('data', (chunk) => chunks.push(chunk));
    stream.on('error', reject).on('end', () => {
      const whole = Buffer.concat(chunks);
      const end = whole.length - 4;
      resolve({ length, packed: whole.subarray(0, end - LAST_BLOCK.length), checksum: whole.readUInt32BE(end) });
    });
    stream.write(bytes, () => stream.end());
  });
}

/** Adler-32 of all the pieces, from that of each. */
function joinedChecksum(pieces: readonly Piece[]): number[] {
  let [sum, sumOfSums] = [1, 0];
  for (const { length, checksum } of pieces) {
    sumOfSums = (sumOfSums + (checksum >>> 16) + (sum + ADLER_MODULUS - 1) * length) % ADLER_MODULUS;
    sum = (sum + (checksum & 0xffff) + ADLER_MODULUS - 1) % ADLER_MODULUS;
  }
  return [sumOfSums >> 8, sumOfSums, sum >> 8, sum];
}

/** Makes one zlib stream. Each piece is packed on a thread of Node's while the next is made, as pigz does it. */
export async function deflate(source: Iterable<Uint8Array>): Promise<Uint8Array> {
  const pieces = await Promise.all(Array.from(source, deflatePiece));
  const parts = pieces.map(({ packed }, index) => packed.subarray(index > 0 ? HEADER_BYTES : 0));
  return Buffer.concat([...parts, Uint8Array.of(...LAST_BLOCK, ...joinedChecksum(pieces))]);
}
