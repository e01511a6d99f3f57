/** The kernels that list a mesh's triangles for the BVH builder, pack its leaves four to a packet, and refit its boxes. */
import {
  F32,
  F32x4,
  forRange,
  four,
  I32,
  I32x4,
  LANES,
  transpose,
  variable,
  vectorAt,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { vertexAt } from '../../scene/geometry/vertex-extent.js';
import { boxOf, GrowingBox, setBox } from './binned-sah.js';
import { LEAF_COUNT_SHIFT } from './build.js';
import {
  type Box,
  BvhNode,
  childBoxes,
  firstThreeLanes,
  halfArea,
  Item,
  KIND_BITS,
  Kind,
  Link,
  PADDING,
  Packet,
  setChildBoxes,
  union,
} from './bvh-records.js';

const ARRAYS = { positions: I32, indices: I32 };

/** A triangle's corners and padded box. All are NaN unless it is finite and `used` holds. */
function loadTriangle(positions: I32, indices: I32, triangle: I32, used: I32): { corners: F32x4[]; box: Box } {
  const given = [0, 1, 2].map((corner) => {
    const vertex = vertexAt(indices, triangle.mul(3).add(corner));
    return firstThreeLanes().keep(vectorAt(positions, vertex).load(F32x4));
  });
  const reach = given[0].abs().add(given[1].abs()).add(given[2].abs());
  const isGood = reach.lt(Infinity).all().and(used);
  const corners = given.map((corner) => isGood.select(corner, F32x4.of(Number.NaN)));
  const [a, b, c] = corners;
  const padding = reach.broadcast(0).max(reach.broadcast(1)).max(reach.broadcast(2)).mul(PADDING);
  return { corners, box: { min: a.min(b).min(c).sub(padding), max: a.max(b).max(c).add(padding) } };
}

/** Writes an item for each triangle from `first` up to `end`. One that is not finite is a point at the origin. */
export function listKernel(): Slot {
  const parameters = { ...ARRAYS, items: I32, first: I32, end: I32, submesh: I32 };
  return kernel('listTriangles', 0, parameters, ({ positions, indices, items, first, end, submesh }) => {
    forRange(first, end, 1, (triangle) => {
      const { min, max } = loadTriangle(positions, indices, triangle, I32.of(1)).box;
      const tagged = (side: F32x4, tag: I32): F32x4 => side.eq(side).keep(side).as(I32x4).withLane(3, tag).as(F32x4);
      setBox(Item.at(items, triangle.sub(first)), { min: tagged(min, triangle), max: tagged(max, submesh) });
    });
  });
}

export function countLeavesKernel(): Slot {
  return kernel('countLeaves', 0, { nodes: I32, count: I32 }, ({ nodes, count }) => {
    const sums = variable(I32x4.of(0));
    forRange(0, count, 1, (index) => {
      const isLeaf = BvhNode.at(nodes, index).children.get().and(KIND_BITS).eq(Kind.link);
      sums.update((old) => old.sub(isLeaf.as(I32x4)));
    });
    return four((lane) => sums.get().lane(lane)).reduce((a, b) => a.add(b));
  });
}

/** Copies the builder's references to a BVH, with packets after the nodes in place of its leaves. */
export function packKernel(): Slot {
  return kernel('packLeaves', 0, { from: I32, to: I32, count: I32 }, ({ from, to, count }) => {
    const nextPacket = variable(to.add(count.mul(BvhNode.size)));
    forRange(0, count, 1, (index) => {
      forRange(0, 4, 1, (child) => {
        const reference = BvhNode.at(from, index).children.at(child).get();
        const slot = BvhNode.at(to, index).children.at(child);
        slot.set(reference.and(KIND_BITS).select(reference, reference.sub(from).add(to)));
        when(reference.and(KIND_BITS).eq(Kind.link), () => {
          const packet = Packet.at(nextPacket.get());
          const others = reference.shrUnsigned(LEAF_COUNT_SHIFT).and(3);
          for (const lane of LANES) {
            const item = Link.at(reference.and(-Item.size), others.min(lane));
            packet.triangles.at(lane).set(others.ge(lane).select(item.target.get(), I32.of(-1)));
            packet.submeshes.at(lane).set(item.instance.get());
          }
          slot.set(nextPacket.get().or(Kind.packet));
          nextPacket.update((old) => old.add(Packet.size));
        });
      });
    });
  });
}

function fillPacket(address: I32, positions: I32, indices: I32): Box {
  const packet = Packet.at(address);
  const triangles = four((lane) => {
    const triangle = packet.triangles.at(lane).get();
    return loadTriangle(positions, indices, triangle.max(0), triangle.ge(0));
  });
  for (const corner of [0, 1, 2]) {
    const byAxis = transpose(four((lane) => triangles[lane].corners[corner]));
    for (const axis of [0, 1, 2]) packet.corners.at(corner).at(axis).set(byAxis[axis]);
  }
  const box = new GrowingBox();
  for (const triangle of triangles) box.include(triangle.box);
  return box.get();
}

/**
 * Fills packets from the vertices and fits boxes around them, for the nodes from `end` back to `first`, and returns
 * the sum of their areas. `moved` is how far the BVH has been copied since its references were written.
 */
export function refitKernel(): Slot {
  const parameters = { ...ARRAYS, bvh: I32, first: I32, end: I32, moved: I32, scratch: I32 };
  return kernel('refitBvh', 0, parameters, ({ positions, indices, bvh, first, end, moved, scratch }) => {
    const area = variable(F32.of(0));
    forRange(first, end, 1, (step) => {
      const node = BvhNode.at(bvh, end.sub(1).sub(step.sub(first)));
      node.children.set(node.children.get().add(moved));
      forRange(0, 4, 1, (child) => {
        const reference = node.children.at(child).get();
        const kind = reference.and(KIND_BITS);
        const box = new GrowingBox();
        when(kind.eq(Kind.node), () => box.include(childBoxes(BvhNode.at(reference)).reduce(union)));
        when(kind.eq(Kind.packet), () => box.include(fillPacket(reference.sub(Kind.packet), positions, indices)));
        setBox(Item.at(scratch, child), box.get());
        area.update((old) => old.add(halfArea(box.get()).lane(0)));
      });
      setChildBoxes(
        node,
        LANES.map((child) => boxOf(Item.at(scratch, child))),
      );
    });
    return area.get();
  });
}

export function rootAreaKernel(): Slot {
  return kernel('rootArea', 0, { root: I32 }, ({ root }) =>
    halfArea(childBoxes(BvhNode.at(root)).reduce(union)).lane(0),
  );
}
