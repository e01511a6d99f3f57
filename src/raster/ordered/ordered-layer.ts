/**
 * Draws a tile's order-dependent materials, such as those with a blend mode or no depth test, as a GPU would: one
 * fragment after another, each tested, blended and written.
 */
import {
  choose,
  F32x4,
  f32,
  forRange,
  gather,
  type I32,
  I32x4,
  i32,
  Mask,
  pointers,
  struct,
  Vec4,
  variable,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import type { BlendMode, DrawState } from '../../scene/nodes/materials/draw-state.js';
import { encodeSrgb } from '../../shading/srgb.js';
import { BinnedTriangle, Layer, Program, Queue, type SamplePattern, Tag } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { type DepthTest, forEachQueued, queueInOrder, shadeQueue } from '../tile/fragment-queues.js';
import type { TriangleView } from '../tile/scan-conversion.js';
import { depthsAt } from '../tile/visibility-buffer.js';
import { colorOf, type DisplayTransform, fogged, hasLayer, noteSubject, toneMapped } from '../tile/write-samples.js';
import { blend } from './blend-functions.js';

/** What a `Program`'s `drawState` points to. */
export const DrawRecord = struct({
  /** From `mergeKernel`. */
  merge: i32,
  /** Whether it fails against what is nearer. */
  tested: i32,
  /** Instances before this one may be drawn over by opaque ones, which were shaded first although they come later. */
  coveredBefore: i32,
  /** The depth bias, for each grid step of slope and relative to the depth. */
  slope: f32,
  constant: f32,
});

function drawRecordOf({ pass }: Stage, program: I32): ReturnType<typeof DrawRecord.at> {
  return DrawRecord.at(Program.at(pass.programs.get(), program).drawState.get());
}

function biased(record: ReturnType<typeof DrawRecord.at>, triangle: TriangleView, depth: F32x4): F32x4 {
  const slope = triangle.depthPerX.splat().abs().max(triangle.depthPerY.splat().abs());
  return depth.sub(slope.mul(record.slope.splat())).sub(depth.abs().mul(record.constant.splat()));
}

/** Depths of coplanar triangles differ by rounding, and the later must win. */
const TIE = 1e-6;
const isNearer = (depth: F32x4, stored: F32x4): Mask => depth.add(depth.abs().mul(TIE)).ge(stored);

/** Shades a queue, and merges its fragments into the tile. */
export function mergeKernel(
  mode: Exclude<BlendMode, 'auto'>,
  { depthTest, depthWrite }: DrawState,
  displayTransform: DisplayTransform,
): Slot {
  return stageKernel('mergeOrdered', [mode, depthTest, depthWrite, displayTransform], (stage, address) => {
    const { pass, scratch } = stage;
    const queue = Queue.at(address);
    const program = Program.at(pass.programs.get(), queue.program.get());
    const record = drawRecordOf(stage, queue.program.get());
    shadeQueue(stage, queue, program.setUp.get(), program.shade.get());
    forRange(0, queue.count.get(), 4, (index) => {
      const shaded = scratch.shaded.at(index.shr(2));
      const color = colorOf(shaded);
      const display = choose(
        program.unlit.get(),
        () => color,
        () => toneMapped(stage, displayTransform, color),
      );
      const { parts } = fogged(stage, displayTransform, display, shaded.visibility.get()).saturate().map(encodeSrgb);
      for (const channel of [0, 1, 2]) shaded.color.at(channel).set(parts[channel]);
    });
    forEachQueued(stage, queue, ({ index, cell, samples, shaded }) => {
      when(shaded('alpha').get().ge(program.alphaCutoff.get()), () => {
        const depth = biased(
          record,
          BinnedTriangle.at(queue.triangles.at(index).get()),
          scratch.queueDepths.at(index).get(),
        );
        // Fragments earlier in this queue may have changed it.
        const stored = depthsAt(stage, cell);
        const nearer = depthTest ? isNearer(depth, stored) : Mask.of(true);
        const drawn = samples.and(depthTest === 'behind' ? nearer.not() : nearer);
        const [red, green, blue, alpha] = ([0, 1, 2, 'alpha'] as const).map((value) =>
          shaded(value).place.splat(F32x4),
        );
        const target = scratch.colors.place.plus(cell);
        const old = target.load(I32x4);
        target.store(drawn.select(blend(mode, new Vec4(red, green, blue, alpha), old), old));
        if (depthWrite) scratch.depths.place.plus(cell).store(drawn.select(depth, stored));
        when(drawn.any(), () => noteSubject(stage, program));
      });
    });
    queue.count.set(0);
  });
}

export function orderedKernel(pattern: SamplePattern): Slot {
  const flush = stageKernel('flushOrdered', 0, (stage, address) =>
    stage.call(drawRecordOf(stage, Queue.at(address).program.get()).merge.get(), address),
  );
  return stageKernel('drawOrdered', pattern, (stage) => {
    const mayShow: DepthTest = (triangle, cell, depth) => {
      const record = drawRecordOf(stage, triangle.tag.get().shrUnsigned(Tag.programShift));
      const nearer = isNearer(biased(record, triangle, depth), depthsAt(stage, cell));
      const shown = variable(nearer.or(record.tested.splat().eq(0)).and(depth.ge(stage.pass.farDepth.splat())));
      when(triangle.instance.get().lt(record.coveredBefore.get()), () => {
        const opaque = pointers(stage.scratch.ids.place.plus(cell).load(I32x4));
        const instances = gather(opaque.map((other) => other.plus(BinnedTriangle.offsets.instance)));
        shown.update((samples) => samples.and(instances.le(triangle.instance.splat())));
      });
      return shown.get();
    };
    when(hasLayer(stage, Layer.ordered), () => queueInOrder(stage, pattern, Layer.ordered, flush, mayShow));
  });
}
