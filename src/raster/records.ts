/**
 * The memory layouts that the rasterizer's kernels share: binned triangles, the record of a pass, fragment queues and
 * each thread's scratch memory.
 *
 * Coverage and depth are worked out a cell at a time. A cell is four samples, one SIMD vector: a pixel's with 4x MSAA,
 * a quarter of a pixel's with 16 samples, and otherwise a 2x2 block of pixels. Samples lie on a grid, whose steps are a
 * quarter of a cell with MSAA and otherwise a pixel.
 */

import { MAX_CLIP_PLANES } from '../frame/clip-planes.js';
import { array, f32, f32x4, f64, i32, i32x4, struct, type ViewOf } from '../kernel/index.js';
import { PRIMITIVE_KINDS } from '../prepare/records.js';
import { FogRecord } from '../shading/fog.js';
import { LightingRecord } from '../shading/lights/lighting.js';

/** A tile is 32 cells square, so its depths and ids fit the first-level cache. */
export const TILE_SHIFT = 5;
export const TILE_SIDE = 1 << TILE_SHIFT;
export const TILE_CELLS = TILE_SIDE * TILE_SIDE;

/** Where a pass samples coverage and depth, and how it filters textures. */
export interface SamplePattern {
  /** Whether a triangle's samples in a cell are shaded as one fragment. */
  readonly multisample: boolean;
  /** A cell is 2 to this power grid steps wide. */
  readonly cellShift: number;
  readonly cellPixels: 0.5 | 1 | 2;
  /** Grid steps from the cell's first grid point. */
  readonly x: readonly [number, number, number, number];
  readonly y: readonly [number, number, number, number];
  readonly anisotropic: boolean;
}

export function samplePattern(samples: 1 | 4 | 16, anisotropic = false): SamplePattern {
  if (samples === 1)
    return { multisample: false, cellShift: 1, cellPixels: 2, x: [0, 1, 0, 1], y: [0, 0, 1, 1], anisotropic };
  // The rotated grid of Direct3D and Vulkan.
  const cellPixels = samples === 4 ? 1 : 0.5;
  return { multisample: true, cellShift: 2, cellPixels, x: [1, 3, 0, 2], y: [0, 1, 2, 3], anisotropic };
}

/** How many pixels apart fragments are shaded. */
export function shadingStep({ cellPixels }: SamplePattern): number {
  return Math.min(cellPixels, 1);
}

/**
 * A tile draws its triangles in this order, and those of one layer in the order that they were submitted.
 * Culled back faces are never drawn, and are binned only for a pass that asks.
 */
export const Layer = { opaque: 0, masked: 1, lines: 2, blended: 3, culled: 4, ordered: 5 } as const;
export const Tag = { layerBits: 7, back: 8, programShift: 4 } as const;

/** A triangle in a tile's bin. Its address is its id in that tile. */
export const BinnedTriangle = struct({
  /** Snapped, and clockwise on the screen. */
  x: array(i32, 3),
  instance: i32,
  y: array(i32, 3),
  primitive: i32,
  /** Depth grows towards the camera. These are its value at the first corner and its change for each grid step. */
  depth: f32,
  depthPerX: f32,
  depthPerY: f32,
  tag: i32,
});

/** Bins are lists of aligned chunks whose last triangle ends with the chunk, so a cursor alone tells when one is full. */
export const CHUNK_BYTES = 512;
export const Chunk = struct({ next: i32, end: i32 });
export const CHUNK_HEADER_BYTES = CHUNK_BYTES % BinnedTriangle.size;
/** Each batch takes its chunks from pages of its own, so threads seldom meet at the shared counter. */
export const PAGE_BYTES = 16 * CHUNK_BYTES;
/** One batch's triangles for one tile. */
export const Bin = struct({ head: i32, cursor: i32 });

