/** Sets text as contours, from left to right. This file and the font are imported when text is first asked for. */
import { glyphs, metrics } from 'embedded-font';
import { type Check, checkOptions, finite, oneOf, positive, reject, text } from '../../checks.js';
import { messageOf, NinuaError } from '../../errors.js';
import { sinCos } from '../../math/elementary.js';
import { bezierPoints, type Contour } from '../smooth-paths.js';
import type { Font, Glyph } from './font.js';

export interface TextOptions {
  /** The height of the em in pixels. The default is 16. */
  size?: number;
  /** Which part of each line is at `x`. The default is `'left'`. */
  align?: 'left' | 'center' | 'right';
  /** Which part of the first line is at `y`. The default is `'alphabetic'`; `'middle'` is halfway up the capitals. */
  baseline?: 'alphabetic' | 'top' | 'middle' | 'bottom';
  /** Degrees clockwise about `x`, `y`. */
  rotation?: number;
  /** The bytes of a TrueType, OpenType or WOFF file, in place of the embedded font. */
  font?: Uint8Array;
}

/** In pixels. */
export interface TextSize {
  /** Of the longest line. */
  width: number;
  /** Of all lines. */
  height: number;
  /** How far the font reaches above a baseline, and below it. */
  ascent: number;
  descent: number;
}

export type TextStyle = Omit<TextOptions, 'font'> & { readonly font?: Font | undefined };

function unpack(packed: string): Glyph {
  const [advance, ...contours] = packed.split(' ');
  const coordinatesOf = (segment: string): number[] =>
    Array.from(segment.matchAll(/.../g), ([digits]) => Number.parseInt(digits, 36) - 10_000);
  return [Number(advance), ...contours.map((contour) => contour.split(',').map(coordinatesOf))];
}

const EMBEDDED: Font = {
  ...metrics,
  glyph: (character) => unpack(glyphs[character] ?? glyphs['']),
  kerning: () => 0,
};

const fontBytes: Check<Uint8Array> = (value, name) =>
  value instanceof Uint8Array ? value : reject(name, 'the bytes of a font file', value);

const fonts = new WeakMap<Uint8Array, Font>();

/** Glyphs are read as they are needed, so any call may come upon a fault in the file. */
function reading<Inputs extends unknown[], T>(read: (...inputs: Inputs) => T): (...inputs: Inputs) => T {
  return (...inputs) => {
    try {
      return read(...inputs);
    } catch (error) {
      throw new NinuaError('INVALID_FILE', `the font is no sound TrueType, OpenType or WOFF file: ${messageOf(error)}`);
    }
  };
}

async function fontOf(bytes: Uint8Array): Promise<Font> {
  const { readFont } = await import('./read-font.js');
  if (!fonts.has(bytes)) {
    const font = reading(readFont)(bytes);
    fonts.set(bytes, { ...font, glyph: reading(font.glyph), kerning: reading(font.kerning) });
  }
  return fonts.get(bytes) as Font;
}

export async function textStyle(options: TextOptions): Promise<TextStyle> {
  const { font, ...style } = checkOptions(options, {
    size: positive,
    align: oneOf('left', 'center', 'right'),
    baseline: oneOf('alphabetic', 'top', 'middle', 'bottom'),
    rotation: finite,
    font: fontBytes,
  });
  return { ...style, font: font && (await fontOf(font)) };
}

/** Each line's glyphs with where they start, and its width, in the font's units. */
function linesOf(words: string, font: Font): { placed: [Glyph, number][]; width: number }[] {
  const lines = text(words, 'the text')
    .normalize()
    .split(/\r\n?|\n/);
  return lines.map((line) => {
    const characters = [...line.replaceAll('\t', ' ')];
    let width = 0;
    const placed = characters.map((character, index): [Glyph, number] => {
      const glyph = font.glyph(character);
      const start = width + (index > 0 ? font.kerning(characters[index - 1], character) : 0);
      width = start + glyph[0];
      return [glyph, start];
    });
    return { placed, width };
  });
}

export function textSize(words: string, { size = 16, font = EMBEDDED }: TextStyle): TextSize {
  const [lines, scale] = [linesOf(words, font), size / font.unitsPerEm];
  const [ascent, descent] = [font.ascent * scale, font.descent * scale];
  const width = lines.reduce((most, line) => Math.max(most, line.width), 0) * scale;
  return { width, height: lines.length * (ascent + descent), ascent, descent };
}

/** With `flipped`, y runs up, and the text is still upright in the picture. */
export function textContours(words: string, x: number, y: number, style: TextStyle, flipped = false): Contour[] {
  const { size = 16, font = EMBEDDED, align = 'left', baseline = 'alphabetic', rotation = 0 } = style;
  const [sin, cos] = sinCos(rotation).map((value) => (value * size) / font.unitsPerEm);
  const drop = { alphabetic: 0, top: font.ascent, middle: font.capHeight / 2, bottom: -font.descent }[baseline];
  return linesOf(words, font).flatMap(({ placed, width }, line) =>
    placed.flatMap(([[, ...contours], start]) => {
      const left = start - width * { left: 0, center: 0.5, right: 1 }[align];
      const base = drop + line * (font.ascent + font.descent);
      const inPicture = (_: number, at: number, points: number[]): number => {
        const [across, down] = [left + points[at & ~1], base - points[at | 1]];
        return at % 2 ? y + (across * sin + down * cos) * (flipped ? -1 : 1) : x + across * cos - down * sin;
      };
      return contours.map(([first, ...segments]) => {
        const points = first.map(inPicture);
        for (const segment of segments) points.push(...bezierPoints([...points.slice(-2), ...segment.map(inPicture)]));
        return points;
      });
    }),
  );
}
