/** Niantic's SPZ. Up to version 3 the whole file is gzipped, which is undone before it gets here; 4 has zstd streams. */
import { dataViewOf, hasSignature } from '../../bytes.js';
import { NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import { exp } from '../../math/elementary.js';
import { harmonicsUpTo } from '../../scene/geometry/splat-data.js';
import type { FileSpace, Reader } from '../formats.js';
import { invalidFile, type LoadContext } from '../load-context.js';
import { byteTable, colorOfCoefficient, SplatArrays, writeSmallestThree } from './splat-arrays.js';

const HAS_EXTENSIONS = 2;
const COORDINATE_SYSTEM = 0xadbe0003;
/** The up axis of that extension's right-handed systems. The left-handed ones would need mirroring. */
const UP_AXES: Record<number, FileSpace['up']> = {
  1: '-y',
  4: 'y',
  6: '-y',
  7: 'y',
  9: '-z',
  12: 'z',
  14: '-z',
  15: 'z',
};

/** The parts of a file: an array of each attribute, and the records of its extensions. */
interface Sections {
  readonly streams: Uint8Array[];
  readonly extensions: Uint8Array;
}

function part(bytes: Uint8Array, start: number, size: number, what: string): Uint8Array {
  if (start + size > bytes.length) throw invalidFile(`byte ${bytes.length}: the file ends before ${what}`);
  return bytes.subarray(start, start + size);
}

function plainSections(bytes: Uint8Array, sizes: readonly number[]): Sections {
  let end = 16;
  const streams = sizes.map((size) => {
    end += size;
    return part(bytes, end - size, size, 'its last splat');
  });
  return { streams, extensions: bytes.subarray(end) };
}

async function packedSections(bytes: Uint8Array, sizes: readonly number[], { budget }: LoadContext): Promise<Sections> {
  const { unzstd } = await import('../../runtime/unzstd.js');
  const header = dataViewOf(part(bytes, 0, 32, 'the end of its header'));
  const [count, start] = [header.getUint8(15), header.getUint32(16, true)];
  const contents = dataViewOf(part(bytes, start, 16 * count, 'the end of its table of contents'));
  let end = start + 16 * count;
  const streams = sizes.map((size, index) => {
    if (size === 0) return new Uint8Array();
    const [packed, stated] = [0, 8].map((at) =>
      index < count ? Number(contents.getBigUint64(16 * index + at, true)) : 0,
    );
    if (stated !== size) throw invalidFile(`its stream ${index} has ${stated} bytes, and its splats need ${size}`);
    end += packed;
    const stream = part(bytes, end - packed, packed, `the end of its stream ${index}`);
    budget.unpack(size, 'this stream');
    budget.spend('decoding', 4 * size);
    return unzstd(stream, size);
  });
  return { streams, extensions: bytes.subarray(32, start) };
}

/** Each record is a type, a length and that many bytes. */
function upAxisOf(extensions: Uint8Array, context: LoadContext): FileSpace['up'] {
  const view = dataViewOf(extensions);
  for (let at = 0; at + 12 <= extensions.length; at += 8 + view.getUint32(at + 4, true)) {
    const system = view.getUint32(at + 8, true);
    if (view.getUint32(at, true) !== COORDINATE_SYSTEM || system === 0) continue;
    if (system in UP_AXES) return UP_AXES[system];
    context.warn(`its coordinate system ${system} is left-handed or unknown, and is ignored`);
  }
  return 'y';
}

export const readSpz: Reader = async (bytes, root, context) => {
  if (!hasSignature(bytes, 'NGSP')) throw invalidFile('byte 0: it does not start with "NGSP", as an SPZ file does');
  const header = dataViewOf(part(bytes, 0, 16, 'the end of its header'));
  const [version, count] = [header.getUint32(4, true), header.getUint32(8, true)];
  const [degree, fractionBits, flags] = bytes.subarray(12, 15);
  if (version < 2 || version > 4)
    throw new NinuaError('UNSUPPORTED', `it is SPZ version ${version}, and only 2 to 4 are read`);
  if (degree > 4) throw invalidFile(`byte 12: ${degree} is not a degree of harmonics`);
  if (fractionBits > 24)
    throw invalidFile(`byte 13: a position of 24 bits cannot have ${fractionBits} in its fraction`);
  checkLimit('splats', count, 'the number of splats');
  const stored = 3 * harmonicsUpTo(degree);
  const sizes = [9, 1, 3, 3, version === 2 ? 3 : 4, stored].map((size) => size * count);
  const { streams, extensions } =
    version < 4 ? plainSections(bytes, sizes) : await packedSections(bytes, sizes, context);
  const [places, alphas, tints, extents, turns, rest] = streams;

  const arrays = await SplatArrays.create(root, count, degree, context);
  const [kept, step, packedTurns] = [3 * arrays.coefficients, 1 / (1 << fractionBits), dataViewOf(turns)];
  const scaleOf = byteTable((byte) => exp(byte / 16 - 10));
  const colorOf = byteTable((byte) => colorOfCoefficient((byte / 255 - 0.5) / 0.15));
  const signedMagnitude = (bits: number): number => ((bits & 511) / 511) * (bits & 512 ? -Math.SQRT1_2 : Math.SQRT1_2);
  await arrays.fill(({ positions, scales, rotations, colors, harmonics }, splat) => {
    for (let axis = 0, at = 3 * splat; axis < 3; axis++, at++) {
      positions[at] = (places[3 * at] | (places[3 * at + 1] << 8) | ((places[3 * at + 2] << 24) >> 8)) * step;
      scales[at] = scaleOf[extents[at]];
      colors[4 * splat + axis] = colorOf[tints[at]];
    }
    colors[4 * splat + 3] = alphas[splat] / 255;
    for (let at = 0; at < kept; at++) harmonics[splat * kept + at] = rest[splat * stored + at] / 128 - 1;
    if (version === 2) {
      const vector = [0, 1, 2].map((axis) => turns[3 * splat + axis] / 127.5 - 1);
      return writeSmallestThree(rotations, splat, 0, 3, vector);
    }
    const word = packedTurns.getUint32(4 * splat, true);
    writeSmallestThree(rotations, splat, 0, word >>> 30, [word >>> 20, word >>> 10, word].map(signedMagnitude));
  });
  return { up: flags & HAS_EXTENSIONS ? upAxisOf(extensions, context) : 'y' };
};
