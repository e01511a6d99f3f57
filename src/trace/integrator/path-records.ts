/**
 * The path tracer's records: a path's state, a film pixel, one thread's scratch memory, and what all threads share.
 */

import { array, f32, f32x4, type I32, i32, i32x4, struct, type ViewOf } from '../../kernel/index.js';
import { type StageOf, stagesOf } from '../../runtime/stages.js';
import { type FogKind, FogRecord } from '../../shading/fog.js';
import { LightingRecord } from '../../shading/lights/lighting.js';
import { HitRecord, Point, RayRecord, ShadowRay, Traversal } from '../bvh/traversal-records.js';

export const TILE_SIDE = 16;
export const MOST_SAMPLES_IN_WAVE = 4;
const WAVE = TILE_SIDE * TILE_SIDE * MOST_SAMPLES_IN_WAVE;

/** What one path found, or the sum of a pixel's paths. */
const PathResult = struct({
  /** Light that was scattered on the way, and so is noisy. In a sum, the last lane adds up its squared lengths. */
  scattered: f32x4,
  /** Emission and sky that the camera sees directly, then the coverage of all that is tone mapped. */
  direct: f32x4,
  /** Unlit colour times its coverage, then that coverage. */
  unlit: f32x4,
  /** For the denoiser, from the first surface that is no mirror. The last lane is the share that fog leaves. */
  albedo: f32x4,
  normal: f32x4,
});

export const RESULT_FIELDS = ['scattered', 'direct', 'unlit', 'albedo', 'normal'] as const;

/** One pixel of the film. */
export const FilmPixel = struct({
  /** The last lane of `normal` counts the paths that found anything to tone map. */
  sums: PathResult,
  /** What `sums.scattered` would be with a white background behind the glass. */
  onWhite: f32x4,
  /** For each quarter of the pixel, the paths' brightness and coverage. */
  quarterLight: f32x4,
  quarterCoverage: f32x4,
});

export const PathFlag = {
  /** It has met only mirrors, so the denoiser's guides are still open. */
  guiding: 1,
  /** It has only been transmitted, never reflected, so the background is behind it. */
  onlyThrough: 2,
  /** It carries one colour channel, since dispersion. */
  oneChannel: 4,
} as const;

/** Above its flags, a path counts its bounces into, within and out of glass. The `bounces` option does not limit those. */
export const GLASS_BOUNCE_SHIFT = 8;
export const MOST_GLASS_BOUNCES = 256;

export const Path = struct({
  ray: RayRecord,
  /** What light found now is multiplied by, then the probability density with which the ray was sampled. */
  throughput: f32x4,
  /** As `Volume.absorption`, for the volume that the ray is in; then the least roughness of what it meets. */
  medium: f32x4,
  /** A ray cone, for choosing mipmap levels: its width at the origin and its spread. Then a camera ray's greatest distance. */
  cone: f32x4,
  /** The pixel's seed, the sample's number with its bits reversed, bounces so far, and `PathFlag`s. */
  state: i32x4,
  found: PathResult,
  /** The share of the background that it found through glass. */
  background: f32x4,
  /** The next path in the same list. */
  next: i32,
  /** The address of its `FilmPixel`, and a bit for the quarter of it that it goes through. */
  pixel: i32,
  quarter: i32,
  /** How much of its sample it stands for. The rest is background, seen through blended surfaces. */
  weight: f32,
});
export type PathView = ViewOf<typeof Path>;

/** Three components of four lanes. */
const Vectors = array(f32x4, 3);

/** A sample of one kind of light for next-event estimation, in each lane. */
const LightSample = struct({
  direction: Vectors,
  distance: f32x4,
  /** The radiance over its density. */
  light: Vectors,
  /** For multiple importance sampling. It is huge for a punctual light, which they never find. */
  density: f32x4,
  /** The `SubmeshFlag` of what casts its shadows. */
  required: i32,
  isSky: i32,
  shadows: array(ShadowRay, 4),
});

/** One thread's working memory. An `i32` for each material variant and one for the sky follow it: the heads of their lists. */
export const Scratch = struct({
  traversal: Traversal,
  /** The addresses of the four paths being shaded. In a group of fewer, the last is repeated. */
  group: i32x4,
  points: array(Point, 4),
  /** A bit for each of them that goes on. */
  survivors: i32,
  /** One each for the sky, punctual lights and emissive triangles, if the scene has them. */
  lightSamples: array(LightSample, 3),

  /** Points on emissive triangles, the directions that they are seen from, and what they emit. */
  emitterHits: array(HitRecord, 4),
  emitterPoints: array(Point, 4),
  emitterViews: Vectors,
  emitted: Vectors,
  /** What the shadows on a shadow catcher leave. */
  leftByShadows: Vectors,

  paths: array(Path, WAVE + 3),
  active: array(i32, WAVE),
  /** The material variants whose lists are not empty. */
  listed: array(i32, WAVE),
  heads: array(i32, 0),
});
export type ScratchView = ViewOf<typeof Scratch>;

export const IntegratorRecord = struct({
  /** The camera's axes. */
  right: f32x4,
  up: f32x4,
  forward: f32x4,
  /** The `Projection`, across and down. */
  inverseFocal: array(f32, 2),
  principalPoint: array(f32, 2),
  perspective: i32,
  near: f32,
  far: f32,
  lensRadius: f32,
  focusDistance: f32,
  width: i32,
  height: i32,
  tilesAcross: i32,

  bounces: i32,
  /** Whether a hit can give light, so that a path's last ray must find out what it hits. */
  surfacesGlow: i32,
  /** The sky's `MaterialProgram` comes after those of the material variants. */
  materialVariantCount: i32,
  lightSampleCount: i32,
  lighting: LightingRecord,
  /** Distributions: over the sky's rows and then within each, and over instances. 0 if there is no such light. */
  skyCells: i32,
  emittingInstances: i32,
  instanceCount: i32,
  /** For each submesh, the address of the distribution over its triangles. */
  emittingTriangles: i32,
  /** Whether glass shows the sky, and not the background. */
  skybox: i32,
  /** The radiance that stands for a white background. */
  white: f32,
  fog: FogRecord,

  /** A `FilmPixel` for each pixel. */
  film: i32,
  scratch: i32,
  scratchBytes: i32,
  cancelled: i32,
  sawSubject: i32,
});
export type IntegratorView = ViewOf<typeof IntegratorRecord>;

/** What the kernels that are not for one material variant are specialised on. */
export interface TraceFeatures {
  readonly studio: boolean;
  readonly rotated: boolean;
  readonly skybox: boolean;
  /** Which kinds of light are sampled. */
  readonly sky: boolean;
  readonly punctual: boolean;
  readonly emitters: boolean;
  readonly ambient: boolean;
  /** Whether any surface needs an any-hit kernel. */
  readonly alpha: boolean;
  readonly fog: FogKind;
}

/** The records that every stage of the path tracer works with. */
export type Stage = StageOf<{ readonly integrator: IntegratorView; readonly scratch: ScratchView }>;

export const { stageAt, stageKernel, heldStageKernel } = stagesOf((integrator, scratch) => ({
  integrator: IntegratorRecord.at(integrator),
  scratch: Scratch.at(scratch),
}));

export function stageOnThread(address: I32, thread: I32): Stage {
  const integrator = IntegratorRecord.at(address);
  return stageAt(address, integrator.scratch.get().add(thread.mul(integrator.scratchBytes.get())));
}
