/** Kernels that find the bounding box of vertices, and how far they reach along other axes. */
import {
  array,
  choose,
  F32x4,
  f32x4,
  forRange,
  I32,
  packedApply,
  pointer,
  struct,
  variable,
  vectorAt,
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
let scanner: { query: number; run: KernelFunction } | undefined;

function createScanner(): { query: number; run: KernelFunction } {
  const parameters = { address: I32, positions: I32, indices: I32, start: I32, end: I32 };
  const slot = kernel('vertexExtent', 0, parameters, ({ address, positions, indices, start, end }) => {
    const query = Query.at(address);
    const columns = [0, 1, 2].map((index) => query.columns.at(index).get());
    const [min, max] = [variable(F32x4.of(Infinity)), variable(F32x4.of(-Infinity))];
    forRange(start, end, 1, (corner) => {
      const value = packedApply(columns, vectorAt(positions, vertexAt(indices, corner)).load(F32x4));
      // Infinite values become NaN, which `min` and `max` pass over: such vertices are not drawn either.
      const finite = value.add(value.sub(value));
      min.update((old) => finite.min(old));
      max.update((old) => finite.max(old));
    });
    query.min.set(min.get());
    query.max.set(max.get());
  });
  return { query: Block.permanent(Query.size), run: kernelAt(slot) };
}

/** Measures without the translation, which is added in double precision. */
function scan({ positions, indices }: Geometry, { start, length }: SurfaceRange, matrix: Matrix4): Extent {
  scanner ??= createScanner();
  const { query, run } = scanner;
  Query.write(heapView(), query, { columns: [matrix.slice(0, 4), matrix.slice(4, 8), matrix.slice(8, 12)] });
  run(query, positions.address, indices?.address ?? 0, start, start + length);
  const found = heapArray(Float32Array, query + Query.offsets.min, 8);
  const moved = (first: number): number[] => [0, 1, 2, 3].map((row) => found[first + row] + matrix[12 + row]);
  return { min: moved(0), max: moved(4) };
}

/** The box around one range in the mesh's own space. */
export function rangeBox(geometry: Geometry, range: SurfaceRange): Extent {
  if (geometry.creased) return rangeBox(geometry.creased.original, range);
  const boxes = geometry.cache.remember(
    'boxes',
    versionOf(geometry.positions, geometry.indices),
    () => new Map<string, Extent>(),
  );
  const key = `${range.start}+${range.length}`;
  const box = boxes.get(key) ?? scan(geometry, range, IDENTITY);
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

/** The exact reach of the vertices that are drawn. */
export function geometryExtent(geometry: Geometry, matrix: Matrix4): Extent {
  const extent = emptyExtent();
  const fromBoxes = keepsAxes(matrix);
  for (const range of geometry.ranges) {
    include(extent, fromBoxes ? transformBox(rangeBox(geometry, range), matrix) : scan(geometry, range, matrix));
  }
  return extent;
}
