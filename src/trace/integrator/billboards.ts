/**
 * Lines and points, which have a size in pixels and none in the world. For one picture, each becomes the camera-facing
 * quad that the rasterizer would draw, and those join the scene as triangle meshes in view space.
 */
import type { Viewpoint } from '../../frame/projection.js';
import type { DataOf } from '../../kernel/index.js';
import {
  column,
  fromColumns,
  fromRows,
  type Matrix4,
  multiply,
  transformDirection,
  transformPoint,
} from '../../math/matrix.js';
import { cross, dot, scale, subtract, type Vector3, vector3 } from '../../math/vector.js';
import { InstanceRecord, PRIMITIVE_KINDS, SubmeshFlag, SubmeshRecord } from '../../prepare/records.js';
import type { Submesh } from '../../prepare/submeshes.js';
import { Block, type ResourceScope } from '../../runtime/block.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import { InstanceBvh, type MeshInstance } from '../bvh/instance-bvh.js';
import { MeshBvh } from '../bvh/mesh-bvh.js';
import type { RayScene, TraversalFields } from '../ray-scene.js';

export interface PrimitiveSizes {
  readonly lineWidth: number;
  readonly pointSize: number;
}

/** A quad is moved towards the camera by this many of its radii, so that the surface that it lies on does not hide it. */
const LIFT = 3;
/** Without a near plane, a line that passes the eye is cut where it has this share of its far end's depth. */
const NEAREST_SHARE = 1e-5;
/** Each corner's end of the line, and its side. They run anticlockwise as the camera sees them. */
const CORNERS = [
  [0, -1],
  [1, -1],
  [1, 1],
  [0, 1],
];
const TRIANGLES = [0, 1, 2, 0, 2, 3];

/** The two vertices of each quad, and how far from the first to the second each of its ends is. */
interface Ends {
  readonly vertices: Uint32Array;
  readonly shares: Float32Array;
}

const vectorAt = (address: number): Vector3 => vector3((axis) => heapView().getFloat32(address + axis * 4, true));

/** From the space of the instance at `address` to the camera's, which looks along -Z. */
function toViewSpace({ eye, right, up, forward }: Viewpoint, address: number): Matrix4 {
  const { axes, translation } = InstanceRecord.offsets;
  const [x, y, z] = [0, 1, 2].map((axis) => vectorAt(address + axes + axis * 16));
  const origin = vector3((axis) => heapView().getFloat64(address + translation + axis * 8, true));
  return multiply(fromRows([right, up, scale(forward, -1), [0, 0, 0, 1]]), fromColumns(x, y, z, subtract(origin, eye)));
}

/** Writes the corners of the quad around a segment. Returns its ends' shares, or undefined if the near plane cuts it all. */
function writeQuad(view: Viewpoint, radius: number, a: Vector3, b: Vector3, out: Float32Array): number[] | undefined {
  const { perspective, focal } = view;
  const lift = (LIFT * radius) / focal[1];
  const shrink = perspective ? 1 / (1 + lift) : 1;
  const farthest = Math.min(a[2], b[2]);
  const nearest = perspective ? Math.min(-view.near / shrink, farthest * NEAREST_SHARE) : -view.near - lift;
  if (!(farthest < nearest)) return undefined;
  const shares = [a, b].map((end, index) => (end[2] > nearest ? (nearest - a[2]) / (b[2] - a[2]) : index));
  const ends = shares.map((share) => vector3((axis) => a[axis] + (b[axis] - a[axis]) * share));
  const depths = ends.map((end) => (perspective ? -end[2] : 1));
  const [dx, dy] = [0, 1].map((axis) => (ends[1][axis] / depths[1] - ends[0][axis] / depths[0]) * focal[axis]);
  const pixels = Math.sqrt(dx * dx + dy * dy);
  const [alongX, alongY] = pixels > 1e-6 ? [(dx / pixels) * radius, (dy / pixels) * radius] : [radius, 0];
  CORNERS.forEach(([end, side], corner) => {
    // Square caps close the joints of a chain.
    const cap = 2 * end - 1;
    out[corner * 3] = (ends[end][0] + ((cap * alongX - side * alongY) * depths[end]) / focal[0]) * shrink;
    out[corner * 3 + 1] = (ends[end][1] + ((cap * alongY + side * alongX) * depths[end]) / focal[1]) * shrink;
    out[corner * 3 + 2] = perspective ? ends[end][2] * shrink : ends[end][2] + lift;
  });
  return shares;
}

