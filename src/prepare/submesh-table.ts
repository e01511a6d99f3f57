/** The parts and material variants of all distinct meshes in a scene. Its size does not depend on how many instances there are. */

import type { Style } from '../frame/picture-options.js';
import type { DataOf } from '../kernel/index.js';
import type { Color } from '../math/color.js';
import { Block } from '../runtime/block.js';
import { heapArray, heapView } from '../runtime/heap.js';
import { emptyExtent, include } from '../scene/geometry/extent.js';
import { CORNERS, type Geometry, type SurfaceRange } from '../scene/geometry/geometry.js';
import { posedGeometryOf } from '../scene/geometry/posed-geometry.js';
import { rangeBox } from '../scene/geometry/vertex-extent.js';
import type { Identifier } from '../scene/nodes/identified.js';
import { MaterialMulti } from '../scene/nodes/lists/material-multi.js';
import type { BaseMaterial } from '../scene/nodes/materials/base-material.js';
import type { Mesh, PrimitiveMode } from '../scene/nodes/mesh.js';
import type { Surface } from '../scene/nodes/surface.js';
import { LookupRecord, MaterialRecord, tangentUvSet, transmits } from '../shading/material-record.js';
import { edgesOf } from './edges.js';
import { DEFAULT_SPEC, flatColorSpec, type MaterialSpec, specOf } from './material-spec.js';
import { type MaterialVariant, materialVariantOf } from './material-variant.js';
import { PRIMITIVE_KINDS, type StreamRecord, SubmeshFlag, SubmeshRecord } from './records.js';
import { forEdges, type ShaderUse, ShaderUses } from './shader-use.js';
import { Sources } from './sources.js';
import { generatedTangents } from './tangents.js';

export interface Look {
  readonly style: Style;
  readonly lineColor: Color;
}

export interface PlacedMaterialVariant extends MaterialVariant {
  /** From the table's start to its `MaterialRecord`. */
  readonly offset: number;
  /** Hides what is behind it, but shows the background. */
  readonly holdout: boolean;
  /** Not part of the subject, like a ground shadow. */
  readonly helper: boolean;
  readonly shaders: ShaderUse | undefined;
}

export interface Submesh {
  readonly record: DataOf<typeof SubmeshRecord> & {
    readonly primitives: number;
    readonly kind: number;
    readonly flags: number;
    readonly materialVariant: number;
  };
  readonly surface: Surface | null;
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

function materialPicker({ material }: Mesh): (identifier: Identifier) => BaseMaterial | null {
  if (!(material instanceof MaterialMulti)) return () => material;
  const byIdentifier = new Map(material.items.toReversed().map((item) => [item.identifier, item]));
  return (identifier) => byIdentifier.get(identifier) ?? null;
}

export class SubmeshTable {
  readonly submeshes: Submesh[] = [];
  readonly materialVariants: PlacedMaterialVariant[] = [];
  /** The parts of shape `i` are from `firstSubmeshes[i]` up to `firstSubmeshes[i + 1]`. */
  readonly firstSubmeshes: number[] = [0];
  readonly sources: Sources;
  readonly block: Block;
  private readonly poses = new Map<Mesh, Geometry | undefined>();
  private readonly specs = new Map<BaseMaterial | null, MaterialSpec>([[null, DEFAULT_SPEC]]);
  private readonly variantNumbers = new Map<MaterialSpec, Map<string, number>>();
  private readonly lineSpec: MaterialSpec;
  private readonly shaderUses: ShaderUses;
  private materialBytes = 0;

  /** `shapes` has one mesh for each set of meshes that differ only in place. */
  constructor(shapes: readonly Mesh[], look: Look, threads: number) {
    this.sources = new Sources(threads);
    this.shaderUses = new ShaderUses(this.sources);
    this.lineSpec = flatColorSpec(look.lineColor);
    for (const mesh of shapes) {
      if (mesh.deforms) this.poses.set(mesh, posedGeometryOf(mesh));
      const geometry = mesh.drawnGeometry();
      if (geometry)
        this.addShape(mesh, geometry, geometry.mode === 'triangles' ? (mesh.style ?? look.style) : 'shaded');
      this.firstSubmeshes.push(this.submeshes.length);
    }
    this.block = Block.allocate(this.materialBytes + this.submeshes.length * SubmeshRecord.size);
    const [memory, address] = [heapView(), this.block.address];
    for (const { offset, record } of this.materialVariants) MaterialRecord.write(memory, address + offset, record);
    this.submeshes.forEach(({ record }, index) => {
      SubmeshRecord.write(memory, this.submeshesAddress + index * SubmeshRecord.size, record);
    });
  }

  /** Joints can move without any stamp of the mesh changing. */
  get posesChanged(): boolean {
    return [...this.poses].some(([mesh, geometry]) => posedGeometryOf(mesh) !== geometry);
  }

  get submeshesAddress(): number {
    return this.block.address + this.materialBytes;
  }

