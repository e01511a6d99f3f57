/**
 * The space in which lines are found and hidden. A point is four doubles: x and y in pixels, depth as `depthAt` gives it,
 * and the w that those were divided by. Flat things stay flat in it.
 */
import type { Clipping, Plane } from '../../frame/clip-planes.js';
import { type ClipRegion, clipRegion } from '../../frame/clip-region.js';
import { toPixelColumns, type Viewpoint } from '../../frame/projection.js';
import { IDENTITY, invert, type Matrix4, multiply } from '../../math/matrix.js';
import { dot } from '../../math/vector.js';
import { depthAt } from '../viewport.js';

/** Positive in front of the plane. Times w, it is linear in the world too. */
export function planeAt(plane: Plane, x: number, y: number, depth: number): number {
  return plane[0] * x + plane[1] * y + plane[2] * depth + plane[3];
}

export function distanceTo(plane: Plane, points: Float64Array, at: number): number {
  return planeAt(plane, points[at], points[at + 1], points[at + 2]) * points[at + 3];
}

/** Writes the point that is a share `t` of the way from `a` to `b` in the world. */
export function mixPoints(points: Float64Array, a: number, b: number, t: number, into: Float64Array, at: number): void {
  const fromA = points[a + 3] * (1 - t);
  const fromB = points[b + 3] * t;
  const w = fromA + fromB;
  for (let part = 0; part < 3; part++) into[at + part] = (points[a + part] * fromA + points[b + part] * fromB) / w;
  into[at + 3] = w;
}

export class ScreenSpace {
  readonly near: Plane;
  /** From positions relative to the eye. */
  private readonly matrix: Matrix4;
  private readonly inverse: Matrix4;
  private points = new Float64Array(0);

  constructor(readonly view: Viewpoint) {
    const depthTimesW = view.perspective ? [0, 0, 0, 1] : [...view.forward.map((part) => -part), 0];
    this.matrix = toPixelColumns(view, [0, 0]).flatMap(([x, y, w], index) => [x, y, depthTimesW[index], w]);
    this.inverse = invert(this.matrix) ?? IDENTITY;
    this.near = [0, 0, -1, depthAt(view, view.near)];
  }

  /** How much depth is as far as a pixel is wide, at that depth. */
  depthOfPixel(depth: number): number {
    return (this.view.perspective ? Math.abs(depth) : 1) / this.view.focal[1];
  }

  plane([a, b, c, d]: Plane): Plane {
    const fromEye = [a, b, c, d + dot([a, b, c], this.view.eye)];
    const part = (column: number): number =>
      fromEye.reduce((sum, value, row) => sum + value * this.inverse[column * 4 + row], 0);
    return [part(0), part(1), part(2), part(3)];
  }

  /** What `clippings` and the far plane leave. */
  region(clippings: readonly Clipping[]): ClipRegion {
    const far: Plane[] = this.view.far < Infinity ? [[0, 0, 1, -depthAt(this.view, this.view.far)]] : [];
    return clipRegion(clippings, false).map((piece) => [...piece.map((plane) => this.plane(plane)), ...far]);
  }

  /** `fromEye` places the vertices relative to the eye. The result lasts until the next call. */
  project(positions: Float32Array, fromEye: Matrix4): Float64Array {
    const m = Float64Array.from(multiply(this.matrix, fromEye));
    if (this.points.length * 3 < positions.length * 4) this.points = new Float64Array((positions.length / 3) * 4);
    const { points } = this;
    for (let from = 0, to = 0; from < positions.length; from += 3, to += 4) {
      const x = positions[from];
      const y = positions[from + 1];
      const z = positions[from + 2];
      const w = m[3] * x + m[7] * y + m[11] * z + m[15] || 1e-30;
      const overW = 1 / w;
      points[to] = (m[0] * x + m[4] * y + m[8] * z + m[12]) * overW;
      points[to + 1] = (m[1] * x + m[5] * y + m[9] * z + m[13]) * overW;
      points[to + 2] = (m[2] * x + m[6] * y + m[10] * z + m[14]) * overW;
      points[to + 3] = w;
    }
    return points;
  }
}
