/**
 * Reduces a picture to 256 colours: median cut by variance (Heckbert, 1982; Wan et al., 1990) at full precision, then
 * ordered dithering, which hides bands and, unlike error diffusion, does not crawl from frame to frame.
 */
import { wordsOf } from '../compositing.js';
import type { Bitmap } from '../size.js';

const COLORS = 256;
const BAYER = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];

type Rgb = number[];

/** One of the picture's colours. `share` sixteenths of its pixels show `second`, and the rest `first`. */
interface Shade {
  readonly rgb: Rgb;
  count: number;
  first: number;
  second: number;
  share: number;
}

interface Box {
  readonly shades: Shade[];
  readonly mean: Rgb;
  /** The channel that varies most, and its summed squared error. */
  readonly axis: number;
  readonly error: number;
}

function boxOf(shades: Shade[]): Box {
  const sums = new Float64Array(6);
  let total = 0;
  for (const { rgb, count } of shades) {
    total += count;
    for (let axis = 0; axis < 3; axis++) {
      sums[axis] += count * rgb[axis];
      sums[3 + axis] += count * rgb[axis] * rgb[axis];
    }
  }
  const mean = [0, 1, 2].map((axis) => sums[axis] / total);
  const errors = mean.map((value, axis) => sums[3 + axis] - value * sums[axis]);
  const error = Math.max(...errors);
  return { shades, mean, axis: errors.indexOf(error), error };
}

function medianCut(shades: Shade[]): Rgb[] {
  const boxes = [boxOf(shades)];
  while (boxes.length < COLORS) {
    const worst = boxes.reduce((a, b) => (b.error > a.error ? b : a));
    if (worst.error === 0) break;
    const isLow = ({ rgb }: Shade): boolean => rgb[worst.axis] <= worst.mean[worst.axis];
    const halves = [worst.shades.filter(isLow), worst.shades.filter((shade) => !isLow(shade))];
    boxes.splice(boxes.indexOf(worst), 1, ...halves.map(boxOf));
  }
  return boxes.map(({ shades: members, mean }) => {
    // A background or other flat area stays exactly as it is.
    const total = members.reduce((sum, { count }) => sum + count, 0);
    return members.find(({ count }) => count * 2 > total)?.rgb ?? mean.map(Math.round);
  });
}

/** The palette is in order of green, so the search goes outwards from `start` until green alone is too far. */
function nearest(palette: readonly Rgb[], start: number, red: number, green: number, blue: number): number {
  let best = start;
  let least = Infinity;
  for (let step = 1; step >= -1; step -= 2) {
    for (let index = start; index >= 0 && index < palette.length; index += step) {
      const entry = palette[index];
      const [r, g, b] = [entry[0] - red, entry[1] - green, entry[2] - blue];
      if (g * step > 0 && g * g >= least) break;
      if (r * r + g * g + b * b >= least) continue;
      least = r * r + g * g + b * b;
      best = index;
    }
  }
  return best;
}

/** Mixes the nearest entry with the one that lies across from it. */
function chooseMix(palette: readonly Rgb[], shade: Shade, guess: number): void {
  const { rgb } = shade;
  shade.first = nearest(palette, guess, rgb[0], rgb[1], rgb[2]);
  const from = palette[shade.first];
  const across = (axis: number): number => from[axis] + 4 * (rgb[axis] - from[axis]);
  shade.second = nearest(palette, shade.first, across(0), across(1), across(2));
  let [along, span] = [0, 0];
  for (let axis = 0; axis < 3; axis++) {
    const step = palette[shade.second][axis] - from[axis];
    along += step * (rgb[axis] - from[axis]);
    span += step * step;
  }
  shade.share = span && Math.round((BAYER.length * along) / span);
}

export function reduceColors(bitmap: Bitmap): { palette: Rgb[]; indices: Uint8Array } {
  const words = wordsOf(bitmap);
  const byColor = new Map<number, Shade>();
  const shadeAt = new Array<Shade>(words.length);
  for (let at = 0; at < words.length; at++) {
    const color = words[at] & 0xffffff;
    let shade = words[at] === words[at - 1] ? shadeAt[at - 1] : byColor.get(color);
    if (!shade) {
      shade = { rgb: [color & 255, (color >> 8) & 255, color >> 16], count: 0, first: 0, second: 0, share: 0 };
      byColor.set(color, shade);
    }
    shade.count++;
    shadeAt[at] = shade;
  }

  const shades = [...byColor.values()];
  const palette = medianCut(shades).sort((a, b) => a[1] - b[1]);
  for (const [index, shade] of shades.entries()) chooseMix(palette, shade, shades[index - 1]?.first ?? 0);

  const indices = new Uint8Array(words.length);
  for (let y = 0, at = 0; y < bitmap.height; y++) {
    for (let x = 0; x < bitmap.width; x++, at++) {
      const { first, second, share } = shadeAt[at];
      indices[at] = BAYER[(y & 3) * 4 + (x & 3)] < share ? second : first;
    }
  }
  return { palette, indices };
}