/** How one pass draws one material variant. */
export const Program = struct({
  material: i32,
  /** Kernels that take a queue of fragments: triangle set-up, then shading. `shade` is 0 if the material variant is not drawn. */
  setUp: i32,
  shade: i32,
  setUpAlpha: i32,
  shadeAlpha: i32,
  alphaCutoff: f32,
  unlit: i32,
  /** Whether `shade` fills in `Shaded.through`. */
  glass: i32,
  /** Whether it counts towards `RenderResult.visible`. Meshes that are not `inPasses` do not. */
  subject: i32,
  /** For custom shaders: their record, the binner of a vertex-shaded submesh, and flags to add to the submesh's. */
  shaders: i32,
  binner: i32,
  flags: i32,
  /** What clip planes leave of it, from `writeClipRegion`, or 0. */
  clipRegion: i32,
  /** In the ordered layer, its `DrawRecord`. */
  drawState: i32,
});

export const PassRecord = struct({
  /** Columns that take a camera-relative position to clip space, which geometry/clip-space.ts describes. */
  clip: array(f32x4, 4),
  /** Columns that take a pixel position `(x, y, 1)` to the direction towards the viewer. */
  towardsViewer: array(f32x4, 3),
  forward: f32x4,
  fog: FogRecord,
  eye: array(f64, 3),
  perspective: i32,
  /** The middle of the picture, in pixels from its top left corner. */
  centreX: f32,
  centreY: f32,
  /** The vertical focal length. */
  focal: f32,
  /** The guard band: triangles that reach further from the centre are clipped, so that edge functions fit 32 bits. */
  guard: f32,
  nearDepth: f32,
  farDepth: f32,
  lineWidth: f32,
  pointSize: f32,
  exposure: f32,
  /** Snapping multiplies by `subpixels` and adds the origin, which puts the first grid point at zero. */
  subpixels: f32,
  originX: i32,
  originY: i32,
  /** A grid step is 2 to this power subpixels. */
  gridShift: i32,
  cellShift: i32,
  lastGridX: i32,
  lastGridY: i32,
  tilesAcross: i32,
  tileCount: i32,

  instances: i32,
  instanceCount: i32,
  /** The address of a byte for each instance, which hides it if set; or 0 if all are drawn. */
  hidden: i32,
  submeshes: i32,
  /** A submesh is drawn if it has this flag. */
  required: i32,
  /** Flags added to every submesh's. */
  forced: i32,
  blendedLayer: i32,
  binsCulled: i32,
  /** How many blended fragments a thread can list, and how many of them one cell may have. */
  blendedRoom: i32,
  mostBlended: i32,
  primitives: i32,
  programs: i32,
  /** Two for each kind of primitive: without clip planes, and with. */
  binners: array(i32, 2 * PRIMITIVE_KINDS.length),

  batchSize: i32,
  batchCount: i32,
  bins: i32,
  arena: i32,
  arenaPages: i32,
  /** Binning is given up once it has used more pages than this. */
  mostPages: i32,
  scratch: i32,

  /** Whole tiles, so rows are `outputStride` bytes apart. */
  output: i32,
  outputStride: i32,
  /** The bits that fill samples where nothing is drawn, unless `keep` says to start from the output. */
  background: i32,
  keep: i32,
  /** The id of samples where nothing is drawn: 0, or the address of `sky`. */
  emptyId: i32,
  sky: BinnedTriangle,
  lighting: LightingRecord,
  /** A `WebGlRecord`, in those conventions. */
  webgl: i32,
  /** The address of an `OcclusionRecord`, if the frame has one. */
  occlusion: i32,

  /** Written by threads, so kept a cache line away from what they only read. */
  gap: array(i32, 16),
  pagesUsed: i32,
  sawSubject: i32,
  tooManyLayers: i32,
});
export type PassView = ViewOf<typeof PassRecord>;

/** Fragments are shaded in batches of this many, all of one material variant. */
export const QUEUE_LENGTH = 128;
export const QUEUE_COUNT = 32;

/** A fragment is the samples of one pixel that one triangle covers. */
export const Queue = struct({
  triangles: array(i32, QUEUE_LENGTH + 8),
  /** Each is a cell's number times 16, plus the 4-bit coverage mask of its samples. */
  coverages: array(i32, QUEUE_LENGTH + 8),
  count: i32,
  program: i32,
});
export type QueueView = ViewOf<typeof Queue>;

/** An attribute at a triangle's first corner, and its change towards each of the other two. */
const Gradient = array(f32x4, 3);

