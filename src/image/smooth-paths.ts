/** Anti-aliased filling, wide strokes and curves. All three come down to polygons for the one scanline filler. */
import { clamp, sinCos } from '../math/elementary.js';
import { type FillRule, PolygonFiller } from './polygon.js';
import type { Size } from './size.js';

/** The x and y of each point in turn. */
export type Contour = readonly number[];

/** Samples to a pixel. Only rows cost time. */
const [COLUMNS, ROWS] = [64, 16];
/** How many pixels a chord may stray from its curve. */
const FLATNESS = 0.02;
const MOST_CHORDS = 1024;
const filler = /* @__PURE__ */ new PolygonFiller();

/** Calls `paint` once for each run of pixels in a row that the contours cover by the same share. */
export function fillSmoothly(
  contours: readonly Contour[],
  rule: FillRule,
  { width, height }: Size,
  paint: (row: number, start: number, end: number, coverage: number) => void,
): void {
  const scaled = contours.map((contour) =>
    contour.map((value, at) => clamp(value, -1e300, 1e300) * (at % 2 ? ROWS : COLUMNS)),
  );
  filler.beginWith(scaled, height * ROWS);
  // By how many samples each pixel of the current row differs from the one before it.
  const steps = new Int32Array(width + 2);
  let [row, first, last] = [0, width, 0];
  const finishRow = (): void => {
    for (let column = first, start = first, samples = 0; column <= last; column++) {
      if (steps[column] === 0) continue;
      if (samples > 0) paint(row, start, column, samples / (COLUMNS * ROWS));
      samples += steps[column];
      steps[column] = 0;
      start = column;
    }
    [first, last] = [width, 0];
  };
  const step = (sample: number, sign: number): void => {
    const column = Math.floor(sample / COLUMNS);
    steps[column] += sign * (COLUMNS - (sample % COLUMNS));
    steps[column + 1] += sign * (sample % COLUMNS);
    first = Math.min(first, column);
    last = Math.max(last, column + 1);
  };
  filler.fill(rule, width * COLUMNS, (sampleRow, start, end) => {
    if (sampleRow >= (row + 1) * ROWS) finishRow();
    row = Math.floor(sampleRow / ROWS);
    step(start, 1);
    step(end, -1);
  });
  finishRow();
}

/** Points along a Bézier curve of any degree, after its first. Wang's formula tells how many it needs. */
export function bezierPoints(controls: Contour): number[] {
  const degree = controls.length / 2 - 1;
  const bend = Math.max(
    0,
    ...controls.slice(4).map((value, at) => Math.abs(controls[at] - 2 * controls[at + 2] + value)),
  );
  const chords = clamp(Math.ceil(Math.sqrt((degree * (degree - 1) * bend) / (5 * FLATNESS))), 1, MOST_CHORDS);
  const points: number[] = [];
  for (let chord = 1; chord <= chords; chord++) {
    // De Casteljau's algorithm.
    const [t, mixed] = [chord / chords, [...controls]];
    for (let count = degree * 2; count > 0; count -= 2)
      for (let at = 0; at < count; at++) mixed[at] = mixed[at] * (1 - t) + mixed[at + 2] * t;
    points.push(mixed[0], mixed[1]);
  }
  return points;
}

/** Points along a circle, between two angles in degrees from +x towards +y. */
export function arcPoints(x: number, y: number, radius: number, from: number, to: number): number[] {
  const sweep = clamp(to - from, -360, 360);
  const chords = clamp(Math.ceil((Math.abs(sweep) / 162) * Math.sqrt(radius / FLATNESS)), 4, MOST_CHORDS);
  return Array.from({ length: chords + 1 }, (_, chord) => {
    const [sin, cos] = sinCos(from + (sweep * chord) / chords);
    return [x + radius * cos, y + radius * sin];
  }).flat();
}

/** A rectangle for each segment and a disc at each of its ends, all wound alike, so that `'nonzero'` fills their union. */
export function strokeOutline(contours: readonly Contour[], width: number): Contour[] {
  const disc = arcPoints(0, 0, width / 2, 0, 360);
  const pieces: Contour[] = [];
  for (const contour of contours) {
    for (let at = 0; contour.length > 2 && at < contour.length; at += 2) {
      const [x0, y0, x1, y1] = contour.slice(at, at + 4);
      pieces.push(disc.map((offset, index) => offset + (index % 2 ? y0 : x0)));
      const longer = Math.max(Math.abs(x1 / 2 - x0 / 2), Math.abs(y1 / 2 - y0 / 2));
      if (!(longer > 0)) continue;
      const [run, drop] = [(x1 / 2 - x0 / 2) / longer, (y1 / 2 - y0 / 2) / longer];
      const reach = width / 2 / Math.sqrt(run * run + drop * drop);
      const [x, y] = [drop * reach, -run * reach];
      pieces.push([x0 + x, y0 + y, x1 + x, y1 + y, x1 - x, y1 - y, x0 - x, y0 - y]);
    }
  }
  return pieces;
}
