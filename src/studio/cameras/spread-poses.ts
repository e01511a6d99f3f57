/** Directions spread evenly round a model, on a Fibonacci spiral (González, "Measurement of Areas on a Sphere", 2010). */
import { atan2, clamp, degreesOf, sinCos } from '../../math/elementary.js';
import type { Orbit } from './views.js';

const GOLDEN_ANGLE = 180 * (3 - Math.sqrt(5));

export interface Spread {
  /** The lowest and highest degrees above the horizon. */
  readonly elevation?: readonly [number, number] | undefined;
  readonly jitter?: number | undefined;
  readonly seed?: number | undefined;
}

/** From -1 up to 1, by MurmurHash3's finalizer, so that a pose's jitter depends on nothing but the seed and its number. */
function randomAt(seed: number, index: number): number {
  const mix = (value: number): number => {
    const once = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
    const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
    return twice ^ (twice >>> 16);
  };
  return mix(mix(seed ^ 0x9e3779b9) + index) / 2 ** 31;
}

export function spreadOrbits(count: number, { elevation: [low, high] = [-90, 90], jitter, seed }: Spread): Orbit[] {
  const [bottom, top] = [low, high].map((degrees) => sinCos(degrees)[0]);
  // Along a narrow band, equal steps of azimuth are more even than the spiral.
  const [ringSpacing, bandSpacing] = [360 / count, degreesOf(Math.sqrt((2 * Math.PI * (top - bottom)) / count))];
  const isRing = ringSpacing >= bandSpacing;
  const reach = jitter ?? (seed === undefined ? 0 : Math.max(ringSpacing, bandSpacing) / 2);
  return Array.from({ length: count }, (_, index) => {
    // Equal steps of height cut a sphere into bands of equal area.
    const share = isRing ? (0.5 + (index * GOLDEN_ANGLE) / 360) % 1 : (index + 0.5) / count;
    const height = top + (bottom - top) * share;
    const [aside, up] = [0, 1].map((axis) => reach * randomAt(seed ?? 0, 2 * index + axis));
    const above = clamp(atan2(height, Math.sqrt(1 - height * height)) + up, low, high);
    return [(index * (isRing ? ringSpacing : GOLDEN_ANGLE) + aside) % 360, 90 - above];
  });
}
