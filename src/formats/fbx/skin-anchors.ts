/**
 * In Maya, a skin goes wherever its node has moved since it was bound, on top of what its bones do. So such a mesh gets a
 * hidden first parent where it was bound, from which its other parents are measured. A node that has an ancestor in
 * common with its bones would move twice; riggers switch its inheritance off, which the file does not record.
 */
import { multiply } from '../../math/matrix.js';
import { Group } from '../../scene/nodes/group.js';
import type { Motion, TreeNode } from './animation/poses.js';
import { boundPlaceOf, type Cluster } from './deformers.js';
import type { FbxObject } from './document.js';

const TOLERANCE = 1e-6;

export class SkinAnchors {
  private readonly lineages = new Map<FbxObject | undefined, { root: FbxObject; moves: boolean }>();

  /** Parents come before their children in `nodes`. `top` has the file's space. */
  constructor(
    nodes: readonly TreeNode[],
    takes: readonly ReadonlyMap<TreeNode, Motion>[],
    private readonly top: Group,
  ) {
    const moving = new Set(
      takes.flatMap((take) => [...take].flatMap(([node, { times }]) => (times.length > 1 ? node : []))),
    );
    for (const node of nodes) {
      const above = this.lineages.get(node.parent?.model);
      this.lineages.set(node.model, { root: above?.root ?? node.model, moves: above?.moves || moving.has(node) });
    }
  }

  /** Undefined if the bones alone place the skin. */
  anchorOf(model: FbxObject, group: Group, clusters: readonly Cluster[]): Group | undefined {
    const [own, matrix] = [this.lineages.get(model), boundPlaceOf(clusters[0])];
    if (!own || !matrix || clusters.some(({ bone }) => this.lineages.get(bone)?.root === own.root)) return undefined;
    const [bound, now] = [multiply(this.top.worldMatrix(), matrix), group.worldMatrix()];
    const slack = TOLERANCE * Math.max(...now.slice(0, 15).map(Math.abs));
    if (!own.moves && bound.every((entry, at) => Math.abs(entry - now[at]) <= slack)) return undefined;
    return new Group(this.top, { matrix, visible: false });
  }
}
