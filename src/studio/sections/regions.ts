/** Sorts a section's loops into solid regions with their holes, by how they nest and which way they run. */
import type { Budget } from '../../budget.js';
import type { Vector2 } from '../../math/vector.js';
import type { Loop, Segment } from './loops.js';

/** A loop is inside another if this many of its points are, and its box is. */
const PROBES = 5;
/** Loose segments in a region that are longer than this share of its outline may be the wall of a cavity. */
const UNTIDY = 0.05;

export interface Region {
  readonly outline: Loop;
  readonly holes: Loop[];
}

interface Ring {
  readonly loop: Loop;
  readonly area: number;
  /** The least x and y, and then the greatest negated. */
  readonly box: number[];
  /** Set if it is an outline, and not a hole. */
  region?: Region;
}

/** Not the true length, but near enough to compare by. */
export const lengthOf = ({ from, to }: Segment): number => Math.abs(to[0] - from[0]) + Math.abs(to[1] - from[1]);
const middleOf = ({ from, to }: Segment): Vector2 => [(from[0] + to[0]) / 2, (from[1] + to[1]) / 2];

function ringOf(loop: Loop): Ring {
  const [x, y] = loop[0].from;
  const area = loop.reduce((sum, { from, to }) => sum + (from[0] - x) * (to[1] - y) - (from[1] - y) * (to[0] - x), 0);
  const box = [0, 1, 2, 3].map((side) =>
    loop.reduce((least, { from }) => Math.min(least, side < 2 ? from[side] : -from[side - 2]), Infinity),
  );
  return { loop, area, box };
}

export function regionsOf(loops: Loop[], strays: Segment[], budget: Budget | undefined): Region[] {
  /** By the number of crossings of a ray. */
  const holds = (loop: Loop, [x, y]: Vector2): boolean => {
    budget?.spend('searched elements', loop.length);
    let isInside = false;
    for (const { from, to } of loop)
      if (from[1] > y !== to[1] > y && x < from[0] + ((y - from[1]) * (to[0] - from[0])) / (to[1] - from[1]))
        isInside = !isInside;
    return isInside;
  };
  const surrounds = (outer: Ring, { loop, box }: Ring): boolean => {
    if (!outer.box.every((side, at) => side <= box[at])) return false;
    for (let probe = 0; probe < PROBES; probe++)
      if (!holds(outer.loop, middleOf(loop[Math.floor((probe * loop.length) / PROBES)]))) return false;
    return true;
  };

  const rings = loops.filter((loop) => loop.length > 2).map(ringOf);
  rings.sort((a, b) => Math.abs(b.area) - Math.abs(a.area));
  const larger: Ring[] = [];
  for (const ring of rings) {
    budget?.spend('searched elements', larger.length);
    // A shaft fills the hole that it sits in, so a loop's own mesh is asked first.
    const parent =
      larger.findLast((other) => other.loop[0].part === ring.loop[0].part && surrounds(other, ring)) ??
      (ring.area < 0 ? larger.findLast((other) => surrounds(other, ring)) : undefined);
    if (parent?.region && parent.area * ring.area < 0) parent.region.holes.push(ring.loop);
    else ring.region = { outline: ring.loop, holes: [] };
    larger.push(ring);
  }

  const total = (segments: Segment[]): number => segments.reduce((sum, segment) => sum + lengthOf(segment), 0);
  return rings.flatMap(({ region }) => {
    if (!region) return [];
    const { outline, holes } = region;
    budget?.spend('searched elements', strays.length);
    const loose = strays.filter(
      (stray) =>
        stray.part === outline[0].part &&
        holds(outline, middleOf(stray)) &&
        !holes.some((hole) => holds(hole, middleOf(stray))),
    );
    return total(loose) > UNTIDY * total(outline) ? [] : region;
  });
}