/** A vertex array's values at the corners of the quads. */
function atCorners(address: number, stride: number, { vertices, shares }: Ends): Float32Array {
  const [memory, components] = [heapView(), stride / 4];
  const values = new Float32Array(vertices.length * 2 * components);
  for (let quad = 0, at = 0; quad < vertices.length / 2; quad++) {
    for (const [end] of CORNERS) {
      for (let offset = address; offset < address + stride; offset += 4) {
        const first = memory.getFloat32(offset + vertices[quad * 2] * stride, true);
        const second = memory.getFloat32(offset + vertices[quad * 2 + 1] * stride, true);
        values[at++] = first + (second - first) * shares[quad * 2 + end];
      }
    }
  }
  return values;
}

/** One mesh of quads for the instances of a submesh that `matrices` place. */
function quadsOf(
  { record }: Submesh,
  matrices: readonly Matrix4[],
  view: Viewpoint,
  sizes: PrimitiveSizes,
  scope: ResourceScope,
): { record: DataOf<typeof SubmeshRecord>; bvh: MeshBvh } | undefined {
  const { positions = 0, normals, indices, firstCorner = 0, primitives } = record;
  const step = PRIMITIVE_KINDS[record.kind].mode === 'lines' ? 2 : 1;
  const radius = (step === 2 ? sizes.lineWidth : sizes.pointSize) / 2;
  const vertexAt = (corner: number): number => (indices ? heapView().getUint32(indices + corner * 4, true) : corner);
  const most = primitives * matrices.length;
  const corners = scope.own(Block.allocate(most * 48));
  const [out, vertices, shares] = [corners.view(Float32Array), new Uint32Array(most * 2), new Float32Array(most * 2)];
  let count = 0;
  const countsAfter = matrices.map((matrix) => {
    for (let corner = firstCorner; corner < firstCorner + primitives * step; corner += step) {
      const pair = [vertexAt(corner), vertexAt(corner + step - 1)];
      const [a, b] = pair.map((vertex) => transformPoint(matrix, vectorAt(positions + vertex * 12)));
      const kept = writeQuad(view, radius, a, b, out.subarray(count * 12));
      if (!kept) continue;
      vertices.set(pair, count * 2);
      shares.set(kept, count++ * 2);
    }
    return count;
  });
  if (count === 0) return undefined;

  const ends = { vertices: vertices.subarray(0, count * 2), shares };
  const store = (values: ArrayBufferView): Block => scope.own(Block.from(values));
  const expand = ({ address = 0, stride = 0 } = {}) => ({
    address: stride ? store(atCorners(address, stride, ends)).address : address,
    stride,
  });
  const turned = normals ? atCorners(normals, 12, ends) : undefined;
  matrices.forEach((matrix, instance) => {
    const [x, y, z] = [0, 1, 2].map((axis) => column(matrix, axis));
    const cofactors = fromColumns(cross(y, z), cross(z, x), cross(x, y));
    for (let at = (countsAfter[instance - 1] ?? 0) * 12; turned && at < countsAfter[instance] * 12; at += 3) {
      const normal = transformDirection(
        cofactors,
        vector3((axis) => turned[at + axis]),
      );
      // As on a double-sided surface, the side that is seen is the one that is lit.
      const away = view.perspective ? dot(normal, vectorAt(corners.address + at * 4)) : -normal[2];
      turned.set(scale(normal, away > 0 ? -1 : 1), at);
    }
  });
  const triangles = store(new Uint32Array(count * 6).map((_, at) => Math.floor(at / 6) * 4 + TRIANGLES[at % 6]));
  const geometry = {
    positions: corners,
    indices: triangles,
    ranges: [{ start: 0, length: count * 6 }],
    budget: undefined,
  };
  return {
    bvh: scope.own(new MeshBvh(geometry, { built: 0, refitted: 0, top: false })),
    record: {
      ...record,
      positions: corners.address,
      indices: triangles.address,
      firstCorner: 0,
      primitives: count * 2,
      flags:
        (record.flags & (SubmeshFlag.masked | SubmeshFlag.blended)) | SubmeshFlag.billboard | SubmeshFlag.doubleSided,
      normals: turned ? store(turned).address : 0,
      tangents: expand(record.tangents),
      uvs: [expand(record.uvs?.[0]), expand(record.uvs?.[1])],
      colors: expand(record.colors),
    },
  };
}

