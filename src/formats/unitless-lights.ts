import { centerOf, sizeOf } from '../math/bounds.js';
import { length, subtract, type Vector3 } from '../math/vector.js';
import type { Group } from '../scene/nodes/group.js';
import { DirectionalLight } from '../scene/nodes/lights/directional-light.js';
import type { LightOptions } from '../scene/nodes/lights/light.js';
import { PointLight } from '../scene/nodes/lights/point-light.js';
import { SpotLight, type SpotLightOptions } from '../scene/nodes/lights/spot-light.js';
import { colorOf, within } from './materials.js';

export interface UnitlessLight {
  readonly parent: Group;
  readonly kind: 'directional' | 'point' | 'spot';
  /** In the space of the file's root. */
  readonly position: Vector3;
  /** Its colour times its strength. */
  readonly color: ArrayLike<number>;
  /** What its strength is divided by at a distance. */
  attenuation?(distance: number): number;
  readonly options: LightOptions;
  readonly cone: Pick<SpotLightOptions, 'innerAngle' | 'outerAngle'>;
}

/**
 * Lights that have no unit, and usually no falloff. Each is made as bright as it would be at the middle of the
 * model, where white gives 1 lux.
 */
export function createUnitlessLights(lights: readonly UnitlessLight[], root: Group, metres: number): void {
  const bounds = lights.length > 0 ? root.bounds : null;
  for (const { parent, kind, position, color, attenuation, options, cone } of lights) {
    const stated = colorOf(color, 'linear', 1e30);
    const strength = Math.max(...stated, 1e-9);
    const shared = { ...options, color: stated.map((part) => part / strength) };
    if (kind === 'directional') {
      new DirectionalLight(parent, { ...shared, intensity: Math.min(strength, 1) });
      continue;
    }
    const distance = bounds ? Math.max(length(subtract(position, centerOf(bounds))), length(sizeOf(bounds)) / 4) : 1;
    const lux = within(strength / (attenuation?.(distance) ?? 1), 0, 1);
    const intensity = within(lux * (distance * metres) * (distance * metres), 0, 1e30);
    if (kind === 'point') new PointLight(parent, { ...shared, intensity });
    else new SpotLight(parent, { ...shared, ...cone, intensity });
  }
}
