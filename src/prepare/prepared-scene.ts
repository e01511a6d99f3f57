import type { Releasable } from '../runtime/cache.js';
import type { Mesh } from '../scene/mesh.js';
import type { NodePath } from '../scene/node-path.js';
import type { Object3D } from '../scene/object-3d.js';
import { noteTime } from '../scene/owned.js';
import type { Scene } from '../scene/scene.js';
import type { Surface } from '../scene/surface.js';
import { InstanceTable } from './instance-table.js';
import { Outline } from './outline.js';
import { type Look, PartTable } from './part-table.js';

/** What one instance shows. */
export interface Appearance {
  readonly mesh: Mesh;
  readonly surface: Surface | null;
  readonly path: NodePath;
}

/** A scene's tables at one moment. Later updates replace its members or move their blocks, so pin them at once. */
export class Tables {
  constructor(
    readonly outline: Outline,
    readonly parts: PartTable,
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
    const part = this.parts.firstParts[this.outline.shapeOf[entry]] + instance - firsts[entry];
    return {
      mesh: this.outline.nodes[entry] as Mesh,
      surface: this.parts.parts[part].surface,
      path: this.outline.pathTo(entry),
    };
  }

  /** A byte for each instance: 1 unless it is at or below one of `listed`. */
  hiddenUnless(listed: readonly Object3D[]): Uint8Array {
    const { nodes, ends } = this.outline;
    const { firsts, count } = this.instances;
    const wanted = new Set(listed);
    const hidden = new Uint8Array(count).fill(1);
    for (let entry = 0; entry < nodes.length; entry = wanted.has(nodes[entry]) ? ends[entry] : entry + 1) {
      if (wanted.has(nodes[entry])) hidden.fill(0, firsts[entry], firsts[ends[entry]]);
    }
    return hidden;
  }
}

function sameLayout(a: PartTable, b: PartTable): boolean {
  return (
    a.firstParts.every((first, shape) => first === b.firstParts[shape]) &&
    a.parts.every(({ record }, index) => record.primitives === b.parts[index].record.primitives)
  );
}

/** Keeps a scene's tables up to date, redoing only what the stamps say has changed. */
export class PreparedScene implements Releasable {
  /** What the last update did, for tests and benchmarks. */
  work = { outline: false, parts: false, placed: 0 };
  private outline: Outline | undefined;
  private parts: PartTable | undefined;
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
    if (!this.outline?.holdsSince(time)) this.release();
    const newOutline = !this.outline;
    this.outline ??= new Outline(scene);

    const shapeChanged = scene.stamp > time && this.outline.shapes.some((mesh) => mesh.deep.stamp > time);
    const newParts =
      !this.parts || shapeChanged || lookKey !== this.look || this.parts.sources.failed || this.parts.posesChanged;
    if (!this.parts || newParts) {
      const old = this.parts;
      this.parts = new PartTable(this.outline.shapes, look, threads);
      old?.block.release();
      if (old && !sameLayout(old, this.parts)) this.releaseInstances();
    }

    const placedAt = this.instances ? time : 0;
    this.instances ??= new InstanceTable(this.outline, this.parts);
    this.work = { outline: newOutline, parts: newParts, placed: this.instances.place(placedAt) };
    this.look = lookKey;
    this.time = noteTime();
    return new Tables(this.outline, this.parts, this.instances);
  }

  private releaseInstances(): void {
    this.instances?.block.release();
    this.instances = undefined;
  }

  release(): void {
    this.releaseInstances();
    this.parts?.block.release();
    this.parts = undefined;
    this.outline = undefined;
  }
}
