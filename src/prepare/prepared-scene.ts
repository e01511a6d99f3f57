/** A scene's prepared tables, which are all that a renderer reads of it, and the upkeep that makes them follow edits. */

import { clippingsOf } from '../frame/clip-planes.js';
import type { Viewpoint } from '../frame/projection.js';
import type { Releasable } from '../runtime/cache.js';
import type { NodePath } from '../scene/graph/node-path.js';
import { noteTime } from '../scene/graph/owned.js';
import type { Mesh } from '../scene/nodes/mesh.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import type { Scene } from '../scene/nodes/scene.js';
import type { Surface } from '../scene/nodes/surface.js';
import { FlattenedScene } from './flattened-scene.js';
import { InstanceTable, type MeshesByEntry } from './instance-table.js';
import { type Look, type PreparedMesh, SubmeshStore, type SubmeshTable } from './submesh-table.js';

/** What one instance shows. */
export interface Appearance {
  readonly mesh: Mesh;
  readonly surface: Surface | null;
  readonly path: NodePath;
}

/** A scene's tables at one moment. A later update may move or free their blocks, so pin those at once. */
export class Tables {
  constructor(
    readonly flattened: FlattenedScene,
    readonly meshes: MeshesByEntry,
    readonly submeshes: SubmeshTable,
    readonly instances: InstanceTable,
  ) {}

  appearanceOf(instance: number): Appearance {
    const { firsts } = this.instances;
    let [entry, end] = [0, firsts.length - 1];
    while (end - entry > 1) {
      const middle = (entry + end) >> 1;
      if (firsts[middle] <= instance) entry = middle;
      else end = middle;
    }
    return {
      mesh: this.flattened.nodes[entry] as Mesh,
      surface: (this.meshes[entry] as PreparedMesh).submeshes[instance - firsts[entry]].surface,
      path: this.flattened.pathTo(entry),
    };
  }

  /** A byte for each instance: 1 unless it is at or below one of `listed`. */
  hiddenUnless(listed: readonly Object3D[]): Uint8Array {
    const { nodes, ends } = this.flattened;
    const { firsts, count } = this.instances;
    const wanted = new Set(listed);
    const hidden = new Uint8Array(count).fill(1);
    for (let entry = 0; entry < nodes.length; entry = wanted.has(nodes[entry]) ? ends[entry] : entry + 1) {
      if (wanted.has(nodes[entry])) hidden.fill(0, firsts[entry], firsts[ends[entry]]);
    }
    return hidden;
  }
}

/** Whether instances of the two take up the same records and primitive numbers. */
function sameLayout(a: PreparedMesh, b: PreparedMesh): boolean {
  return (
    a.submeshes.length === b.submeshes.length &&
    a.submeshes.every(({ record }, index) => record.primitives === b.submeshes[index].record.primitives)
  );
}

/** Moves prepared meshes to their entries in a new flattened scene. Those that have none are added to `dropped`. */
function carryOver(meshes: MeshesByEntry, flattened: FlattenedScene, dropped: PreparedMesh[]): MeshesByEntry {
  const { nodes, origins } = flattened;
  const [left, carried] = [meshes.slice(), new Array<PreparedMesh | undefined>(nodes.length)];
  for (let entry = 0; entry < nodes.length; entry++) {
    if (origins[entry] < 0 || !flattened.isVisible(entry)) continue;
    carried[entry] = meshes[origins[entry]];
    left[origins[entry]] = undefined;
  }
  for (const mesh of left) if (mesh) dropped.push(mesh);
  return carried;
}

/** Keeps a scene's tables up to date, redoing only what the nodes' change stamps say has changed. */
export class PreparedScene implements Releasable {
  /** What the last update did, for tests and benchmarks: how many meshes it prepared and how many nodes it placed. */
  work = { flattened: false, meshes: 0, placed: 0 };
  private tables: Tables | undefined;
  private store: SubmeshStore | undefined;
  private look = '';
  private time = 0;

  static of(scene: Scene): PreparedScene {
    return scene.cache.get('prepared', 0, () => new PreparedScene());
  }

  /** `view` is the camera that billboards face. */
  update(scene: Scene, look: Look, threads: number, view?: Viewpoint): Tables {
    const clippings = clippingsOf(scene);
    const lookKey = JSON.stringify([clippings, look.style, look.lineColor]);
    if (lookKey !== this.look || this.store?.sources.failed) this.release();
    this.look = lookKey;
    this.store ??= new SubmeshStore(look, clippings);
    try {
      this.store.beginUpdate(threads);
      const tables = this.refresh(scene, this.store, view);
      if (!this.store.isSparse) return tables;
      this.release();
      return this.update(scene, look, threads);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  private refresh(scene: Scene, store: SubmeshStore, view: Viewpoint | undefined): Tables {
    const { time, tables: last } = this;
    const stamped = last?.flattened.changedSince(time);
    const sameGraph = last && stamped !== undefined;
    const flattened = sameGraph ? last.flattened : new FlattenedScene(scene, last?.flattened, time);
    const origins = sameGraph ? undefined : flattened.origins;

    const dropped: PreparedMesh[] = [];
    const before = sameGraph ? last.meshes : carryOver(last?.meshes ?? [], flattened, dropped);
    let replaced: (PreparedMesh | undefined)[] | undefined;
    let layoutHolds = sameGraph;
    for (const entry of stamped ?? flattened.visited) {
      const [mesh, settings, old] = [flattened.meshAt(entry), flattened.drawSettingsAt(entry), before[entry]];
      if (!mesh || (old && store.isCurrent(old, mesh, settings))) continue;
      const prepared = store.acquire(mesh, settings);
      replaced ??= before.slice();
      replaced[entry] = prepared;
      if (old) dropped.push(old);
      layoutHolds &&= old && sameLayout(old, prepared);
    }
    // Last, so that a material variant which passes from an old mesh to a new one is kept.
    for (const mesh of dropped) store.drop(mesh);
    const meshes = replaced ?? before;

    const predecessor = last && { table: last.instances, origins, meshes: before };
    const instances = last && layoutHolds ? last.instances : new InstanceTable(flattened, meshes, predecessor);
    if (!layoutHolds) last?.instances.block.release();
    const submeshes = last && !replaced && dropped.length === 0 ? last.submeshes : store.snapshot();
    this.tables = new Tables(flattened, meshes, submeshes, instances);
    const placed = instances.place(time, origins, meshes, before, view);
    this.work = { flattened: !sameGraph, meshes: store.prepared, placed };
    this.time = noteTime();
    return this.tables;
  }

  release(): void {
    this.tables?.instances.block.release();
    this.store?.release();
    this.tables = undefined;
    this.store = undefined;
  }
}
