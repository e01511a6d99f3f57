// Toon shading from a fragment shader alone.
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { Camera, createSphere, createTorus, Framebuffer, render, Scene, Shaders } from 'ninua';

const fragment = await readFile(new URL('shaders/toon.frag', import.meta.url), 'utf8');
const scene = new Scene();
const meshes = [
  [createTorus(scene, { position: [-0.5, 0, 0], rotation: [70, 25, 0], scale: [0.75, 0.75, 0.75] }), [1, 0.55, 0.25]],
  [createSphere(scene, { position: [0.6, 0, 0], radius: 0.42 }), [0.3, 0.7, 1]],
];
for (const [mesh, paint] of meshes) {
  mesh.shaders = new Shaders(mesh, { fragment, variables: { paint, towardsLight: [1, 2, 1.5] } });
}

const frame = new Framebuffer(960, 540);
await render(scene, new Camera(scene, { fov: 25, position: [0, 0, 3] }), frame, { background: '#fdf6e3' });
await mkdir('out', { recursive: true });
await writeFile('out/toon.png', await frame.encode('png'));
console.log('Wrote out/toon.png');
