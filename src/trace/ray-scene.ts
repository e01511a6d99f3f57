/** A scene as rays see it: its prepared tables and acceleration structures, brought up to date when a ray needs them. */

import type { Viewpoint } from '../frame/projection.js';
import type { DataOf } from '../kernel/index.js';
import { PreparedScene, type Tables } from '../prepare/prepared-scene.js';
import type { Look, PreparedMesh } from '../prepare/submesh-table.js';
import { Block, type ResourceScope } from '../runtime/block.js';
import type { Releasable } from '../runtime/cache.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import type { Scene } from '../scene/nodes/scene.js';
import { clipTable } from './bvh/clip-table.js';
import { InstanceBvh, type MeshInstance } from './bvh/instance-bvh.js';
import { MeshBvh, type TreeWork } from './bvh/mesh-bvh.js';
import type { Traversal } from './bvh/traversal-records.js';

/** A frame's style does not change what rays meet. */
const SOLID: Look = { style: 'shaded', lineColor: [0, 0, 0] };

export type TraversalFields = Required<
  Pick<DataOf<typeof Traversal>, 'root' | 'bvhOrigin' | 'instances' | 'submeshes' | 'clipTable' | 'hidden'>
>;

export class RayScene implements Releasable {
  tables!: Tables;
  /** What the last update did. */
  work: TreeWork = { built: 0, refitted: 0, top: false };
  /** Apart from the rasterizer's, so that picking between frames of another style rebuilds neither. */
  private readonly prepared = new PreparedScene();
  private bvhs = new Map<PreparedMesh, MeshBvh>();
  private top: InstanceBvh | undefined;
  private clipTable: Block | undefined;
  private placedVersion = 0;

  /** `view` is the camera that billboards face. */
  static of(scene: Scene, threads: number, view?: Viewpoint): RayScene {
    const rays = scene.cache.get('rays', 0, () => new RayScene());
    rays.update(scene, threads, view);
    return rays;
  }

  private update(scene: Scene, threads: number, view: Viewpoint | undefined): void {
    const tables = this.prepared.update(scene, SOLID, threads, view);
    const sameSubmeshes = this.top && tables.submeshes === this.tables.submeshes;
    this.tables = tables;
    this.work = { built: 0, refitted: 0, top: !sameSubmeshes || tables.instances.block.version !== this.placedVersion };
    if (!this.work.top) return;
    this.top?.release();
    this.top = undefined;
    if (!sameSubmeshes) {
      this.clipTable?.release();
      this.clipTable = clipTable(tables.submeshes);
      const known = this.bvhs;
      this.bvhs = new Map();
      for (const mesh of tables.meshes) {
        if (mesh?.geometry?.mode !== 'triangles' || mesh.geometry.ranges.length === 0 || this.bvhs.has(mesh)) continue;
        this.bvhs.set(mesh, known.get(mesh) ?? MeshBvh.of(mesh.geometry, this.work));
      }
    }
    this.top = new InstanceBvh(tables.instances.block, this.meshInstances());
    this.placedVersion = tables.instances.block.version;
  }

  *meshInstances(): Generator<MeshInstance> {
    const { meshes, instances } = this.tables;
    for (let entry = 0; entry < meshes.length; entry++) {
      const bvh = this.bvhs.get(meshes[entry] as PreparedMesh);
      if (bvh) yield { bvh, instance: instances.firsts[entry] };
    }
  }

  /** What a traversal needs to know of the scene. `listed` limits it to those nodes. */
  traversalFields(listed: readonly Object3D[] | undefined, scope: ResourceScope): TraversalFields {
    const { root, origin } = this.top as InstanceBvh;
    return {
      root,
      bvhOrigin: origin,
      instances: this.tables.instances.block.address,
      submeshes: this.tables.submeshes.block.address,
      clipTable: this.clipTable ? scope.pin(this.clipTable) : 0,
      hidden: listed ? scope.own(Block.from(this.tables.hiddenUnless(listed))).address : 0,
    };
  }

  /** Keeps all that rays read as it is now, and tells when the textures are ready. */
  pin(scope: ResourceScope): Promise<unknown> {
    const { submeshes, instances } = this.tables;
    scope.own((this.top as InstanceBvh).share());
    for (const bvh of this.bvhs.values()) scope.pin(bvh.block);
    scope.pin(instances.block);
    scope.pin(submeshes.block);
    return submeshes.sources.pin(scope);
  }

  release(): void {
    this.clipTable?.release();
    this.top?.release();
    this.top = undefined;
    this.prepared.release();
  }
}
