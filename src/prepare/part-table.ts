/** The parts and finishes of all distinct meshes in a scene. Its size does not depend on how many instances there are. */

import type { DataOf } from '../kernel/index.js';
import type { Color } from '../math/color.js';
import { Block } from '../runtime/block.js';
import { heapArray, heapView } from '../runtime/heap.js';
import type { BaseMaterial } from '../scene/base-material.js';
import { emptyExtent, include } from '../scene/extent.js';
import { CORNERS, type Geometry, type SurfaceRange } from '../scene/geometry.js';
import type { Identifier } from '../scene/identified.js';
import type { Mesh, PrimitiveMode, Style } from '../scene/mesh.js';
import { MaterialMulti } from '../scene/multi.js';
import { posedGeometryOf } from '../scene/posed-geometry.js';
import type { Surface } from '../scene/surface.js';
import { rangeBox } from '../scene/vertex-extent.js';
import { LookupRecord, MaterialRecord, tangentUvSet, transmits } from '../shading/material-record.js';
import { edgesOf } from './edges.js';
import { type Finish, finishOf } from './finish.js';
import { DEFAULT_SPEC, flatColorSpec, type MaterialSpec, specOf } from './material-spec.js';
import { PartFlag, PartRecord, PRIMITIVE_KINDS, type StreamRecord } from './records.js';
import { forEdges, type ShaderUse, ShaderUses } from './shader-use.js';
import { Sources } from './sources.js';
import { generatedTangents } from './tangents.js';

export interface Look {
  readonly style: Style;
  readonly lineColor: Color;
}

export interface PlacedFinish extends Finish {
  /** From the table's start to its `MaterialRecord`. */
  readonly offset: number;
  /** Hides what is behind it, but shows the background. */
  readonly holdout: boolean;
  /** Not part of the subject, like a ground shadow. */
  readonly helper: boolean;
  readonly shaders: ShaderUse | undefined;
}

export interface Part {
  readonly record: DataOf<typeof PartRecord> & {
    readonly primitives: number;
    readonly kind: number;
    readonly flags: number;
    readonly finish: number;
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

export class PartTable {
  readonly parts: Part[] = [];
  readonly finishes: PlacedFinish[] = [];
  /** The parts of shape `i` are from `firstParts[i]` up to `firstParts[i + 1]`. */
  readonly firstParts: number[] = [0];
  readonly sources: Sources;
  readonly block: Block;
  private readonly poses = new Map<Mesh, Geometry | undefined>();
  private readonly specs = new Map<BaseMaterial | null, MaterialSpec>([[null, DEFAULT_SPEC]]);
  private readonly finishNumbers = new Map<MaterialSpec, Map<string, number>>();
  private readonly lineSpec: MaterialSpec;
  private readonly shaderUses: ShaderUses;
  private finishBytes = 0;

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
      this.firstParts.push(this.parts.length);
    }
    this.block = Block.allocate(this.finishBytes + this.parts.length * PartRecord.size);
    const [memory, address] = [heapView(), this.block.address];
    for (const { offset, record } of this.finishes) MaterialRecord.write(memory, address + offset, record);
    this.parts.forEach(({ record }, index) => {
      PartRecord.write(memory, this.partsAddress + index * PartRecord.size, record);
    });
  }

  /** Joints can move without any stamp of the mesh changing. */
  get posesChanged(): boolean {
    return [...this.poses].some(([mesh, geometry]) => posedGeometryOf(mesh) !== geometry);
  }

  get partsAddress(): number {
    return this.block.address + this.finishBytes;
  }

