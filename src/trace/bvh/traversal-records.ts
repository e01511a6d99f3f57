/** The memory of one ray's walk through the trees. */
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

export const RayRecord = struct({
  /** Measured from the walk's `eye`. The last lane is the least distance, which is not negative. */
  origin: f32x4,
  /** The last lane is the greatest distance, and then that of the hit. */
  direction: f32x4,
  /** At the start, a triangle to pass over: the one that the ray leaves. */
  hit: HitRecord,
  /** Whether the ray met the triangle from behind. */
  back: i32,
  /** Whether it passes through single-sided triangles from behind. */
  culls: i32,
  /** Decides which translucent surfaces stop it. */
  chance: i32,
  /** The `SubmeshFlag` that a part needs to be hit. */
  required: i32,
});
export type RayView = ViewOf<typeof RayRecord>;

/** A ray towards a light, with what it adds to its path if it gets there. */
export const ShadowRay = struct({ ray: RayRecord, light: f32x4 });

/** A ray in the space of one tree, in the form that box and triangle tests use. */
const Heading = struct({
  origin: f32x4,
  direction: f32x4,
  reciprocal: f32x4,
  /** For each axis, the offset within a branch of the planes that the ray meets first. */
  nearPlanes: i32x4,
});
export type HeadingView = ViewOf<typeof Heading>;

/** One thread's view of a scene, and its working memory. */
export const Traversal = struct({
  /** The point in the world that rays are measured from. */
  eye: array(f64, 3),
  treeOrigin: array(f64, 3),
  root: i32,
  instances: i32,
  submeshes: i32,
  /** A byte for each instance, or 0 if all can be hit. */
  hidden: i32,
  /** The `MaterialProgram` of each material variant, for walks that test alpha. */
  programs: i32,

  world: Heading,
  local: Heading,
  /** The axes that triangles are tested along, as byte offsets within a corner; the last is the ray's longest. */
  axes: i32x4,
  /** The local origin along those axes. */
  permutedOrigin: f32x4,
  /** The ray's slopes along the first two, and the distance that a unit along the third takes. */
  shear: f32x4,
  /** The face normal of the hit in the mesh's space, at any length. */
  normal: f32x4,
  /** Four values at a time, to read one of them by its number. */
  keys: i32x4,
  lanes: array(f32x4, 6),
  /** The point whose alpha is being tested, and the answer. */
  candidate: HitRecord,
  stops: i32,
  /** The top tree, a braid and a mesh's tree can each leave three children waiting at every level. */
  stack: array(struct({ reference: i32, distance: i32 }), 9 * MAX_DEPTH + 8),
});
export type TraversalView = ViewOf<typeof Traversal>;

/** How a job treats one material variant. */
export const MaterialProgram = struct({
  material: i32,
  /** Kernels: from `anyHitKernel`, `locateKernel`, `shadeKernel` and `emitKernel`. One that is not needed is 0. */
  stops: i32,
  locate: i32,
  shade: i32,
  emit: i32,
  /** Whether it scatters light. */
  lit: i32,
  /** Whether seeing it counts as seeing the subject. */
  subject: i32,
});
