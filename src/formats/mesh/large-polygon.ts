/**
 * Earcut takes quadratic time on a large concave polygon. This clips the ears that are beyond doubt first: it tests
 * each corner again only when a neighbour goes, and finds what could lie inside an ear through a tree of boxes.
 */

import { checkLimit } from '../../limits.js';

/** Positive where `a`, `b` and `c` turn left. `flat` has two numbers to a corner. */
export function turn(flat: readonly number[], a: number, b: number, c: number): number {
  return (
    (flat[b * 2] - flat[a * 2]) * (flat[c * 2 + 1] - flat[a * 2 + 1]) -
    (flat[b * 2 + 1] - flat[a * 2 + 1]) * (flat[c * 2] - flat[a * 2])
  );
}

/** The corners that do not turn left, which are the only ones that can spoil an ear. */
class Blockers {
  private readonly corners: number[] = [];
  private readonly leaves: number;
  /** Least x and y, then greatest. Node `n` has children `2n` and `2n + 1`; the outline's order keeps boxes tight. */
  private readonly boxes: Float64Array;

  constructor(private readonly flat: readonly number[]) {
    const size = flat.length / 2;
    for (let corner = 0; corner < size; corner++)
      if (turn(flat, (corner + size - 1) % size, corner, (corner + 1) % size) <= 0) this.corners.push(corner);
    this.leaves = 1 << (32 - Math.clz32(this.corners.length));
    const boxes = new Float64Array(this.leaves * 8);
    for (let node = this.leaves * 2 - 1; node > 0; node--) {
      for (let side = 0; side < 4; side++) {
        const [pick, none] = side < 2 ? [Math.min, Infinity] : [Math.max, -Infinity];
        const corner = this.corners[node - this.leaves];
        if (node < this.leaves) boxes[node * 4 + side] = pick(boxes[node * 8 + side], boxes[node * 8 + 4 + side]);
        else boxes[node * 4 + side] = corner === undefined ? none : flat[corner * 2 + (side & 1)];
      }
    }
    this.boxes = boxes;
  }

  /** Whether any but its own corners is in or on a counter-clockwise triangle. */
  touch(a: number, b: number, c: number, node = 1): boolean {
    const { flat, boxes } = this;
    for (let axis = 0; axis < 2; axis++) {
      if (boxes[node * 4 + axis] > Math.max(flat[a * 2 + axis], flat[b * 2 + axis], flat[c * 2 + axis])) return false;
      if (boxes[node * 4 + 2 + axis] < Math.min(flat[a * 2 + axis], flat[b * 2 + axis], flat[c * 2 + axis]))
        return false;
    }
    if (this.isRightOf(node, a, b) || this.isRightOf(node, b, c) || this.isRightOf(node, c, a)) return false;
    if (node < this.leaves) return this.touch(a, b, c, node * 2) || this.touch(a, b, c, node * 2 + 1);
    const corner = this.corners[node - this.leaves];
    return corner !== a && corner !== b && corner !== c;
  }

  private isRightOf(node: number, from: number, to: number): boolean {
    const { flat, boxes } = this;
    const dx = flat[to * 2] - flat[from * 2];
    const dy = flat[to * 2 + 1] - flat[from * 2 + 1];
    // The box's corner that is furthest to the left of the edge.
    const x = boxes[node * 4 + (dy > 0 ? 0 : 2)];
    const y = boxes[node * 4 + (dx > 0 ? 3 : 1)];
    return dx * (y - flat[from * 2 + 1]) - dy * (x - flat[from * 2]) < 0;
  }
}

/** Triangulates a counter-clockwise outline. `finish` does the same for the corners that are left, usually three. */
export function cutLargePolygon(flat: readonly number[], finish: (flat: number[]) => number[]): number[] {
  const size = flat.length / 2;
  const blockers = new Blockers(flat);
  const all = Array.from({ length: size }, (_, corner) => corner);
  const [before, after] = [size - 1, 1].map((step) => all.map((corner) => (corner + step) % size));
  const triangles: number[] = [];
  const GONE = -1;
  // A corner whose neighbour went waits for the next round, which keeps triangles from growing into long fans.
  const roundOf = new Uint32Array(size);
  for (let round = 0, waiting = all; waiting.length > 0; round++) {
    const next: number[] = [];
    for (const corner of waiting) {
      const [a, c] = [before[corner], after[corner]];
      if (c === GONE || roundOf[corner] > round || after[c] === a) continue;
      if (!(turn(flat, a, corner, c) > 0) || blockers.touch(a, corner, c)) continue;
      triangles.push(a, corner, c);
      [after[a], before[c], after[corner]] = [c, a, GONE];
      for (const neighbour of [a, c]) {
        if (roundOf[neighbour] <= round) next.push(neighbour);
        roundOf[neighbour] = round + 1;
      }
    }
    waiting = next;
  }
  const left = all.filter((corner) => after[corner] !== GONE);
  checkLimit('tangledCorners', left.length, 'a polygon crosses itself, and the number of corners caught up in that');
  return triangles.concat(
    finish(left.flatMap((corner) => [flat[corner * 2], flat[corner * 2 + 1]])).map((at) => left[at]),
  );
}
