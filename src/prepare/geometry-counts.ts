/** Counts a scene's primitives, vertices and meshes, for statistics. */

import { CORNERS, geometryOf } from '../scene/geometry/geometry.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import type { Splats } from '../scene/nodes/splats.js';
import { FlattenedScene } from './flattened-scene.js';

export type GeometryCounts = Record<'triangles' | 'lines' | 'points' | 'vertices' | 'meshes' | 'splats', number>;

/** Of all that is visible at or below `root`, counting every instance. */
export function countGeometry(root: Object3D): GeometryCounts {
  const flattened = new FlattenedScene(root);
  const counts = { triangles: 0, lines: 0, points: 0, vertices: 0, meshes: 0, splats: 0 };
  for (const entry of flattened.splats) counts.splats += (flattened.nodes[entry] as Splats).count;
  for (let entry = 0; entry < flattened.nodes.length; entry++) {
    const mesh = flattened.meshAt(entry);
    const geometry = mesh && geometryOf(mesh);
    if (!geometry) continue;
    counts.meshes++;
    counts.vertices += geometry.vertexCount;
    for (const { length } of geometry.ranges) counts[geometry.mode] += length / CORNERS[geometry.mode];
  }
  return counts;
}
