declare module 'opentype.js' {
  export interface OpenGlyph {
    advanceWidth?: number;
    path: { commands: ({ type: string } & Partial<Record<'x1' | 'y1' | 'x2' | 'y2' | 'x' | 'y', number>>)[] };
  }
  export function parse(
    buffer: ArrayBuffer,
    options: { lowMemory: boolean },
  ): {
    unitsPerEm: number;
    ascender: number;
    descender: number;
    tables: { os2?: { sCapHeight?: number }; cmap: { glyphIndexMap: Record<number, number> } };
    charToGlyph(character: string): OpenGlyph;
    getKerningValue(left: OpenGlyph, right: OpenGlyph): number;
  };
}

/** Made by scripts/embedded-font.mjs. */
declare module 'embedded-font' {
  export const metrics: Record<'unitsPerEm' | 'ascent' | 'descent' | 'capHeight', number>;
  /**
   * Each character's glyph, and under `''` the sign for a missing one. Spaces part the advance and the contours, and
   * commas the segments. A coordinate plus 10,000 is three digits in base 36.
   */
  export const glyphs: Record<string, string>;
}
