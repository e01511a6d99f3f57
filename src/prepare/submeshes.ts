/** Splits a mesh into submeshes: one for each range with its own material, and one for the lines that its style adds. */
import type { Style } from '../frame/picture-options.js';
import type { DataOf } from '../kernel/index.js';
import { Block } from '../runtime/block.js';
import { heapArray } from '../runtime/heap.js';
import { isInvisible, materialPicker } from '../scene/geometry/drawn-extent.js';
import { emptyExtent, include } from '../scene/geometry/extent.js';
import { CORNERS, type Geometry, type SurfaceRange } from '../scene/geometry/geometry.js';
import { rangeBox } from '../scene/geometry/vertex-extent.js';
import type { Mesh, PrimitiveMode } from '../scene/nodes/mesh.js';
import type { Surface } from '../scene/nodes/surface.js';
import { tangentUvSet, transmits } from '../shading/material-record.js';
import { type Edges, edgeIndices, edgesOf } from './edges.js';
import { flatColorSpec, type MaterialSpec } from './material-spec.js';
import type { MaterialEntry, MaterialTable, PlacedMaterialVariant } from './material-table.js';
import { PRIMITIVE_KINDS, type StreamRecord, SubmeshFlag, type SubmeshRecord } from './records.js';
import { type ShaderUses, vertexOnly } from './shader-use.js';
import type { Sources } from './sources.js';
import { generatedTangents } from './tangents.js';

export interface Submesh {
  readonly record: DataOf<typeof SubmeshRecord> & {
    readonly primitives: number;
    readonly kind: number;
    readonly flags: number;
    readonly materialVariant: number;
  };
  readonly surface: Surface | null;
  /** For the line pass: how many vertices its mesh has, and how much it hides of the lines behind it. */
  readonly vertexCount?: number;
  readonly opacity?: number;
  /** What the line pass draws of its mesh. */
  readonly edges?: Edges | undefined;
}

/** What the meshes of one update share. */
export interface SubmeshContext {
  readonly materials: MaterialTable;
  readonly shaderUses: ShaderUses;
  /** For meshes that have no style of their own. */
  readonly style: Style;
  readonly lineSpec: MaterialSpec;
}

/** Glass hides this much of a line. */
const GLASS_OPACITY = 0.5;
const PAPER = /* @__PURE__ */ flatColorSpec([1, 1, 1]);

/** The white face of a drawing, which is cut as its own material is. */
function paperFor({ clippings = [], sparedByScene = false }: MaterialSpec): MaterialSpec {
  return clippings.length > 0 || sparedByScene ? { ...PAPER, clippings, sparedByScene } : PAPER;
}

function opacityOf(spec: MaterialSpec, { features, holdout, helper }: PlacedMaterialVariant): number {
  if (holdout) return 1;
  if (features.alphaMode === 'blend') return helper ? 0 : Math.min(Number(spec.factors.alpha ?? 1), 1);
  return transmits(features) ? GLASS_OPACITY : 1;
}

let defaults: number | undefined;

/** What a missing array reads as: four zeros, or four ones. */
function defaultStream(value: 0 | 1): DataOf<typeof StreamRecord> {
  if (defaults === undefined) {
    defaults = Block.permanent(32);
    heapArray(Float32Array, defaults, 8).fill(0).fill(1, 4);
  }
  return { address: defaults + value * 16, stride: 0 };
}

function kindOf(mode: PrimitiveMode, indexed: boolean): number {
  return PRIMITIVE_KINDS.findIndex((kind) => kind.mode === mode && kind.indexed === indexed);
}

/** Whether light passes through it as its material says, and no style or custom shader has a say. */
export function isPlainGlass({ features, holdout, shaders, drawState }: PlacedMaterialVariant): boolean {
  return transmits(features) && !holdout && !shaders && !drawState;
}

/** Adds the flags that follow from a material variant. */
function withVariantFlags(flags: number, variant: PlacedMaterialVariant): number {
  const { features, holdout, shaders } = variant;
  const isGlass = isPlainGlass(variant);
  const shadow = isGlass ? SubmeshFlag.castsTintedShadow : SubmeshFlag.castsFullShadow;
  const inTransmissionBuffer = flags & SubmeshFlag.inPicture && (holdout || !transmits(features));
  return (
    (flags & ~(transmits(features) ? SubmeshFlag.occludes : 0)) |
    { opaque: 0, mask: SubmeshFlag.masked, blend: SubmeshFlag.blended }[features.alphaMode] |
    (isGlass && flags & SubmeshFlag.inPicture ? SubmeshFlag.glass : 0) |
    (flags & SubmeshFlag.castsShadow ? shadow : 0) |
    (inTransmissionBuffer ? SubmeshFlag.inTransmissionBuffer : 0) |
    (shaders && shaders.vertex !== null ? SubmeshFlag.vertexShaded : 0)
  );
}

function vertexArrays(geometry: Geometry, sources: Sources): DataOf<typeof SubmeshRecord> {
  const { positions, normals, tangents, uvs, uvs1, colors, colorComponents } = geometry;
  const stream = (block: Block | undefined, components: number, missing: 0 | 1): DataOf<typeof StreamRecord> =>
    block ? { address: sources.use(block), stride: components * 4 } : defaultStream(missing);
  return {
    positions: sources.use(positions),
    normals: normals ? sources.use(normals) : 0,
    // glTF has tangents ignored on a mesh without normals.
    tangents: stream(normals && tangents, 4, 0),
    uvs: [stream(uvs, 2, 0), stream(uvs1, 2, 0)],
    colors: stream(colors, colorComponents, 1),
  };
}

