/** Tone maps and fogs shaded opaque fragments, and writes them to the samples in their coverage masks. */

import type { ToneMapper } from '../../frame/picture-options.js';
import {
  choose,
  F32x4,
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
import { encoded, overPage } from '../../shading/page.js';
import { packSrgb, unpackBytes } from '../../shading/srgb.js';
import { toneMap } from '../../shading/tone-mapping.js';
import { Layer, Program, Queue, type Shaded } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import { shadeQueue, splitCoverage } from './fragment-queues.js';

/** What the kernels that make final colours are specialised on. */
export interface DisplayTransform {
  readonly tone: ToneMapper | 'reversible';
  readonly fog: boolean;
  /** Whether any glass may show the page. */
  readonly glass?: boolean;
}

/**
 * Blending must tell radiance from display colours (unlit materials, custom shaders), which are not tone mapped.
 * The sign of the stored fog visibility says which: `v` for radiance, and `FINAL_COLOR - v` for a display colour.
 * Under the blended fragments, `FINAL_COLOR` itself marks a sample in which the page shows.
 */
export const FINAL_COLOR = -1;

/** Glass that shows less of the page than this, which is under one level, counts as opaque. */
const LEAST_THROUGH = 1 / 4096;

/** `white` is how much of a white page is seen with the radiance. */
export function toneMapped({ pass }: Stage, { tone }: DisplayTransform, radiance: Vec3, white?: Vec3): Vec3 {
  const exposed = radiance.mul(pass.exposure.splat());
  return toneMap(white ? exposed.add(white) : exposed, tone).saturate();
}

/** Fog comes after tone mapping, so that distant things fade into a background of the same colour. */
export function fogged({ pass }: Stage, { fog }: DisplayTransform, color: Vec3, visibility: F32x4): Vec3 {
  return fog ? pass.fog.color.vec3().mix(color, visibility) : color;
}

export function colorOf(shaded: ViewOf<typeof Shaded>, name: 'color' | 'through' = 'color'): Vec3 {
  return Vec3.from([0, 1, 2].map((channel) => shaded[name].at(channel).get()));
}

export function hasLayer({ scratch }: Stage, layer: number): I32 {
  return scratch.layers.get().and(1 << layer);
}

export function noteSubject({ pass }: Stage, program: ViewOf<typeof Program>): void {
  when(program.subject.get().gt(pass.sawSubject.get()), () => pass.sawSubject.set(1));
}

/** Lays four fragments of glass over the page, which is what their samples hold so far. */
function writeGlass(
  stage: Stage,
  displayTransform: DisplayTransform,
  shaded: ViewOf<typeof Shaded>,
  coverages: readonly I32[],
): void {
  const [onBlack, onWhite] = [undefined, colorOf(shaded, 'through')].map((white) => {
    const display = toneMapped(stage, displayTransform, colorOf(shaded), white);
    return encoded(fogged(stage, displayTransform, display, shaded.visibility.get()));
  });
  const targets = coverages.map((coverage) => stage.scratch.colors.place.plus(splitCoverage(coverage).cell));
  // The samples of one fragment lie in one pixel, and so have one page colour.
  const pages = coverages.reduce(
    (all, coverage, lane) => all.withLane(lane, targets[lane].plus(coverage.trailingZeros().shl(2)).load(I32)),
    I32x4.of(0),
  );
  storeSamples(stage, coverages, overPage(onBlack, onWhite, unpackBytes(pages)));
}

function storeSamples({ scratch }: Stage, coverages: readonly I32[], pixels: I32x4): void {
  for (const lane of LANES) {
    const { cell, samples } = splitCoverage(coverages[lane]);
    const target = scratch.colors.place.plus(cell);
    target.store(samples.select(pixels.broadcast(lane), target.load(I32x4)));
  }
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
        const coverages = four((lane) =>
          queue.coverages
            .at(index)
            .place.plus(lane * 4)
            .load(I32),
        );
        const writeOpaque = (): void => {
          const display = choose(
            program.unlit.get(),
            () => color,
            () => toneMapped(stage, displayTransform, color),
          );
          storeSamples(stage, coverages, packSrgb(fogged(stage, displayTransform, display, visibility)));
        };
        const showsPage = displayTransform.glass
          ? colorOf(shaded, 'through').largest().gt(LEAST_THROUGH).and(program.glass.splat().ne(0))
          : undefined;
        if (showsPage)
          when(program.glass.get(), () => writeGlass(stage, displayTransform, shaded, coverages), writeOpaque);
        else writeOpaque();
        when(hasLayer(stage, Layer.blended), () => {
          const lit = showsPage?.select(F32x4.of(FINAL_COLOR), visibility) ?? visibility;
          const radiances = transpose([
            color.x,
            color.y,
            color.z,
            program.unlit.get().select(F32x4.of(FINAL_COLOR - 1), lit),
          ]);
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
