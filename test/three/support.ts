import { NinuaRenderer } from 'ninua/three';
import * as THREE from 'three';
import { onTestFinished } from 'vitest';

/** A renderer of 32x32 that looks along -Z at the square from -1 to 1. */
export function setUp(parameters = {}) {
  const renderer = new NinuaRenderer(parameters);
  renderer.setSize(32, 32);
  onTestFinished(() => renderer.dispose());
  const [scene, camera] = [new THREE.Scene(), new THREE.OrthographicCamera(-1, 1, 1, -1, 0.1, 10)];
  camera.position.z = 5;
  const draw = async () => {
    await renderer.render(scene, camera);
    return Buffer.from((await renderer.readPixels()).pixels);
  };
  /** Draws, and gives the red, green and blue at a place in the scene. */
  const colorAt = async (x = 0, y = 0) => {
    const at = (Math.floor(16 - 16 * y) * 32 + Math.floor(16 + 16 * x)) * 4;
    return [...(await draw()).subarray(at, at + 3)];
  };
  return { renderer, scene, camera, draw, colorAt };
}

export const square = (settings = {}, size = 1) =>
  new THREE.Mesh(new THREE.PlaneGeometry(size, size), new THREE.MeshBasicMaterial(settings));

export const texel = (...rgba) =>
  Object.assign(new THREE.DataTexture(Uint8Array.from(rgba), 1, 1), { needsUpdate: true });

export const [BLACK, RED, GREEN, BLUE, WHITE] = [
  [0, 0, 0],
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 255],
];
