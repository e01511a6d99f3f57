/**
 * One mesh with shaders, from a description that both ninua and three.js can draw. In its variables, `{ components, values }` is a
 * DataArray and `{ image }` a Texture. Without a `shape`, the mesh is a square that a vertex shader can lay over the screen.
 */
import { Camera, DataArray, Material, Mesh, Scene, Shaders, Texture } from 'ninua';

export const OVER_THE_SCREEN = 'varying vec2 vUv; void main() { vUv = uv; gl_Position = vec4(position.xy, 0.0, 1.0); }';

function square(parent) {
  const positions = [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0];
  return new Mesh(parent, { positions, uvs: [0, 0, 1, 0, 1, 1, 0, 1], indices: [0, 1, 2, 0, 2, 3] });
}

export function shaderScene({
  shape = square,
  vertex = null,
  fragment = null,
  variables = {},
  material = {},
  lens = {},
}) {
  const scene = new Scene();
  const mesh = shape(scene);
  mesh.material = new Material(mesh, material);
  const shaders = new Shaders(mesh, { vertex, fragment });
  for (const [name, value] of Object.entries(variables)) {
    if (value.image) shaders.variables[name] = new Texture(shaders, value);
    else shaders.variables[name] = value.components ? new DataArray(shaders, value) : value;
  }
  mesh.shaders = shaders;
  const camera = new Camera(scene, { fov: 40, near: 0.1, far: 100, position: [0.6, 0.9, 2], ...lens }).lookAt([
    0, 0, 0,
  ]);
  return { scene, mesh, camera };
}

/** The same as plain data, for bench/pages/three-shaders.js. */
export function forThree(description) {
  const { scene, mesh, camera } = shaderScene(description);
  const arrays = ['positions', 'normals', 'tangents', 'uvs', 'uvs1', 'colors', 'indices'].filter((name) => mesh[name]);
  const { projection, fov, height, near, far } = camera;
  const data = {
    ...description,
    ...description.inThree,
    ...Object.fromEntries(arrays.map((name) => [name, Array.from(mesh[name].read())])),
    mode: mesh.mode,
    matrix: mesh.worldMatrix(),
    camera: { projection, fov, height, near, far, matrix: camera.worldMatrix() },
  };
  scene.destroy();
  return data;
}
