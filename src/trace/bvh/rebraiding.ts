/**
 * Files often divide one building into a mesh for each material, so that every mesh's box holds the whole building.
 * A braid is one BVH over the inner nodes of such meshes. After Benthin et al., "Improved Two-Level BVHs using Partial
 * Re-Braiding" (2017), but only among meshes with equal matrices, where a ray passes between them untransformed.
 */
import { F32, forRange, I32, LANES, loop, variable, when } from '../../kernel/index.js';
import type { ResourceScope } from '../../runtime/block.js';
import { heapView } from '../../runtime/heap.js';
import { kernelAt, type Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { boxOf, GrowingBox, setBox } from './binned-sah.js';
import { buildBvh, mostNodes } from './build.js';
import { BvhNode, childBoxes, halfArea, Item, KIND_BITS, Kind, Link, union } from './bvh-records.js';

/** A node is opened while its box has more than this share of the braid's area. */
const SMALLEST_OPENED = 1 / 2048;

/** A BVH, and the first instance of the mesh that it belongs to. */
export interface Strand {
  readonly root: number;
  readonly instance: number;
}

/** Replaces links by links to their children, level by level, and returns how many there then are. */
function openKernel(): Slot {
  return kernel('openNodes', 0, { links: I32, given: I32, most: I32 }, ({ links, given, most }) => {
    const whole = new GrowingBox();
    forRange(0, given, 1, (index) => {
      const link = Link.at(links, index);
      const [root, instance] = [link.target.get(), link.instance.get()];
      const box = childBoxes(BvhNode.at(root)).reduce(union);
      whole.include(box);
      setBox(Item.at(links, index), box);
      link.target.set(root);
      link.instance.set(instance);
    });
    const threshold = halfArea(whole.get()).lane(0).mul(F32.of(SMALLEST_OPENED));

    const count = variable(given);
    loop((done) => {
      const before = count.get();
      forRange(0, before, 1, (index, next) => {
        const [target, instance] = [Link.at(links, index).target.get(), Link.at(links, index).instance.get()];
        next(target.and(KIND_BITS).or(count.get().add(3).gt(most)));
        next(
          halfArea(boxOf(Item.at(links, index)))
            .lane(0)
            .le(threshold),
        );
        const node = BvhNode.at(target);
        const boxes = childBoxes(node);
        for (const child of LANES) {
          const reference = node.children.at(child).get();
          when(reference.and(KIND_BITS).ne(Kind.empty), () => {
            const place = child === 0 ? index : count.get();
            setBox(Item.at(links, place), boxes[child]);
            Link.at(links, place).target.set(reference);
            Link.at(links, place).instance.set(instance);
            if (child > 0) count.set(place.add(1));
          });
        }
      });
      done(count.get().eq(before));
    });
    return count.get();
  });
}

/** Returns the root of a braid with at most `most` links, which lasts as long as `scope`. */
export function braid(strands: readonly Strand[], most: number, scope: ResourceScope): number {
  const links = scope.allocate(most * Link.size);
  strands.forEach(({ root, instance }, index) => {
    Link.write(heapView(), links + index * Link.size, { target: root, instance });
  });
  const count = kernelAt(openKernel())(links, strands.length, most);
  const root = scope.allocate(mostNodes(count, 1) * BvhNode.size);
  buildBvh(links, count, 1, root);
  return root;
}
