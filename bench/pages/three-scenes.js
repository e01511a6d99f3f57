// Scenes for timing `NinuaRenderer` beside `WebGLRenderer`. They run unchanged in Node and in Chromium.
import * as THREE from 'three';

function stage(renderer, width, height, distance) {
  renderer.setSize(width, height);
  const sun = new THREE.DirectionalLight('white', 2.5);
  sun.position.set(1, 3, 2);
  const scene = new THREE.Scene().add(sun, new THREE.AmbientLight('white', 0.5));
  scene.background = new THREE.Color('whitesmoke');
  const camera = new THREE.PerspectiveCamera(45, width / height, 0.1, 1000);
  camera.position.z = distance;
  return { scene, camera };
}

/** Each scene returns a function that draws the frame of a given number. */
export function litCube(renderer) {
  const { scene, camera } = stage(renderer, 800, 600, 3);
  const cube = new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial({ color: 'tomato' }));
  cube.rotation.set(0.5, 0.7, 0);
  scene.add(cube);
  return () => renderer.render(scene, camera);
}

export function movingMeshes(renderer, { colors }) {
  const { scene, camera } = stage(renderer, 1280, 720, 90);
  const geometry = new THREE.BoxGeometry();
  const materials = Array.from(
    { length: colors },
    (_, index) => new THREE.MeshStandardMaterial({ color: new THREE.Color().setHSL(index / colors, 0.8, 0.5) }),
  );
  const meshes = Array.from({ length: 5000 }, (_, index) => new THREE.Mesh(geometry, materials[index % colors]));
  scene.add(...meshes);
  return (frame) => {
    for (const [index, { position, rotation }] of meshes.entries()) {
      position.set(
        50 * Math.sin(index * 1.1 + frame / 50),
        28 * Math.sin(index * 2.3 + frame / 70),
        15 * Math.sin(index * 0.7),
      );
      rotation.set(index + frame / 10, index * 2, 0);
    }
    return renderer.render(scene, camera);
  };
}

/** In Chromium: draws `frames` frames, reading each back, and returns their times and the last picture. */
export function inWebGl({ scene, frames = 0, ...settings }) {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  const [draw, gl] = [{ litCube, movingMeshes }[scene](renderer, settings), renderer.getContext()];
  const { width, height } = renderer.domElement;
  const pixels = new Uint8Array(width * height * 4);
  const times = Array.from({ length: frames }, (_, frame) => {
    const start = performance.now();
    draw(frame);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return performance.now() - start;
  });
  if (frames === 0) draw();
  const name = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  return { times, name, picture: renderer.domElement.toDataURL() };
}
