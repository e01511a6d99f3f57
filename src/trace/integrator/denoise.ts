/**
 * The denoiser. It smooths the scattered light, divided by the albedo so that textures stay sharp, with ever wider steps. Pixels mix
 * where their normals and albedos agree and their colours differ by no more than their noise. After Dammertz et al.,
 * "Edge-Avoiding A-Trous Wavelet Transform" (2010), and Schied et al., "Spatiotemporal Variance-Guided Filtering" (2017).
 */
import {
  F32x4,
  forRange,
  I32,
  i32,
  type Pointer,
  pointer,
  struct,
  Vec3,
  Vec4,
  type ViewOf,
  variable,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';

/** The last smooths the grid that the wide ones leave. */
export const STEPS = [1, 2, 4, 8, 1];
/** Zeroed pixels on each side of a row, which the widest step can reach. */
const MARGIN = 16;
/** Each row has a run of floats for each of these. `light` is colour and variance, twice, to read one and write the other. */
const PLANES = { light: 0, albedo: 8, normal: 11, count: 14 };
/** Added to normals, so that the zeros of empty pixels are unlike any. */
const NORMAL_OFFSET = 8;
/** Added to albedos before dividing by them. */
const ALBEDO_FLOOR = 0.03;
/** How quickly a neighbour's weight falls with the squares of its differences. */
const [NORMAL_FALLOFF, ALBEDO_FALLOFF, NOISE_FALLOFF] = [24, 12, 0.3];

export const PlanesRecord = struct({ address: i32, planeBytes: i32, width: i32, height: i32 });
type PlanesView = ViewOf<typeof PlanesRecord>;

export function planesLayout(width: number, height: number): { planeBytes: number; bytes: number } {
  const planeBytes = (Math.ceil(width / 4) * 4 + 2 * MARGIN) * 4;
  return { planeBytes, bytes: planeBytes * PLANES.count * height };
}

/** Four pixels side by side. */
export class Run {
  private readonly place: Pointer;

  constructor(
    private readonly planes: PlanesView,
    x: I32,
    y: I32,
  ) {
    this.place = pointer(
      planes.address.get().add(y.mul(planes.planeBytes.get()).mul(PLANES.count)).add(x.add(MARGIN).shl(2)),
    );
  }

  private plane(index: I32 | number): Pointer {
    return this.place.plus(this.planes.planeBytes.get().mul(index));
  }

  private read(first: I32 | number, count: number): F32x4[] {
    return Array.from({ length: count }, (_, index) => this.plane(I32.of(first).add(index)).load(F32x4));
  }

  private write(first: I32 | number, parts: readonly F32x4[]): void {
    parts.forEach((part, index) => {
      this.plane(I32.of(first).add(index)).store(part);
    });
  }

  /** After `round` rounds of filtering. */
  light(round: I32): Vec4 {
    const [r, g, b, variance] = this.read(round.and(1).shl(2), 4);
    return new Vec4(r, g, b, variance);
  }
  setLight(round: I32, light: Vec3, variance: F32x4): void {
    this.write(round.and(1).shl(2), [...light.parts, variance]);
  }
  albedo(): Vec3 {
    return Vec3.from(this.read(PLANES.albedo, 3));
  }
  normal(): Vec3 {
    return Vec3.from(this.read(PLANES.normal, 3));
  }

  /** `scattered` is the sum over the samples, then that of their squared lengths. Both are weighted by the samples' coverage, whose sum is `coverage`. */
  fill(scattered: Vec4, albedo: Vec3, normal: Vec3, coverage: F32x4, count: F32x4): void {
    // A pixel that shows only the sky counts as empty, or a glint on a silhouette would spread into it.
    const covered = normal.dot(normal).add(scattered.w).gt(0).and(coverage.gt(0));
    const [mean, meanAlbedo] = [scattered.xyz.div(coverage), albedo.div(coverage)];
    const divisor = meanAlbedo.add(ALBEDO_FLOOR);
    const light = mean.div(divisor);
    // One sample tells nothing of its noise, so that is taken to be as large as it is.
    const spread = scattered.w
      .div(coverage)
      .sub(count.gt(1).keep(mean.dot(mean)))
      .max(0);
    const variance = spread.div(count.sub(1).max(1)).mul(light.dot(light).div(mean.dot(mean)).max(0));
    this.setLight(I32.of(0), light.where(covered, 0), covered.keep(variance.min(1e30)));
    this.write(PLANES.albedo, meanAlbedo.where(covered, 0).parts);
    this.write(PLANES.normal, normal.div(coverage).add(NORMAL_OFFSET).where(covered, 0).parts);
  }

  /** The mean scattered light, once all rounds are done. */
  result(): Vec3 {
    return this.light(I32.of(STEPS.length)).xyz.mul(this.albedo().add(ALBEDO_FLOOR));
  }
}

/** One round of filtering, for one row. */
export function filterKernel(): Slot {
  const parameters = { y: I32, thread: I32, address: I32, round: I32, step: I32 };
  return kernel('filterNoise', 0, parameters, ({ y, address, round, step }) => {
    const planes = PlanesRecord.at(address);
    forRange(0, planes.width.get(), 4, (x, next) => {
      const own = new Run(planes, x, y);
      const [light, albedo, normal] = [own.light(round), own.albedo(), own.normal()];
      next(normal.x.gt(0).any().not());
      const [sum, weights, variance] = [variable(new Vec3(0)), variable(F32x4.of(0)), variable(F32x4.of(0))];
      const tent = (offset: I32): F32x4 => F32x4.of(3).sub(F32x4.of(offset.toF32()).abs());
      forRange(-2, 3, 1, (down, nextRow) => {
        const row = y.add(down.mul(step));
        nextRow(row.below(planes.height.get()).not());
        forRange(-2, 3, 1, (across) => {
          const other = new Run(planes, x.add(across.mul(step)), row);
          const theirs = other.light(round);
          const gap = (a: Vec3, b: Vec3): F32x4 => a.sub(b).dot(a.sub(b));
          // Both pixels give each other the same weight, so a bright speck is spread out, not lost.
          const unlikeness = gap(light.xyz, theirs.xyz)
            .mul(NOISE_FALLOFF)
            .div(light.w.add(theirs.w).add(1e-30))
            .add(gap(normal, other.normal()).mul(NORMAL_FALLOFF))
            .add(gap(albedo, other.albedo()).mul(ALBEDO_FALLOFF));
          const weight = unlikeness
            .mul(0.25)
            .oneMinus()
            .max(0)
            .square()
            .square()
            .mul(tent(down).mul(tent(across)));
          sum.update((old) => old.add(theirs.xyz.mul(weight)));
          weights.update((old) => old.add(weight));
          variance.update((old) => old.add(theirs.w.mul(weight.square())));
        });
      });
      own.setLight(round.add(1), sum.get().div(weights.get()), variance.get().div(weights.get().square()));
    });
  });
}
