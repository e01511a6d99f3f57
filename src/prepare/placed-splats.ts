/** A snapshot of a scene's Gaussian splats and their transforms, taken as a frame begins, before their rasterizer is imported. */
import { type Clipping, clippingsOf } from '../frame/clip-planes.js';
import type { Matrix4 } from '../math/matrix.js';
import type { ResourceScope } from '../runtime/block.js';
import type { SplatData } from '../scene/geometry/splat-data.js';
import type { NodePath } from '../scene/graph/node-path.js';
import { placeAlong } from '../scene/graph/placement.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import type { Scene } from '../scene/nodes/scene.js';
import type { Splats } from '../scene/nodes/splats.js';
import type { FlattenedScene } from './flattened-scene.js';

/** No table keeps an appearance between frames, so placing one takes as long as placing this many of a mesh's. */
const SURFACES_PER_APPEARANCE = 12;

/** What an id of splats stands for. It has the fields of a mesh's `Appearance`. */
export interface SplatsAppearance {
  readonly mesh: Splats;
  readonly surface: null;
  readonly path: NodePath;
}

export interface PlacedSplats extends Omit<SplatData, 'blocks'> {
  readonly appearance: SplatsAppearance;
  readonly world: Matrix4;
  /** The scene's. */
  readonly clippings: readonly Clipping[];
  /** The pinned addresses of its arrays. */
  readonly arrays: { readonly [Name in keyof SplatData['blocks']]: number };
}

/** One for each path to visible splats. `listed` limits them to those at or below its nodes, unless it is empty. */
export function placeSplats(
  flattened: FlattenedScene,
  listed: readonly Object3D[],
  scope: ResourceScope,
): PlacedSplats[] {
  const clippings = clippingsOf(flattened.nodes[0] as Scene);
  return flattened.splats.flatMap((entry) => {
    const [mesh, path] = [flattened.nodes[entry] as Splats, flattened.pathTo(entry)];
    const data = mesh.data();
    mesh.budget?.spend('ancestors', path.nodes.length);
    mesh.budget?.spend('placed surfaces', SURFACES_PER_APPEARANCE);
    if (!data || (listed.length > 0 && !path.nodes.some((node) => listed.includes(node)))) return [];
    const arrays = Object.fromEntries(Object.entries(data.blocks).map(([name, block]) => [name, scope.pin(block)]));
    return {
      ...data,
      arrays: arrays as PlacedSplats['arrays'],
      clippings,
      world: placeAlong(path.nodes),
      appearance: { mesh, surface: null, path },
    };
  });
}
