/** three.js's lights as ninua's. Both measure them in the same units. */
import * as THREE from 'three';
import {
  AmbientLight,
  DirectionalLight,
  HemisphereLight,
  type Light,
  type Node,
  PointLight,
  type RectLight,
  SpotLight,
} from '../../index.js';
import type { Output } from '../context.js';
import { colorOf } from '../materials/materials.js';
import type { NodeCache, Settings } from '../node-cache.js';
import { about, unsupported } from '../unsupported.js';

const KINDS: [flag: string, type: new (parent: Node) => Light][] = [
  ['isAmbientLight', AmbientLight],
  ['isHemisphereLight', HemisphereLight],
  ['isDirectionalLight', DirectionalLight],
  ['isPointLight', PointLight],
  ['isSpotLight', SpotLight],
];

const positionOf = (object: THREE.Object3D): THREE.Vector3 =>
  new THREE.Vector3().setFromMatrixPosition(object.matrixWorld);

export function castsShadow(light: THREE.Light, output: Output): boolean {
  return output.shadows && light.castShadow && Boolean((light as Partial<THREE.PointLight>).shadow);
}

/** Towards a light from its target. For a hemisphere light it is the way to the sky. */
export function directionOf(light: THREE.Light): THREE.Vector3 {
  const { target } = light as Partial<THREE.DirectionalLight>;
  return (target ? positionOf(light).sub(positionOf(target)) : positionOf(light)).normalize();
}

function settingsOf(light: THREE.Light, output: Output): Settings<SpotLight & HemisphereLight> {
  const {
    distance,
    decay,
    angle,
    penumbra = 0,
    groundColor,
    map,
    shadow,
  } = light as Partial<THREE.SpotLight> & { groundColor?: THREE.Color };
  if (map) unsupported("a spot light's map");
  if (light.intensity < 0) unsupported('a negative intensity');
  const direction = directionOf(light);
  const own = groundColor ? new THREE.Vector3(0, 1, 0) : new THREE.Vector3(0, 0, 1);
  const outerAngle = angle === undefined ? undefined : THREE.MathUtils.clamp(THREE.MathUtils.radToDeg(angle), 0, 90);
  return {
    color: colorOf(light.color),
    intensity: light.intensity,
    position: positionOf(light).toArray(),
    quaternion: new THREE.Quaternion().setFromUnitVectors(own, direction).toArray(),
    castShadow: castsShadow(light, output),
    ...(shadow && { shadowIntensity: THREE.MathUtils.clamp(shadow.intensity, 0, 1) }),
    ...(groundColor && { groundColor: colorOf(groundColor) }),
    ...(decay !== undefined && { range: distance || Infinity, decay }),
    ...(outerAngle !== undefined && { outerAngle, innerAngle: outerAngle * THREE.MathUtils.clamp(1 - penumbra, 0, 1) }),
  };
}

function rectLightOf(light: THREE.RectAreaLight): RectLight {
  const turn = new THREE.Matrix4().extractRotation(light.matrixWorld);
  return {
    radiance: colorOf(light.color, light.intensity),
    position: positionOf(light).toArray(),
    halfWidth: new THREE.Vector3(light.width / 2, 0, 0).applyMatrix4(turn).toArray(),
    halfHeight: new THREE.Vector3(0, light.height / 2, 0).applyMatrix4(turn).toArray(),
  };
}

/** Gives `nodes` a light for each, in order, and returns the rectangular ones, which are not nodes. */
export function followLights(lights: readonly THREE.Light[], nodes: NodeCache, output: Output): RectLight[] {
  const rectangular: RectLight[] = [];
  // Shaders count on the order of the nodes, so all are made again when any light comes, goes or changes places.
  const key = lights.map(({ id }) => id).join();
  for (const light of lights) {
    try {
      if ('isRectAreaLight' in light) {
        rectangular.push(rectLightOf(light as THREE.RectAreaLight));
        continue;
      }
      const [, type] = KINDS.find(([flag]) => flag in light) ?? unsupported('this kind of light');
      nodes.following(
        light,
        key,
        (parent) => new type(parent),
        () => settingsOf(light, output),
      );
    } catch (error) {
      throw about(light, error);
    }
  }
  return rectangular;
}
