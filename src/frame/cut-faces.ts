/** The flat faces that clip planes leave on a solid. Caps fill them, and drawings outline them. */
import type { Clipping, Plane } from './clip-planes.js';

export interface CutFace {
  readonly plane: Plane;
  /** The face is the part of its plane that is in front of all these. */
  readonly sides: readonly Plane[];
}

export function cutFacesOf({ clipPlanes, clipIntersection }: Clipping): CutFace[] {
  const sides = clipIntersection ? clipPlanes.map(([a, b, c, d]): Plane => [-a, -b, -c, -d]) : clipPlanes;
  return clipPlanes.map((plane, index) => ({ plane, sides: sides.toSpliced(index, 1) }));
}
