/** Transposes four paths' records into SIMD lanes and back (array of structures to structure of arrays). */
import {
  type ArrayView,
  F32x4,
  type FloatLike,
  type FloatsField,
  four,
  gatherVec4,
  I32x4,
  type Mask,
  type Pointer,
  transpose,
  Vec3,
  Vec4,
} from '../../kernel/index.js';
import { GLASS_BOUNCE_SHIFT, Path, type PathView, type Stage } from './path-records.js';
import { Sequence } from './sobol.js';

type Picker<View> = (record: View) => { readonly place: Pointer };

export class Records<View> {
  constructor(readonly records: readonly View[]) {}

  get(pick: Picker<View>): Vec4 {
    return gatherVec4(this.records.map((record) => pick(record).place));
  }

  set(pick: Picker<View>, { x, y, z }: Vec3, w: FloatLike): void {
    const { parts } = new Vec4(x, y, z, w);
    transpose(four((part) => parts[part])).forEach((packed, lane) => {
      pick(this.records[lane]).place.store(packed);
    });
  }

  /** Sets four integers in each record. */
  setWords(pick: Picker<View>, words: readonly I32x4[]): void {
    transpose(four((word) => words[word])).forEach((packed, lane) => {
      pick(this.records[lane]).place.store(packed);
    });
  }
}

/** The four paths that are being shaded, as they were when this was made. */
export class PathPacket extends Records<PathView> {
  readonly pixelSeed: I32x4;
  readonly reversedSample: I32x4;
  readonly bounce: I32x4;
  readonly flags: I32x4;
  readonly sequence: Sequence;

  constructor({ scratch }: Stage) {
    super(four((lane) => Path.at(scratch.group.at(lane).get())));
    [this.pixelSeed, this.reversedSample, this.bounce, this.flags] = this.get((path) => path.state).parts.map((part) =>
      part.as(I32x4),
    );
    this.sequence = new Sequence(this.pixelSeed, this.reversedSample);
  }

  get glassBounces(): I32x4 {
    return this.flags.shr(GLASS_BOUNCE_SHIFT);
  }

  has(flag: number): Mask {
    return this.flags.and(flag).ne(0);
  }

  /** Adds light that a path finds: as direct where the camera sees it, otherwise as scattered. */
  addLight(light: Vec3, covers: Mask, visibility: FloatLike): void {
    const seen = this.bounce.eq(0);
    const direct = this.get((path) => path.found.direct);
    this.set(
      (path) => path.found.direct,
      safe(light).where(seen, direct.xyz),
      covers.and(seen).select(F32x4.of(1), direct.w),
    );
    this.set(
      (path) => path.found.scattered,
      this.get((path) => path.found.scattered).xyz.add(safe(light).where(seen.not(), 0)),
      0,
    );
    const albedo = this.get((path) => path.found.albedo);
    this.set((path) => path.found.albedo, albedo.xyz, covers.and(seen).select(F32x4.of(visibility), albedo.w));
  }

  setGuideAlbedo(where: Mask, albedo: Vec3): void {
    const old = this.get((path) => path.found.albedo);
    this.set((path) => path.found.albedo, albedo.saturate().where(where, old.xyz), old.w);
  }
}

/** Without NaN, and small enough to square and add up. */
export function safe(light: Vec3): Vec3 {
  return light.map((channel) => channel.clamp(0, 1e15));
}

export function readVectors(vectors: ArrayView<FloatsField>): Vec3 {
  return Vec3.from([0, 1, 2].map((axis) => vectors.at(axis).get()));
}

export function writeVectors(vectors: ArrayView<FloatsField>, { parts }: Vec3): void {
  parts.forEach((part, axis) => {
    vectors.at(axis).set(part);
  });
}

/** The weight of a sample sampled with density `own`, when another strategy would have had `other` (Veach, 1997). */
export function powerHeuristic(own: F32x4, other: F32x4): F32x4 {
  return other.div(own).square().add(1).reciprocal().saturate();
}
