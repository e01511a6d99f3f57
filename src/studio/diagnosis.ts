import { projectPoint } from '../frame/projection.js';
import { Framebuffer } from '../image/framebuffer.js';
import type { Size } from '../image/size.js';
import { type Bounds, cornersOf, sizeOf } from '../math/bounds.js';
import { dot, subtract } from '../math/vector.js';
import { render } from '../raster/render.js';
import type { Camera } from '../scene/nodes/camera.js';
import { BaseMaterial } from '../scene/nodes/materials/base-material.js';
import type { Scene } from '../scene/nodes/scene.js';

/** Finds out why a camera saw nothing, by taking the possible causes away one by one. It spoils the scene's materials. */
export async function whyNothingShows(scene: Scene, camera: Camera, bounds: Bounds, size: Size): Promise<string> {
  const view = camera.viewpoint(size);
  const corners = cornersOf(bounds);
  if (corners.every((corner) => dot(subtract(corner, view.eye), view.forward) <= 0)) return 'it is behind the camera';

  const materials = scene.findAll((node) => node instanceof BaseMaterial) as BaseMaterial[];
  const showsWith = async (change: Partial<BaseMaterial>): Promise<boolean> => {
    for (const material of materials) Object.assign(material, change);
    return (await render(scene, camera, new Framebuffer(size.width, size.height))).visible;
  };
  if (await showsWith({ doubleSided: true }))
    return 'its faces all point away from the camera, and are single-sided; try another view';
  if (await showsWith({ alphaMode: 'opaque' })) return 'its materials are wholly transparent';

  const inView = corners
    .map((corner) => projectPoint(view, corner))
    .every((point) => point && point[0] >= 0 && point[0] <= size.width && point[1] >= 0 && point[1] <= size.height);
  if (!inView && Math.max(...sizeOf(bounds)) > 0) return "it is outside the camera's view";
  return 'its triangles cover no pixel: they have no area, are seen edge-on, or are too small';
}
