/** The bottom-level BVH of a mesh. It is built once, and refitted when only the vertices move. */
import { Block, withScopeSync } from '../../runtime/block.js';
import type { Releasable } from '../../runtime/cache.js';
import { kernelAt } from '../../runtime/kernel-table.js';
import { type Geometry, versionOf } from '../../scene/geometry/geometry.js';
import { buildBvh, mostNodes } from './build.js';
import { BvhNode, Item, Packet } from './bvh-records.js';
import { countLeavesKernel, listKernel, packKernel, refitKernel, rootAreaKernel } from './leaf-packing.js';

/** Engines optimise a kernel only between calls, so long loops are cut into runs of this many rounds. */
const RUN = 2048;
/** A refitted BVH that has become this many times as costly to traverse as it was when built is built again. */
const WORST_DECAY = 3;

/** How many BVHs were made or changed. */
export interface TreeWork {
  /** Mesh BVHs that were built. */
  built: number;
  /** Mesh BVHs that were fitted to moved vertices. */
  refitted: number;
  /** Whether the BVH over the instances was built. */
  top: boolean;
}

type Triangles = Pick<Geometry, 'positions' | 'indices' | 'budget'> & {
  readonly ranges: readonly { start: number; length: number }[];
};

let scratch: number | undefined;

/** The BVH over one mesh's triangles, in its own space. All instances use it, and it is freed with their shared data. */
export class MeshBvh implements Releasable {
  /** The root is at its start. */
  block!: Block;
  readonly triangles: number;
  private nodes = 0;
  private builtCost = 0;
  private positionsVersion = 0;

  /** The up-to-date BVH of a geometry that has triangles. */
  static of(geometry: Geometry, work: TreeWork): MeshBvh {
    const { indices, ranges } = geometry;
    const cache = geometry.pose?.lasting ?? geometry.cache;
    const topology = [versionOf(indices), ...ranges.map(({ start, length }) => `${start}+${length}`)].join();
    const bvh = cache.get('bvh', topology, () => new MeshBvh(geometry, work));
    if (bvh.positionsVersion !== geometry.positions.version) bvh.follow(geometry, work);
    return bvh;
  }

  constructor(geometry: Triangles, work: TreeWork) {
    this.triangles = geometry.ranges.reduce((sum, range) => sum + range.length / 3, 0);
    this.build(geometry, work);
  }

  private build(geometry: Triangles, work: TreeWork): void {
    const { positions, indices, ranges } = geometry;
    geometry.budget?.spend('triangles in BVHs', this.triangles);
    withScopeSync((temporary) => {
      const items = temporary.allocate(this.triangles * Item.size);
      const draft = temporary.allocate(mostNodes(this.triangles, 4) * BvhNode.size);
      const list = kernelAt(listKernel());
      let at = items;
      ranges.forEach(({ start, length }, submesh) => {
        for (let first = start / 3, end = first + length / 3; first < end; first += RUN) {
          const count = Math.min(RUN, end - first);
          list(positions.address, indices?.address ?? 0, at, first, first + count, submesh);
          at += count * Item.size;
        }
      });
      const nodes = buildBvh(items, this.triangles, 4, draft);
      const block = Block.allocate(nodes * BvhNode.size + kernelAt(countLeavesKernel())(draft, nodes) * Packet.size);
      kernelAt(packKernel())(draft, block.address, nodes);
      this.block?.release();
      [this.block, this.nodes] = [block, nodes];
    });
    this.builtCost = this.refit(geometry, 0);
    work.built++;
  }

  private follow(geometry: Geometry, work: TreeWork): void {
    const before = this.block.address;
    this.block.beginWrite();
    if (this.refit(geometry, this.block.address - before) > this.builtCost * WORST_DECAY) this.build(geometry, work);
    else work.refitted++;
  }

  /** Returns how many boxes a ray through the root's box can expect to meet. */
  private refit({ positions, indices }: Triangles, moved: number): number {
    scratch ??= Block.permanent(4 * Item.size);
    const [refit, bvh] = [kernelAt(refitKernel()), this.block.address];
    let area = 0;
    for (let end = this.nodes; end > 0; end -= RUN) {
      area += refit(positions.address, indices?.address ?? 0, bvh, Math.max(0, end - RUN), end, moved, scratch);
    }
    this.positionsVersion = positions.version;
    return area / kernelAt(rootAreaKernel())(bvh) || 0;
  }

  release(): void {
    this.block.release();
  }
}