/** What shading needs of one triangle. */
export const TriangleSetUp = struct({
  /**
   * Planes over `(x, y, 1)` in pixels from the tile's corner. The first two over the third are the barycentric
   * coordinates. Their last lanes hold the dot products of the normal's two changes: 1 with 1, 2 with 2, 1 with 2.
   */
  planes: array(f32x4, 3),
  /** Both UV sets. */
  uvs: Gradient,
  normal: Gradient,
  tangent: Gradient,
  /** Its last lane is the mesh's scale. */
  position: Gradient,
  color: Gradient,
  faceNormal: f32x4,
  triangle: i32,
});

/** Four shaded fragments. `visibility` is the fog's transmittance, and `through` the share of the page that glass shows. */
export const Shaded = struct({ color: array(f32x4, 3), alpha: f32x4, visibility: f32x4, through: array(f32x4, 3) });

/** The last lane of `through` is 1 for glass, and 0 like the others for all else. */
export const BlendedFragment = struct({ color: f32x4, through: f32x4, depths: f32x4, visibility: f32, next: i32 });
/** One of a cell's fragments for each sample, as they are sorted. */
export const SortedFragment = struct({ depths: f32x4, fragments: i32x4 });
/** A thread has room for at least this many blended fragments, however low the limit on layers. */
export const FEWEST_BLENDED = 16384;
/** Room for a triangle that all of a scene's and a material's clip planes cut. */
export const CUT_CORNERS = 2 * MAX_CLIP_PLANES + 8;

export const SET_UP_CACHE = 256;

/** One thread's working memory. Its size depends on nothing in the scene or the picture. */
export const Scratch = struct({
  /** The address of its `ShaderScratch`, in a frame that has custom shaders. */
  shaderScratch: i32,

  // Binning.
  clip: array(f32x4, 4),
  staged: array(BinnedTriangle, 4),
  tileBoxes: array(i32x4, 4),
  polygon: array(f32x4, 24),
  cutPolygon: array(f32x4, 2 * CUT_CORNERS),
  instance: i32,
  submesh: i32,
  tag: i32,
  /** As a lane of a mask of back faces: -1 culls those, 0 front faces, and 1 none. */
  culledSide: i32,
  mirrored: i32,
  endPrimitive: i32,
  bins: i32,
  pageCursor: i32,
  chunksLeft: i32,
  gaveUp: i32,
  /** Takes the triangles that do not fit the arena, while their number is still counted. */
  spillPage: array(i32, (PAGE_BYTES + CHUNK_BYTES) / 4),

  // One tile.
  firstChunk: i32,
  /** Where the tile starts in the picture. */
  cellX: i32,
  cellY: i32,
  pixelX: f32,
  pixelY: f32,
  /** The cells of the tile being drawn: left, top, right, bottom, all included. */
  window: i32x4,
  /** A bit for each layer that its bin holds. */
  layers: i32,
  /** The visibility buffer. */
  depths: array(f32x4, TILE_CELLS),
  ids: array(i32x4, TILE_CELLS),
  /** Each sample's 8-bit sRGB colour. */
  colors: array(i32x4, TILE_CELLS),
  queues: array(Queue, QUEUE_COUNT),
  /** For the queue being shaded. */
  queueDepths: array(f32x4, QUEUE_LENGTH + 8),
  setUpOf: array(i32, QUEUE_LENGTH + 8),
  setUpCache: array(i32, SET_UP_CACHE),
  setUps: array(TriangleSetUp, QUEUE_LENGTH + 8),
  occlusion: array(f32x4, QUEUE_LENGTH / 4 + 2),
  shaded: array(Shaded, QUEUE_LENGTH / 4 + 2),

  // Blending.
  /** For each sample, its radiance and visibility. A negative one says to use its colour in `colors`: see `FINAL_COLOR`. */
  radiances: array(f32x4, TILE_CELLS * 4),
  blendLists: array(i32, TILE_CELLS),
  blendedCount: i32,
  /** Where this thread's `BlendedFragment`s and `SortedFragment`s are. */
  blended: i32,
  sorted: i32,
});
export type ScratchView = ViewOf<typeof Scratch>;
