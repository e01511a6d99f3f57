/** The memory layouts of custom shaders: uniforms, shaded vertices, and each thread's scratch memory. */

import { MAX_VARYINGS } from '../../glsl/program.js';
import { array, f32x4, f64, type I32, i32, struct, Vec3, type ViewOf } from '../../kernel/index.js';
import { Program, QUEUE_LENGTH, Queue, Shaded } from '../records.js';
import type { Stage } from '../stage.js';

/** What all shaders of a frame share. The camera is the picture's in every pass, so shadows see the same shapes. */
export const FrameRecord = struct({
  eye: array(f64, 3),
  /** Columns that turn the world's axes into the camera's, and back. */
  toView: array(f32x4, 3),
  fromView: array(f32x4, 3),
  projection: array(f32x4, 4),
  inverseProjection: array(f32x4, 4),
  alarm: i32,
});
export type FrameView = ViewOf<typeof FrameRecord>;

/** One material variant's shaders. The kernels are those for the current pass. */
export const ShaderRecord = struct({
  frame: i32,
  report: i32,
  /** The vertex shader: for positions alone, and in full. */
  placeVertices: i32,
  shadeVertices: i32,
  /** The fragment shader: in full, and for its alpha alone. */
  shade: i32,
  shadeAlpha: i32,
  /** Gives `materialColor`. */
  shadeMaterial: i32,
  /** The uniforms, then the address of each attribute that a variable fills. A sampler holds that of its texels. */
  cells: array(i32, 0),
});
export type ShaderView = ViewOf<typeof ShaderRecord>;

/** What a vertex shader gave. */
export const ShadedVertex = struct({
  /** Camera-relative, on the world's axes, with a homogeneous weight that is 1 unless the shader left the projection out. */
  position: f32x4,
  /** `gl_Position` itself. */
  clip: f32x4,
  /** In the world, or zero if the shader set none. The last lane is the size of a point. */
  normal: f32x4,
  varyings: array(f32x4, MAX_VARYINGS),
});
export type VertexView = ViewOf<typeof ShadedVertex>;

/** Enough for the triangles of a full queue. */
const MAX_CORNERS = 3 * (QUEUE_LENGTH + 8);
export const LOOKUP_SIZE = 1024;

/** One thread's working memory for shaders. Its size depends on nothing in the scene. The shader's own follows. */
export const ShaderScratch = struct({
  /** The bounds of all vertices that this thread has shaded. */
  min: f32x4,
  max: f32x4,

  // The distinct vertices of some primitives, and for each of their corners the address of its `ShadedVertex`.
  vertexCount: i32,
  instances: array(i32, MAX_CORNERS + 4),
  vertices: array(i32, MAX_CORNERS + 4),
  vertexLookup: array(i32, LOOKUP_SIZE),
  firstPrimitive: i32,
  corners: array(i32, MAX_CORNERS),
  shadedVertices: array(ShadedVertex, MAX_CORNERS + 4),

  // A queue's fragments as whole quads, the place of each among them, and their shaded colours.
  quads: Queue,
  quadNumbers: array(i32, QUEUE_LENGTH),
  quadLookup: array(i32, LOOKUP_SIZE),
  placesInQuads: array(i32, QUEUE_LENGTH + 8),
  results: array(Shaded, QUEUE_LENGTH / 4 + 2),

  work: array(f32x4, 0),
});
export type ShaderScratchView = ViewOf<typeof ShaderScratch>;

export function shaderScratch({ scratch }: Stage): ShaderScratchView {
  return ShaderScratch.at(scratch.shaderScratch.get());
}

export function shadersOf({ pass }: Stage, program: I32): ShaderView {
  return ShaderRecord.at(Program.at(pass.programs.get(), program).shaders.get());
}

export function frameOf(shaders: ShaderView): FrameView {
  return FrameRecord.at(shaders.frame.get());
}

/** From the eye of the current pass to the camera's. */
export function toCamera({ pass }: Stage, frame: FrameView): Vec3 {
  return Vec3.from([0, 1, 2].map((axis) => frame.eye.at(axis).get().sub(pass.eye.at(axis).get()).toF32()));
}
