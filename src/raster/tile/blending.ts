/**
 * Order-independent transparency with an A-buffer (Carpenter, 1984): blended fragments go to a list for each cell,
 * which is sorted for each sample and composited in linear light.
 */

import {
  doWhile,
  F32,
  F32x4,
  forRange,
  four,
  gather,
  gatherVec4,
  type I32,
  I32x4,
  loop,
  Mask,
  pointers,
  transpose,
  Vec4,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import {
  BlendedFragment,
  Layer,
  Program,
  Queue,
  type SamplePattern,
  SortedFragment,
  TILE_CELLS,
  TILE_SHIFT,
  TILE_SIDE,
} from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import type { Compositor } from './compositing.js';
import { type DepthTest, forEachQueued, queueInOrder, shadeQueue } from './fragment-queues.js';
import { depthsAt, lineAllowance, planesAt } from './visibility-buffer.js';
import { FINAL_COLOR, hasLayer, noteSubject } from './write-samples.js';

function listIsFull({ pass, scratch }: Stage): I32 {
  return scratch.blendedCount.get().gt(pass.blendedRoom.get());
}

function sortedAt({ scratch }: Stage, place: I32): ViewOf<typeof SortedFragment> {
  return SortedFragment.at(scratch.sorted.get(), place);
}

function appendKernel(): Slot {
  return stageKernel('listBlended', 0, (stage, address) => {
    const { pass, scratch } = stage;
    const queue = Queue.at(address);
    const program = Program.at(pass.programs.get(), queue.program.get());
    when(listIsFull(stage).not().and(program.shade.get().ne(0)), () => {
      shadeQueue(stage, queue, program.setUp.get(), program.shade.get());
      forEachQueued(stage, queue, ({ index, cell, samples, shaded }) => {
        when(shaded('alpha').get().gt(0), () => {
          noteSubject(stage, program);
          const fragment = BlendedFragment.at(scratch.blended.get(), scratch.blendedCount.get());
          const list = scratch.blendLists.at(cell.shr(4));
          const visibility = shaded('visibility').get();
          fragment.color.set(gather(([0, 1, 2, 'alpha'] as const).map((value) => shaded(value).place)).as(F32x4));
          fragment.through.set(F32x4.of(0));
          when(program.glass.get(), () => {
            for (const channel of [0, 1, 2] as const)
              fragment.through.at(channel).set(shaded(channel, 'through').get());
            fragment.through.at(3).set(F32.of(1));
          });
          fragment.depths.set(samples.select(scratch.queueDepths.at(index).get(), F32x4.of(-Infinity)));
          fragment.visibility.set(program.unlit.get().select(F32.of(FINAL_COLOR).sub(visibility), visibility));
          fragment.next.set(list.get());
          list.set(fragment.place.address);
          scratch.blendedCount.set(scratch.blendedCount.get().add(1));
        });
      });
    });
    queue.count.set(0);
  });
}

/** Batcher's merge exchange (Knuth, algorithm 5.2.2M), which sorts all four samples at once. Ties keep their order. */
function sortFarthestFirst(stage: Stage, count: I32): void {
  const top = variable(1);
  loop((leave) => {
    leave(top.get().shl(1).ge(count));
    top.update((value) => value.shl(1));
  });
  const p = variable(top.get());
  doWhile(() => {
    const [q, r, d] = [variable(top.get()), variable(0), variable(p.get())];
    loop((leave) => {
      forRange(0, count.sub(d.get()), 1, (low, skip) => {
        skip(low.and(p.get()).ne(r.get()));
        const places = [low, low.add(d.get())];
        const [depthA, depthB] = places.map((place) => sortedAt(stage, place).depths.get());
        const [a, b] = places.map((place) => sortedAt(stage, place).fragments.get());
        const swap = depthA.gt(depthB).or(depthA.eq(depthB).and(a.sub(b).gt(0)));
        sortedAt(stage, places[0]).depths.set(swap.select(depthB, depthA));
        sortedAt(stage, places[1]).depths.set(swap.select(depthA, depthB));
        sortedAt(stage, places[0]).fragments.set(swap.select(b, a));
        sortedAt(stage, places[1]).fragments.set(swap.select(a, b));
      });
      leave(q.get().eq(p.get()));
      d.set(q.get().sub(p.get()));
      q.update((value) => value.shr(1));
      r.set(p.get());
    });
    p.update((value) => value.shr(1));
    return p.get();
  });
}

/** A stage that sorts and composites one cell. `start` gets the samples' colours so far, and their `radiances`. */
export function compositeKernel(
  name: string,
  variant: unknown,
  start: (stage: Stage, stored: I32x4, opaque: Vec4) => Compositor,
): Slot {
  return stageKernel(name, variant, (stage, cell) => {
    const { scratch } = stage;
    const [count, next] = [variable(0), variable(scratch.blendLists.at(cell).get())];
    doWhile(() => {
      const fragment = BlendedFragment.at(next.get());
      sortedAt(stage, count.get()).depths.set(fragment.depths.get());
      sortedAt(stage, count.get()).fragments.set(I32x4.of(next.get()));
      count.update((total) => total.add(1));
      next.set(fragment.next.get());
      return next.get();
    });
    when(count.get().gt(stage.pass.mostBlended.get()), () => stage.pass.tooManyLayers.set(1));
    when(count.get().gt(1), () => sortFarthestFirst(stage, count.get()));

    const target = scratch.colors.at(cell);
    const opaque = new Vec4(...transpose(four((sample) => scratch.radiances.at(cell.shl(2).add(sample)).get())));
    const layers = start(stage, target.get(), opaque);
    const touched = variable(Mask.of(false));
    forRange(0, count.get(), 1, (index) => {
      const fragments = pointers(sortedAt(stage, index).fragments.get());
      const covers = sortedAt(stage, index).depths.get().gt(-Infinity);
      const color = gatherVec4(fragments);
      const visibility = gather(fragments.map((fragment) => fragment.plus(BlendedFragment.offsets.visibility))).as(
        F32x4,
      );
      const through = gatherVec4(fragments.map((fragment) => fragment.plus(BlendedFragment.offsets.through)));
      const alpha = covers.keep(color.w);
      layers.add({ color: color.xyz, alpha, visibility, through: through.xyz, isGlass: through.w.gt(0) });
      touched.update((samples) => samples.or(covers));
    });
    target.set(touched.get().select(layers.pixels(), target.get()));
  });
}

function listingKernel(pattern: SamplePattern): Slot {
  return stageKernel('drawBlended', pattern, (stage) => {
    const passes: DepthTest = (triangle, cell, depth) => {
      const own = variable(depth);
      when(hasLayer(stage, Layer.lines), () => {
        const allowance = lineAllowance(stage, pattern, depth, triangle.depthPerX.splat(), triangle.depthPerY.splat());
        own.set(depth.sub(planesAt(stage, cell).layer.eq(Layer.lines).keep(allowance)));
      });
      return own.get().ge(depthsAt(stage, cell));
    };
    queueInOrder(stage, pattern, Layer.blended, appendKernel(), passes, () => listIsFull(stage));
  });
}

/** Blends over a whole tile. When its fragments do not fit the lists, it takes half as many cells at a time. */
export function blendKernel(pattern: SamplePattern, composite: Slot): Slot {
  return stageKernel('blendTile', [pattern, composite], (stage) => {
    const { pass, scratch } = stage;
    const tileWindow = scratch.window.get();
    const [start, length] = [variable(0), variable(TILE_CELLS)];
    loop((leave) => {
      const [first, last] = [start.get(), start.get().add(length.get()).sub(1)];
      leave(first.ge(TILE_CELLS).or(pass.tooManyLayers.get()));
      [first, last].forEach((cell, corner) => {
        scratch.window.at(corner * 2).set(cell.and(TILE_SIDE - 1));
        scratch.window.at(corner * 2 + 1).set(cell.shr(TILE_SHIFT));
      });
      scratch.window.set(
        I32x4.of([0, 0, 1, 1]).eq(1).select(scratch.window.get().min(tileWindow), scratch.window.get()),
      );
      scratch.blendLists.at(first).place.fill(0, length.get().shl(2));
      scratch.blendedCount.set(0);
      stage.call(listingKernel(pattern));
      when(
        listIsFull(stage),
        () => {
          length.update((cells) => cells.shr(1));
          when(length.get().not(), () => {
            pass.tooManyLayers.set(1);
            leave();
          });
        },
        () => {
          forRange(first, last.add(1), 1, (cell) => {
            when(scratch.blendLists.at(cell).get(), () => stage.call(composite, cell));
          });
          start.set(last.add(1));
          // One crowded cell must not make all the rest go through the bin one at a time.
          const isAligned = start.get().and(length.get()).not();
          when(isAligned.and(scratch.blendedCount.get().shl(2).lt(pass.blendedRoom.get())), () =>
            length.update((cells) => cells.shl(1)),
          );
        },
      );
    });
  });
}
