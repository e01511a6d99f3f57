/** A scene's background, when it is a texture: all around, as ninua's sky, or flat, as a mesh drawn first. */
import * as THREE from 'three';
import type { Environment, WebGlSky } from '../../index.js';
import type { Context } from '../context.js';
import { environmentOf, isSurrounding, lookupMatrix } from '../materials/environments.js';
import { uvMatrixOf } from '../materials/textures.js';
import type { Drawable } from './render-list.js';

function textureBehind({ background }: THREE.Scene): THREE.Texture | undefined {
  return background && 'isTexture' in background ? background : undefined;
}

/** three.js tone maps only a background that holds linear light. */
const isToneMapped = (texture: THREE.Texture, { output }: Context): boolean =>
  output.captured || texture.colorSpace !== THREE.SRGBColorSpace;

export function skyOf(context: Context): { environment: Environment; sky: WebGlSky } | undefined {
  const { scene, resources } = context;
  const texture = textureBehind(scene);
  const environment = texture && isSurrounding(texture) && environmentOf(resources, texture);
  if (!environment) return undefined;
  const blur = THREE.MathUtils.clamp(scene.backgroundBlurriness, 0, 1);
  const matrix = lookupMatrix(texture, scene.backgroundRotation).elements;
  return {
    environment,
    sky: { blur, matrix, intensity: scene.backgroundIntensity, toneMapped: blur > 0 || isToneMapped(texture, context) },
  };
}

export class FlatBackground {
  private readonly mesh = new THREE.Mesh(
    new THREE.PlaneGeometry(2, 2),
    new THREE.ShaderMaterial({
      name: 'background',
      vertexShader: THREE.ShaderLib.background.vertexShader,
      fragmentShader: THREE.ShaderLib.background.fragmentShader,
      depthTest: false,
      depthWrite: false,
      allowOverride: false,
    }),
  );

  drawableFor(context: Context): Drawable | undefined {
    const { scene } = context;
    const texture = textureBehind(scene);
    if (!texture || isSurrounding(texture)) return undefined;
    const { material } = this.mesh;
    material.toneMapped = isToneMapped(texture, context);
    material.uniforms = {
      t2D: { value: texture },
      uvTransform: { value: uvMatrixOf(texture) },
      backgroundIntensity: { value: scene.backgroundIntensity },
    };
    return this.mesh;
  }
}
