/** Reads the chunks of a PNG file that decide its pixels. Others are passed over, whatever is wrong with them. */
import { concatenate, dataViewOf } from '../../bytes.js';
import type { Size } from '../size.js';
import type { PixelFormat } from './rows.js';

export interface PngFile extends Size {
  readonly format: PixelFormat;
  readonly isInterlaced: boolean;
  /** RGBA for each value of an indexed pixel. */
  readonly table: Uint8Array;
  /** The transparent colour, as a pixel's bytes. */
  readonly key: Uint8Array;
  /** A zlib stream. */
  readonly data: Uint8Array;
}

export const DAMAGED = 'its data is damaged or cut short';

const [GREY, RGB, PALETTE] = [0, 2, 3];
/** By colour type: its channels, and the bits that each may have. */
const COLOR_TYPES: Record<number, [number, number[]] | undefined> = {
  [GREY]: [1, [1, 2, 4, 8, 16]],
  [RGB]: [3, [8, 16]],
  [PALETTE]: [1, [1, 2, 4, 8]],
  4: [2, [8, 16]],
  6: [4, [8, 16]],
};

/** Grey of up to 8 bits is read as a palette too. A value beyond a palette's end is black. */
function tableOf(bits: number, palette: Uint8Array | undefined, transparency: Uint8Array | undefined): Uint8Array {
  const table = new Uint8Array(4 * 256);
  for (let value = 0, most = (1 << bits) - 1; value <= most; value++) {
    if (palette) table.set(palette.subarray(3 * value, 3 * value + 3), 4 * value);
    else table.fill((255 * value) / most, 4 * value, 4 * value + 3);
    table[4 * value + 3] = palette ? (transparency?.[value] ?? 255) : transparency?.[1] === value ? 0 : 255;
  }
  return table;
}

export function readPng(bytes: Uint8Array): PngFile {
  const [view, [bits, colorType, , , interlacing]] = [dataViewOf(bytes), bytes.subarray(24, 29)];
  const [channels = 0, depths = []] = COLOR_TYPES[colorType] ?? [];
  if (!depths.includes(bits) || !(interlacing <= 1)) throw new Error('its header is damaged');
  const pieces: Uint8Array[] = [];
  let [palette, transparency]: (Uint8Array | undefined)[] = [];
  for (let at = 8; at + 8 <= bytes.length; at += 12 + view.getUint32(at)) {
    const type = String.fromCharCode(...bytes.subarray(at + 4, at + 8));
    const data = bytes.subarray(at + 8, at + 8 + view.getUint32(at));
    if (type === 'IDAT') pieces.push(data);
    else if (pieces.length > 0) break;
    else if (type === 'PLTE' && colorType === PALETTE) palette = data;
    else if (type === 'tRNS' && colorType <= PALETTE) {
      const fits = palette ? data.length <= palette.length / 3 : colorType !== PALETTE && data.length === 2 * channels;
      if (fits) transparency ??= data;
    }
  }
  if (pieces.length === 0 || (colorType === PALETTE && !palette)) throw new Error(DAMAGED);
  const isIndexed = channels === 1 && bits <= 8;
  const key = isIndexed ? undefined : transparency?.filter((_, at) => bits === 16 || at % 2 === 1);
  return {
    width: view.getUint32(16),
    height: view.getUint32(20),
    format: { channels, bits, isIndexed, isKeyed: key !== undefined },
    isInterlaced: interlacing === 1,
    table: isIndexed ? tableOf(bits, palette, transparency) : new Uint8Array(),
    key: key ?? new Uint8Array(),
    data: pieces.length === 1 ? pieces[0] : concatenate(pieces),
  };
}
