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
  type ShadowMap,
  SpotLight,
} from '../../index.js';
import type { Context, Output } from '../context.js';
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

/** The variances, in square texels, of a bilinear lookup and of ninua's filter. A disc's is a quarter of its radius squared. */
const [BILINEAR_VARIANCE, FILTER_VARIANCE] = [1 / 6, 2 / 3];

/** ninua's filter has one width in texels, so the map gets the size at which its edges are as soft as three.js's. */
function shadowMapOf(light: THREE.Light, shadow: THREE.LightShadow, { shadowType }: Output): ShadowMap {
  const isCube = 'isPointLight' in light;
  const { near, far, left = 0, right = 0, bottom = 0, top = 0, zoom } = shadow.camera as THREE.OrthographicCamera;
  const radius = shadowType === THREE.BasicShadowMap ? 0 : shadow.radius / (isCube ? 2 : 1);
  const texels = Math.max(shadow.mapSize.x, shadow.mapSize.y);
  const size = texels * Math.sqrt(FILTER_VARIANCE / (BILINEAR_VARIANCE + (radius * radius) / 4));
  const zoomed = (low: number, high: number): number[] =>
    [-1, 1].map((way) => (low + high + (way * (high - low)) / zoom) / 2);
  return {
    size: THREE.MathUtils.clamp(size, 16, isCube ? 2048 : 4096),
    near,
    far: Math.min((light as Partial<THREE.PointLight>).distance || far, 1e30),
    // A whole texel of a map that is coarser than the program's would let light in under whatever stands on a floor.
    normalOffset: Math.min(size / texels, 1),
    window: [...zoomed(left, right), ...zoomed(bottom, top)],
  };
}

/** A hemisphere light has its sky along +Y. The others shine along -Z, and turn about that as their shadow's camera does. */
function turnOf(light: THREE.Light): THREE.Quaternion {
  const [direction, turn] = [directionOf(light), new THREE.Quaternion()];
  if ('isHemisphereLight' in light) return turn.setFromUnitVectors(new THREE.Vector3(0, 1, 0), direction);
  const { up } = (light as Partial<THREE.SpotLight>).shadow?.camera ?? light;
  return turn.setFromRotationMatrix(new THREE.Matrix4().lookAt(direction, new THREE.Vector3(), up));
}

function settingsOf(light: THREE.Light, { output, portable }: Context): Settings<SpotLight & HemisphereLight> {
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
  const outerAngle = angle === undefined ? undefined : THREE.MathUtils.clamp(THREE.MathUtils.radToDeg(angle), 0, 90);
  return {
    color: colorOf(light.color),
    intensity: light.intensity,
    position: positionOf(light).toArray(),
    quaternion: turnOf(light).toArray(),
    castShadow: castsShadow(light, output),
    ...(shadow && { shadowIntensity: THREE.MathUtils.clamp(shadow.intensity, 0, 1) }),
    ...(shadow && !portable && { shadowMap: shadowMapOf(light, shadow, output) }),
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
export function followLights(nodes: NodeCache, context: Context): RectLight[] {
  const { lights } = context;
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
        () => settingsOf(light, context),
      );
    } catch (error) {
      throw about(light, error);
    }
  }
  return rectangular;
}
