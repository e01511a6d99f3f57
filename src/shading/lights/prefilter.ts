/**
 * Blurs an environment by the GGX lobe, once for each of a few roughnesses (Karis, "Real Shading in Unreal Engine 4",
 * 2013), with filtered importance sampling (Křivánek and Colbert, 2008). At roughness 1 the lobe is a cosine,
 * so the last level is also the diffuse light.
 */
import { LevelTable } from '../../image/texels.js';
import { array, F32x4, f32x4, forRange, I32, LANES, pointer, Vec2, Vec3, variable } from '../../kernel/index.js';
import { clamp, log, sinCos } from '../../math/elementary.js';
import { Block, withScope } from '../../runtime/block.js';
import { Derived, runKernel } from '../../runtime/derived.js';
import { heapView } from '../../runtime/heap.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import type { Panorama } from '../../scene/nodes/environment.js';
import { frameAround } from '../bsdf/microfacet.js';
import { FLOAT_TEXEL_BYTES, storeTexels } from '../textures/float-texels.js';
import {
  layOutOctahedral,
  octahedralBytes,
  sampleOctahedral,
  sampleOctahedralLevel,
  solidAngleAt,
  squareToDirection,
} from './octahedral.js';
import { PanoramaRecord, samplePanorama } from './panorama.js';
import { studioRadiance } from './studio-light.js';

/** How many times each level, from roughness 0 to 1 in even steps, is halved. */
const HALVINGS = [0, 1, 2, 2, 3, 3, 4, 4, 4];
export const ROUGHEST_LEVEL: number = HALVINGS.length - 1;
const [FEWEST_CELLS, MOST_CELLS] = [16, 512];
const GOLDEN_ANGLE = 180 * (3 - Math.sqrt(5));

/** A kernel that fills one row of a level from a function of the point on the square and the size of a cell. */
function rowKernel(
  name: string,
  radiance: (point: Vec2, cell: F32x4, source: I32, detail: I32, count: I32) => Vec3,
): Slot {
  const parameters = { row: I32, thread: I32, map: I32, level: I32, source: I32, detail: I32, count: I32 };
  return kernel(name, 0, parameters, ({ row, map, level, source, detail, count }) => {
    const { width, offset, stride } = LevelTable.view(pointer(map)).at(level);
    const cell = F32x4.of(2).div(width.splat());
    forRange(0, width.get().toI32().add(1), 4, (x) => {
      const point = new Vec2(F32x4.of(LANES).add(x.toF32()), row.toF32()).mul(cell).sub(1).min(1);
      const place = pointer(map.add(offset.get()).add(row.mul(stride.get())).add(x.mul(FLOAT_TEXEL_BYTES)));
      storeTexels(place, radiance(point, cell, source, detail, count).parts);
    });
  });
}

/** A kernel that averages `count` by `count` lookups over each texel. */
function resampleKernel(name: string, radiance: (direction: Vec3, source: I32, detail: I32) => Vec3): Slot {
  return rowKernel(name, (point, cell, source, detail, count) => {
    const steps = F32x4.of(count.toF32());
    const [sum, weights] = [variable(new Vec3(0)), variable(F32x4.of(0))];
    forRange(0, count, 1, (y) => {
      forRange(0, count, 1, (x) => {
        const offset = new Vec2(x.toF32(), y.toF32()).add(0.5).div(steps).sub(0.5).mul(cell);
        const direction = squareToDirection(point.add(offset));
        const weight = solidAngleAt(direction);
        sum.update((total) => total.add(radiance(direction, source, detail).mul(weight)));
        weights.update((total) => total.add(weight));
      });
    });
    return sum.get().div(weights.get());
  });
}

const LobeSamples = array(f32x4, 0);

/** A spiral of directions about +Z, as `[x, y, z, level to read]`. Each one's weight is its z. */
function lobeSamples(roughness: number, count: number, pyramid: readonly number[]): number[][] {
  const alpha2 = roughness * roughness * roughness * roughness;
  // Half vectors beyond this share of the distribution reflect below the horizon.
  const usable = 1 / (1 + alpha2);
  return Array.from({ length: count }, (_, index) => {
    const share = (usable * (index + 0.5)) / count;
    const cos2 = (1 - share) / (1 + (alpha2 - 1) * share);
    const spread = cos2 * (alpha2 - 1) + 1;
    const solidAngle = (usable * 4 * Math.PI * spread * spread) / (alpha2 * count);
    const texels = (solidAngle * pyramid[0] * pyramid[0]) / (4 * Math.PI);
    const radius = 2 * Math.sqrt(cos2 * (1 - cos2));
    const [sin, cos] = sinCos(index * GOLDEN_ANGLE);
    return [radius * cos, radius * sin, 2 * cos2 - 1, clamp(log(texels) / (2 * Math.LN2), 0, pyramid.length - 1)];
  });
}

