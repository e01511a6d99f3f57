/** Reads TrueType, OpenType and WOFF files. The build uses it too, so it imports nothing of ours but types. */
import { type OpenGlyph, parse } from 'opentype.js';
import type { Font, Glyph } from './font.js';

function outlineOf({ advanceWidth = 0, path }: OpenGlyph): Glyph {
  const contours: number[][][] = [];
  for (const { type, x1, y1, x2, y2, x, y } of path.commands) {
    if (type === 'M') contours.push([]);
    const goesNowhere = type === 'L' && String(contours.at(-1)?.at(-1)?.slice(-2)) === String([x, y]);
    if (type !== 'Z' && !goesNowhere)
      contours.at(-1)?.push([x1, y1, x2, y2, x, y].filter((value) => value !== undefined));
  }
  return [advanceWidth, ...contours];
}

export function readFont(bytes: Uint8Array): Font & { readonly characters: string[] } {
  const file = parse(new Uint8Array(bytes).buffer, { lowMemory: true });
  const { unitsPerEm, ascender, descender, tables } = file;
  return {
    unitsPerEm,
    ascent: ascender,
    descent: -descender,
    capHeight: tables.os2?.sCapHeight || 0.7 * unitsPerEm,
    get characters() {
      return Object.keys(tables.cmap.glyphIndexMap).map((code) => String.fromCodePoint(Number(code)));
    },
    glyph: (character) => outlineOf(file.charToGlyph(character)),
    kerning: (left, right) => file.getKerningValue(file.charToGlyph(left), file.charToGlyph(right)),
  };
}
