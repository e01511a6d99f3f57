/** A file's cameras and lights. */
import { clamp, degreesOf } from '../../math/elementary.js';
import { Camera, type CameraOptions } from '../../scene/nodes/camera.js';
import { DirectionalLight } from '../../scene/nodes/lights/directional-light.js';
import type { Light } from '../../scene/nodes/lights/light.js';
import { PointLight } from '../../scene/nodes/lights/point-light.js';
import { SpotLight } from '../../scene/nodes/lights/spot-light.js';
import type { Node } from '../../scene/nodes/node.js';
import type { Json } from './json.js';

export const TINY = 1e-9;
export const FOV_RANGE = [0.001, 179] as const;

export function createCamera(parent: Node, camera: Json): Camera {
  const projection = camera.get('type').choice({ perspective: 'perspective', orthographic: 'orthographic' } as const);
  const lens = camera.get(projection);
  const near = lens.get('znear').within(projection === 'perspective' ? TINY : 0, Infinity, TINY);
  const far = lens.get('zfar').number(Infinity);
  const range = { name: camera.name, projection, near, far: far > near ? far : Infinity };
  const shaped = (aspect: number): CameraOptions => (aspect > 0 && aspect < Infinity ? { fit: 'contain', aspect } : {});
  if (projection === 'orthographic') {
    const height = clamp(2 * Math.abs(lens.get('ymag').number()), TINY, 1e300);
    return new Camera(parent, { ...range, height, ...shaped((2 * Math.abs(lens.get('xmag').number(0))) / height) });
  }
  const fov = clamp(degreesOf(lens.get('yfov').number()), ...FOV_RANGE);
  return new Camera(parent, { ...range, fov, ...shaped(lens.get('aspectRatio').number(0)) });
}

export function createLight(parent: Node, light: Json): Light {
  const type = light.get('type').choice({ directional: 'directional', point: 'point', spot: 'spot' } as const);
  const shared = {
    name: light.name,
    color: light.get('color').color([1, 1, 1]),
    intensity: light.get('intensity').within(0, Infinity, 1),
  };
  if (type === 'directional') return new DirectionalLight(parent, shared);
  // Exporters write 0 for "no limit".
  const range = light.get('range').within(0, Infinity, 0) || Infinity;
  if (type === 'point') return new PointLight(parent, { ...shared, range });
  const angle = (key: string, fallback: number): number =>
    clamp(degreesOf(light.get('spot').get(key).number(fallback)), 0, 90);
  return new SpotLight(parent, {
    ...shared,
    range,
    innerAngle: angle('innerConeAngle', 0),
    outerAngle: angle('outerConeAngle', Math.PI / 4),
  });
}
