/** The submeshes of a scene's distinct meshes. Instances share them, and an edit replaces only those of the meshes that it touches. */
import type { Clipping } from '../frame/clip-planes.js';
import type { Style } from '../frame/picture-options.js';
import type { Color } from '../math/color.js';
import { Block } from '../runtime/block.js';
import { heapView } from '../runtime/heap.js';
import type { Geometry } from '../scene/geometry/geometry.js';
import { posedGeometryOf } from '../scene/geometry/posed-geometry.js';
import type { Body } from '../scene/graph/body.js';
import type { Mesh } from '../scene/nodes/mesh.js';
import { flatColorSpec, type MaterialSpec } from './material-spec.js';
import { type MaterialEntry, MaterialTable, type PlacedMaterialVariant } from './material-table.js';
import { SubmeshRecord } from './records.js';
import { ShaderUses } from './shader-use.js';
import { Slots } from './slots.js';
import { SourceCounts, Sources } from './sources.js';
import { type Submesh, submeshesOf } from './submeshes.js';

/** The options of a frame that the tables depend on. */
export interface Look {
  readonly style: Style;
  readonly lineColor: Color;
}

/** The table at one moment. Its lists never change, and may have vacant slots, whose submeshes have no flags. */
export interface SubmeshTable {
  readonly submeshes: readonly Submesh[];
  readonly materialVariants: readonly PlacedMaterialVariant[];
  /** The `SubmeshRecord`s. */
  readonly block: Block;
  /** All other blocks that the records point into. */
  readonly sources: SourceCounts;
}

/** What the instances of a mesh share. A mesh that is skinned or morphed has its own. */
export interface PreparedMesh {
  /** In its pose. */
  readonly geometry: Geometry | undefined;
  readonly submeshes: readonly (Submesh & { readonly material: MaterialEntry })[];
  /** The submeshes' indices in the table. */
  readonly slots: readonly number[];
  readonly sources: Sources;
  /** What it is filed under, and the stamp of the mesh's shared data when it was made. */
  readonly key: Body | Mesh;
  readonly settings: number;
  readonly stamp: number;
  /** The last update in which its pose was found current. */
  checked: number;
  users: number;
}

const VACANT: Submesh = { record: { primitives: 0, kind: 0, flags: 0, materialVariant: 0 }, surface: null };

/** Keeps a `SubmeshTable` up to date, by counting the users of each prepared mesh. */
export class SubmeshStore {
  readonly sources = new SourceCounts();
  /** How many meshes the current update has prepared. */
  prepared = 0;
  private readonly materials: MaterialTable;
  private readonly submeshes = new Slots(VACANT);
  private readonly meshes = new Map<Body | Mesh, Map<number, PreparedMesh>>();
  private readonly style: Style;
  private readonly lineSpec: MaterialSpec;
  private block = Block.allocate(SubmeshRecord.size);
  private shaderUses = new ShaderUses();
  private update = 0;
  private threads = 1;

  constructor({ style, lineColor }: Look, sceneClippings: readonly Clipping[]) {
    this.materials = new MaterialTable(this.sources, sceneClippings);
    this.style = style;
    this.lineSpec = flatColorSpec(lineColor);
  }

  /** Whether so much has gone that a new store would be far smaller. */
  get isSparse(): boolean {
    return this.submeshes.isSparse;
  }

  beginUpdate(threads: number): void {
    this.update++;
    this.threads = threads;
    this.prepared = 0;
    this.shaderUses = new ShaderUses();
  }

  /** Counts one more user of the current form of `mesh`. `settings` is equal for instances that are drawn alike. */
  acquire(mesh: Mesh, settings: number): PreparedMesh {
    const key = mesh.deforms ? mesh : mesh.deep;
    let prepared = this.meshes.get(key)?.get(settings);
    if (!prepared || !this.isCurrent(prepared, mesh, settings)) {
      prepared = this.add(mesh, key, settings);
      this.meshes.set(key, (this.meshes.get(key) ?? new Map()).set(settings, prepared));
    }
    prepared.users++;
    return prepared;
  }

  /** Whether what was once acquired for `mesh` still stands for it. */
  isCurrent(prepared: PreparedMesh, mesh: Mesh, settings: number): boolean {
    if (prepared.stamp !== mesh.deep.stamp || prepared.settings !== settings) return false;
    if (prepared.key !== mesh || prepared.checked === this.update) return true;
    // Joints can move without any stamp of the mesh changing.
    if (posedGeometryOf(mesh) !== prepared.geometry) return false;
    prepared.checked = this.update;
    return true;
  }

  private add(mesh: Mesh, key: Body | Mesh, settings: number): PreparedMesh {
    const { materials, shaderUses, style, lineSpec } = this;
    const sources = new Sources(this.threads);
    const submeshes = submeshesOf(mesh, { materials, shaderUses, style, lineSpec }, sources);
    const slots = submeshes.map((submesh) => this.write(submesh));
    this.sources.count(sources, 1);
    this.prepared++;
    const [geometry, { stamp }] = [posedGeometryOf(mesh), mesh.deep];
    return { geometry, submeshes, slots, sources, key, settings, stamp, checked: this.update, users: 0 };
  }

  private write(submesh: Submesh): number {
    const slot = this.submeshes.add(submesh);
    const offset = slot * SubmeshRecord.size;
    if (offset < this.block.size) this.block.beginWrite();
    else {
      const larger = Block.allocate(2 * offset);
      larger.view(Uint8Array).set(this.block.view(Uint8Array));
      this.block.release();
      this.block = larger;
    }
    SubmeshRecord.write(heapView(), this.block.address + offset, submesh.record);
    return slot;
  }

  drop(prepared: PreparedMesh): void {
    if (--prepared.users > 0) return;
    const bySettings = this.meshes.get(prepared.key);
    if (bySettings?.get(prepared.settings) === prepared) bySettings.delete(prepared.settings);
    if (bySettings?.size === 0) this.meshes.delete(prepared.key);
    for (const slot of prepared.slots) this.submeshes.remove(slot);
    for (const { material } of prepared.submeshes) this.materials.drop(material);
    this.sources.count(prepared.sources, -1);
  }

  snapshot(): SubmeshTable {
    const { block, sources } = this;
    return {
      submeshes: this.submeshes.snapshot(),
      materialVariants: this.materials.variants.snapshot(),
      block,
      sources,
    };
  }

  release(): void {
    this.block.release();
    this.materials.release();
  }
}
