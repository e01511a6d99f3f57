/**
 * Hides lines with an irregular z-buffer (Johnson et al., 2005): points along the lines are sorted into a grid, and each
 * triangle is tested against those that it covers, exactly where they are. A depth buffer would need a bias of a pixel or
 * so, through which thin walls leak.
 */
import type { Budget } from '../../budget.js';
import type { Plane } from '../../frame/clip-planes.js';
import type { ClipRegion } from '../../frame/clip-region.js';
import { clamp } from '../../math/elementary.js';
import { groupBy } from '../../math/weld.js';
import { distanceTo, mixPoints, planeAt, type ScreenSpace } from './screen-space.js';

/** A surface hides what is more than this many pixels behind it. It covers the rounding of faces that touch. */
const TOLERANCE = 0.02;
/** Triangles reach this many pixels further, so that nothing shows between two of them. */
const OVERLAP = 1e-4;
/** The same past a clip plane, where two caps meet. Their corners were rounded apart. */
const CUT_OVERLAP = 0.01;
const LARGEST_CELL = 4;
const TESTS_PER_PAYMENT = 1 << 20;

/** A run of triangles, with its vertices in screen space. */
export interface Occluder {
  readonly points: Float64Array;
  readonly indices: Uint32Array | undefined;
  readonly firstCorner: number;
  readonly triangles: number;
  /** The sign of the screen area of those that are culled, or 0. */
  readonly culled: number;
  /** How much shows of a line behind it, out of 255. */
  readonly transparency: number;
  readonly region: ClipRegion;
}

/** A line is cut into this many equal pieces, and the middle of each stands for it. */
export function piecesOf(lines: ArrayLike<number>, at: number): number {
  return Math.ceil(Math.max(Math.abs(lines[at + 3] - lines[at]), Math.abs(lines[at + 4] - lines[at + 1]))) || 1;
}

export class LineSamples {
  /** How much shows of each piece, out of 255, in the order of the lines. */
  readonly visibility: Uint8Array;
  private readonly samples: Float64Array;
  private readonly starts: Uint32Array;
  private readonly items: Uint32Array;
  private readonly cellsPerPixel: number;
  private readonly columns: number;
  private readonly rows: number;
  private readonly polygon = new Float64Array(16);
  private tests = 0;

  /** `lines` has x, y and depth for both ends of each, and `count` pieces in all. */
  constructor(
    private readonly space: ScreenSpace,
    lines: readonly number[],
    count: number,
    private readonly budget: Budget | undefined,
  ) {
    const { width, height } = space.view;
    this.cellsPerPixel = 1 / clamp(Math.floor(Math.sqrt((width * height) / count)), 1, LARGEST_CELL);
    [this.columns, this.rows] = [width, height].map((pixels) => Math.ceil(pixels * this.cellsPerPixel));
    const [samples, cells] = [new Float64Array(count * 3), new Uint32Array(count)];
    for (let at = 0, sample = 0; at < lines.length; at += 6) {
      const pieces = piecesOf(lines, at);
      for (let piece = 0; piece < pieces; piece++, sample++) {
        for (let part = 0; part < 3; part++)
          samples[sample * 3 + part] =
            lines[at + part] + ((lines[at + 3 + part] - lines[at + part]) * (piece + 0.5)) / pieces;
        cells[sample] = this.rowAt(samples[sample * 3 + 1]) * this.columns + this.columnAt(samples[sample * 3]);
      }
    }
    ({ starts: this.starts, items: this.items } = groupBy(cells, this.columns * this.rows));
    this.samples = samples;
    this.visibility = new Uint8Array(count).fill(255);
  }

  hideBehind(occluder: Occluder): void {
    const { points, indices, firstCorner, triangles } = occluder;
    const { starts, columns } = this;
    const nearest = this.space.near[3];
    for (let corner = firstCorner; corner < firstCorner + triangles * 3; corner += 3) {
      const a = (indices ? indices[corner] : corner) * 4;
      const b = (indices ? indices[corner + 1] : corner + 1) * 4;
      const c = (indices ? indices[corner + 2] : corner + 2) * 4;
      const isInFront = points[a + 3] > 0 && points[b + 3] > 0 && points[c + 3] > 0;
      if (!(isInFront && points[a + 2] <= nearest && points[b + 2] <= nearest && points[c + 2] <= nearest)) {
        this.clipToNear(occluder, [a, b, c]);
        continue;
      }
      // Most triangles of a fine mesh are small, and far from any line.
      const left = this.columnAt(Math.min(points[a], points[b], points[c]) - OVERLAP);
      const right = this.columnAt(Math.max(points[a], points[b], points[c]) + OVERLAP);
      const bottom = this.rowAt(Math.max(points[a + 1], points[b + 1], points[c + 1]) + OVERLAP);
      let row = this.rowAt(Math.min(points[a + 1], points[b + 1], points[c + 1]) - OVERLAP);
      this.tests += bottom - row;
      while (row <= bottom && starts[row * columns + left] === starts[row * columns + right + 1]) row++;
      if (row <= bottom) this.test(occluder, points, a, b, c);
      if (this.tests > TESTS_PER_PAYMENT) this.pay();
    }
    this.pay();
  }