function blurKernel(): Slot {
  return rowKernel('blurEnvironment', (point, _cell, pyramid, samples, count) => {
    const frame = frameAround(squareToDirection(point));
    const [sum, weights] = [variable(new Vec3(0)), variable(F32x4.of(0))];
    forRange(0, count, 1, (index) => {
      const sample = LobeSamples.view(pointer(samples)).at(index).vec4();
      sum.update((total) => total.add(sampleOctahedral(pyramid, sample.w, frame.apply(sample.xyz)).mul(sample.z)));
      weights.update((total) => total.add(sample.z));
    });
    return sum.get().div(weights.get());
  });
}

interface Source {
  /** A kernel from `resampleKernel`, and the values that it takes. */
  readonly slot: Slot;
  readonly address: number;
  readonly lookups: number;
  /** About how many lookups to spend on each blurred level. */
  readonly effort: number;
}

function levelCells(cells: number): number[] {
  return HALVINGS.map((halvings) => Math.max(FEWEST_CELLS, cells >> halvings));
}

function prefilter(map: number, cells: number, source: Source, threads: number): Promise<void> {
  return withScope(async (scope) => {
    const levels = levelCells(cells);
    const pyramidCells = Array.from({ length: 30 - Math.clz32(cells) }, (_, level) => cells >> level);
    const pyramid = scope.allocate(octahedralBytes(pyramidCells));
    layOutOctahedral(map, levels);
    layOutOctahedral(pyramid, pyramidCells);

    const shrink = resampleKernel('shrinkEnvironment', (direction, from, level) =>
      sampleOctahedralLevel(from, level, direction),
    );
    await runKernel(source.slot, [pyramid, 0, source.address, 0, source.lookups], cells + 1, threads);
    await runKernel(shrink, [map, 0, pyramid, 0, 1], cells + 1, threads);
    for (let level = 1; level < pyramidCells.length; level++) {
      await runKernel(shrink, [pyramid, level, pyramid, level - 1, 2], pyramidCells[level] + 1, threads);
    }
    for (let level = 1; level < levels.length; level++) {
      const count = clamp(Math.round(source.effort / (levels[level] * levels[level])), 16, 1024);
      const samples = scope.allocate(count * f32x4.size);
      LobeSamples.write(heapView(), samples, lobeSamples(level / ROUGHEST_LEVEL, count, pyramidCells));
      await runKernel(blurKernel(), [map, level, pyramid, samples, count], levels[level] + 1, threads);
    }
  });
}

/** The blurred levels of a panorama, kept with its contents. */
export function prefilteredPanorama({ block, width, height }: Panorama, threads: number): Derived {
  return block.cache.get('prefiltered', 0, () => {
    const cells = clamp(1 << (31 - Math.clz32(width * 0.75)), FEWEST_CELLS, MOST_CELLS);
    return new Derived(Block.allocate(octahedralBytes(levelCells(cells))), [block], (map, [pixels]) =>
      withScope((scope) => {
        const address = scope.allocate(PanoramaRecord.size);
        PanoramaRecord.write(heapView(), address, { pixels, width, height });
        const slot = resampleKernel('readPanorama', (direction, record) =>
          samplePanorama(PanoramaRecord.at(record), direction),
        );
        // Enough lookups that a sun of one pixel is not missed.
        const lookups = Math.max(2, Math.ceil(width / (1.5 * cells)));
        return prefilter(map, cells, { slot, address, lookups, effort: 1_000_000 }, threads);
      }),
    );
  });
}

let studio: { address: number; ready: Promise<void> } | undefined;

/** The studio has no sharp or very bright part, so a small map and few lookups do. It is made once, on this thread. */
export function prefilteredStudio(): { address: number; ready: Promise<void> } {
  if (!studio) {
    const cells = 128;
    const address = Block.permanent(octahedralBytes(levelCells(cells)));
    const source = { slot: resampleKernel('drawStudio', studioRadiance), address: 0, lookups: 1, effort: 16_000 };
    studio = { address, ready: prefilter(address, cells, source, 1) };
  }
  return studio;
}
