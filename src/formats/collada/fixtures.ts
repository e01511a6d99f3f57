/** A file's cameras and lights. */
import { centerOf, sizeOf } from '../../math/bounds.js';
import { atan2, tan } from '../../math/elementary.js';
import { column } from '../../math/matrix.js';
import { length, subtract } from '../../math/vector.js';
import { Camera } from '../../scene/nodes/camera.js';
import type { Group } from '../../scene/nodes/group.js';
import { DirectionalLight } from '../../scene/nodes/lights/directional-light.js';
import { PointLight } from '../../scene/nodes/lights/point-light.js';
import { SpotLight } from '../../scene/nodes/lights/spot-light.js';
import { colorOf, within } from '../materials.js';
import type { XmlElement } from '../xml/xml.js';
import { worldMatrix } from './transforms.js';

const TINY = 1e-9;

export function createCamera(parent: Group, camera: XmlElement, metres: number): void {
  const optics = camera.child('optics', 'technique_common');
  const lens = optics?.child('perspective') ?? optics?.child('orthographic');
  if (!lens) return;
  const near = within((lens.number('znear') ?? 0) * metres, TINY, 1e30);
  const far = (lens.number('zfar') ?? Infinity) * metres;
  const shared = { name: camera.name, near, far: far > near ? far : Infinity };
  const isOrthographic = lens.tag === 'orthographic';
  // Half of the view's width and height: in perspective, at a distance of 1.
  const [across, up] = ['x', 'y'].map((axis) => {
    const stated = Math.abs(lens.number(axis + (isOrthographic ? 'mag' : 'fov')) ?? 0);
    return (isOrthographic ? stated * metres : tan(Math.min(stated, 179) / 2)) || undefined;
  });
  const stated = across && up ? across / up : lens.number('aspect_ratio') || 0;
  const aspect = stated > 0 ? within(stated, TINY, 1 / TINY) : 1;
  const fit = stated > 0 ? 'contain' : across ? 'width' : 'height';
  const half = up ?? (across ?? (isOrthographic ? metres : tan(45 / 2))) / aspect;
  const view = isOrthographic
    ? ({ projection: 'orthographic', height: within(2 * half, TINY, 1e30) } as const)
    : { fov: within(2 * atan2(half, 1), 0.001, 179) };
  new Camera(parent, { ...shared, ...view, fit, aspect });
}

export interface LightUse {
  readonly parent: Group;
  readonly node: XmlElement;
  readonly light: XmlElement;
}

/**
 * COLLADA's lights have no unit, and usually no falloff. Each is made as bright as it would be at the middle of the
 * model, where white gives 1 lux. Ambient lights are left to the environment.
 */
export function createLights(uses: readonly LightUse[], root: Group, metres: number): void {
  const bounds = uses.length > 0 ? root.bounds : null;
  for (const { parent, node, light } of uses) {
    const kind = light
      .child('technique_common')
      ?.children.find(({ tag }) => ['directional', 'point', 'spot'].includes(tag));
    if (!kind) continue;
    const stated = colorOf(kind.child('color')?.numbers(3) ?? [1], 'linear', 1e30);
    const strength = Math.max(...stated, TINY);
    const shared = { name: light.name, color: stated.map((part) => part / strength) };
    if (kind.tag === 'directional') {
      new DirectionalLight(parent, { ...shared, intensity: Math.min(strength, 1) });
      continue;
    }
    const distance = bounds
      ? Math.max(length(subtract(column(worldMatrix(node), 3), centerOf(bounds))), length(sizeOf(bounds)) / 4)
      : 1;
    const [constant, linear, quadratic] = ['constant', 'linear', 'quadratic'].map((term) =>
      kind.number(`${term}_attenuation`),
    );
    const lux = within(strength / ((constant ?? 1) + ((linear ?? 0) + (quadratic ?? 0) * distance) * distance), 0, 1);
    const intensity = within(lux * (distance * metres) * (distance * metres), 0, 1e30);
    const outerAngle = within((kind.number('falloff_angle') ?? 180) / 2, 0, 90);
    const innerAngle = outerAngle * ((kind.number('falloff_exponent') ?? 0) > 1 ? 0 : 0.85);
    if (kind.tag === 'point') new PointLight(parent, { ...shared, intensity });
    else new SpotLight(parent, { ...shared, intensity, innerAngle, outerAngle });
  }
}
