// Draws a splat file with Spark, with its defaults but for level of detail, which would leave splats out.
import { SparkRenderer, SplatMesh } from '@sparkjsdev/spark';
import * as THREE from 'three';

/** For each eye, the picture and the milliseconds from moving the camera to having its pixels. */
export async function draw({ file, yDown, side, fov, eyes, target }) {
  const renderer = new THREE.WebGLRenderer({ antialias: false, preserveDrawingBuffer: true });
  renderer.setSize(side, side);
  renderer.setClearColor('#808080');
  const [scene, camera] = [new THREE.Scene(), new THREE.PerspectiveCamera(fov, 1, 0.01, 100)];
  const spark = new SparkRenderer({ renderer, autoUpdate: false, enableLod: false });
  const splats = new SplatMesh({ url: `/corpus/${file}` });
  await splats.initialized;
  if (yDown) splats.rotation.x = Math.PI;
  scene.add(spark, splats);
  const [gl, pixels, frames] = [renderer.getContext(), new Uint8Array(side * side * 4), []];
  for (const eye of eyes) {
    const start = performance.now();
    camera.position.set(...eye);
    camera.lookAt(...target);
    for (const node of [scene, camera]) node.updateMatrixWorld();
    await spark.update({ scene, camera });
    renderer.render(scene, camera);
    gl.readPixels(0, 0, side, side, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    frames.push({ milliseconds: performance.now() - start, picture: renderer.domElement.toDataURL() });
  }
  return frames;
}
