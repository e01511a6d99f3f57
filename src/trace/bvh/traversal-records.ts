/** The records of BVH traversal: rays, hits, and one thread's traversal state. */
import { array, f32, f32x4, f64, i32, i32x4, struct, type ViewOf } from '../../kernel/index.js';
import { MAX_DEPTH } from './build.js';

/** A point on a triangle. */
export const HitRecord = struct({
  /** The weights of the second and third corners. */
  u: f32,
  v: f32,
  /** -1 for a miss. */
  instance: i32,
  /** Its number within the mesh. */
  triangle: i32,
});
export type HitView = ViewOf<typeof HitRecord>;

/** The interpolated values at a hit. */
export const Point = struct({
  /** The last lane is the instance's scale. */
  position: f32x4,
  normal: f32x4,
  /** The last lane is how far off the surface a ray must start, to be clear of rounding. */
  faceNormal: f32x4,
  tangent: f32x4,
  color: f32x4,
  uvs: f32x4,
  /** UV units to a metre in each set, the triangle's area, and 1 if it is double-sided. */
  measures: f32x4,
});
export type PointView = ViewOf<typeof Point>;

export const RayRecord = struct({
  /** Measured from the traversal's `eye`. The last lane is the least distance, which is not negative. */
  origin: f32x4,
  /** The last lane is the greatest distance, and then that of the hit. */
  direction: f32x4,
  /** At the start, a triangle to ignore: the one that the ray leaves. */
  hit: HitRecord,
  /** Whether the ray met the triangle from behind. */
  back: i32,
  /** Whether it passes through single-sided triangles from behind. */
  culls: i32,
  /** The random number of its stochastic alpha tests. */
  random: i32,
  /** The `SubmeshFlag` that a submesh needs to be hit. */
  required: i32,
});
export type RayView = ViewOf<typeof RayRecord>;

/** A ray towards a light, with what it adds to its path if it gets there. */
export const ShadowRay = struct({ ray: RayRecord, light: f32x4 });

/** A ray in the form that box tests use. */
const PreparedRay = struct({
  origin: f32x4,
  reciprocal: f32x4,
  /** For each axis, the offset within a node of the planes that the ray meets first. */
  nearPlanes: i32x4,
});

/** A hit on a surface that may let the ray through. */
const LayerRecord = struct({ hit: HitRecord, distance: f32, back: i32, coverage: f32 });
export const MOST_LAYERS = 32;

/** One thread's view of a scene, and its working memory. */
export const Traversal = struct({
  /** The point in the world that rays are measured from. */
  eye: array(f64, 3),
  bvhOrigin: array(f64, 3),
  root: i32,
  instances: i32,
  submeshes: i32,
  /** A byte for each instance, or 0 if all can be hit. */
  hidden: i32,
  /** From `clipTable`, or 0. */
  clipTable: i32,
  /** The `MaterialProgram` of each material variant, for traversals that test alpha. */
  programs: i32,

  world: PreparedRay,
  /** The axes that triangles are tested along, as byte offsets within a corner; the last is the ray's longest. */
  axes: i32x4,
  /** The local origin along those axes. */
  permutedOrigin: f32x4,
  /** The ray's slopes along the first two, and the distance that a unit along the third takes. */
  shear: f32x4,
  /** The face normal of the hit in the mesh's space, at any length. */
  normal: f32x4,
  /** Spilled vectors, so that a lane can be read by a number known only at run time. */
  lanes: array(f32x4, 7),
  /** The hit that an any-hit kernel is asked about, and whether it stops the ray. */
  candidate: LayerRecord,
  stops: i32,
  /** The blended surfaces that a camera ray has crossed, in no order. */
  layers: array(LayerRecord, MOST_LAYERS),
  layerCount: i32,
  /** The top-level BVH, a braid and a mesh's BVH can each leave three children waiting at every level. */
  stack: array(struct({ reference: i32, distance: i32 }), 9 * MAX_DEPTH + 8),
});
export type TraversalView = ViewOf<typeof Traversal>;

/** The kernels and record with which rays treat one material variant. */
export const MaterialProgram = struct({
  material: i32,
  /** Kernels: from `anyHitKernel`, `interpolateKernel`, `shadeKernel` and `emitKernel`. One that is not needed is 0. */
  anyHit: i32,
  interpolate: i32,
  shade: i32,
  emit: i32,
  /** From `catchShadowsKernel`, for a shadow catcher. */
  catchShadows: i32,
  /** Whether it scatters light. */
  lit: i32,
  /** Whether seeing it counts as seeing the subject. */
  subject: i32,
});
