/** Queues fragments by material variant, so that SIMD lanes shade four at once whichever triangles they belong to. */

import {
  doWhile,
  F32,
  type F32x4,
  Field,
  forRange,
  four,
  I32,
  I32x4,
  LANES,
  Mask,
  variable,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import {
  BinnedTriangle,
  QUEUE_COUNT,
  QUEUE_LENGTH,
  Queue,
  type QueueView,
  type SamplePattern,
  Tag,
  TILE_SHIFT,
  TILE_SIDE,
} from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { forEachTriangle, scanTriangle, type TriangleView } from './scan-conversion.js';

const SAMPLE_BITS = 15;

function push(stage: Stage, queue: QueueView, flush: Slot, fragments: number, write: (index: I32) => void): void {
  const count = queue.count.get();
  write(count);
  queue.count.set(count.add(fragments));
  when(count.ge(QUEUE_LENGTH - fragments), () => stage.call(flush, queue.place.address));
}

function flushIfAny(stage: Stage, queue: QueueView, flush: Slot): void {
  when(queue.count.get(), () => stage.call(flush, queue.place.address));
}

/** Makes a queue the one for `program`, first shading what it holds for another. */
function takeOver(stage: Stage, queue: QueueView, program: I32, flush: Slot): void {
  when(queue.program.get().ne(program), () => {
    flushIfAny(stage, queue, flush);
    queue.program.set(program);
  });
}

/** Runs a program's two kernels on a queue, filling its last vector with repeats. The results are in `shaded`. */
export function shadeQueue(stage: Stage, queue: QueueView, setUp: I32, shade: I32): void {
  const count = queue.count.get();
  for (const list of [queue.triangles, queue.coverages]) list.at(count).place.store(list.at(count.sub(1)).splat());
  when(setUp, () => stage.call(setUp, queue.place.address));
  stage.call(shade, queue.place.address);
}

export interface Queued {
  readonly index: I32;
  /** In bytes. */
  readonly cell: I32;
  readonly samples: Mask;
  shaded(value: 'alpha' | 'visibility' | 0 | 1 | 2, of?: 'color' | 'through'): Field<F32>;
}

export function splitCoverage(coverage: I32): { cell: I32; samples: Mask } {
  return { cell: coverage.and(~SAMPLE_BITS), samples: Mask.fromBits(coverage) };
}

/** Goes through a shaded queue one fragment at a time. */
export function forEachQueued({ scratch }: Stage, queue: QueueView, body: (fragment: Queued) => void): void {
  forRange(0, queue.count.get(), 1, (index) => {
    const group = scratch.shaded.at(index.shr(2));
    const shaded: Queued['shaded'] = (value, of = 'color') =>
      new Field((typeof value === 'number' ? group[of].at(value) : group[value]).place.plus(index.and(3).shl(2)), F32);
    body({ index, ...splitCoverage(queue.coverages.at(index).get()), shaded });
  });
}

export type DepthTest = (triangle: TriangleView, cell: I32, depth: F32x4) => Mask;

/** Rasterises one layer into a queue that is flushed whenever the material variant changes, so fragments stay in order. */
export function queueInOrder(
  stage: Stage,
  pattern: SamplePattern,
  layer: number,
  flush: Slot,
  passes: DepthTest,
  abandoned?: () => I32,
): void {
  const { scratch } = stage;
  const queue = scratch.queues.at(0);
  forEachTriangle(stage, (triangle, ownLayer, skip) => {
    skip(ownLayer.ne(layer));
    if (abandoned) skip(abandoned());
    takeOver(stage, queue, triangle.tag.get().shrUnsigned(Tag.programShift), flush);
    scanTriangle(stage, pattern, triangle, skip, (cell, covered, depth) => {
      const samples = covered.and(passes(triangle, cell, depth));
      when(samples.any(), () => {
        const remaining = variable(samples.bits());
        doWhile(() => {
          const bits = pattern.multisample ? remaining.get() : I32.of(1).shl(remaining.get().trailingZeros());
          push(stage, queue, flush, 1, (index) => {
            queue.triangles.at(index).set(triangle.place.address);
            queue.coverages.at(index).set(cell.or(bits));
            scratch.queueDepths.at(index).set(depth);
          });
          remaining.update((left) => left.xor(bits));
          return remaining.get();
        });
      });
    });
  });
  flushIfAny(stage, queue, flush);
}

/** Cells are visited in strips this wide, so that a queue's fragments share triangles and texels. */
const STRIP = 8;

/** Queues one fragment for each distinct triangle in each pixel of the tile, and has `flush` shade them all. */
export function collectKernel(pattern: SamplePattern, flush: Slot): Slot {
  return stageKernel('collectFragments', [pattern, flush], (stage) => {
    const { scratch } = stage;
    const [lastId, lastQueue] = [variable(0), variable(0)];
    const queueFor = (id: I32): QueueView => {
      when(id.ne(lastId.get()), () => {
        const program = BinnedTriangle.at(id).tag.get().shrUnsigned(Tag.programShift);
        const queue = scratch.queues.at(program.and(QUEUE_COUNT - 1));
        takeOver(stage, queue, program, flush);
        lastId.set(id);
        lastQueue.set(queue.place.address);
      });
      return Queue.at(lastQueue.get());
    };
    const pushFour = (id: I32, coverages: I32x4): void => {
      const queue = queueFor(id);
      push(stage, queue, flush, 4, (index) => {
        queue.triangles.at(index).place.store(I32x4.of(id));
        queue.coverages.at(index).place.store(coverages);
      });
    };
    const collectMixed = (cell: I32): void => {
      const ids = scratch.ids.place.plus(cell);
      const remaining = variable(SAMPLE_BITS);
      doWhile(() => {
        const sample = remaining.get().trailingZeros();
        const id = ids.plus(sample.shl(2)).load(I32);
        const bits = pattern.multisample ? ids.load(I32x4).eq(id).bits() : I32.of(1).shl(sample);
        when(id, () => {
          const queue = queueFor(id);
          push(stage, queue, flush, 1, (index) => {
            queue.triangles.at(index).set(id);
            queue.coverages.at(index).set(cell.or(bits));
          });
        });
        remaining.update((left) => left.xor(bits));
        return remaining.get();
      });
    };
    // Four pixels at a time: four cells with MSAA, otherwise one.
    const runCells = pattern.multisample ? 4 : 1;
    const collectRun = (cell: I32): void => {
      const ids = scratch.ids.place.plus(cell);
      const first = ids.splat(I32x4);
      const same = LANES.slice(0, runCells).map((step) =>
        ids
          .plus(step * 16)
          .load(I32x4)
          .eq(first),
      );
      const coverages = I32x4.of(four((lane) => (pattern.multisample ? lane * 16 + SAMPLE_BITS : 1 << lane))).add(cell);
      when(
        same.reduce((a, b) => a.and(b)).all(),
        () => when(ids.load(I32), () => pushFour(ids.load(I32), coverages)),
        () => forRange(cell, cell.add(runCells * 16), 16, collectMixed),
      );
    };

    forRange(0, TILE_SIDE * 16, STRIP * 16, (left) => {
      forRange(
        left,
        scratch.window
          .at(3)
          .get()
          .add(1)
          .shl(TILE_SHIFT + 4),
        TILE_SIDE * 16,
        (row) => {
          forRange(row, row.add(STRIP * 16), runCells * 16, collectRun);
        },
      );
    });
    forRange(0, QUEUE_COUNT, 1, (index) => flushIfAny(stage, scratch.queues.at(index), flush));
  });
}
