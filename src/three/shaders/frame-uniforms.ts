/** The lights and fog of a frame, as three.js's shaders take them: in the camera's space. */
import * as THREE from 'three';
import type { Context } from '../context.js';
import { castsShadow, directionOf } from '../mirror/lights.js';
import { unsupported } from '../unsupported.js';

/** As many as `lightVisibility` has. */
const MOST_SHADOWS = 8;

export interface LightUniforms {
  readonly uniforms: Record<string, unknown>;
  readonly counts: Record<string, number>;
  readonly shadows: Record<string, number[]>;
}

export const NO_LIGHTS: LightUniforms = {
  uniforms: {},
  counts: Object.fromEntries(
    [
      ...['SUN', 'DIR', 'POINT', 'SPOT'].flatMap((kind) => [`${kind}_LIGHTS`, `${kind}_LIGHT_SHADOWS`]),
      ...['HEMI_LIGHTS', 'RECT_AREA_LIGHTS', 'LIGHT_PROBE_GRIDS', 'CLIPPING_PLANES'],
      ...['SPOT_LIGHT_MAPS', 'SPOT_LIGHT_COORDS', 'SPOT_LIGHT_SHADOWS_WITH_MAPS'],
    ].map((name) => [`NUM_${name}`, 0]),
  ),
  shadows: {},
};

const cosine = (angle: number): number => new THREE.Vector2(1, 0).rotateAround(new THREE.Vector2(), angle).x;

export function lightUniforms({ lights, camera, output }: Context): LightUniforms {
  const ambientLightColor = new THREE.Color(0);
  const lists: Record<string, object[]> = { directional: [], point: [], spot: [], hemisphere: [] };
  const shadows: Record<string, number[]> = { directional: [], point: [], spot: [] };
  const strengths: Record<string, object[]> = { directional: [], point: [], spot: [] };
  for (const [number, light] of lights.entries()) {
    const color = light.color.clone().multiplyScalar(light.intensity);
    if ('isAmbientLight' in light) ambientLightColor.add(color);
    const kind = Object.keys(lists).find((name) => `is${name[0].toUpperCase()}${name.slice(1)}Light` in light);
    if (!kind) continue;
    const {
      distance,
      decay,
      angle = 0,
      penumbra = 0,
      groundColor,
      shadow,
    } = light as THREE.SpotLight & { groundColor?: THREE.Color };
    lists[kind].push({
      color,
      skyColor: color,
      groundColor: groundColor?.clone().multiplyScalar(light.intensity),
      position: new THREE.Vector3().setFromMatrixPosition(light.matrixWorld).applyMatrix4(camera.matrixWorldInverse),
      direction: directionOf(light).transformDirection(camera.matrixWorldInverse),
      distance,
      decay,
      coneCos: cosine(angle),
      penumbraCos: cosine(angle * (1 - penumbra)),
    });
    if (!castsShadow(light, output)) continue;
    if (number >= MOST_SHADOWS) unsupported(`more than ${MOST_SHADOWS} shadows on this material`);
    shadows[kind].push(number);
    strengths[kind].push({ shadowIntensity: shadow.intensity });
  }
  const counts: Record<string, number> = { ...NO_LIGHTS.counts, NUM_HEMI_LIGHTS: lists.hemisphere.length };
  const uniforms: Record<string, unknown> = { ambientLightColor, hemisphereLights: lists.hemisphere };
  for (const [kind, short] of Object.entries({ directional: 'DIR', point: 'POINT', spot: 'SPOT' })) {
    Object.assign(counts, {
      [`NUM_${short}_LIGHTS`]: lists[kind].length,
      [`NUM_${short}_LIGHT_SHADOWS`]: shadows[kind].length,
    });
    Object.assign(uniforms, { [`${kind}Lights`]: lists[kind], [`${kind}LightShadows`]: strengths[kind] });
  }
  return { uniforms, counts, shadows };
}

/** Fog is mixed in after the colour is encoded. */
export function fogUniforms({ scene: { fog }, output }: Context): Record<string, unknown> {
  if (!fog) return {};
  const { near, far, density } = fog as THREE.Fog & THREE.FogExp2;
  const fogColor = output.srgb && !output.captured ? fog.color.clone().convertLinearToSRGB() : fog.color;
  return { fogColor, fogNear: near, fogFar: far, fogDensity: density };
}
