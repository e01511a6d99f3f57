/** The part of the world that clip planes leave, as convex pieces that do not overlap. */
import type { Clipping, Plane } from './clip-planes.js';

/** Each piece is what lies in front of all its planes. */
export type ClipRegion = readonly (readonly Plane[])[];

function piecesOf({ clipPlanes, clipIntersection }: Clipping): ClipRegion {
  if (!clipIntersection) return [clipPlanes];
  // What is in front of one plane, and behind all those before it.
  return clipPlanes.map((plane, index) => [
    ...clipPlanes.slice(0, index).map(([a, b, c, d]): Plane => [-a, -b, -c, -d]),
    plane,
  ]);
}

/** What all of `clippings` leave: of surfaces as they are seen, or as they cast shadows. */
export function clipRegion(clippings: readonly Clipping[], forShadows: boolean): ClipRegion {
  return clippings
    .filter(({ clipShadows }) => clipShadows || !forShadows)
    .map(piecesOf)
    .reduce((region, pieces) => region.flatMap((piece) => pieces.map((other) => [...piece, ...other])), [[]]);
}
