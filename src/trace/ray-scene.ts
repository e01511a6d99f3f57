import type { DataOf } from '../kernel/index.js';
import type { Look } from '../prepare/part-table.js';
import { PreparedScene, type Tables } from '../prepare/prepared-scene.js';
import { Block, type Holdings } from '../runtime/block.js';
import type { Releasable } from '../runtime/cache.js';
import type { Object3D } from '../scene/object-3d.js';
import { posedGeometryOf } from '../scene/posed-geometry.js';
import type { Scene } from '../scene/scene.js';
import { MeshTree, type TreeWork } from './mesh-tree.js';
import { TopTree } from './top-tree.js';
import type { Walk } from './walk-records.js';

/** Rays meet no lines. */
const SOLID: Look = { style: 'shaded', lineColor: [0, 0, 0] };

/** A scene's tables and trees, brought up to date when a ray needs them. */
export class RayScene implements Releasable {
  tables!: Tables;
  /** What the last update did. */
  work: TreeWork = { built: 0, refitted: 0, top: false };
  /** Apart from the rasterizer's, so that picking between frames of another style rebuilds neither. */
  private readonly prepared = new PreparedScene();
  private trees: (MeshTree | undefined)[] = [];
  private top: TopTree | undefined;
  private placedVersion = 0;

  static of(scene: Scene, threads: number): RayScene {
    const rays = scene.cache.get('rays', 0, () => new RayScene());
    rays.update(scene, threads);
    return rays;
  }

  private update(scene: Scene, threads: number): void {
    const tables = this.prepared.update(scene, SOLID, threads);
    const sameParts = this.top && tables.parts === this.tables.parts;
    this.tables = tables;
    this.work = { built: 0, refitted: 0, top: !sameParts || tables.instances.block.version !== this.placedVersion };
    if (!this.work.top) return;
    this.top?.release();
    this.top = undefined;
    if (!sameParts) {
      this.trees = tables.outline.shapes.map((mesh) => {
        const geometry = posedGeometryOf(mesh);
        return geometry?.mode === 'triangles' && geometry.ranges.length > 0
          ? MeshTree.of(geometry, this.work)
          : undefined;
      });
    }
    this.top = new TopTree(tables, this.trees);
    this.placedVersion = tables.instances.block.version;
  }

  /** What a walk needs to know of the scene. `listed` limits it to those nodes. */
  walkFields(listed: readonly Object3D[] | undefined, holdings: Holdings): DataOf<typeof Walk> {
    const { root, origin } = this.top as TopTree;
    return {
      root,
      treeOrigin: origin,
      instances: this.tables.instances.block.address,
      parts: this.tables.parts.partsAddress,
      hidden: listed ? holdings.own(Block.from(this.tables.hiddenUnless(listed))).address : 0,
    };
  }

  /** Keeps all that rays read as it is now, and tells when the textures are ready. */
  pin(holdings: Holdings): Promise<unknown> {
    const { parts, instances } = this.tables;
    holdings.own((this.top as TopTree).share());
    for (const tree of this.trees) if (tree) holdings.pin(tree.block);
    holdings.pin(instances.block);
    holdings.pin(parts.block);
    return parts.sources.pin(holdings);
  }

  release(): void {
    this.top?.release();
    this.top = undefined;
    this.prepared.release();
  }
}
