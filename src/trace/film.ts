/** The sums of a picture's paths, and how they become pixels. */

import type { Size } from '../image/size.js';
import {
  type DataOf,
  type F32x4,
  f32,
  f32x4,
  forRange,
  four,
  gatherVec4,
  I32,
  i32,
  LANES,
  pointer,
  struct,
  transpose,
  type Vec3,
  type Vec4,
  type ViewOf,
} from '../kernel/index.js';
import type { Color } from '../math/color.js';
import { Block, type Holdings } from '../runtime/block.js';
import { runKernel } from '../runtime/derived.js';
import { heapArray, heapView } from '../runtime/heap.js';
import type { Slot } from '../runtime/kernel-table.js';
import { kernel } from '../runtime/kernels.js';
import { packSrgb } from '../shading/srgb.js';
import { type ToneMapper, toneMap } from '../shading/tone-mapping.js';
import { filterKernel, PlanesRecord, planesLayout, Run, STEPS } from './denoise.js';
import { type EXPOSURE_FIELDS, Exposure } from './path-records.js';

const FilmRecord = struct({
  /** Times its alpha, then that alpha. */
  background: f32x4,
  fogColor: f32x4,
  planes: PlanesRecord,
  sums: i32,
  samples: f32,
  exposure: f32,
  /** Their rows hold a multiple of four pixels. */
  pixels: i32,
  radiance: i32,
});
type FilmView = ViewOf<typeof FilmRecord>;
type Sums = (name: (typeof EXPOSURE_FIELDS)[number]) => Vec4;

export interface Developing {
  readonly tone: ToneMapper;
  readonly exposure: number;
  readonly background: Color;
  readonly denoise: boolean;
  /** Whether to keep the linear light too. */
  readonly radiance: boolean;
}

/** Goes along one row, four pixels at a time. `index` counts pixels in rows of whole runs. */
function rowKernel(
  name: string,
  variant: unknown,
  body: (film: FilmView, sums: Sums, run: Run, index: I32) => void,
): Slot {
  return kernel(name, variant, { y: I32, thread: I32, address: I32 }, ({ y, address }) => {
    const film = FilmRecord.at(address);
    const width = film.planes.width.get();
    forRange(0, width, 4, (x) => {
      const pixels = LANES.map((lane) => Exposure.at(film.sums.get(), y.mul(width).add(x.add(lane).min(width.sub(1)))));
      const sums: Sums = (field) => gatherVec4(pixels.map((pixel) => pixel[field].place));
      body(film, sums, new Run(film.planes, x, y), y.mul(width.add(3).and(~3)).add(x));
    });
  });
}

function developKernel({ tone, denoise, radiance }: Developing): Slot {
  return rowKernel('developFilm', [tone, denoise, radiance], (film, sums, run, index) => {
    const [direct, unlit] = [sums('direct'), sums('unlit').div(film.samples.splat())];
    const mean = (sum: Vec3): Vec3 => sum.div(direct.w.max(1e-30));
    const light = mean(direct.xyz)
      .add(denoise ? run.result() : mean(sums('scattered').xyz))
      .mul(film.exposure.splat());
    const coverage = direct.w.div(film.samples.splat());
    const visibility = sums('albedo').w.div(direct.w).saturate();
    const behind = film.background.vec4().mul(coverage.add(unlit.w).oneMinus().max(0));
    const composite = (color: Vec3): Vec3 =>
      film.fogColor
        .vec3()
        .mul(visibility.oneMinus())
        .add(color.mul(visibility))
        .mul(coverage)
        .add(unlit.xyz)
        .add(behind.xyz);
    const alpha = coverage.add(unlit.w).add(behind.w).saturate();
    const shown = composite(toneMap(light, tone).saturate()).div(alpha.max(1e-30));
    pointer(film.pixels.get().add(index.shl(2))).store(packSrgb(shown, alpha));
    if (!radiance) return;
    const parts: F32x4[] = [...composite(light).parts, alpha];
    transpose(four((channel) => parts[channel])).forEach((pixel, lane) => {
      pointer(film.radiance.get().add(index.shl(4)))
        .plus(lane * 16)
        .store(pixel);
    });
  });
}

export function premultiplied(color: Color, scale = 1): number[] {
  const alpha = Math.min(color[3] ?? 1, 1);
  return [...color.slice(0, 3).map((channel) => channel * alpha * scale), alpha];
}

export class Film {
  /** The address of an `Exposure` for each pixel. */
  readonly sums: number;
  private readonly record: number;
  private readonly outputs: Required<Pick<DataOf<typeof FilmRecord>, 'pixels' | 'radiance'>>;
  private readonly stride: number;

  constructor(
    private readonly size: Size,
    private readonly developing: Developing,
    fogColor: ArrayLike<number>,
    holdings: Holdings,
    private readonly threads: number,
  ) {
    const { width, height } = size;
    const { planeBytes, bytes } = planesLayout(width, height);
    const zeroed = (length: number): number => holdings.own(Block.zeroed(length)).address;
    this.stride = Math.ceil(width / 4) * 4;
    this.sums = zeroed(width * height * Exposure.size);
    this.record = zeroed(FilmRecord.size);
    this.outputs = {
      pixels: holdings.allocate(this.stride * height * 4),
      radiance: developing.radiance ? holdings.allocate(this.stride * height * 16) : 0,
    };
    const planes = { address: developing.denoise ? zeroed(bytes) : 0, planeBytes, width, height };
    const fields = { sums: this.sums, exposure: developing.exposure, background: premultiplied(developing.background) };
    FilmRecord.write(heapView(), this.record, { ...fields, ...this.outputs, planes, fogColor });
  }

  /** Writes the picture that `samples` samples make to `pixels`. */
  async develop(samples: number, pixels: Uint8ClampedArray): Promise<void> {
    const run = (slot: Slot, ...values: number[]): Promise<void> =>
      runKernel(slot, values, this.size.height, this.threads);
    FilmRecord.write(heapView(), this.record, { samples });
    if (this.developing.denoise) {
      const spread = rowKernel('spreadFilm', 0, (_, sums, target) =>
        target.fill(sums('scattered'), sums('albedo').xyz, sums('normal').xyz, sums('direct').w),
      );
      await run(spread, this.record);
      for (const [round, step] of STEPS.entries())
        await run(filterKernel(), this.record + FilmRecord.offsets.planes, round, step);
    }
    await run(developKernel(this.developing), this.record);
    this.copyRows(heapArray(Uint8ClampedArray, this.outputs.pixels, this.stride * this.size.height * 4), pixels);
  }

  /** The linear light of the picture that was last developed. */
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
