/** Cuts triangles off the parts of a polygon that a sweep from left to right has passed, as their corners come. */

/** Positive where `a`, `b` and `c` turn left. `flat` has two numbers to a corner. */
export function turn(flat: readonly number[], a: number, b: number, c: number): number {
  return (
    (flat[b * 2] - flat[a * 2]) * (flat[c * 2 + 1] - flat[a * 2 + 1]) -
    (flat[b * 2 + 1] - flat[a * 2 + 1]) * (flat[c * 2] - flat[a * 2])
  );
}

/** A side of a piece, as the sign of the turn at a convex corner there. */
export const [LOWER, UPPER] = [1, -1];

/** The corners of an x-monotone piece that still wait for triangles. All but the first are on one side. */
interface Piece {
  readonly corners: number[];
  side: number;
}

/** The inside between two edges. Where two regions have merged it is two pieces, lower first, until its next corner. */
export type Region = Piece[];

export const regionFrom = (corner: number): Region => [{ corners: [corner], side: LOWER }];

export class RegionCutter {
  readonly triangles: number[] = [];

  constructor(private readonly flat: readonly number[]) {}

  /** Ends a region at a corner. */
  close(region: Region, corner: number): void {
    for (const { corners } of region)
      for (let at = 1; at < corners.length; at++)
        if (turn(this.flat, corners[at - 1], corners[at], corner) !== 0)
          this.triangles.push(corners[at - 1], corners[at], corner);
  }

  /** The region with one more corner on a side. */
  extend(region: Region, corner: number, side: number): Region {
    const [piece, ...ended] = side === UPPER ? region : region.toReversed();
    this.close(ended, corner);
    const { corners } = piece;
    if (side !== piece.side) {
      this.close([piece], corner);
      return [{ corners: [corners[corners.length - 1], corner], side }];
    }
    for (let last = corners.length - 1; last > 0; last--) {
      if (!(turn(this.flat, corners[last - 1], corners[last], corner) * side > 0)) break;
      this.triangles.push(corners[last - 1], corners.pop() as number, corner);
    }
    corners.push(corner);
    return [piece];
  }

  /** What lies below and above a corner that comes inside a region. They part along the line to its last corner. */
  split(region: Region): [Region, Region] {
    if (region.length > 1) return [region.slice(0, 1), region.slice(1)];
    const [{ corners, side }] = region;
    const fresh = regionFrom(corners[corners.length - 1]);
    return side === LOWER ? [fresh, region] : [region, fresh];
  }
}