  private pay(): void {
    this.budget?.spend('tests of lines', this.tests);
    this.tests = 0;
  }

  private columnAt(x: number): number {
    const column = x * this.cellsPerPixel;
    return column >= this.columns ? this.columns - 1 : column > 0 ? column | 0 : 0;
  }

  private rowAt(y: number): number {
    const row = y * this.cellsPerPixel;
    return row >= this.rows ? this.rows - 1 : row > 0 ? row | 0 : 0;
  }

  private clipToNear(occluder: Occluder, corners: number[]): void {
    const { points } = occluder;
    const { polygon } = this;
    let end = 0;
    for (const [index, from] of corners.entries()) {
      const to = corners[(index + 1) % 3];
      const [here, there] = [from, to].map((at) => distanceTo(this.space.near, points, at));
      if (here >= 0) mixPoints(points, from, from, 0, polygon, 4 * end++);
      if (here >= 0 !== there >= 0) mixPoints(points, from, to, here / (here - there), polygon, 4 * end++);
    }
    for (let last = 2; last < end; last++) this.test(occluder, polygon, 0, 4 * last - 4, 4 * last);
  }

  private test(
    { culled, transparency, region }: Occluder,
    points: Float64Array,
    a: number,
    b: number,
    c: number,
  ): void {
    const { starts, items, samples, visibility, columns, cellsPerPixel } = this;
    const ux = points[b] - points[a];
    const uy = points[b + 1] - points[a + 1];
    const vx = points[c] - points[a];
    const vy = points[c + 1] - points[a + 1];
    const area = ux * vy - uy * vx;
    if (!(Math.abs(area) > 0) || area * culled > 0) return;
    const perX = ((points[b + 2] - points[a + 2]) * vy - (points[c + 2] - points[a + 2]) * uy) / area;
    const perY = ((points[c + 2] - points[a + 2]) * ux - (points[b + 2] - points[a + 2]) * vx) / area;
    const slope = Math.abs(perX) + Math.abs(perY);
    // How far barycentric coordinates may be below zero.
    const slack = (OVERLAP * (Math.abs(ux) + Math.abs(uy) + Math.abs(vx) + Math.abs(vy))) / Math.abs(area);

    const bottom = this.rowAt(Math.max(points[a + 1], points[b + 1], points[c + 1]) + OVERLAP);
    for (let row = this.rowAt(Math.min(points[a + 1], points[b + 1], points[c + 1]) - OVERLAP); row <= bottom; row++) {
      // The first and last rows also hold what is outside the picture.
      const above = row === 0 ? -Infinity : row / cellsPerPixel - OVERLAP;
      const below = row === this.rows - 1 ? Infinity : (row + 1) / cellsPerPixel + OVERLAP;
      span[0] = Infinity;
      span[1] = -Infinity;
      widenSpan(points, a, b, above, below);
      widenSpan(points, b, c, above, below);
      widenSpan(points, c, a, above, below);
      const start = starts[row * columns + this.columnAt(span[0] - OVERLAP)];
      const end = starts[row * columns + this.columnAt(span[1] + OVERLAP) + 1];
      this.tests += 4 + Math.max(0, end - start);
      for (let item = start; item < end; item++) {
        const sample = items[item];
        if (visibility[sample] <= transparency) continue;
        const x = samples[sample * 3] - points[a];
        const y = samples[sample * 3 + 1] - points[a + 1];
        const towardsB = (x * vy - y * vx) / area;
        const towardsC = (y * ux - x * uy) / area;
        if (towardsB < -slack || towardsC < -slack || towardsB + towardsC > 1 + slack) continue;
        const depth = points[a + 2] + x * perX + y * perY;
        if (!(depth - samples[sample * 3 + 2] > TOLERANCE * (slope + this.space.depthOfPixel(depth)))) continue;
        if (isInside(region, samples[sample * 3], samples[sample * 3 + 1], depth)) visibility[sample] = transparency;
      }
    }
  }
}

/** The least and greatest x of a triangle in one row of cells. */
const span = new Float64Array(2);

function widenSpan(points: Float64Array, from: number, to: number, above: number, below: number): void {
  const drop = points[to + 1] - points[from + 1];
  const top = Math.max(above, Math.min(points[from + 1], points[to + 1]));
  const bottom = Math.min(below, Math.max(points[from + 1], points[to + 1]));
  if (top > bottom || drop === 0) return;
  const perY = (points[to] - points[from]) / drop;
  const atTop = points[from] + (top - points[from + 1]) * perY;
  const atBottom = points[from] + (bottom - points[from + 1]) * perY;
  span[0] = Math.min(span[0], atTop, atBottom);
  span[1] = Math.max(span[1], atTop, atBottom);
}

function isInside(region: ClipRegion, x: number, y: number, depth: number): boolean {
  const reaches = (plane: Plane): boolean =>
    planeAt(plane, x, y, depth) >= -CUT_OVERLAP * (Math.abs(plane[0]) + Math.abs(plane[1]));
  return region.some((piece) => piece.every(reaches));
}
