// Runs in Chromium: three.js as the peer for speed, and as an independent renderer for tests.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';

export async function setUp({ model, env, width, height, eye, target, animation, time }) {
  const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
  renderer.setSize(width, height);
  renderer.toneMapping = THREE.NeutralToneMapping;
  const scene = new THREE.Scene();
  scene.environment = await new HDRLoader().loadAsync(`/corpus/${env}`);
  scene.environment.mapping = THREE.EquirectangularReflectionMapping;
  const gltf = await new GLTFLoader().loadAsync(`/corpus/${model}`);
  scene.add(gltf.scene);
  if (animation !== undefined) {
    const mixer = new THREE.AnimationMixer(gltf.scene);
    mixer.clipAction(gltf.animations[animation]).play();
    mixer.setTime(time);
  }

  const distance = new THREE.Vector3(...eye).distanceTo(new THREE.Vector3(...target));
  const camera = new THREE.PerspectiveCamera(45, width / height, distance / 100, distance * 100);
  camera.position.set(...eye);
  camera.lookAt(...target);
  const gl = renderer.getContext();
  const name = gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info').UNMASKED_RENDERER_WEBGL);
  return { renderer, scene, camera, name };
}

/** Draws `frames` frames, reading each back, and returns their times and the last picture. */
export async function drawModel({ frames = 1, ...view }) {
  const { renderer, scene, camera, name } = await setUp(view);
  const [{ width, height }, gl] = [view, renderer.getContext()];
  const pixels = new Uint8Array(width * height * 4);
  const times = [];
  for (let frame = 0; frame < frames; frame++) {
    const start = performance.now();
    renderer.render(scene, camera);
    gl.readPixels(0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    times.push(performance.now() - start);
  }
  const picture = renderer.domElement.toDataURL();
  renderer.dispose();
  renderer.forceContextLoss();
  return { times, name, picture };
}
