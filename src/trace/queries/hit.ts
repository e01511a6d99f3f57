/** The public description of a ray query's hit. */
import { fromColumns, transformPoint } from '../../math/matrix.js';
import {
  add,
  cross,
  dot,
  length,
  normalize,
  scale,
  subtract,
  type Vector2,
  type Vector3,
  vector3,
} from '../../math/vector.js';
import type { Appearance, Tables } from '../../prepare/prepared-scene.js';
import { InstanceRecord } from '../../prepare/records.js';
import { heapView } from '../../runtime/heap.js';

/** Where a ray meets a mesh. `path` says which of the mesh's appearances that was. */
export interface Hit extends Appearance {
  /** The triangle's number in the mesh: its corners are the indices from three times this. */
  readonly triangle: number;
  /** In metres from the ray's origin. */
  readonly distance: number;
  /** In world space. */
  readonly point: Vector3;
  /** The mesh's smooth normal in world space, or the triangle's own if it has none. It is not turned to the ray. */
  readonly normal: Vector3;
  /** From the mesh's first set; zero if it has none. */
  readonly uv: Vector2;
}

/** Works out a hit's point, normal and UV in double precision. */
export function describeHit(
  tables: Tables,
  instance: number,
  triangle: number,
  distance: number,
  [u, v]: Float32Array,
): Hit {
  const memory = heapView();
  const { offsets, size } = InstanceRecord;
  const at = tables.instances.block.address + instance * size;
  const { positions, indices, normals, uvs } =
    tables.submeshes.submeshes[memory.getInt32(at + offsets.submesh, true)].record;
  const vectorAt = (address: number): Vector3 => vector3((axis) => memory.getFloat32(address + axis * 4, true));
  const cornersIn = (array = 0, stride = 12): Vector3[] =>
    [0, 1, 2]
      .map((corner) => triangle * 3 + corner)
      .map((corner) => vectorAt(array + stride * (indices ? memory.getUint32(indices + corner * 4, true) : corner)));
  const blend = ([a, b, c]: Vector3[]): Vector3 => add(a, add(scale(subtract(b, a), u), scale(subtract(c, a), v)));

  const [x, y, z] = [0, 1, 2].map((axis) => vectorAt(at + offsets.axes + axis * 16));
  const translation = vector3((axis) => memory.getFloat64(at + offsets.translation + axis * 8, true));
  const corners = cornersIn(positions);
  const smooth = normals ? blend(cornersIn(normals)) : undefined;
  const local =
    smooth && length(smooth) > 0 ? smooth : cross(subtract(corners[1], corners[0]), subtract(corners[2], corners[0]));
  const normal = transformPoint(fromColumns(cross(y, z), cross(z, x), cross(x, y)), local);
  const [s, t] = blend(cornersIn(uvs?.[0].address, uvs?.[0].stride));
  return {
    ...tables.appearanceOf(instance),
    triangle,
    distance,
    point: transformPoint(fromColumns(x, y, z, translation), blend(corners)),
    normal: normalize(scale(normal, dot(cross(x, y), z) < 0 ? -1 : 1)),
    uv: [s, t],
  };
}
