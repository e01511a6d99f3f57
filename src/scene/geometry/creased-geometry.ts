/** What is drawn of a mesh that has a crease angle in place of normals. Bounds and counts never need it. */
import { Block } from '../../runtime/block.js';
import { Cache, type Releasable } from '../../runtime/cache.js';
import { type Geometry, versionOf } from './geometry.js';
import { type CreaseNormals, creaseNormals } from './normals/crease-normals.js';
import { mergeVectors, repeatVectors } from './normals/share-vertices.js';

/** The normals of one set of triangles, and the other arrays with the copies of vertices that those need. */
export class Creases implements Releasable {
  readonly cache = new Cache();

  constructor(
    readonly made: CreaseNormals,
    /** Without the copies. */
    readonly vertexCount: number,
    /** For a mesh without indices, the vertex that each corner was welded to. */
    readonly welded: Block | undefined,
  ) {}

  /** `block` with the copies' values after its own. `key` tells it from the mesh's other arrays. */
  withCopies(key: string, block: Block): Block {
    const { copies } = this.made;
    const size = block.size / 4 / this.vertexCount;
    if (copies.length === 0 || this.welded || !Number.isInteger(size)) return block;
    return this.cache.get(key, block.version, () => {
      const longer = Block.allocate(block.size + copies.length * size * 4);
      const values = longer.view(Uint32Array);
      values.set(block.view(Uint32Array));
      for (let copy = 0, at = block.size / 4; copy < copies.length; copy++)
        for (let part = 0; part < size; part++) values[at++] = values[copies[copy] * size + part];
      return longer;
    });
  }

  release(): void {
    for (const held of [this.cache, this.made.normals, this.made.indices]) held?.release();
  }
}

/** The vertices of a mesh without indices: its own with a normal each, or the welded ones, which take a third of the memory. */
function withoutIndices(
  { positions, vertexCount }: Geometry,
  creases: Creases,
  keepsVertices: boolean,
): Partial<Geometry> {
  const [{ normals }, numbers] = [creases.made, creases.welded];
  const derived = creases.cache.get(keepsVertices ? 'corner normals' : 'welded positions', 0, () => {
    const target = Block.allocate(keepsVertices ? positions.size : normals.size);
    if (keepsVertices) repeatVectors(vertexCount, { vectors: normals, numbers, target });
    else mergeVectors(vertexCount, { repeated: positions, numbers, target });
    return target;
  });
  return keepsVertices
    ? { vertexCount, indices: undefined, normals: derived }
    : { vertexCount: normals.size / 12, positions: derived, cache: creases.cache.get('welded', 0, () => new Cache()) };
}

/**
 * It has the same triangles in the same order. It has the same vertices before any copies too, unless they are no more than
 * the positions of a mesh without indices, and the caller does not ask to keep them.
 */
export function creasedGeometry(geometry: Geometry, angle: number, keepsVertices: boolean): Geometry {
  const { mode, positions, indices, vertexCount, cache, edges, pose } = geometry;
  if (angle === 0 || geometry.normals || mode !== 'triangles' || geometry.ranges.length === 0) return geometry;
  const creases = cache.get('crease normals', `${versionOf(positions, indices)} ${angle}`, () => {
    geometry.budget?.spend('generated normals', indices ? indices.size / 4 : vertexCount);
    const made = creaseNormals(positions, indices, angle);
    return new Creases(made, vertexCount, indices ? undefined : made.indices);
  });
  const [uvs, uvs1, colors] = (['uvs', 'uvs1', 'colors'] as const).map(
    (name) => geometry[name] && creases.withCopies(name, geometry[name]),
  );
  return {
    ...geometry,
    vertexCount: vertexCount + creases.made.copies.length,
    positions: creases.withCopies('positions', positions),
    indices: creases.made.indices ?? indices,
    normals: creases.made.normals,
    tangents: undefined,
    uvs,
    uvs1,
    colors,
    cache: creases.cache,
    ...(!indices && withoutIndices(geometry, creases, keepsVertices || [uvs, uvs1, colors, edges, pose].some(Boolean))),
    creased: { creases, original: geometry },
  };
}