/** A copy of the `bytes` at `address`, with zeroed room for `more`. */
function extended(address: number, bytes: number, more: number, scope: ResourceScope): Block {
  const block = scope.own(Block.zeroed(bytes + more));
  block.view(Uint8Array).set(heapArray(Uint8Array, address, bytes));
  return block;
}

/** Copies of the tables and the top-level BVH with the scene's lines and points added, or `tables` if it has none. */
export function withBillboards(
  world: RayScene,
  tables: TraversalFields,
  view: Viewpoint,
  sizes: PrimitiveSizes,
  scope: ResourceScope,
): TraversalFields {
  const { submeshes } = world.tables.submeshes;
  const { count } = world.tables.instances;
  const batches = new Map<string, { submesh: Submesh; color: number[]; matrices: Matrix4[] }>();
  for (let instance = 0; instance < count; instance++) {
    const address = tables.instances + instance * InstanceRecord.size;
    const slot = heapView().getInt32(address + InstanceRecord.offsets.submesh, true);
    const isHidden = tables.hidden && heapView().getUint8(tables.hidden + instance);
    if (PRIMITIVE_KINDS[submeshes[slot].record.kind].mode === 'triangles' || isHidden) continue;
    const color = [...heapArray(Float32Array, address + InstanceRecord.offsets.color, 4)];
    const key = `${slot} ${color}`;
    const batch = batches.get(key) ?? { submesh: submeshes[slot], color, matrices: [] };
    batches.set(key, batch);
    batch.matrices.push(toViewSpace(view, address));
  }
  const added = [...batches.values()].flatMap(({ submesh, color, matrices }) => {
    world.tables.flattened.nodes[0].budget?.spend('triangles in BVHs', 2 * submesh.record.primitives * matrices.length);
    const quads = quadsOf(submesh, matrices, view, sizes, scope);
    return quads ? { ...quads, color } : [];
  });
  if (added.length === 0) return tables;

  const grown = (address: number, length: number, size: number): Block =>
    extended(address, length * size, added.length * size, scope);
  const instances = grown(tables.instances, count, InstanceRecord.size);
  const records = grown(tables.submeshes, submeshes.length, SubmeshRecord.size).address;
  const axes = [view.right, view.up, scale(view.forward, -1)];
  const billboards = added.map(({ record, bvh, color }, index): MeshInstance => {
    const [submesh, instance] = [submeshes.length + index, count + index];
    SubmeshRecord.write(heapView(), records + submesh * SubmeshRecord.size, record);
    InstanceRecord.write(heapView(), instances.address + instance * InstanceRecord.size, {
      axes,
      color,
      translation: view.eye,
      submesh,
    });
    return { bvh, instance };
  });
  const top = scope.own(new InstanceBvh(instances, [...world.meshInstances(), ...billboards]));
  return {
    ...tables,
    root: top.root,
    bvhOrigin: top.origin,
    instances: instances.address,
    submeshes: records,
    hidden: tables.hidden && grown(tables.hidden, count, 1).address,
  };
}
