/** Unpacks one zstd frame (RFC 8878) whose size is known. */
import { decompress } from 'fzstd';
import { hasSignature } from '../bytes.js';
import { messageOf, NinuaError } from '../errors.js';

const LARGEST_BLOCK = 1 << 17;
const RUN_BLOCK = 1;
/** Packers cut a block short only where that saves bytes, so such blocks are larger than this on average. */
const SHORT_BLOCK_BYTES = 256;

const damaged = (problem: string): NinuaError => new NinuaError('INVALID_FILE', `the packed data ${problem}`);

/** The frame without what follows it, and how many blocks it has. The library would go on past the size that it is given. */
function measureFrame(bytes: Uint8Array): { frame: Uint8Array; blocks: number } {
  const flags = bytes[4];
  const isOneSegment = (flags >> 5) & 1;
  let at = 6 - isOneSegment + [0, 1, 2, 4][flags & 3] + [isOneSegment, 2, 4, 8][flags >> 6];
  for (let blocks = 1; at + 3 <= bytes.length; blocks++) {
    const header = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16);
    at += 3 + (((header >> 1) & 3) === RUN_BLOCK ? 1 : header >> 3);
    if (header & 1 && at <= bytes.length) return { frame: bytes.subarray(0, at + (flags & 4)), blocks };
  }
  throw damaged('is cut short');
}

export function unzstd(bytes: Uint8Array, size: number): Uint8Array {
  if (!hasSignature(bytes, [0x28, 0xb5, 0x2f, 0xfd])) throw damaged('is not zstd');
  const { frame, blocks } = measureFrame(bytes);
  if (blocks * LARGEST_BLOCK < size) throw damaged(`cannot hold the ${size} bytes that it should`);
  if (blocks > 16 + (2 * size) / LARGEST_BLOCK + frame.length / SHORT_BLOCK_BYTES)
    throw damaged(`has too many blocks for ${size} bytes`);
  // The library compares its output with `== 1`, which would spell out every byte as text, and fail on a long stream.
  const output = Object.assign(new Uint8Array(size), { valueOf: () => 0 }) as unknown as Uint8Array;
  try {
    return decompress(frame, output);
  } catch (error) {
    throw damaged(`is damaged (${messageOf(error)})`);
  }
}
