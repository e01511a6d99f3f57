/**
 * The memory layout of the two-level bounding volume hierarchy (BVH).
 *
 * A reference is an address with a `Kind` in its low bits. The leaves of the top level are links to BVH instances. Each
 * of those takes the ray into the space of a bottom-level BVH: one mesh's, or a braid of several (see rebraiding.ts).
 */
import {
  array,
  F32x4,
  f32x4,
  I32x4,
  i32,
  i32x4,
  type Mask,
  struct,
  transpose,
  type ViewOf,
} from '../../kernel/index.js';

export const Kind = { node: 0, packet: 1, link: 2, bvhInstance: 3, leaveInstance: 4, end: 5, empty: 6 } as const;
export const KIND_BITS = 7;

/** Four children. An unused one has a box that is inside out. */
export const BvhNode = struct({
  /** Low x, high x, low y and so on, with one child in each lane. */
  planes: array(f32x4, 6),
  children: i32x4,
  /** Makes a node two whole cache lines. */
  gap: i32x4,
});
type NodeView = ViewOf<typeof BvhNode>;

/** A leaf: four triangles, one in each lane. The corners of an unused lane are NaN. */
export const Packet = struct({
  /** By corner, then by axis. */
  corners: array(array(f32x4, 3), 3),
  /** Numbers within the mesh; -1 in an unused lane. */
  triangles: i32x4,
  /** Which of the mesh's submeshes each belongs to. */
  submeshes: i32x4,
});

/**
 * A box for the builder to sort, with two numbers in its spare lanes. For a triangle they are its number and submesh.
 * Otherwise the item stays in the BVH as a link, and they are a reference and the first instance of its mesh.
 */
export const Item = struct({ min: f32x4, max: f32x4 });
export const Link = struct({ min: array(i32, 3), target: i32, max: array(i32, 3), instance: i32 });

/** A bottom-level BVH at one place in the world: the inverse of its matrix, its root, and its first `InstanceRecord`. */
export const BvhInstance = struct({ inverse: array(f32x4, 3), root: i32, instance: i32 });

export interface Box {
  readonly min: F32x4;
  readonly max: F32x4;
}

/** A box grows by this share of its distance from the origin, which is more than rounding moves a ray. */
export const PADDING = 2 ** -21;

export const firstThreeLanes = (): Mask => I32x4.of([1, 1, 1, 0]).eq(1);

export const emptyBox = (): Box => ({ min: F32x4.of(Infinity), max: F32x4.of(-Infinity) });

/** NaN in `other` is ignored. */
export function union(box: Box, other: Box): Box {
  return { min: other.min.min(box.min), max: other.max.max(box.max) };
}

/** Half the surface area, in all lanes. */
export function halfArea({ min, max }: Box): F32x4 {
  const size = max.sub(min).max(0);
  const [x, y, z] = [0, 1, 2].map((axis) => size.broadcast(axis));
  return x.mul(y).add(x.add(y).mul(z));
}

export function childBoxes(node: NodeView): Box[] {
  const [min, max] = [0, 1].map((side) => {
    const [x, y, z] = [0, 2, 4].map((first) => node.planes.at(first + side).get());
    return transpose([x, y, z, z]);
  });
  return min.map((_, child) => ({ min: min[child], max: max[child] }));
}

export function setChildBoxes(node: NodeView, [a, b, c, d]: readonly Box[]): void {
  (['min', 'max'] as const).forEach((name, side) => {
    const byAxis = transpose([a[name], b[name], c[name], d[name]]);
    for (const axis of [0, 1, 2]) node.planes.at(axis * 2 + side).set(byAxis[axis]);
  });
}
