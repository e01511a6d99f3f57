// What the comparison scenes share. Each scene is a function of `{ renderer, PMREMGenerator, corpus }` that draws one
// picture, and runs unchanged in Chromium and in Node.
import * as THREE from 'three';

/** A scene with a camera that looks at the origin. `draw` adds its arguments and renders. */
export function stage(renderer, { eye = [0, 1.5, 5], background = 0x30343c, lit = true } = {}) {
  const scene = new THREE.Scene();
  if (background !== null) scene.background = new THREE.Color(background);
  const camera = new THREE.PerspectiveCamera(45, 4 / 3, 0.1, 100);
  camera.position.set(...eye);
  camera.lookAt(0, 0, 0);
  const sun = new THREE.DirectionalLight(0xffffff, 2.2);
  sun.position.set(3, 5, 4);
  if (lit) scene.add(sun, new THREE.AmbientLight(0xffffff, 0.6));
  const draw = (...objects) => {
    for (const object of objects.flat()) scene.add(object);
    renderer.render(scene, camera);
  };
  return { scene, camera, sun, draw };
}

export function at(object, x, y = 0, z = 0) {
  object.position.set(x, y, z);
  return object;
}

export const knot = (size = 0.5) => new THREE.TorusKnotGeometry(size, size * 0.35, 96, 16);
export const ball = (radius = 0.7) => new THREE.SphereGeometry(radius, 48, 24);

/** One mesh for each material, side by side. */
export function row(geometry, materials, spacing = 1.7, y = 0) {
  return materials.map((material, index) =>
    at(new THREE.Mesh(geometry, material), (index - (materials.length - 1) / 2) * spacing, y),
  );
}

export function floor(material = new THREE.MeshStandardMaterial({ color: 0xaaaaaa }), size = 9) {
  const mesh = at(new THREE.Mesh(new THREE.PlaneGeometry(size, size), material), 0, -1);
  mesh.rotation.x = -Math.PI / 2;
  mesh.receiveShadow = true;
  return mesh;
}

export function casting(...objects) {
  for (const object of objects.flat()) object.castShadow = true;
  return objects.flat();
}

export function random(seed = 1) {
  let state = seed;
  return () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
}

/** A texture from a function of u and v that gives red, green, blue and perhaps alpha, from 0 to 1. */
export function painted(paint, settings = {}, size = 128) {
  const data = new Uint8Array(size * size * 4);
  for (let index = 0; index < size * size; index++) {
    const [red, green, blue, alpha = 1] = paint(((index % size) + 0.5) / size, (Math.floor(index / size) + 0.5) / size);
    data.set(
      [red, green, blue, alpha].map((value) => Math.round(255 * value)),
      index * 4,
    );
  }
  const texture = new THREE.DataTexture(data, size, size);
  const smooth = { magFilter: THREE.LinearFilter, minFilter: THREE.LinearMipmapLinearFilter, generateMipmaps: true };
  return Object.assign(texture, {
    ...smooth,
    wrapS: THREE.RepeatWrapping,
    wrapT: THREE.RepeatWrapping,
    ...settings,
    needsUpdate: true,
  });
}

export const SRGB = { colorSpace: THREE.SRGBColorSpace };
const isDark = (u, v, count) => (Math.floor(u * count) + Math.floor(v * count)) % 2;
/** Every corner differs, so a flip or a turn shows. */
export const checks = (settings = SRGB) =>
  painted((u, v) => (isDark(u, v, 6) ? [u, v, 0.2] : [1, 1 - v * 0.5, 1 - u]), settings);
export const greyChecks = (low = 0) => painted((u, v) => new Array(3).fill(isDark(u, v, 6) ? low : 1));
export const disc = () =>
  painted((u, v) => [1, 1, 1, Math.max(0, Math.min(1, 4 - 8 * Math.hypot(u - 0.5, v - 0.5)))], SRGB);
export const waves = () =>
  painted((u, v) => new Array(3).fill(0.5 + 0.5 * Math.sin(u * 8 * Math.PI) * Math.sin(v * 6 * Math.PI)));
export const ripples = () =>
  painted((u, v) =>
    new THREE.Vector3(0.6 * Math.sin(u * 8 * Math.PI), 0.6 * Math.sin(v * 6 * Math.PI), 1)
      .normalize()
      .multiplyScalar(0.5)
      .addScalar(0.5)
      .toArray(),
  );

export function cubeTexture() {
  const tints = [
    [1, 0.3, 0.3],
    [0.3, 1, 1],
    [0.6, 0.8, 1],
    [0.5, 0.4, 0.2],
    [0.3, 0.3, 1],
    [1, 1, 0.3],
  ];
  const faces = tints.map((tint) =>
    painted((u, v) => tint.map((part) => part * (u < 0.3 && v < 0.6 ? 0.3 : 0.6 + 0.4 * u))),
  );
  return Object.assign(new THREE.CubeTexture(faces), SRGB, { needsUpdate: true });
}

export async function panorama(corpus, name = 'spruit_sunrise_1k_HDR.hdr') {
  const { HDRLoader } = await import('three/addons/loaders/HDRLoader.js');
  const texture = await new HDRLoader().loadAsync(`${corpus}/fidelity/environments/${name}`);
  texture.mapping = THREE.EquirectangularReflectionMapping;
  return texture;
}
