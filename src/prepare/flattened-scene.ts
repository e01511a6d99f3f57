import { STYLES } from '../frame/picture-options.js';
import { checkAppearances } from '../scene/graph/appearances.js';
import type { Body } from '../scene/graph/body.js';
import { NodePath } from '../scene/graph/node-path.js';
import { Camera } from '../scene/nodes/camera.js';
import { Mesh } from '../scene/nodes/mesh.js';
import type { Object3D } from '../scene/nodes/object-3d.js';

const DEFORMS = 128;

/** All that a node's place in an flattened scene depends on, apart from its children. */
function traitsOf(node: Object3D): number {
  if (!node.visible) return 0;
  const own = 1 | (node.dependsOnOthers && (node.dependents || !(node instanceof Camera)) ? 2 : 0);
  if (!(node instanceof Mesh)) return own;
  const { style } = node;
  return (
    own |
    (node.castShadow ? 4 : 0) |
    (node.inPasses ? 8 : 0) |
    (style ? (STYLES.indexOf(style) + 1) << 4 : 0) |
    (node.deforms ? DEFORMS : 0)
  );
}

/** A scene's graph unfolded into a tree, with one entry for each path, parents before children. It never changes. */
export class FlattenedScene {
  readonly nodes: Object3D[] = [];
  /** Entry `i`'s branch is the entries from `i` up to `ends[i]`. */
  readonly ends: Int32Array;
  readonly parents: Int32Array;
  /** For a visible mesh, its place in `shapes`; otherwise -1. */
  readonly shapeOf: Int32Array;
  /** One mesh for each set that differs only in place. */
  readonly shapes: Mesh[] = [];
  /** Entries whose branch can change without any stamp in it changing. */
  readonly restless = new Set<number>();
  private readonly traits: Uint8Array;

  constructor(root: Object3D) {
    const most = checkAppearances(root);
    this.ends = new Int32Array(most);
    this.parents = new Int32Array(most);
    this.shapeOf = new Int32Array(most).fill(-1);
    this.traits = new Uint8Array(most);

    const shapesByBody = new Map<Body | Mesh, number[]>();
    const pending = [root];
    const pendingParents = [-1];
    for (let node = pending.pop(); node; node = pending.pop()) {
      const entry = this.nodes.push(node) - 1;
      const traits = traitsOf(node);
      this.parents[entry] = pendingParents.pop() ?? -1;
      this.traits[entry] = traits;
      if (traits === 0) continue;
      if (traits & 2)
        for (let at = entry; at >= 0 && !this.restless.has(at); at = this.parents[at]) this.restless.add(at);
      if (node instanceof Mesh) {
        // A mesh with a pose shares its shape only with its own other appearances.
        const key = traits & DEFORMS ? node : node.deep;
        const byTraits = shapesByBody.get(key) ?? [];
        shapesByBody.set(key, byTraits);
        byTraits[traits >> 2] ??= this.shapes.push(node) - 1;
        this.shapeOf[entry] = byTraits[traits >> 2];
      }
      if (!node.dependents) continue;
      for (const child of node.children.reverse()) {
        pending.push(child);
        pendingParents.push(entry);
      }
    }
    for (let entry = this.nodes.length - 1; entry >= 0; entry--) {
      this.ends[entry] ||= entry + 1;
      if (entry > 0) this.ends[this.parents[entry]] ||= this.ends[entry];
    }
  }

  isVisible(entry: number): boolean {
    return this.traits[entry] !== 0;
  }

  /** Whether the scene still unfolds to this, given that it did at `time`. Unchanged branches are skipped. */
  holdsSince(time: number): boolean {
    for (let entry = 0; entry < this.nodes.length; ) {
      const node = this.nodes[entry];
      if (node.stamp <= time) {
        entry = this.ends[entry];
        continue;
      }
      if ((node.childrenStamp ?? 0) > time || traitsOf(node) !== this.traits[entry]) return false;
      entry++;
    }
    return true;
  }

  pathTo(entry: number): NodePath {
    const nodes: Object3D[] = [];
    for (let at = entry; at >= 0; at = this.parents[at]) nodes.push(this.nodes[at]);
    return new NodePath(nodes.reverse());
  }
}
