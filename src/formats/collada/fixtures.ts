import { atan2, tan } from '../../math/elementary.js';
import { column } from '../../math/matrix.js';
import { Camera } from '../../scene/nodes/camera.js';
import type { Group } from '../../scene/nodes/group.js';
import { within } from '../materials.js';
import { createUnitlessLights, type UnitlessLight } from '../unitless-lights.js';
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

/** Ambient lights are left to the environment. */
export function createLights(uses: readonly LightUse[], root: Group, metres: number): void {
  const lights = uses.flatMap(({ parent, node, light }): UnitlessLight[] => {
    const kind = light
      .child('technique_common')
      ?.children.find(({ tag }) => ['directional', 'point', 'spot'].includes(tag));
    if (!kind) return [];
    const [constant = 1, linear = 0, quadratic = 0] = ['constant', 'linear', 'quadratic'].map((term) =>
      kind.number(`${term}_attenuation`),
    );
    const outerAngle = within((kind.number('falloff_angle') ?? 180) / 2, 0, 90);
    const innerAngle = outerAngle * ((kind.number('falloff_exponent') ?? 0) > 1 ? 0 : 0.85);
    return [
      {
        parent,
        kind: kind.tag as UnitlessLight['kind'],
        position: column(worldMatrix(node), 3),
        color: kind.child('color')?.numbers(3) ?? [1],
        attenuation: (distance) => constant + (linear + quadratic * distance) * distance,
        options: { name: light.name },
        cone: { innerAngle, outerAngle },
      },
    ];
  });
  createUnitlessLights(lights, root, metres);
}
