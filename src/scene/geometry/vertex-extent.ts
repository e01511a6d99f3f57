/** Kernels that find the bounding box of vertices, and how far they reach along other axes. */
import {
  array,
  choose,
  F32x4,
  f32x4,
  forRange,
  I32,
  packedApply,
  packedCross,
  packedDot,
  pointer,
  struct,
  variable,
  vectorAt,
  when,
} from '../../kernel/index.js';
import { IDENTITY, type Matrix4 } from '../../math/matrix.js';
import { Block } from '../../runtime/block.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import { type KernelFunction, kernelAt } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { type Extent, emptyExtent, include } from './extent.js';
import { type Geometry, type SurfaceRange, versionOf } from './geometry.js';

/** The vertex that corner number `corner` uses. `indices` is 0 for a mesh without any. */
export function vertexAt(indices: I32, corner: I32): I32 {
  return choose(
    indices,
    () => pointer(indices).plus(corner.shl(2)).load(I32),
    () => corner,
  );
}

const Query = struct({ columns: array(f32x4, 3), min: f32x4, max: f32x4 });
let query: number | undefined;
const scanners: KernelFunction[] = [];

/** The sine of an angle that rounding to 32 bits can make of three corners on one line. */
const STRAIGHT = 1 / (1 << 23);

/** False too if a corner is not finite. */
function hasArea([a, b, c]: F32x4[]): I32 {
  const [u, v] = [b.sub(a), c.sub(a)].map((edge) => {
    const size = edge.abs();
    return edge.div(size.broadcast(0).max(size.broadcast(1)).max(size.broadcast(2)));
  });
  const normal = packedCross(u, v);
  return packedDot(normal, normal)
    .gt(STRAIGHT * STRAIGHT)
    .any();
}

/** With `needsArea` it takes corners in threes, and passes over triangles that have none. */
function createScanner(needsArea: boolean): KernelFunction {
  const parameters = { address: I32, positions: I32, indices: I32, start: I32, end: I32 };
  const slot = kernel('vertexExtent', needsArea, parameters, ({ address, positions, indices, start, end }) => {
    const record = Query.at(address);
    const columns = [0, 1, 2].map((index) => record.columns.at(index).get());
    const [min, max] = [variable(F32x4.of(Infinity)), variable(F32x4.of(-Infinity))];
    const offsets = needsArea ? [0, 1, 2] : [0];
    forRange(start, end, offsets.length, (first) => {
      const corners = offsets.map((offset) => vectorAt(positions, vertexAt(indices, first.add(offset))).load(F32x4));
      const values = corners.map((corner) => packedApply(columns, corner));
      const widen = (): void => {
        for (const value of values) {
          // Infinite values become NaN, which `min` and `max` pass over: such vertices are not drawn either.
          const finite = value.add(value.sub(value));
          min.update((old) => finite.min(old));
          max.update((old) => finite.max(old));
        }
      };
      if (!needsArea) return widen();
      // Few triangles reach past all before them, so few need the test.
      const isOutside = values.map((value) => value.lt(min.get()).or(value.gt(max.get()))).reduce((a, b) => a.or(b));
      when(isOutside.any(), () => when(hasArea(corners), widen));
    });
    record.min.set(min.get());
    record.max.set(max.get());
  });
  return kernelAt(slot);
}

/** Measures without the translation, which is added in double precision. */
function scan(
  { positions, indices, budget }: Geometry,
  range: SurfaceRange,
  matrix: Matrix4,
  needsArea: boolean,
): Extent {
  budget?.spend('measured corners', range.length);
  query ??= Block.permanent(Query.size);
  scanners[Number(needsArea)] ??= createScanner(needsArea);
  Query.write(heapView(), query, { columns: [matrix.slice(0, 4), matrix.slice(4, 8), matrix.slice(8, 12)] });
  scanners[Number(needsArea)](query, positions.address, indices?.address ?? 0, range.start, range.start + range.length);
  const found = heapArray(Float32Array, query + Query.offsets.min, 8);
  const moved = (first: number): number[] => [0, 1, 2, 3].map((row) => found[first + row] + matrix[12 + row]);
  return { min: moved(0), max: moved(4) };
}

/** The box around one range in the mesh's own space; with `needsArea`, around just its triangles that have some. */
export function rangeBox(geometry: Geometry, range: SurfaceRange, needsArea = false): Extent {
  if (geometry.creased) return rangeBox(geometry.creased.original, range, needsArea);
  const boxes = geometry.cache.remember(
    'boxes',
    versionOf(geometry.positions, geometry.indices),
    () => new Map<string, Extent>(),
  );
  const key = `${range.start}+${range.length} ${needsArea}`;
  const box = boxes.get(key) ?? scan(geometry, range, IDENTITY, needsArea);
  boxes.set(key, box);
  return box;
}

/** When no row of the matrix mixes axes, the corners of the box are as far out as the vertices. */
function keepsAxes(matrix: Matrix4): boolean {
  return [0, 1, 2, 3].every((row) => [0, 4, 8].filter((column) => matrix[column + row] !== 0).length <= 1);
}

function transformBox({ min, max }: Extent, matrix: Matrix4): Extent {
  if (min[0] > max[0]) return emptyExtent();
  const reach = (pick: (a: number, b: number) => number): number[] =>
    [0, 1, 2, 3].map((row) =>
      [0, 1, 2].reduce(
        (sum, axis) => sum + pick(matrix[axis * 4 + row] * min[axis], matrix[axis * 4 + row] * max[axis]),
        matrix[12 + row],
      ),
    );
  return { min: reach(Math.min), max: reach(Math.max) };
}

/** The exact reach of some ranges. */
export function geometryExtent(
  geometry: Geometry,
  ranges: readonly SurfaceRange[],
  matrix: Matrix4,
  needsArea: boolean,
): Extent {
  const extent = emptyExtent();
  const fromBoxes = keepsAxes(matrix);
  for (const range of ranges) {
    const box = fromBoxes && rangeBox(geometry, range, needsArea);
    include(extent, box ? transformBox(box, matrix) : scan(geometry, range, matrix, needsArea));
  }
  return extent;
}
