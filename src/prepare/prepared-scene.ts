import type { Releasable } from '../runtime/cache.js';
import type { NodePath } from '../scene/graph/node-path.js';
import { noteTime } from '../scene/graph/owned.js';
import type { Mesh } from '../scene/nodes/mesh.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import type { Scene } from '../scene/nodes/scene.js';
import type { Surface } from '../scene/nodes/surface.js';
import { FlattenedScene } from './flattened-scene.js';
import { InstanceTable } from './instance-table.js';
import { type Look, SubmeshTable } from './submesh-table.js';

/** What one instance shows. */
export interface Appearance {
  readonly mesh: Mesh;
  readonly surface: Surface | null;
  readonly path: NodePath;
}

/** A scene's tables at one moment. Later updates replace its members or move their blocks, so pin them at once. */
export class Tables {
  constructor(
    readonly flattened: FlattenedScene,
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
    const submesh = this.submeshes.firstSubmeshes[this.flattened.shapeOf[entry]] + instance - firsts[entry];
    return {
      mesh: this.flattened.nodes[entry] as Mesh,
      surface: this.submeshes.submeshes[submesh].surface,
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

function sameLayout(a: SubmeshTable, b: SubmeshTable): boolean {
  return (
    a.firstSubmeshes.every((first, shape) => first === b.firstSubmeshes[shape]) &&
    a.submeshes.every(({ record }, index) => record.primitives === b.submeshes[index].record.primitives)
  );
}

/** Keeps a scene's tables up to date, redoing only what the stamps say has changed. */
export class PreparedScene implements Releasable {
  /** What the last update did, for tests and benchmarks. */
  work = { flattened: false, submeshes: false, placed: 0 };
  private flattened: FlattenedScene | undefined;
  private submeshes: SubmeshTable | undefined;
  private instances: InstanceTable | undefined;
  private look = '';
  private time = 0;

  static of(scene: Scene): PreparedScene {
    return scene.cache.get('prepared', 0, () => new PreparedScene());
  }

  update(scene: Scene, look: Look, threads: number): Tables {
    try {
      return this.refresh(scene, look, threads);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  private refresh(scene: Scene, look: Look, threads: number): Tables {
    const { time } = this;
    const lookKey = JSON.stringify([look.style, look.lineColor]);
    if (!this.flattened?.holdsSince(time)) this.release();
    const newlyFlattened = !this.flattened;
    this.flattened ??= new FlattenedScene(scene);

    const shapeChanged = scene.stamp > time && this.flattened.shapes.some((mesh) => mesh.deep.stamp > time);
    const newSubmeshes =
      !this.submeshes ||
      shapeChanged ||
      lookKey !== this.look ||
      this.submeshes.sources.failed ||
      this.submeshes.posesChanged;
    if (!this.submeshes || newSubmeshes) {
      const old = this.submeshes;
      this.submeshes = new SubmeshTable(this.flattened.shapes, look, threads);
      old?.block.release();
      if (old && !sameLayout(old, this.submeshes)) this.releaseInstances();
    }

    const placedAt = this.instances ? time : 0;
    this.instances ??= new InstanceTable(this.flattened, this.submeshes);
    this.work = { flattened: newlyFlattened, submeshes: newSubmeshes, placed: this.instances.place(placedAt) };
    this.look = lookKey;
    this.time = noteTime();
    return new Tables(this.flattened, this.submeshes, this.instances);
  }

  private releaseInstances(): void {
    this.instances?.block.release();
    this.instances = undefined;
  }

  release(): void {
    this.releaseInstances();
    this.submeshes?.block.release();
    this.submeshes = undefined;
    this.flattened = undefined;
  }
}
