/** A mesh's arrays and ranges, checked against each other so that kernels can trust them. */

import type { Budget } from '../../budget.js';
import { NinuaError } from '../../errors.js';
import type { Block } from '../../runtime/block.js';
import type { Cache } from '../../runtime/cache.js';
import { noteTime } from '../graph/owned.js';
import type { DataArray } from '../nodes/data-array.js';
import type { Identifier } from '../nodes/identified.js';
import { SurfaceMulti } from '../nodes/lists/surface-multi.js';
import type { Mesh, PrimitiveMode } from '../nodes/mesh.js';
import type { Surface } from '../nodes/surface.js';
import type { Creases } from './creased-geometry.js';
import { largestIndex } from './largest-index.js';
import type { Pose } from './posed-geometry.js';

export function invalidMesh(mesh: Mesh, problem: string): NinuaError {
  return new NinuaError('INVALID_MESH', `${mesh.label} ${problem}`);
}

export const CORNERS: Readonly<Record<PrimitiveMode, number>> = { triangles: 3, lines: 2, points: 1 };

/** A drawn range, in indices. */
export interface SurfaceRange {
  readonly surface: Surface | null;
  readonly identifier: Identifier;
  readonly start: number;
  readonly length: number;
}

export interface Geometry {
  readonly mode: PrimitiveMode;
  readonly vertexCount: number;
  readonly positions: Block;
  readonly indices: Block | undefined;
  readonly edges: Block | undefined;
  readonly normals: Block | undefined;
  readonly tangents: Block | undefined;
  readonly uvs: Block | undefined;
  readonly uvs1: Block | undefined;
  readonly colors: Block | undefined;
  readonly colorComponents: number;
  readonly ranges: readonly SurfaceRange[];
  /** For results derived from several arrays. They are freed with the mesh's deep part. */
  readonly cache: Cache;
  /** Pays for those results, if the mesh comes from a file. */
  readonly budget: Budget | undefined;
  /** Set if the arrays are those of one mesh's pose, with a cache of its own. */
  readonly pose?: Pose;
  /** Set if its normals were made from a crease angle. */
  readonly creased?: { readonly creases: Creases; readonly original: Geometry };
}

/** Undefined for a mesh without positions. Instances get the same object until something deep changes. */
export function geometryOf(mesh: Mesh): Geometry | undefined {
  const { cache, stamp } = mesh.deep;
  return cache.remember('geometry', stamp, () => {
    noteTime();
    return checkGeometry(mesh);
  });
}

/** Names the contents of some arrays, for caching what is derived from them. */
export function versionOf(...blocks: (Block | undefined)[]): string {
  return blocks.map((block) => block?.version).join();
}

/** Names the triangles that are drawn. */
export function trianglesVersion({ positions, indices, ranges }: Geometry): string {
  return `${versionOf(positions, indices)} ${ranges.map(({ start, length }) => [start, length])}`;
}

/** Unlike `geometryOf`, it leaves the clock alone, so that building a deep graph does not climb it at every mesh. */
export function checkGeometry(mesh: Mesh): Geometry | undefined {
  const { cache } = mesh.deep;
  const { positions, indices, edges, colors, mode } = mesh;
  if (!positions) return undefined;
  const fail = (problem: string): never => {
    throw invalidMesh(mesh, problem);
  };
  if (positions.length % 3 !== 0) fail(`has ${positions.length} position values, which is not three to a vertex`);
  const vertexCount = positions.length / 3;

  const sized = (name: string, array: DataArray | null, components: number): Block | undefined => {
    if (array && array.length !== vertexCount * components) {
      fail(`has ${array.length} values in ${name}, but its ${vertexCount} vertices need ${vertexCount * components}`);
    }
    return array?.contents.block;
  };
  const colorComponents =
    colors?.components === 4 || (!colors?.components && colors?.length === vertexCount * 4) ? 4 : 3;

  const corners = CORNERS[mode];
  const total = indices?.length ?? vertexCount;
  if (total % corners !== 0) fail(`has ${total} ${indices ? 'indices' : 'vertices'}, but ${mode} take ${corners} each`);
  const largest = indices?.length ? largestIndex(indices.contents.block) : -1;
  if (largest >= vertexCount) fail(`has the index ${largest}, which is out of range for its ${vertexCount} vertices`);
  if (edges?.length && (edges.length % 2 !== 0 || largestIndex(edges.contents.block) >= vertexCount))
    fail(`has edges that are not pairs of its ${vertexCount} vertices`);

  const rangeOf = (surface: Surface | null): SurfaceRange => {
    const start = surface?.start ?? 0;
    const length = surface && surface.length < Infinity ? surface.length : Math.max(0, total - start);
    if (start + length > total) fail(`has a surface that ends at ${start + length}, past its ${total} indices`);
    if (start % corners !== 0 || length % corners !== 0) {
      fail(`has a surface with start ${start} and length ${length}, but ${mode} take ${corners} indices each`);
    }
    return { surface, identifier: surface?.identifier ?? 0, start, length };
  };
  const surfaces = mesh.surface instanceof SurfaceMulti ? mesh.surface.items : [mesh.surface];

  return {
    mode,
    vertexCount,
    positions: positions.contents.block,
    indices: indices?.contents.block,
    edges: edges?.contents.block,
    normals: sized('normals', mesh.normals, 3),
    tangents: sized('tangents', mesh.tangents, 4),
    uvs: sized('uvs', mesh.uvs, 2),
    uvs1: sized('uvs1', mesh.uvs1, 2),
    colors: sized('colors', colors, colorComponents),
    colorComponents,
    // An empty list, as after its last surface is destroyed, is the same as none.
    ranges: (surfaces.length > 0 ? surfaces : [null]).map(rangeOf).filter((range) => range.length > 0),
    cache,
    budget: mesh.budget,
  };
}
