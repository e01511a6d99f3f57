import { spacingOf } from '../formats/mesh/point-shading.js';
import type { Model } from '../formats/model.js';
import { magnificationAt, projectPoint, type Viewpoint } from '../frame/projection.js';
import { type Bounds, centerOf, sizeOf } from '../math/bounds.js';
import { extentsOf } from '../math/weld.js';
import { type Geometry, geometryOf } from '../scene/geometry/geometry.js';
import { Mesh } from '../scene/nodes/mesh.js';

/** Points lie unevenly, so squares must be this much wider than their spacing to leave no gaps. */
const OVERLAP = 1.6;
/** A share of the picture's shorter side. Larger squares show more of themselves than of the surface. */
const LARGEST = 0.01;

/** The points of a model that is one cloud. */
export function cloudOf(model: Model): Geometry | undefined {
  const meshes = model.findAll((node) => node instanceof Mesh) as Mesh[];
  return meshes.length === 1 && meshes[0].mode === 'points' ? geometryOf(meshes[0]) : undefined;
}

/** The size in pixels that closes a cloud's surface, or 0. */
export function closingPointSize(cloud: Geometry | undefined, bounds: Bounds, view: Viewpoint): number {
  const depth = projectPoint(view, centerOf(bounds))?.[2];
  // With a point to every pixel, there is no need to measure.
  if (!cloud || !depth || cloud.vertexCount > view.width * view.height) return 0;
  const share = cloud.positions.cache.remember('spacing', 0, () => {
    const positions = cloud.positions.view(Float32Array);
    return (spacingOf(positions) ?? 0) / Math.max(...extentsOf(positions)) || 0;
  });
  const pixels = share * Math.max(...sizeOf(bounds)) * Math.max(...magnificationAt(view, depth));
  return Math.min(pixels * OVERLAP, Math.min(view.width, view.height) * LARGEST);
}
