/** The clip planes of each material variant, laid out for traversal, which skips the hits that they cut away. */
import type { Clipping } from '../../frame/clip-planes.js';
import { clipRegion } from '../../frame/clip-region.js';
import { array, type F64, f64, forRange, type I32, i32, struct, variable } from '../../kernel/index.js';
import type { SubmeshTable } from '../../prepare/submesh-table.js';
import { Block } from '../../runtime/block.js';
import { heapView } from '../../runtime/heap.js';

/** `last` marks the end of a convex piece. */
const PlaneRecord = struct({ equation: array(f64, 4), last: i32 });
/** From the table's start, in bytes. A variant that nothing cuts has no planes. */
const Span = struct({ start: i32, end: i32 });
/** Two for each material variant: as it is seen, and as it casts shadows. */
const Spans = array(Span, 0);

/** Undefined if nothing is cut. */
export function clipTable({ materialVariants }: SubmeshTable): Block | undefined {
  if (!materialVariants.some(({ clippings }) => clippings.length > 0)) return undefined;
  const first = materialVariants.length * 2 * Span.size;
  const planes: { equation: readonly number[]; last: number }[] = [];
  const known = new Map<string, { start: number; end: number }>();
  const spanOf = (clippings: readonly Clipping[], forShadows: boolean): { start: number; end: number } => {
    const key = JSON.stringify([clippings, forShadows]);
    const start = first + planes.length * PlaneRecord.size;
    for (const piece of known.has(key) ? [] : clipRegion(clippings, forShadows))
      planes.push(...piece.map((equation, index) => ({ equation, last: Number(index === piece.length - 1) })));
    const span = known.get(key) ?? { start, end: first + planes.length * PlaneRecord.size };
    known.set(key, span);
    return span;
  };
  const spans = materialVariants.flatMap(({ clippings }) => [spanOf(clippings, false), spanOf(clippings, true)]);
  const block = Block.allocate(first + planes.length * PlaneRecord.size);
  Spans.write(heapView(), block.address, spans);
  array(PlaneRecord, 0).write(heapView(), block.address + first, planes);
  return block;
}

/** Whether a world point of a material variant is cut away. `forShadows` is 0 or 1. */
export function isCutAway(table: I32, materialVariant: I32, forShadows: I32, point: readonly F64[]): I32 {
  const { start, end } = Span.at(table, materialVariant.shl(1).add(forShadows));
  const [kept, inPiece] = [variable(start.get().eq(end.get())), variable(1)];
  forRange(start.get(), end.get(), PlaneRecord.size, (offset) => {
    const { equation, last } = PlaneRecord.at(table.add(offset));
    const distance = point.reduce(
      (sum, value, axis) => sum.add(value.mul(equation.at(axis).get())),
      equation.at(3).get(),
    );
    const inside = inPiece.get().and(distance.ge(0));
    kept.update((any) => any.or(inside.and(last.get())));
    inPiece.set(inside.or(last.get()));
  });
  return kept.get().not();
}
