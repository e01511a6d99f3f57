/** Equirectangular and cube textures as environments. */
import * as THREE from 'three';
import { Environment } from '../../index.js';
import type { NodeCache } from '../node-cache.js';
import { unsupported } from '../unsupported.js';
import { imageVersion, isFlipped, isReady, lightReader, readPixels } from './images.js';
import { fromCube, type Panorama } from './panorama.js';

const EQUIRECTANGULAR: number[] = [THREE.EquirectangularReflectionMapping, THREE.EquirectangularRefractionMapping];
/** A cube becomes a panorama with twice as many pixels around its horizon, within these. */
const [NARROWEST, WIDEST] = [1024, 4096];

/** What `PMREMGenerator` has made. Each has a scene of its own, so that it is freed with its texture. */
export const generated = new WeakMap<THREE.Texture, Environment>();

const isCube = (texture: THREE.Texture): texture is THREE.CubeTexture => 'isCubeTexture' in texture;

/** Whether a texture surrounds the scene, and is not a flat picture. */
export function isSurrounding(texture: THREE.Texture): boolean {
  return generated.has(texture) || isCube(texture) || EQUIRECTANGULAR.includes(texture.mapping);
}

function lightOf(picture: object, texture: THREE.Texture, bottomFirst: boolean): Panorama {
  const source = readPixels(picture, texture);
  const { width, height, channels, data } = source;
  const [read, pixels] = [lightReader(source, texture), new Float32Array(width * height * 3)];
  for (let row = 0, at = 0; row < height; row++) {
    let from = (bottomFirst ? height - 1 - row : row) * width * channels;
    for (let column = 0; column < width; column++, from += channels, at += 3)
      for (let channel = 0; channel < 3 && channel < channels; channel++)
        pixels[at + channel] = read(data[from + channel]);
  }
  return { width, height, pixels };
}

/** Undefined while it is still loading. */
export function panoramaOf(texture: THREE.Texture): Panorama | undefined {
  if (!isReady(texture)) return undefined;
  if (!isCube(texture)) return lightOf(texture.image as object, texture, !isFlipped(texture.image, texture));
  const faces = (texture.images as (object | THREE.DataTexture)[]).map((face) => {
    const picture = 'isDataTexture' in face ? face.image : face;
    return lightOf(picture, texture, isFlipped(picture, texture));
  });
  return fromCube(faces, THREE.MathUtils.clamp(8 * faces[0].width, NARROWEST, WIDEST));
}

/** Null while it is still loading. */
export function environmentOf(resources: NodeCache, texture: THREE.Texture | null | undefined): Environment | null {
  if (!texture) return null;
  const made = generated.get(texture);
  if (made) return made;
  if (!isReady(texture)) return null;
  if (!isSurrounding(texture))
    unsupported('an environment map with UV mapping', 'set its mapping to EquirectangularReflectionMapping');
  const version = [imageVersion(texture), texture.flipY, texture.colorSpace];
  return resources.versioned(
    texture,
    'environment',
    version,
    () => new Environment(resources.parent, panoramaOf(texture) as Panorama),
  );
}

/** Older releases undo a turn by negating its angles, which differs about more than one axis. */
const NEGATES_ANGLES = THREE.ShaderChunk.envmap_fragment.includes('flipEnvMap');

/** Takes a direction in the world to where the texture is read. three.js shows a cube of images mirrored. */
export function lookupMatrix(texture: THREE.Texture, rotation: THREE.Euler): THREE.Matrix3 {
  const { x, y, z, order } = rotation;
  const turn = new THREE.Matrix4().makeRotationFromEuler(
    NEGATES_ANGLES ? new THREE.Euler(-x, -y, -z, order) : rotation,
  );
  const matrix = new THREE.Matrix3().setFromMatrix4(NEGATES_ANGLES ? turn : turn.transpose());
  return isCube(texture) ? matrix.premultiply(new THREE.Matrix3().makeScale(-1, 1)) : matrix;
}

/** Since r183 or so, the scene's environment lights the Lambert and Phong materials too. */
const LIGHTS_CLASSIC_MATERIALS = THREE.ShaderChunk.lights_fragment_maps.includes('LAMBERT');

/** The environment that lights a material diffusely and by roughness, if any does. */
export function imageLightOf(
  material: THREE.Material,
  scene: THREE.Scene,
): { texture: THREE.Texture; intensity: number; rotation: THREE.Euler } | undefined {
  const { envMap, envMapIntensity, envMapRotation } = material as THREE.MeshStandardMaterial;
  const isStandard = 'isMeshStandardMaterial' in material;
  if (envMap) return isStandard ? { texture: envMap, intensity: envMapIntensity, rotation: envMapRotation } : undefined;
  const isClassic = 'isMeshLambertMaterial' in material || 'isMeshPhongMaterial' in material;
  if (!scene.environment || !(isStandard || (isClassic && LIGHTS_CLASSIC_MATERIALS))) return undefined;
  return { texture: scene.environment, intensity: scene.environmentIntensity, rotation: scene.environmentRotation };
}
