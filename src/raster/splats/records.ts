/** What the stages of splat drawing hand to each other. */
import { MAX_CLIP_PLANES } from '../../frame/clip-planes.js';
import { array, f32, f32x4, i32, struct } from '../../kernel/index.js';

export const TILE_SHIFT = 5;
export const TILE_PIXELS = 1 << TILE_SHIFT;

/** Some splats of one appearance, which one thread projects. */
export const Batch = struct({
  /** The columns of the matrix from their space to the camera's: x to the right, y down, and z the depth. */
  toCamera: array(f32x4, 4),
  /** In their space, a splat is seen along its position times `w`, plus `xyz`. */
  sight: f32x4,
  positions: i32,
  scales: i32,
  rotations: i32,
  colors: i32,
  harmonics: i32,
  degree: i32,
  /** Set for linear colours among sRGB ones. */
  encodes: i32,
  first: i32,
  end: i32,
  /** The address of the first one's `Footprint`. There is room for a multiple of four. */
  footprints: i32,
  /** Results, a sum for each lane: the tiles and the pixels in the footprints' boxes. */
  tiles: f32x4,
  pixels: f32x4,
});

/**
 * A splat on the screen. At an offset (dx, dy) from its centre, `((dx - shear dy) across)² + (dy down)²` is how many
 * times its alpha has halved. Unlike the usual conic, this Cholesky form stays exact for long, thin splats.
 */
export const Footprint = struct({
  x: f32,
  y: f32,
  across: f32,
  shear: f32,
  down: f32,
  /** It ends after this many halvings. */
  halvings: f32,
  /** As `depthAt` gives it: greater is nearer. */
  depth: f32,
  alpha: f32,
  color: f32x4,
  /** Its box: the first pixel in the low 16 bits, and the end in the high ones. Both are 0 if it is not drawn. */
  columns: i32,
  rows: i32,
  /** Sorts front to back. */
  key: i32,
  unused: i32,
});

/** A footprint in the list of a tile. */
export const Entry = struct({ key: i32, footprint: i32 });

export const RADIX = 256;
const TILE_VECTORS = (TILE_PIXELS * TILE_PIXELS) / 4;

/** Four pixels of a tile. `limit` is the depth of the meshes there. */
export const Quad = struct({ color: array(f32x4, 3), transmittance: f32x4, limit: f32x4 });

/** A thread's own memory. */
export const Workspace = struct({ quads: array(Quad, TILE_VECTORS), histograms: array(i32, 4 * RADIX) });

export const SplatFrame = struct({
  /** Across and down. */
  focal: f32x4,
  principalPoint: f32x4,
  size: f32x4,
  near: f32,
  far: f32,
  farDepth: f32,
  /** The scene's clip planes, in the camera's space. A splat is cut away if its centre is behind `planesToCut` of them. */
  planes: array(f32x4, MAX_CLIP_PLANES),
  planeCount: i32,
  planesToCut: i32,
  batches: i32,
  footprints: i32,
  footprintCount: i32,
  workspaces: i32,

  /** Footprints are binned in groups of this many. */
  groupSize: i32,
  tilesAcross: i32,
  tileCount: i32,
  /** The rows of tiles in hand. */
  firstRow: i32,
  endRow: i32,
  /** For each group and tile, the number of its entries; or, while they are written, the place of the next. */
  cursors: i32,
  /** For each tile in hand and one more, the place of its first entry. */
  starts: i32,
  entries: i32,
  /** As much room again, for sorting. */
  spare: i32,

  /** A depth for each pixel, or 0 for none. */
  limits: i32,
  limitStride: i32,
  output: i32,
  outputStride: i32,
  sawSubject: i32,
});
