/** KTX2 files, after Khronos's specification. Only the full-size level is read: the others are made as for any image. */
import { unzlibSync } from 'fflate/browser';
import { dataViewOf } from '../../bytes.js';
import { unzstd } from '../../runtime/unzstd.js';
import type { Decoder } from '../codecs/decoder.js';
import { ktx2Size } from '../codecs/image-sizes.js';
import type { Bitmap } from '../size.js';
import { BC1, BC2, BC3, BC4, BC5, BC5_SIGNED, BC7, type GpuFormat, masked, plain } from './gpu-formats.js';
import { completeNormals, FLOAT, HALF, mirror, partOf, swizzle, UNORM8, UNORM16, unpremultiply } from './pixels.js';

const [ZSTANDARD, ZLIB] = [2, 3];
const [ETC1S, PREMULTIPLIED] = [163, 1];
const ORDERS = ['r', 'rg', 'rgb', 'rgba'];

/** By their numbers in VkFormat: the linear form, then the sRGB one. */
const FORMATS: [GpuFormat, ...number[]][] = [
  [masked(2, [0xf000, 0xf00, 0xf0, 0xf]), 2],
  [masked(2, [0xf800, 0x7e0, 0x1f, 0]), 4],
  ...['r', 'rg', 'rgb', 'bgr', 'rgba', 'bgra'].map((order, at): [GpuFormat, number, number] => [
    plain(order, UNORM8),
    9 + at * 7,
    15 + at * 7,
  ]),
  ...ORDERS.flatMap((order, at): [GpuFormat, number][] => [
    [plain(order, UNORM16), 70 + at * 7],
    [plain(order, HALF), 76 + at * 7],
    [plain(order, FLOAT), 100 + at * 3],
  ]),
  [{ ...BC1, channels: 3 }, 131, 132],
  [BC1, 133, 134],
  [BC2, 135, 136],
  [BC3, 137, 138],
  [BC4, 139],
  [BC5, 141],
  [BC5_SIGNED, 142],
  [BC7, 145, 146],
];

/** Where the decoded channels of a file of one to four belong. Two are the X and Y of normals. */
const SWIZZLES = ['rrr1', 'rg01', 'rgb1', 'rgba'];

function keysAndValues(data: Uint8Array): Map<string, string> {
  const pairs = new Map<string, string>();
  for (let at = 0; at + 4 <= data.length; ) {
    const length = dataViewOf(data).getUint32(at, true);
    const [key, value] = new TextDecoder().decode(data.subarray(at + 4, at + 4 + length)).split('\0', 2);
    pairs.set(key, value ?? '');
    at += 4 + Math.ceil(length / 4) * 4;
  }
  return pairs;
}

/** Basis Universal keeps the second of two channels in alpha. The format descriptor's samples tell when. */
function basisSwizzle(descriptor: Uint8Array): string {
  const [first, second] = [descriptor[31] & 15, descriptor[47] & 15];
  if (descriptor[12] === ETC1S) return first === 3 && second === 4 ? 'ra01' : 'rgba';
  return first === 5 ? 'ra01' : first === 6 ? 'rg01' : 'rgba';
}

function stored(bytes: Uint8Array): { pixels: Bitmap['pixels']; order: string } {
  const header = dataViewOf(bytes);
  const word = (at: number): number => header.getUint32(at, true);
  const format = FORMATS.find(([, ...numbers]) => numbers.includes(word(12)))?.[0];
  if (!format) throw new Error(`its format, VkFormat ${word(12)}, is not supported`);
  const size = ktx2Size(header);
  const [level, length] = [partOf(bytes, word(80), word(88)), format.bytesFor(size)];
  const scheme = word(44);
  if (scheme !== 0 && (word(96) !== length || (scheme !== ZSTANDARD && scheme !== ZLIB)))
    throw new Error('it is supercompressed in an unknown way, or has several faces or layers');
  let data = level;
  if (scheme === ZSTANDARD) data = unzstd(level, length);
  if (scheme === ZLIB) data = unzlibSync(level, { out: new Uint8Array(length) });
  return { pixels: format.decode(partOf(data, 0, length), size), order: SWIZZLES[format.channels - 1] };
}

export async function loadKtx2Decoder(file: Uint8Array): Promise<Decoder> {
  // Basis Universal's formats have no number in Vulkan.
  const isBasis = dataViewOf(file).getUint32(12, true) === 0;
  const transcode = isBasis && (await (await import('./basis.js')).startTranscoder(file));
  return (bytes, { take }) => {
    const header = dataViewOf(bytes);
    const section = (at: number): Uint8Array =>
      partOf(bytes, header.getUint32(at, true), header.getUint32(at + 4, true));
    const [descriptor, metadata] = [section(48), keysAndValues(section(56))];
    const { pixels, order } = transcode ? { pixels: transcode(bytes), order: basisSwizzle(descriptor) } : stored(bytes);
    const stated = /^[rgba01]{4}$/.exec(metadata.get('KTXswizzle') ?? '')?.[0];
    swizzle(pixels, order);
    if (stated) swizzle(pixels, stated);
    if ((stated ?? order).endsWith('01')) completeNormals(pixels);
    if (descriptor[15] & PREMULTIPLIED) unpremultiply(pixels);
    const bitmap = { ...ktx2Size(header), pixels };
    const orientation = metadata.get('KTXorientation') ?? 'rd';
    mirror(bitmap, orientation[0] === 'l', orientation[1] === 'u');
    take(bitmap);
  };
}
