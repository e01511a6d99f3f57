/** The film: accumulates each pixel's paths, and resolves them by denoising, tone mapping and compositing over the background. */

import type { ToneMapper } from '../../frame/picture-options.js';
import type { Size } from '../../image/size.js';
import {
  array,
  type DataOf,
  f32,
  f32x4,
  forRange,
  I32,
  i32,
  LANES,
  pointer,
  struct,
  Vec3,
  Vec4,
  type ViewOf,
} from '../../kernel/index.js';
import { type Color, toBytes } from '../../math/color.js';
import { Block, type ResourceScope } from '../../runtime/block.js';
import { runKernel } from '../../runtime/derived.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { sum } from '../../shading/bsdf/brdf.js';
import { encoded, overPage } from '../../shading/page.js';
import { storeTexels } from '../../shading/textures/float-texels.js';
import { toneMap } from '../../shading/tone-mapping.js';
import { filterKernel, PlanesRecord, planesLayout, Run, STEPS } from './denoise.js';
import { Records } from './path-packet.js';
import { FilmPixel } from './path-records.js';

const FilmRecord = struct({
  /** Linear and premultiplied, and as sRGB with straight alpha. */
  background: f32x4,
  page: f32x4,
  fogColor: f32x4,
  /** The denoiser's, for the picture with black and with white behind its glass. */
  planes: array(PlanesRecord, 2),
  sums: i32,
  samples: f32,
  exposure: f32,
  /** Their rows hold a multiple of four pixels. */
  pixels: i32,
  radiance: i32,
});
type FilmView = ViewOf<typeof FilmRecord>;
type Pixels = Records<ViewOf<typeof FilmPixel>>;

/** Differences between a pixel's quarters count as an edge when they are this many times what noise would make. */
const EDGE_OVER_NOISE = 5;

export interface FilmSettings {
  readonly tone: ToneMapper;
  readonly exposure: number;
  readonly background: Color;
  readonly denoise: boolean;
  /** Whether to keep the linear light too. */
  readonly radiance: boolean;
  /** Whether any glass may show the background. */
  readonly glass: boolean;
}

/** Goes along one row, four pixels at a time. `index` counts pixels in rows of whole runs. */
function rowKernel(
  name: string,
  variant: unknown,
  body: (film: FilmView, pixels: Pixels, runs: Run[], index: I32) => void,
): Slot {
  return kernel(name, variant, { y: I32, thread: I32, address: I32 }, ({ y, address }) => {
    const film = FilmRecord.at(address);
    const width = film.planes.at(0).width.get();
    forRange(0, width, 4, (x) => {
      const pixels = LANES.map((lane) =>
        FilmPixel.at(film.sums.get(), y.mul(width).add(x.add(lane).min(width.sub(1)))),
      );
      body(
        film,
        new Records(pixels),
        [0, 1].map((side) => new Run(film.planes.at(side), x, y)),
        y.mul(width.add(3).and(~3)).add(x),
      );
    });
  });
}

/**
 * The mean of a pixel's quarters after tone mapping, as the rasterizer has that of its samples: the edge of something
 * far brighter than white would otherwise be jagged. The quarters differ only in brightness, and only beyond noise.
 * The light from `behind` is added to each.
 */
function toneMapped(pixels: Pixels, light: Vec3, behind: Vec3, tone: ToneMapper): Vec3 {
  const [sums, counts] = [pixels.get((pixel) => pixel.quarterLight), pixels.get((pixel) => pixel.quarterCoverage)];
  const [scattered, count] = [pixels.get((pixel) => pixel.sums.scattered), counts.dot(new Vec4(1)).max(1e-30)];
  const paths = pixels.get((pixel) => pixel.sums.normal).w;
  const mean = sums.dot(new Vec4(1)).div(count);
  const gaps = sums.div(counts.max(1e-30)).sub(mean);
  const variance = scattered.w.sub(scattered.xyz.dot(scattered.xyz).div(count)).div(paths.sub(1).max(1e-30));
  const trust = variance
    .mul(3 * EDGE_OVER_NOISE)
    .div(gaps.mul(gaps).dot(counts))
    .oneMinus()
    .saturate();
  // Square roots are near enough to the bytes that the rasterizer averages.
  const roots = gaps.parts.map((gap, quarter) =>
    toneMap(light.mul(gap.mul(trust).div(mean.max(1e-30)).add(1)).add(behind), tone)
      .saturate()
      .map((channel) => channel.sqrt().mul(counts.parts[quarter])),
  );
  return sum(roots)
    .div(count)
    .map((channel) => channel.square());
}

const scatteredOf = (pixels: Pixels): Vec4[] => [
  pixels.get(({ sums }) => sums.scattered),
  pixels.get(({ onWhite }) => onWhite),
];

