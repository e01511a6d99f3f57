/** Splits a set of boxes in two by the binned surface area heuristic. After Wald, "On fast Construction of SAH-based BVHs" (2007). */
import {
  array,
  doWhile,
  F32,
  F32x4,
  f32,
  f32x4,
  forRange,
  type I32,
  I32x4,
  i32,
  i32x4,
  struct,
  transpose,
  Variable,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import { type Box, emptyBox, firstThreeLanes, halfArea, Item, union } from './bvh-records.js';

const MOST_BINS = 32;
const AXES = [0, 1, 2];

/** The items from one address up to another. */
export const Span = struct({
  box: Item,
  /** The box around their centres, doubled. */
  centres: Item,
  start: i32,
  end: i32,
  area: f32,
  depth: i32,
  /** Where to write the reference to its node. */
  slot: i32,
});
export type SpanView = ViewOf<typeof Span>;

export const Bins = array(struct({ boxes: array(Item, 3), counts: i32x4, costAbove: f32x4 }), MOST_BINS);
type BinsView = ViewOf<typeof Bins>;
type ItemView = ViewOf<typeof Item>;

export const boxOf = (item: ItemView): Box => ({ min: item.min.get(), max: item.max.get() });

export function setBox(item: ItemView, { min, max }: Box): void {
  item.min.set(min);
  item.max.set(max);
}

/** The numbers in the spare lanes would be slow to add, as denormal floats. */
function centreOf({ min, max }: Box): F32x4 {
  return firstThreeLanes().keep(min).add(firstThreeLanes().keep(max));
}

export class GrowingBox {
  private readonly min = new Variable(emptyBox().min);
  private readonly max = new Variable(emptyBox().max);

  get(): Box {
    return { min: this.min.get(), max: this.max.get() };
  }

  include(other: Box): void {
    const { min, max } = union(this.get(), other);
    this.min.set(min);
    this.max.set(max);
  }
}

/** For a span that is not empty. */
function forEachItem(start: I32, end: I32, body: (item: ItemView) => void): void {
  const at = variable(start);
  doWhile(() => {
    body(Item.at(at.get()));
    at.update((old) => old.add(Item.size));
    return at.get().ne(end);
  });
}

export function measure(span: SpanView, start: I32, end: I32): void {
  const [box, centres] = [new GrowingBox(), new GrowingBox()];
  forEachItem(start, end, (item) => {
    const own = boxOf(item);
    const centre = centreOf(own);
    box.include(own);
    centres.include({ min: centre, max: centre });
  });
  const { min, max } = box.get();
  const whole = { min: firstThreeLanes().keep(min), max: firstThreeLanes().keep(max) };
  setBox(span.box, whole);
  setBox(span.centres, centres.get());
  span.area.set(halfArea(whole).lane(0));
  span.start.set(start);
  span.end.set(end);
}

/** The cost of the bins taken so far, with one axis in each lane. It is NaN while they are empty. */
function sweep(leafShift: number): (bin: ReturnType<BinsView['at']>) => F32x4 {
  const boxes = AXES.map(() => new GrowingBox());
  const counts = variable(I32x4.of(0));
  return (bin) => {
    const [a, b, c] = boxes.map((box, axis) => {
      box.include(boxOf(bin.boxes.at(axis)));
      return firstThreeLanes().keep(box.get().max).sub(firstThreeLanes().keep(box.get().min));
    });
    const [x, y, z] = transpose([a, b, c, c]);
    counts.update((old) => old.add(bin.counts.get()));
    const leaves = counts
      .get()
      .add((1 << leafShift) - 1)
      .shr(leafShift);
    return x.mul(y).add(x.add(y).mul(z)).mul(leaves.toFloat());
  };
}

/**
 * Reorders a span's items, and returns the address where its second half starts. A leaf holds 2 to the power
 * `leafShift` items. Unless `useHeuristic` holds and the centres differ, it halves them as they lie.
 */
export function split(span: SpanView, bins: BinsView, leafShift: number, useHeuristic: I32): I32 {
  const [start, end] = [span.start.get(), span.end.get()];
  const count = end.sub(start).divUnsigned(Item.size);
  const middle = variable(start.add(count.shr(1).mul(Item.size)));
  const binCount = count.shr(3).add(4).min(MOST_BINS);
  const centres = boxOf(span.centres);
  const scale = F32x4.of(binCount.toF32().mul(0.999)).div(centres.max.sub(centres.min).max(1e-30));
  const lastBin = I32x4.of(binCount.sub(1));
  const binsOf = (box: Box): I32x4 => centreOf(box).sub(centres.min).mul(scale).toInt().min(lastBin);

  forRange(0, binCount, 1, (index) => {
    for (const axis of AXES) setBox(bins.at(index).boxes.at(axis), emptyBox());
    bins.at(index).counts.set(I32x4.of(0));
  });
  forEachItem(start, end, (item) => {
    const box = boxOf(item);
    const indices = binsOf(box);
    for (const axis of AXES) {
      const bin = bins.at(indices.lane(axis));
      setBox(bin.boxes.at(axis), union(boxOf(bin.boxes.at(axis)), box));
      bin.counts.at(axis).set(bin.counts.at(axis).get().add(1));
    }
  });

  const [downwards, upwards] = [sweep(leafShift), sweep(leafShift)];
  forRange(1, binCount, 1, (step) => {
    const index = binCount.sub(step);
    bins.at(index.sub(1)).costAbove.set(downwards(bins.at(index)));
  });
  const [bestCosts, bestBins] = [variable(F32x4.of(Infinity)), variable(I32x4.of(0))];
  forRange(0, binCount.sub(1), 1, (index) => {
    const cost = upwards(bins.at(index)).add(bins.at(index).costAbove.get());
    const better = cost.lt(bestCosts.get());
    bestCosts.setWhere(better, cost);
    bestBins.setWhere(better, I32x4.of(index));
  });
  const costs = bestCosts.get();
  const least = costs.broadcast(0).min(costs.broadcast(1)).min(costs.broadcast(2));

  when(useHeuristic.and(least.lane(0).lt(F32.of(Infinity))), () => {
    const axisBit = costs.eq(least).bits();
    const chosen = axisBit.and(axisBit.xor(-1).add(1));
    // Swapping every item with the first of the second half needs no branch, which could not be predicted.
    middle.set(start);
    forEachItem(start, end, (item) => {
      const [box, first] = [boxOf(item), Item.at(middle.get())];
      setBox(item, boxOf(first));
      setBox(first, box);
      const goesFirst = binsOf(box).le(bestBins.get()).bits().and(chosen).ne(0);
      middle.update((old) => old.add(goesFirst.mul(Item.size)));
    });
  });
  return middle.get();
}
