/** DirectDraw Surface files. Only the first face or layer is read, at its full size. */
import { dataViewOf } from '../../bytes.js';
import type { Decoder } from '../codecs/decoder.js';
import { ddsSize } from '../codecs/image-sizes.js';
import { BC1, BC2, BC3, BC4, BC5, BC5_SIGNED, BC7, type GpuFormat, masked, plain } from './gpu-formats.js';
import { completeNormals, FLOAT, HALF, partOf, swizzle, UNORM8, UNORM16, unpremultiply } from './pixels.js';

const [HEADER_BYTES, DX10_HEADER_BYTES] = [128, 148];
const [HAS_ALPHA, IS_ALPHA, HAS_CODE, IS_GREY] = [0x1, 0x2, 0x4, 0x20000];
const PREMULTIPLIED = 2;

/** By their four-character codes, or Direct3D 9's numbers. */
const CODES: [GpuFormat, ...(string | number)[]][] = [
  [BC1, 'DXT1'],
  [BC2, 'DXT2', 'DXT3'],
  [BC3, 'DXT4', 'DXT5'],
  [BC4, 'ATI1', 'BC4U'],
  [BC5, 'ATI2', 'BC5U'],
  [BC5_SIGNED, 'BC5S'],
  [plain('rgba', UNORM16), 36],
  [plain('rgba', HALF), 113],
  [plain('rgba', FLOAT), 116],
];

/** By their numbers in DXGI_FORMAT, where typeless, linear and sRGB forms are neighbours. */
const DXGI: [GpuFormat, ...number[]][] = [
  [plain('rgba', FLOAT), 2],
  [plain('rgba', HALF), 10],
  [plain('rgba', UNORM16), 11],
  [plain('rgba', UNORM8), 27, 28, 29],
  [plain('rg', UNORM8), 48, 49],
  [plain('r', UNORM16), 56],
  [plain('r', UNORM8), 60, 61],
  [BC1, 70, 71, 72],
  [BC2, 73, 74, 75],
  [BC3, 76, 77, 78],
  [BC4, 79, 80],
  [BC5, 82, 83],
  [BC5_SIGNED, 84],
  [masked(2, [0xf800, 0x7e0, 0x1f, 0]), 85],
  [plain('bgra', UNORM8), 87, 90, 91],
  [masked(4, [0xff0000, 0xff00, 0xff, 0]), 88, 92, 93],
  [BC7, 97, 98, 99],
];

export const decodeDds: Decoder = (bytes, { take }) => {
  const header = dataViewOf(bytes);
  const word = (at: number): number => header.getUint32(at, true);
  const flags = word(80);
  const code =
    flags & HAS_CODE ? (word(84) < 256 ? word(84) : String.fromCharCode(...bytes.subarray(84, 88))) : undefined;
  const isDx10 = code === 'DX10';
  const [red, green, blue] = flags & IS_GREY ? [word(92), word(92), word(92)] : [word(92), word(96), word(100)];
  const format =
    code === undefined && [8, 16, 24, 32].includes(word(88))
      ? masked(word(88) / 8, [red, green, blue, flags & (HAS_ALPHA | IS_ALPHA) ? word(104) : 0])
      : (isDx10 ? DXGI : CODES).find(([, ...keys]) => keys.some((key) => key === (isDx10 ? word(128) : code)))?.[0];
  if (!format)
    throw new Error(`its format, ${isDx10 ? `DXGI ${word(128)}` : JSON.stringify(code ?? word(88))}, is not supported`);
  const size = ddsSize(header);
  const pixels = format.decode(partOf(bytes, isDx10 ? DX10_HEADER_BYTES : HEADER_BYTES, format.bytesFor(size)), size);
  if (format.channels === 1) swizzle(pixels, 'rrr1');
  if (format.channels === 2) completeNormals(pixels);
  if (isDx10 ? (word(144) & 7) === PREMULTIPLIED : code === 'DXT2' || code === 'DXT4') unpremultiply(pixels);
  take({ ...size, pixels });
};
