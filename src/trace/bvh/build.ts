/** Builds a four-wide BVH over any boxes, top down: a node's largest child is split until it has four. */
import {
  array,
  F32,
  forRange,
  I32,
  I32x4,
  i32,
  LANES,
  loop,
  pointer,
  struct,
  variable,
  when,
} from '../../kernel/index.js';
import { Block } from '../../runtime/block.js';
import { heapView } from '../../runtime/heap.js';
import { kernelAt, type Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { Bins, boxOf, measure, Span, type SpanView, setBox, split } from './binned-sah.js';
import { BvhNode, emptyBox, Item, Kind, setChildBoxes } from './bvh-records.js';

/** Below this depth spans are simply halved, so no input makes a BVH deeper than `MAX_DEPTH`. */
const HEURISTIC_DEPTH = 40;
export const MAX_DEPTH = HEURISTIC_DEPTH + 32;
/** The kernel returns after about this many bytes of items, since engines optimise it only between calls. */
const BYTES_PER_CALL = 1 << 18;
/** A leaf refers to its first item as a link, with its number of items less one in the bits from this one. */
export const LEAF_COUNT_SHIFT = 3;

const Builder = struct({
  bins: Bins,
  children: array(Span, 4),
  pending: array(Span, 3 * MAX_DEPTH + 4),
  pendingCount: i32,
  nextNode: i32,
  root: i32,
});
let builderAddress: number | undefined;

function copySpan(from: SpanView, to: SpanView): void {
  setBox(to.box, boxOf(from.box));
  setBox(to.centres, boxOf(from.centres));
  to.start.place.store(from.start.place.load(I32x4));
}

function startKernel(): Slot {
  return kernel('startBvh', 0, { address: I32, start: I32, end: I32 }, ({ address, start, end }) => {
    const builder = Builder.at(address);
    const span = builder.pending.at(0);
    measure(span, start, end);
    span.depth.set(0);
    span.slot.set(builder.root.place.address);
    builder.pendingCount.set(1);
  });
}

function growKernel(leafShift: number): Slot {
  return kernel('growBvh', leafShift, { address: I32 }, ({ address }) => {
    const { bins, children, pending, pendingCount, nextNode } = Builder.at(address);
    const bytesOf = (span: SpanView): I32 => span.end.get().sub(span.start.get());
    const isLeaf = (span: SpanView): I32 => bytesOf(span).below((Item.size << leafShift) + 1);
    const work = variable(0);
    loop((pause) => {
      pause(pendingCount.get().not().or(work.get().below(BYTES_PER_CALL).not()));
      pendingCount.set(pendingCount.get().sub(1));
      const span = pending.at(pendingCount.get());
      const [node, depth] = [BvhNode.at(nextNode.get()), span.depth.get()];
      pointer(span.slot.get()).store(nextNode.get());
      nextNode.set(nextNode.get().add(BvhNode.size));
      work.update((old) => old.add(bytesOf(span)));

      // Split the largest child until there are four.
      copySpan(span, children.at(0));
      const count = variable(1);
      loop((full) => {
        const [largest, largestArea] = [variable(-1), variable(F32.of(-1))];
        forRange(0, count.get(), 1, (index) => {
          const child = children.at(index);
          when(isLeaf(child).or(child.area.get().le(largestArea.get())).not(), () => {
            largest.set(index);
            largestArea.set(child.area.get());
          });
        });
        full(largest.get().lt(0));
        const parent = children.at(largest.get());
        const middle = split(parent, bins, leafShift, depth.lt(HEURISTIC_DEPTH));
        measure(children.at(count.get()), middle, parent.end.get());
        measure(parent, parent.start.get(), middle);
        count.update((old) => old.add(1));
        full(count.get().eq(4));
      });

      forRange(count.get(), 4, 1, (index) => setBox(children.at(index).box, emptyBox()));
      setChildBoxes(
        node,
        LANES.map((lane) => boxOf(children.at(lane).box)),
      );
      node.children.set(I32x4.of(Kind.empty));
      forRange(0, count.get(), 1, (index) => {
        const [child, slot] = [children.at(index), node.children.at(index)];
        const others = bytesOf(child).divUnsigned(Item.size).sub(1);
        slot.set(child.start.get().or(others.shl(LEAF_COUNT_SHIFT)).or(Kind.link));
        when(isLeaf(child).not(), () => {
          const next = pending.at(pendingCount.get());
          copySpan(child, next);
          next.depth.set(depth.add(1));
          next.slot.set(slot.place.address);
          pendingCount.set(pendingCount.get().add(1));
        });
      });
    });
    return pendingCount.get();
  });
}

/** The most nodes that a BVH over `count` items can need. */
export function mostNodes(count: number, leafSize: 1 | 4): number {
  return leafSize === 1 ? count : Math.ceil(count / 3);
}

/**
 * Reorders `count` items, at least one, and writes nodes from the address `nodes` on: the root first, and
 * every parent before its children. Returns how many there are.
 */
export function buildBvh(items: number, count: number, leafSize: 1 | 4, nodes: number): number {
  builderAddress ??= Block.permanent(Builder.size);
  Builder.write(heapView(), builderAddress, { nextNode: nodes });
  kernelAt(startKernel())(builderAddress, items, items + count * Item.size);
  const grow = kernelAt(growKernel(leafSize === 1 ? 0 : 2));
  while (grow(builderAddress) > 0);
  return (heapView().getUint32(builderAddress + Builder.offsets.nextNode, true) - nodes) / BvhNode.size;
}