function resolveKernel({ tone, denoise, radiance, glass }: FilmSettings): Slot {
  return rowKernel('resolveFilm', [tone, denoise, radiance, glass], (film, pixels, runs, index) => {
    const direct = pixels.get(({ sums }) => sums.direct);
    const unlit = pixels.get(({ sums }) => sums.unlit).div(film.samples.splat());
    const mean = (total: Vec3): Vec3 => total.div(direct.w.max(1e-30));
    const totals = scatteredOf(pixels).map(({ xyz }) => xyz);
    const [onBlack, onWhite] = totals.map((total, side) => (denoise ? runs[side].result() : mean(total)));
    const light = mean(direct.xyz).add(onBlack).mul(film.exposure.splat());
    // The denoiser must not make a pixel clear in which no path reached the background.
    const isClear = totals[1].sub(totals[0]).largest().gt(0);
    const through = glass ? onWhite.sub(onBlack).max(0).mul(film.exposure.splat()).where(isClear, 0) : new Vec3(0);

    const coverage = direct.w.div(film.samples.splat());
    const visibility = pixels
      .get(({ sums }) => sums.albedo)
      .w.div(direct.w)
      .saturate();
    const fog = film.fogColor.vec3().mul(visibility.oneMinus());
    const composite = (color: Vec3): Vec3 => color.mul(visibility).add(fog).mul(coverage).add(unlit.xyz);
    const covered = coverage.add(unlit.w).saturate();
    const shown = (behind: Vec3): Vec3 =>
      encoded(composite(toneMapped(pixels, light, behind, tone)).div(covered.max(1e-30))).mul(covered);
    const dark = shown(new Vec3(0));
    const bright = (glass ? shown(through) : dark).add(covered.oneMinus());
    pointer(film.pixels.get().add(index.shl(2))).store(overPage(dark, bright, film.page.vec4()));
    if (!radiance) return;

    const background = film.background.vec4();
    const clear = through.mul(visibility.mul(coverage)).add(covered.oneMinus());
    const alpha = clear
      .dot(new Vec3(1 / 3))
      .mul(background.w.oneMinus())
      .oneMinus()
      .saturate();
    const linear = composite(light).add(clear.mul(background.xyz));
    storeTexels(pointer(film.radiance.get().add(index.shl(4))), [...linear.parts, alpha]);
  });
}

/** Side 0 is the picture with black behind its glass, and side 1 that with white. */
function denoiserInputKernel(side: number): Slot {
  return rowKernel('fillDenoiserInput', side, (_, pixels, runs) => {
    const [albedo, normal, direct] = (['albedo', 'normal', 'direct'] as const).map((name) =>
      pixels.get(({ sums }) => sums[name]),
    );
    runs[side].fill(scatteredOf(pixels)[side], albedo.xyz, normal.xyz, direct.w, normal.w);
  });
}

function premultiplied(color: Color): number[] {
  const alpha = Math.min(color[3] ?? 1, 1);
  return [...color.slice(0, 3).map((channel) => channel * alpha), alpha];
}

export class Film {
  /** The address of a `FilmPixel` for each pixel. */
  readonly sums: number;
  private readonly record: number;
  private readonly outputs: Required<Pick<DataOf<typeof FilmRecord>, 'pixels' | 'radiance'>>;
  private readonly stride: number;
  private readonly denoisedSides: number;

  constructor(
    private readonly size: Size,
    private readonly settings: FilmSettings,
    fogColor: ArrayLike<number>,
    scope: ResourceScope,
    private readonly threads: number,
  ) {
    const { width, height } = size;
    const { planeBytes, bytes } = planesLayout(width, height);
    const zeroed = (length: number): number => scope.own(Block.zeroed(length)).address;
    this.stride = Math.ceil(width / 4) * 4;
    this.sums = zeroed(width * height * FilmPixel.size);
    this.record = zeroed(FilmRecord.size);
    this.outputs = {
      pixels: scope.allocate(this.stride * height * 4),
      radiance: settings.radiance ? scope.allocate(this.stride * height * 16) : 0,
    };
    this.denoisedSides = settings.denoise ? (settings.glass ? 2 : 1) : 0;
    FilmRecord.write(heapView(), this.record, {
      ...this.outputs,
      planes: [0, 1].map((side) => ({
        address: side < this.denoisedSides ? zeroed(bytes) : 0,
        planeBytes,
        width,
        height,
      })),
      sums: this.sums,
      exposure: settings.exposure,
      background: premultiplied(settings.background),
      page: toBytes(settings.background).map((byte) => byte / 255),
      fogColor,
    });
  }

  /** Writes the picture that `samples` samples make to `pixels`. */
  async resolve(samples: number, pixels: Uint8ClampedArray): Promise<void> {
    const run = (slot: Slot, ...values: number[]): Promise<void> =>
      runKernel(slot, values, this.size.height, this.threads);
    FilmRecord.write(heapView(), this.record, { samples });
    for (let side = 0; side < this.denoisedSides; side++) {
      await run(denoiserInputKernel(side), this.record);
      for (const [round, step] of STEPS.entries())
        await run(filterKernel(), this.record + FilmRecord.offsets.planes + side * PlanesRecord.size, round, step);
    }
    await run(resolveKernel(this.settings), this.record);
    this.copyRows(heapArray(Uint8ClampedArray, this.outputs.pixels, this.stride * this.size.height * 4), pixels);
  }

  /** The linear light of the picture that was last resolved. */
  radiance(): Float32Array {
    const { width, height } = this.size;
    const values = new Float32Array(width * height * 4);
    this.copyRows(heapArray(Float32Array, this.outputs.radiance, this.stride * height * 4), values);
    return values;
  }

  private copyRows<T extends Float32Array | Uint8ClampedArray>(from: T, to: T): void {
    const { width, height } = this.size;
    for (let y = 0; y < height; y++)
      to.set(from.subarray(y * this.stride * 4, (y * this.stride + width) * 4), y * width * 4);
  }
}
