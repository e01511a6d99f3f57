/**
 * Blurs an environment by the GGX lobe, once for each of a few roughnesses (Karis, "Real Shading in Unreal Engine 4",
 * 2013), with filtered importance sampling (Křivánek and Colbert, 2008). At roughness 1 the lobe is a cosine,
 * so the last level is also the diffuse light.
 */
import { LevelTable } from '../../image/texels.js';
import { array, F32x4, f32x4, forRange, I32, LANES, pointer, Vec2, Vec3, Vec4, variable } from '../../kernel/index.js';
import { clamp, log, sinCos } from '../../math/elementary.js';
import { Block, type ResourceScope, withScope } from '../../runtime/block.js';
import { Derived, runKernel } from '../../runtime/derived.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { keepForBuild, prebuilt } from '../../runtime/prebuilt.js';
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
  radiance: (point: Vec2, cell: F32x4, source: I32, detail: I32, count: I32) => Vec3 | Vec4,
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

/** The first level of a fine map that is summed over every texel, and how many cells those have along a side. */
const [FIRST_SUMMED_LEVEL, SUMMED_CELLS] = [3, 32];

/**
 * Fills the rough levels from all texels of a small level of the pyramid. A few samples must each be wide, which smears
 * a sun beyond the horizon.
 */
async function sumRoughLevels(
  map: number,
  levels: number[],
  pyramid: number,
  pyramidCells: number[],
  scope: ResourceScope,
  threads: number,
): Promise<void> {
  const cells = Math.min(SUMMED_CELLS, pyramidCells[0]);
  const directions = scope.allocate(octahedralBytes([cells]));
  layOutOctahedral(directions, [cells]);
  const aim = rowKernel('aimTexels', (point) => {
    const { x, y, z } = squareToDirection(point);
    // A texel on an edge of the square is there twice.
    const shares = point.map((part) => part.abs().eq(1).select(F32x4.of(0.5), F32x4.of(1)));
    return new Vec4(
      x,
      y,
      z,
      solidAngleAt(new Vec3(x, y, z))
        .mul(shares.x)
        .mul(shares.y),
    );
  });
  await runKernel(aim, [directions, 0, 0, 0, 0], cells + 1, threads);
  const sum = rowKernel('sumEnvironment', (point, _cell, aims, radiances, level) => {
    const [normal, { width, stride }] = [squareToDirection(point), LevelTable.view(pointer(aims)).at(0)];
    const alpha2 = F32x4.of(level.toF32()).div(ROUGHEST_LEVEL).square().square();
    const [total, weights, side] = [variable(new Vec3(0)), variable(F32x4.of(0)), width.get().toI32().add(1)];
    forRange(0, side.mul(stride.get()), stride.get(), (row) => {
      forRange(row, row.add(side.mul(FLOAT_TEXEL_BYTES)), FLOAT_TEXEL_BYTES, (at) => {
        const texel = f32x4.view(pointer(aims.add(at)).plus(LevelTable.size)).vec4();
        const cosine = normal.dot(texel.xyz).max(0);
        const weight = cosine.mul(texel.w).div(alpha2.sub(1).mul(cosine).add(alpha2.add(1)).square());
        total.update((old) =>
          old.add(
            f32x4
              .view(pointer(radiances.add(at)))
              .vec3()
              .mul(weight),
          ),
        );
        weights.update((old) => old.add(weight));
      });
    });
    return total.get().div(weights.get());
  });
  const radiances = pyramid + octahedralBytes(pyramidCells.slice(0, pyramidCells.indexOf(cells)));
  for (let level = FIRST_SUMMED_LEVEL; level < levels.length; level++)
    await runKernel(sum, [map, level, directions, radiances, level], levels[level] + 1, threads);
}

interface Source {
  /** A kernel from `resampleKernel`, and the values that it takes. */
  readonly slot: Slot;
  readonly address: number;
  readonly lookups: number;
  /** About how many lookups to spend on each blurred level. */
  readonly effort: number;
  readonly fine?: boolean;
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
    if (source.fine) await sumRoughLevels(map, levels, pyramid, pyramidCells, scope, threads);
    for (let level = 1; level < (source.fine ? FIRST_SUMMED_LEVEL : levels.length); level++) {
      const count = clamp(Math.round(source.effort / (levels[level] * levels[level])), 16, 1024);
      const samples = scope.allocate(count * f32x4.size);
      LobeSamples.write(heapView(), samples, lobeSamples(level / ROUGHEST_LEVEL, count, pyramidCells));
      await runKernel(blurKernel(), [map, level, pyramid, samples, count], levels[level] + 1, threads);
    }
  });
}

/** The blurred levels of a panorama, kept with its contents. `fine` takes longer, and agrees with three.js around a sun. */
export function prefilteredPanorama({ block, width, height, ready }: Panorama, threads: number, fine = false): Derived {
  return block.cache.get(`prefiltered ${fine}`, 0, () => {
    const cells = clamp(1 << (31 - Math.clz32(width * 0.75)), FEWEST_CELLS, MOST_CELLS);
    return new Derived(Block.allocate(octahedralBytes(levelCells(cells))), [block], (map, [pixels]) =>
      withScope(async (scope) => {
        await ready;
        const address = scope.allocate(PanoramaRecord.size);
        PanoramaRecord.write(heapView(), address, { pixels, width, height });
        const slot = resampleKernel('readPanorama', (direction, record) =>
          samplePanorama(PanoramaRecord.at(record), direction),
        );
        // Enough lookups that a sun of one pixel is not missed.
        const lookups = Math.max(2, Math.ceil(width / (1.5 * cells)));
        return prefilter(map, cells, { slot, address, lookups, effort: fine ? 4_000_000 : 1_000_000, fine }, threads);
      }),
    );
  });
}

let studio: { address: number; ready: Promise<void> } | undefined;

/** The studio has no sharp or very bright part, so a small map and few lookups do. It is made once, on this thread. */
export function prefilteredStudio(): { address: number; ready: Promise<void> } {
  if (!studio) {
    const cells = 128;
    const size = octahedralBytes(levelCells(cells));
    const [address, built] = [Block.permanent(size), prebuilt('studio')];
    const make = async (): Promise<void> => {
      const source = { slot: resampleKernel('drawStudio', studioRadiance), address: 0, lookups: 1, effort: 16_000 };
      await prefilter(address, cells, source, 1);
      keepForBuild('studio', heapArray(Uint8Array, address, size));
    };
    if (built) heapArray(Uint8Array, address, size).set(built);
    studio = { address, ready: built ? Promise.resolve() : make() };
  }
  return studio;
}
