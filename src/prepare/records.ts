/** The flat tables that kernels read in place of the scene. */
import { array, f32x4, f64, i32, struct } from '../kernel/index.js';
import type { PrimitiveMode } from '../scene/nodes/mesh.js';

/** One submesh at one place in the world. */
export const InstanceRecord = struct({
  /** The world matrix's first three columns. Its translation needs more precision. */
  axes: array(f32x4, 3),
  color: f32x4,
  translation: array(f64, 3),
  submesh: i32,
  /** How many primitives all instances before it have. */
  firstPrimitive: i32,
});

/** A vertex array. One that the mesh lacks has a stride of 0 and points at a default value. */
export const StreamRecord = struct({ address: i32, stride: i32 });

/** A range of a mesh's primitives that has one material. */
export const SubmeshRecord = struct({
  boxMin: f32x4,
  boxMax: f32x4,
  positions: i32,
  /** 0 if vertices are used in order. */
  indices: i32,
  firstCorner: i32,
  primitives: i32,
  /** Its place in `PRIMITIVE_KINDS`. */
  kind: i32,
  flags: i32,
  /** Its place in the table of material variants. */
  materialVariant: i32,
  /** 0 for flat triangles. */
  normals: i32,
  tangents: StreamRecord,
  uvs: array(StreamRecord, 2),
  colors: StreamRecord,
});

/**
 * Both renderers take a back face to be farther by this share of its distance. So where a file stores a face twice,
 * once for each side, the copy that is turned to the viewer wins. It covers coordinates rounded to six decimals.
 */
export const BACK_FACE_BIAS = 1 / (1 << 18);

export const SubmeshFlag = {
  inPicture: 1,
  inPasses: 2,
  castsShadow: 4,
  doubleSided: 8,
  masked: 16,
  blended: 32,
  /** Generated tangents belong to corners, not vertices. */
  cornerTangents: 64,
  /** In the picture and not transmissive, so glass shows it. */
  inTransmissionBuffer: 128,
  /** A vertex shader places it, so its box says nothing. */
  vertexShaded: 256,
  /** Triangles in the picture that hide the environment from their neighbours: ambient occlusion draws them. */
  occludes: 1 << 14,
  /** Unless it is double-sided, its front faces are culled in place of its back faces. */
  backSide: 512,
  /** In the picture, and of a material for which `isPlainGlass` holds. */
  glass: 1 << 16,
  /** One of these two comes with `castsShadow`: the second for glass, the first for all else. */
  castsFullShadow: 1 << 17,
  castsTintedShadow: 1 << 18,
  /** The path tracer's stand-in for lines or points, which only the camera sees, directly or in mirrors and glass. */
  billboard: 1 << 19,
  /** In shadow maps, only the faces that turn this side to the light are drawn. */
  frontCasts: 1 << 20,
  backCasts: 1 << 21,
  /** A colour pass sets it for a material with a `DrawState`. */
  ordered: 1 << 13,
} as const;

export interface PrimitiveKind {
  readonly mode: PrimitiveMode;
  readonly indexed: boolean;
}

/** Triangles come first. */
export const PRIMITIVE_KINDS: readonly PrimitiveKind[] = (['triangles', 'lines', 'points'] as const).flatMap((mode) => [
  { mode, indexed: true },
  { mode, indexed: false },
]);
