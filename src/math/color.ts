import { colord, extend } from 'colord';
import names from 'colord/plugins/names';
import { type Check, numbers, reject } from '../checks.js';
import { pow } from './elementary.js';

extend([names as never]);

/** Linear red, green and blue, usually from 0 to 1, and optionally alpha. */
export type Color = readonly [r: number, g: number, b: number] | readonly [r: number, g: number, b: number, a: number];
/** Linear numbers, or in sRGB a number such as `0x2194ce` or a CSS string such as `'#c33'`, `'tomato'` or `'rgb(0 0 0 / 50%)'`. */
export type ColorInput = Color | readonly number[] | string | number;
/** sRGB bytes with straight alpha. */
export type Rgba = [r: number, g: number, b: number, a: number];

export function srgbToLinear(value: number): number {
  if (value === 1) return 1;
  return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

export function linearToSrgb(value: number): number {
  return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

/** The sRGB bytes of a CSS colour or of 0xRRGGBB, with alpha from 0 to 1. */
function parseSrgb(value: string | number, name: string): Rgba {
  if (typeof value === 'number') {
    if ((value & 0xffffff) !== value) reject(name, 'a colour such as 0x2194ce, "white" or [1, 0.5, 0]', value);
    return [value >> 16, (value >> 8) & 255, value & 255, 1];
  }
  const parsed = colord(value.trim().toLowerCase());
  if (!parsed.isValid()) reject(name, 'a CSS colour such as "#ff8800" or "white"', value);
  const { r, g, b, a } = parsed.toRgb();
  return [r, g, b, a];
}

const threeOrFour = numbers<Color>(3, 4);

/** A scene colour of any brightness. */
export const brightColor: Check<Color> = (value, name) => {
  if (typeof value === 'string' || typeof value === 'number') {
    const [r, g, b, a] = parseSrgb(value, name);
    const rgb = [srgbToLinear(r / 255), srgbToLinear(g / 255), srgbToLinear(b / 255)] as const;
    return a === 1 ? rgb : [...rgb, a];
  }
  const color = threeOrFour(value, name);
  return color.every((part) => part >= 0) ? color : reject(name, 'a colour with no negative part', value);
};

/** Above this, a colour of whole numbers is taken for bytes. */
const BRIGHTEST_WHOLE = 15;

/** A scene colour, but not bytes given by mistake. A frozen array, as nodes return, is taken as it is. */
export const linearColor: Check<Color> = (value, name) => {
  const color = brightColor(value, name);
  const rgb = color.slice(0, 3);
  if (!Object.isFrozen(value) && rgb.every((part) => (part & 255) === part) && Math.max(...rgb) > BRIGHTEST_WHOLE)
    reject(name, `linear numbers from 0 to 1, or for bytes "rgb(${rgb.join(' ')})"`, value);
  return color;
};

/** A framebuffer colour. */
export const byteColor: Check<Rgba> = (value, name) => {
  if (typeof value === 'string' || typeof value === 'number') {
    const [r, g, b, a] = parseSrgb(value, name);
    return [r, g, b, Math.round(a * 255)];
  }
  const [r, g, b, a = 255] = threeOrFour(value, name);
  const bytes: Rgba = [r, g, b, a];
  if (bytes.some((part) => part < 0 || part > 255)) reject(name, 'a CSS colour or bytes from 0 to 255', value);
  return bytes.map(Math.round) as Rgba;
};

export function toBytes([r, g, b, a = 1]: Color): Rgba {
  const encode = (value: number): number => Math.round(255 * linearToSrgb(Math.min(value, 1)));
  return [encode(r), encode(g), encode(b), Math.round(255 * Math.min(a, 1))];
}

/** The little-endian word of four bytes, as pixels are stored. */
export function packRgba([r, g, b, a]: Rgba): number {
  return (r | (g << 8) | (b << 16) | (a << 24)) >>> 0;
}

export function unpackRgba(word: number): Rgba {
  return [word & 255, (word >>> 8) & 255, (word >>> 16) & 255, word >>> 24];
}
