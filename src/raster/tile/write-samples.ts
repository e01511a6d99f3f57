/** Tone maps and fogs shaded opaque fragments, and writes them to the samples in their coverage masks. */

import type { ToneMapper } from '../../frame/picture-options.js';
import {
  choose,
  type F32x4,
  forRange,
  four,
  I32,
  I32x4,
  LANES,
  transpose,
  Vec3,
  type ViewOf,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { packSrgb } from '../../shading/srgb.js';
import { toneMap } from '../../shading/tone-mapping.js';
import { Layer, Program, Queue, type Shaded } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { shadeQueue, splitCoverage } from './fragment-queues.js';

/** What the kernels that make final colours are specialised on. */
export interface DisplayTransform {
  readonly tone: ToneMapper | 'reversible';
  readonly fog: boolean;
}

/**
 * Blending must tell radiance from display colours (unlit materials, custom shaders), which are not tone mapped.
 * The sign of the stored fog visibility says which: `v` for radiance, and `FINAL_COLOR - v` for a display colour.
 */
export const FINAL_COLOR = -1;

export function toneMapped({ pass }: Stage, { tone }: DisplayTransform, radiance: Vec3): Vec3 {
  return toneMap(radiance.mul(pass.exposure.splat()), tone).saturate();
}

/** Fog comes after tone mapping, so that distant things fade into a background of the same colour. */
export function fogged({ pass }: Stage, { fog }: DisplayTransform, color: Vec3, visibility: F32x4): Vec3 {
  return fog ? pass.fog.color.vec3().mix(color, visibility) : color;
}

export function colorOf(shaded: ViewOf<typeof Shaded>): Vec3 {
  return Vec3.from([0, 1, 2].map((channel) => shaded.color.at(channel).get()));
}

export function hasLayer({ scratch }: Stage, layer: number): I32 {
  return scratch.layers.get().and(1 << layer);
}

export function noteSubject({ pass }: Stage, program: ViewOf<typeof Program>): void {
  when(program.subject.get().gt(pass.sawSubject.get()), () => pass.sawSubject.set(1));
}

/** Shades a queue of opaque fragments. In a tile with blended surfaces it also keeps their radiance, to blend over. */
export function writeSamplesKernel(displayTransform: DisplayTransform): Slot {
  return stageKernel('writeOpaqueSamples', displayTransform, (stage, address) => {
    const { pass, scratch } = stage;
    const queue = Queue.at(address);
    const program = Program.at(pass.programs.get(), queue.program.get());
    when(program.shade.get(), () => {
      noteSubject(stage, program);
      shadeQueue(stage, queue, program.setUp.get(), program.shade.get());
      forRange(0, queue.count.get(), 4, (index) => {
        const shaded = scratch.shaded.at(index.shr(2));
        const [color, visibility] = [colorOf(shaded), shaded.visibility.get()];
        const display = choose(
          program.unlit.get(),
          () => color,
          () => toneMapped(stage, displayTransform, color),
        );
        const pixels = packSrgb(fogged(stage, displayTransform, display, visibility));
        const coverages = four((lane) =>
          queue.coverages
            .at(index)
            .place.plus(lane * 4)
            .load(I32),
        );
        for (const lane of LANES) {
          const { cell, samples } = splitCoverage(coverages[lane]);
          const target = scratch.colors.place.plus(cell);
          target.store(samples.select(pixels.broadcast(lane), target.load(I32x4)));
        }
        when(hasLayer(stage, Layer.blended).ne(0).and(program.unlit.get().not()), () => {
          const radiances = transpose([color.x, color.y, color.z, visibility]);
          for (const lane of LANES) {
            const target = scratch.radiances.place.plus(splitCoverage(coverages[lane]).cell.shl(2));
            for (const sample of LANES)
              when(coverages[lane].and(1 << sample), () => target.plus(sample * 16).store(radiances[lane]));
          }
        });
      });
    });
    queue.count.set(0);
  });
}
