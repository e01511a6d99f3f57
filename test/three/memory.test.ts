import { expect, it } from 'vitest';
import { runScript, WITH_GC } from '../support/command.js';

const soak = (disposes) => `import { memoryUsage } from 'ninua';
  import { NinuaRenderer } from 'ninua/three';
  import * as THREE from 'three';

  const renderer = new NinuaRenderer();
  renderer.setSize(16, 16);
  const [scene, camera] = [new THREE.Scene().add(new THREE.AmbientLight()), new THREE.PerspectiveCamera()];
  camera.position.z = 3;
  const kept = new THREE.BoxGeometry();

  async function frames(count) {
    for (let frame = 0; frame < count; frame++) {
      const map = new THREE.DataTexture(new Uint8Array(32 * 32 * 4).fill(frame), 32, 32);
      map.needsUpdate = true;
      const ball = new THREE.Mesh(new THREE.SphereGeometry(1, 8, 4 + (frame % 4)), new THREE.MeshStandardMaterial({ map }));
      const box = new THREE.Mesh(kept, new THREE.ShaderMaterial());
      const herd = new THREE.InstancedMesh(kept, ball.material, 3);
      await renderer.render(scene.add(ball, box, herd), camera);
      scene.remove(ball, box, herd);
      if (${disposes}) for (const owned of [map, ball.geometry, ball.material, box.material, herd]) owned.dispose();
    }
    // Garbage that waits for a finalizer adds to single readings, so the lowest counts, which a leak raises too.
    let script = Infinity;
    for (let round = 0; round < 12; round++) {
      await new Promise((resolve) => setTimeout(resolve, 20, gc()));
      const { heapUsed, arrayBuffers } = process.memoryUsage();
      script = Math.min(script, heapUsed + arrayBuffers);
    }
    return { engine: memoryUsage().bytes, script };
  }
  console.log(JSON.stringify([await frames(400), await frames(1600)]));`;

it.each([
  ['disposes of', true],
  ['only drops', false],
])('has flat memory over 2,000 frames of a program that %s its meshes, materials and textures', (_, disposes) => {
  const { stdout, stderr } = runScript(soak(disposes), WITH_GC);
  expect(stderr).toBe('');
  const [early, late] = JSON.parse(stdout);
  expect(late.engine).toBe(early.engine);
  // Compiled code and hash tables come and go by up to 2 MB. Keeping only the textures' pixels would add 6.5.
  expect(late.script - early.script).toBeLessThan(3e6);
});
