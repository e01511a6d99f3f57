/** A font as outlines. The embedded one is put in this form by the build, and a user's when it is first used. */

/** Its advance, then its contours. Each is a start, then the further control points of each Bézier segment. Y is up. */
export type Glyph = readonly [advance: number, ...contours: number[][][]];

export interface Font {
  readonly unitsPerEm: number;
  /** Above and below the baseline; both are positive. */
  readonly ascent: number;
  readonly descent: number;
  readonly capHeight: number;
  /** For a character that it lacks, its sign for that. */
  glyph(character: string): Glyph;
  kerning(left: string, right: string): number;
}