  private addShape(mesh: Mesh, geometry: Geometry, style: Style): void {
    const materialOf = materialPicker(mesh);
    const shadersOf = this.shaderUses.picker(mesh, geometry);
    const solid = style === 'shaded' || style === 'edges';
    const flags =
      (style === 'wireframe' ? 0 : PartFlag.inPicture) |
      (mesh.inPasses ? PartFlag.inPasses : 0) |
      (mesh.castShadow && solid && geometry.mode === 'triangles' ? PartFlag.castsShadow : 0);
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
        this.finishNumber(spec, use, shadersOf(range.identifier)),
        flags | (spec.doubleSided || use.holdout ? PartFlag.doubleSided : 0),
      );
    }
    if (style === 'shaded') return;
    this.addEdges(geometry, style === 'edges', !mesh.inPasses, forEdges(shadersOf(geometry.ranges[0]?.identifier)));
  }

  private finishNumber(
    spec: MaterialSpec,
    use: { vertexColors: boolean; unlit: boolean; holdout: boolean; helper: boolean },
    shaders: ShaderUse | undefined,
  ): number {
    const numbers = this.finishNumbers.get(spec) ?? new Map<string, number>();
    this.finishNumbers.set(spec, numbers);
    const key = [...Object.values(use), shaders?.key].join();
    let number = numbers.get(key);
    if (number === undefined) {
      const alphaMode = use.holdout && spec.alphaMode === 'blend' ? 'opaque' : spec.alphaMode;
      const finish = finishOf({ ...spec, unlit: use.unlit, alphaMode }, use.vertexColors, this.sources);
      number =
        this.finishes.push({ ...finish, offset: this.finishBytes, holdout: use.holdout, helper: use.helper, shaders }) -
        1;
      this.finishBytes += MaterialRecord.size + finish.features.lookups.length * LookupRecord.size;
      numbers.set(key, number);
    }
    return number;
  }

  /** Adds the flags that follow from a finish. */
  private withFinish(flags: number, finish: number): number {
    const { features, holdout, shaders } = this.finishes[finish];
    const inBackdrop = flags & PartFlag.inPicture && (holdout || !transmits(features));
    return (
      flags |
      { opaque: 0, mask: PartFlag.masked, blend: PartFlag.blended }[features.alphaMode] |
      (inBackdrop ? PartFlag.inBackdrop : 0) |
      (shaders && shaders.vertex !== null ? PartFlag.moved : 0)
    );
  }

  private stream(block: Block | undefined, components: number, missing: 0 | 1): DataOf<typeof StreamRecord> {
    return block ? { address: this.sources.use(block), stride: components * 4 } : defaultStream(missing);
  }

  private vertexArrays({ normals, tangents, uvs, uvs1, colors, colorComponents }: Geometry): DataOf<typeof PartRecord> {
    return {
      normals: normals ? this.sources.use(normals) : 0,
      // glTF has tangents ignored on a mesh without normals.
      tangents: this.stream(normals && tangents, 4, 0),
      uvs: [this.stream(uvs, 2, 0), this.stream(uvs1, 2, 0)],
      colors: this.stream(colors, colorComponents, 1),
    };
  }

  private addRange(geometry: Geometry, range: SurfaceRange, finish: number, flags: number): void {
    const { mode, positions, indices, normals } = geometry;
    const { features } = this.finishes[finish];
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
      flags: this.withFinish(flags, finish) | (generate ? PartFlag.cornerTangents : 0),
      finish,
      ...arrays,
      tangents,
    };
    this.parts.push({ record, surface: range.surface });
  }

  private addEdges(geometry: Geometry, creasesOnly: boolean, helper: boolean, shaders: ShaderUse | undefined): void {
    const lines = edgesOf(geometry.pose?.rest ?? geometry, creasesOnly);
    if (lines.size === 0) return;
    const box = emptyExtent();
    for (const range of geometry.ranges) include(box, rangeBox(geometry, range));
    const use = { vertexColors: false, unlit: true, holdout: false, helper };
    const finish = this.finishNumber(this.lineSpec, use, shaders);
    const record = {
      boxMin: box.min,
      boxMax: box.max,
      positions: this.sources.use(geometry.positions),
      indices: this.sources.use(lines),
      firstCorner: 0,
      primitives: lines.size / 8,
      kind: kindOf('lines', true),
      flags: this.withFinish(PartFlag.inPicture, finish),
      finish,
      ...this.vertexArrays(geometry),
    };
    this.parts.push({ record, surface: null });
  }
}