  private addShape(mesh: Mesh, geometry: Geometry, style: Style): void {
    const materialOf = materialPicker(mesh);
    const shadersOf = this.shaderUses.picker(mesh, geometry);
    const solid = style === 'shaded' || style === 'edges';
    const flags =
      (style === 'wireframe' ? 0 : SubmeshFlag.inPicture) |
      (mesh.inPasses ? SubmeshFlag.inPasses : 0) |
      (mesh.castShadow && solid && geometry.mode === 'triangles' ? SubmeshFlag.castsShadow : 0);
    for (const range of geometry.ranges) {
      const material = materialOf(range.identifier);
      const spec = this.specs.get(material) ?? specOf(material as BaseMaterial);
      this.specs.set(material, spec);
      const use = {
        vertexColors: geometry.colors !== undefined,
        unlit: spec.unlit || (geometry.mode !== 'triangles' && !geometry.normals),
        holdout: style === 'hidden-line',
        helper: !mesh.inPasses,
      };
      this.addRange(
        geometry,
        range,
        this.variantNumber(spec, use, shadersOf(range.identifier)),
        flags | (spec.doubleSided || use.holdout ? SubmeshFlag.doubleSided : 0),
      );
    }
    if (style === 'shaded') return;
    this.addEdges(geometry, style === 'edges', !mesh.inPasses, forEdges(shadersOf(geometry.ranges[0]?.identifier)));
  }

  private variantNumber(
    spec: MaterialSpec,
    use: { vertexColors: boolean; unlit: boolean; holdout: boolean; helper: boolean },
    shaders: ShaderUse | undefined,
  ): number {
    const numbers = this.variantNumbers.get(spec) ?? new Map<string, number>();
    this.variantNumbers.set(spec, numbers);
    const key = [...Object.values(use), shaders?.key].join();
    let number = numbers.get(key);
    if (number === undefined) {
      const alphaMode = use.holdout && spec.alphaMode === 'blend' ? 'opaque' : spec.alphaMode;
      const materialVariant = materialVariantOf(
        { ...spec, unlit: use.unlit, alphaMode },
        use.vertexColors,
        this.sources,
      );
      number =
        this.materialVariants.push({
          ...materialVariant,
          offset: this.materialBytes,
          holdout: use.holdout,
          helper: use.helper,
          shaders,
        }) - 1;
      this.materialBytes += MaterialRecord.size + materialVariant.features.lookups.length * LookupRecord.size;
      numbers.set(key, number);
    }
    return number;
  }

  /** Adds the flags that follow from a material variant. */
  private withVariantFlags(flags: number, materialVariant: number): number {
    const { features, holdout, shaders } = this.materialVariants[materialVariant];
    const inTransmissionBuffer = flags & SubmeshFlag.inPicture && (holdout || !transmits(features));
    return (
      flags |
      { opaque: 0, mask: SubmeshFlag.masked, blend: SubmeshFlag.blended }[features.alphaMode] |
      (inTransmissionBuffer ? SubmeshFlag.inTransmissionBuffer : 0) |
      (shaders && shaders.vertex !== null ? SubmeshFlag.vertexShaded : 0)
    );
  }

  private stream(block: Block | undefined, components: number, missing: 0 | 1): DataOf<typeof StreamRecord> {
    return block ? { address: this.sources.use(block), stride: components * 4 } : defaultStream(missing);
  }

  private vertexArrays({
    normals,
    tangents,
    uvs,
    uvs1,
    colors,
    colorComponents,
  }: Geometry): DataOf<typeof SubmeshRecord> {
    return {
      normals: normals ? this.sources.use(normals) : 0,
      // glTF has tangents ignored on a mesh without normals.
      tangents: this.stream(normals && tangents, 4, 0),
      uvs: [this.stream(uvs, 2, 0), this.stream(uvs1, 2, 0)],
      colors: this.stream(colors, colorComponents, 1),
    };
  }

  private addRange(geometry: Geometry, range: SurfaceRange, materialVariant: number, flags: number): void {
    const { mode, positions, indices, normals } = geometry;
    const { features } = this.materialVariants[materialVariant];
    const { min, max } = rangeBox(geometry, range);
    const arrays = this.vertexArrays(geometry);
    const uvSet = tangentUvSet(features);
    const uvs = uvSet === 1 ? geometry.uvs1 : geometry.uvs;
    const generate = uvSet !== undefined && !(normals && geometry.tangents) && uvs && mode === 'triangles';
    const tangents = generate
      ? {
          address: this.sources.useDerived(generatedTangents(geometry, uvs, this.sources.threads), positions),
          stride: 16,
        }
      : arrays.tangents;
    const record = {
      boxMin: min,
      boxMax: max,
      positions: this.sources.use(positions),
      indices: indices ? this.sources.use(indices) : 0,
      firstCorner: range.start,
      primitives: range.length / CORNERS[mode],
      kind: kindOf(mode, indices !== undefined),
      flags: this.withVariantFlags(flags, materialVariant) | (generate ? SubmeshFlag.cornerTangents : 0),
      materialVariant,
      ...arrays,
      tangents,
    };
    this.submeshes.push({ record, surface: range.surface });
  }

  private addEdges(geometry: Geometry, creasesOnly: boolean, helper: boolean, shaders: ShaderUse | undefined): void {
    const lines = edgesOf(geometry.pose?.rest ?? geometry, creasesOnly);
    if (lines.size === 0) return;
    const box = emptyExtent();
    for (const range of geometry.ranges) include(box, rangeBox(geometry, range));
    const use = { vertexColors: false, unlit: true, holdout: false, helper };
    const materialVariant = this.variantNumber(this.lineSpec, use, shaders);
    const record = {
      boxMin: box.min,
      boxMax: box.max,
      positions: this.sources.use(geometry.positions),
      indices: this.sources.use(lines),
      firstCorner: 0,
      primitives: lines.size / 8,
      kind: kindOf('lines', true),
      flags: this.withVariantFlags(SubmeshFlag.inPicture, materialVariant),
      materialVariant,
      ...this.vertexArrays(geometry),
    };
    this.submeshes.push({ record, surface: null });
  }
}
