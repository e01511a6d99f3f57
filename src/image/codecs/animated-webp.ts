/** Joins WebP stills into one looping animation, by the extended file format of RFC 9649. */
import { dataViewOf, hasSignature } from '../../bytes.js';
import type { Bitmap } from '../size.js';
import { type AnimationWriter, frameDuration } from './animation.js';
import { encodeWebp } from './squoosh.js';

const RIFF_HEADER_BYTES = 12;
const CHUNK_HEADER_BYTES = 8;
const [HAS_ANIMATION, HAS_ALPHA] = [0x02, 0x10];
/** A frame replaces the one before it, which would otherwise show through where it is clear. */
const DO_NOT_BLEND = 0x02;

const ascii = (text: string): Uint8Array => new TextEncoder().encode(text);
const littleEndian = (value: number, bytes: number): number[] =>
  Array.from({ length: bytes }, (_, place) => (value >>> (8 * place)) & 255);

function chunk(name: string, ...parts: ArrayLike<number>[]): Uint8Array<ArrayBuffer> {
  const size = parts.reduce((sum, part) => sum + part.length, 0);
  const bytes = new Uint8Array(CHUNK_HEADER_BYTES + size + (size & 1));
  let at = 0;
  for (const part of [ascii(name), littleEndian(size, 4), ...parts]) {
    bytes.set(part, at);
    at += part.length;
  }
  return bytes;
}

/** A still's colour and alpha chunks, without the header that only a whole file has. */
function imageChunks(still: Uint8Array): Uint8Array {
  if (!hasSignature(still, 'VP8X', RIFF_HEADER_BYTES)) return still.subarray(RIFF_HEADER_BYTES);
  const headerSize = dataViewOf(still).getUint32(RIFF_HEADER_BYTES + 4, true);
  return still.subarray(RIFF_HEADER_BYTES + CHUNK_HEADER_BYTES + headerSize);
}

export function createAnimatedWebp(framesPerSecond: number, quality: number): AnimationWriter {
  const frames: Uint8Array[] = [];
  let sides: number[] = [];
  return {
    async add(frame: Bitmap) {
      sides = [frame.width, frame.height].flatMap((side) => littleEndian(side - 1, 3));
      const duration = littleEndian(frameDuration(frames.length, framesPerSecond, 1), 3);
      const origin = new Uint8Array(6);
      const image = imageChunks(await encodeWebp(frame, quality));
      frames.push(chunk('ANMF', origin, sides, duration, [DO_NOT_BLEND], image));
    },
    finish() {
      const header = chunk('VP8X', littleEndian(HAS_ANIMATION | HAS_ALPHA, 4), sides);
      // A clear background, and a loop count of 0 for no end.
      return chunk('RIFF', ascii('WEBP'), header, chunk('ANIM', new Uint8Array(6)), ...frames);
    },
  };
}
