/** The scene graph, in which a node can have several parents, unfolded into a depth-first list with one entry for each path. */
import { STYLES } from '../frame/picture-options.js';
import { checkAppearances } from '../scene/graph/appearances.js';
import { NodePath } from '../scene/graph/node-path.js';
import { Camera } from '../scene/nodes/camera.js';
import { Mesh } from '../scene/nodes/mesh.js';
import type { Object3D } from '../scene/nodes/object-3d.js';

const Trait = {
  visible: 1,
  dependent: 2,
  mesh: 4,
  castsShadow: 8,
  inPasses: 16,
  deforms: 32,
  colored: 64,
  styleShift: 7,
} as const;

const SPLATS_TRAIT = 1 << 15;

/** The settings of a node that its entry depends on, as `Trait` bits. */
function traitsOf(node: Object3D): number {
  if (!node.visible) return 0;
  // A camera's target matters only to what hangs below the camera.
  const dependent = node.dependsOnOthers && (node.dependents || !(node instanceof Camera));
  const common = Trait.visible | (dependent ? Trait.dependent : 0);
  if (!(node instanceof Mesh)) return common | (node.isSplats ? SPLATS_TRAIT : 0);
  const { style } = node;
  return (
    common |
    Trait.mesh |
    (node.castShadow ? Trait.castsShadow : 0) |
    (node.inPasses ? Trait.inPasses : 0) |
    (node.instanceColor ? Trait.colored : 0) |
    (node.deforms ? Trait.deforms : 0) |
    (style ? (STYLES.indexOf(style) + 1) << Trait.styleShift : 0)
  );
}

/** Immutable. Parents come before their children, and a hidden node's children are left out. */
export class FlattenedScene {
  readonly nodes: Object3D[] = [];
  /** Entry `i` and its descendants are the entries from `i` up to `ends[i]`. */
  readonly ends: Int32Array;
  /** For each entry, the entry of the same path in the flattened scene that this one replaced, or -1. */
  readonly origins: Int32Array;
  /** 1 for an entry at or above a node that follows a target or joints, and so can change without a new stamp. */
  readonly volatile: Uint8Array;
  /** The entries that were not copied from that one, in order. */
  readonly visited: number[] = [];
  /** The entries that are visible splats, in order. */
  readonly splats: number[] = [];
  private readonly parents: Int32Array;
  private readonly traits: Uint16Array;

  /** `previous` is how `root` unfolded at `time`. Whatever has not changed since is copied from it. */
  constructor(root: Object3D, previous?: FlattenedScene, time = 0) {
    const most = checkAppearances(root);
    const { nodes } = this;
    const [ends, origins, parents] = [new Int32Array(most), new Int32Array(most), new Int32Array(most)];
    const [volatile, traits] = [new Uint8Array(most), new Uint16Array(most)];
    [this.ends, this.origins, this.parents, this.volatile, this.traits] = [ends, origins, parents, volatile, traits];

    // One level for each open parent. `sibling` runs over the entries that its children had before.
    const levels = [{ parent: -1, children: [root], next: 0, sibling: 0, end: previous?.nodes.length ?? 0 }];
    while (levels.length > 0) {
      const level = levels[levels.length - 1];
      if (level.next === level.children.length) {
        levels.pop();
        continue;
      }
      const node = level.children[level.next++];
      // Children keep their order and new ones come last, so one sweep finds all that were there before.
      while (previous && level.sibling < level.end && previous.nodes[level.sibling] !== node)
        level.sibling = previous.ends[level.sibling];
      const origin = level.sibling < level.end ? level.sibling : -1;
      const entry = nodes.length;
      if (previous && origin >= 0 && node.stamp <= time && !previous.volatile[origin]) {
        for (let from = origin, to = entry; from < previous.ends[origin]; from++, to++) {
          nodes.push(previous.nodes[from]);
          origins[to] = from;
          parents[to] = previous.parents[from] + entry - origin;
          traits[to] = previous.traits[from];
        }
      } else {
        this.visited.push(nodes.push(node) - 1);
        traits[entry] = traitsOf(node);
        // A node whose target has been destroyed turns back without any stamp, so it counts as new and as volatile.
        volatile[entry] = previous && previous.traits[origin] & ~traits[entry] & Trait.dependent ? 1 : 0;
        origins[entry] = volatile[entry] ? -1 : origin;
        if (traits[entry] !== 0 && node.dependents) {
          const end = previous && origin >= 0 ? previous.ends[origin] : 0;
          levels.push({ parent: entry, children: node.children, next: 0, sibling: origin + 1, end });
        }
      }
      parents[entry] = level.parent;
    }
    for (let entry = nodes.length - 1; entry >= 0; entry--) {
      ends[entry] ||= entry + 1;
      if (traits[entry] & Trait.dependent) volatile[entry] = 1;
      if (traits[entry] & SPLATS_TRAIT) this.splats.push(entry);
      if (entry === 0) break;
      ends[parents[entry]] ||= ends[entry];
      volatile[parents[entry]] |= volatile[entry];
    }
    this.splats.reverse();
  }

  isVisible(entry: number): boolean {
    return this.traits[entry] !== 0;
  }

  /** The entry's node, if it is a visible mesh. */
  meshAt(entry: number): Mesh | undefined {
    return this.traits[entry] & Trait.mesh ? (this.nodes[entry] as Mesh) : undefined;
  }

  /** Equal for instances of one mesh that are drawn alike, apart from their transforms. */
  drawSettingsAt(entry: number): number {
    return this.traits[entry] & ~Trait.dependent;
  }

  /** The entries that may have changed since `time`, in order; or undefined if the scene no longer unfolds to this. */
  changedSince(time: number): number[] | undefined {
    const { nodes, ends, volatile, traits } = this;
    const changed: number[] = [];
    for (let entry = 0; entry < nodes.length; ) {
      const node = nodes[entry];
      if (node.stamp <= time && !volatile[entry]) entry = ends[entry];
      else if ((node.childrenStamp ?? 0) > time || traitsOf(node) !== traits[entry]) return undefined;
      else changed.push(entry++);
    }
    return changed;
  }

  pathTo(entry: number): NodePath {
    const nodes: Object3D[] = [];
    for (let at = entry; at >= 0; at = this.parents[at]) nodes.push(this.nodes[at]);
    return new NodePath(nodes.reverse());
  }
}