function rangeRecord(
  geometry: Geometry,
  range: SurfaceRange,
  { index, variant }: MaterialEntry,
  flags: number,
  sources: Sources,
): Submesh['record'] {
  const { mode, positions, indices, normals } = geometry;
  const { min, max } = rangeBox(geometry, range);
  const uvSet = tangentUvSet(variant.features);
  const uvs = uvSet === 1 ? geometry.uvs1 : geometry.uvs;
  const generate = uvSet !== undefined && !(normals && geometry.tangents) && uvs && mode === 'triangles';
  return {
    boxMin: min,
    boxMax: max,
    indices: indices ? sources.use(indices) : 0,
    firstCorner: range.start,
    primitives: range.length / CORNERS[mode],
    kind: kindOf(mode, indices !== undefined),
    flags: withVariantFlags(flags, variant) | (generate ? SubmeshFlag.cornerTangents : 0),
    materialVariant: index,
    ...vertexArrays(geometry, sources),
    ...(generate && {
      tangents: {
        address: sources.useDerived(generatedTangents(geometry, uvs, sources.threads), positions),
        stride: 16,
      },
    }),
  };
}

function edgeRecord(
  geometry: Geometry,
  lines: Block,
  { index, variant }: MaterialEntry,
  sources: Sources,
): Submesh['record'] {
  const box = emptyExtent();
  for (const range of geometry.ranges) include(box, rangeBox(geometry, range));
  return {
    boxMin: box.min,
    boxMax: box.max,
    indices: sources.use(lines),
    firstCorner: 0,
    primitives: lines.size / 8,
    kind: kindOf('lines', true),
    flags: withVariantFlags(SubmeshFlag.inPicture, variant),
    materialVariant: index,
    ...vertexArrays(geometry, sources),
  };
}

/** Each comes with the material variant that was acquired for it. `sources` is told of the blocks that they read. */
export function submeshesOf(
  mesh: Mesh,
  { materials, shaderUses, lineSpec, style: frameStyle }: SubmeshContext,
  sources: Sources,
): (Submesh & { readonly material: MaterialEntry })[] {
  const triangles = mesh.mode === 'triangles';
  const style = triangles ? (mesh.style ?? frameStyle) : 'shaded';
  const geometry = mesh.drawnGeometry(style !== 'shaded' || mesh.shaders !== null);
  if (!geometry) return [];
  const [materialOf, shadersOf] = [materialPicker(mesh), shaderUses.picker(mesh, geometry, sources)];
  const [holdout, helper] = [style === 'hidden-line', !mesh.inPasses];
  const flags =
    (style === 'wireframe' ? 0 : SubmeshFlag.inPicture) |
    (helper ? 0 : SubmeshFlag.inPasses) |
    (triangles && !helper && style !== 'wireframe' ? SubmeshFlag.occludes : 0) |
    (mesh.castShadow && triangles && style !== 'wireframe' && !holdout ? SubmeshFlag.castsShadow : 0);

  // The line pass cannot follow a vertex shader, so the rasterizer draws such lines, as it does a wireframe's.
  const [rest, creasesOnly] = [
    geometry.pose?.rest ?? geometry.creased?.original ?? geometry,
    style === 'edges' || style === 'drawing',
  ];
  const lineShaders = style === 'shaded' ? undefined : vertexOnly(shadersOf(geometry.ranges[0]?.identifier), 'lines');
  const isRasterized = style === 'wireframe' || lineShaders !== undefined;
  const edges = style === 'shaded' || isRasterized ? undefined : edgesOf(rest, creasesOnly);

  const submeshes = geometry.ranges.map((range): Submesh & { material: MaterialEntry } => {
    const own = materialOf(range.identifier);
    const isPaper = style === 'drawing' && !isInvisible(own);
    const spec = isPaper ? paperFor(materials.specOf(own)) : materials.specOf(own);
    const unlit = spec.unlit || (!triangles && !geometry.normals);
    const use = {
      vertexColors: !isPaper && (geometry.colors !== undefined || mesh.instanceColor !== null),
      unlit,
      holdout,
      helper,
      shaders: isPaper ? vertexOnly(shadersOf(range.identifier), 'triangles') : shadersOf(range.identifier),
    };
    const material = materials.acquire(spec, use, sources.threads);
    const without = spec.shadowCatcher ? SubmeshFlag.castsShadow | SubmeshFlag.occludes : 0;
    const sides = spec.doubleSided || holdout ? SubmeshFlag.doubleSided : spec.backSide ? SubmeshFlag.backSide : 0;
    const casters = { both: 0, front: SubmeshFlag.frontCasts, back: SubmeshFlag.backCasts }[spec.shadowSide ?? 'both'];
    return {
      record: rangeRecord(geometry, range, material, (flags & ~without) | sides | casters, sources),
      surface: range.surface,
      material,
      vertexCount: geometry.vertexCount,
      opacity: isInvisible(own) ? 0 : opacityOf(spec, material.variant),
      edges,
    };
  });

  const lines = isRasterized ? edgeIndices(rest, creasesOnly) : undefined;
  if (lines?.size) {
    const use = { vertexColors: false, unlit: true, holdout: false, helper, shaders: lineShaders };
    const material = materials.acquire(lineSpec, use, sources.threads);
    submeshes.push({ record: edgeRecord(geometry, lines, material, sources), surface: null, material });
  }
  return submeshes;
}
