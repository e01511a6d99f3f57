// A still life built from shapes, with no model file. `npm start` runs it.
import { mkdir, writeFile } from 'node:fs/promises';
import {
  Camera,
  createBox,
  createCylinder,
  createGroundShadow,
  createSphere,
  createTorus,
  Framebuffer,
  Group,
  Material,
  render,
  Scene,
} from 'ninua';

const scene = new Scene();
const objects = new Group(scene);

function add(create, shape, material) {
  const mesh = create(objects, shape);
  mesh.material = new Material(mesh, material);
  return mesh;
}

add(
  createCylinder,
  { radius: 0.62, height: 0.34, segments: 96, position: [0, 0.17, -0.2] },
  { baseColor: '#e8e4dc', roughness: 0.8 },
);
add(
  createTorus,
  { radius: 0.5, tubeRadius: 0.17, segments: 128, position: [0, 1.01, -0.2], rotation: [90, 0, 28] },
  { baseColor: [1, 0.74, 0.32], metallic: 1, roughness: 0.22 },
);
add(
  createSphere,
  { radius: 0.5, segments: 96, position: [-1.25, 0.5, 0.25] },
  { baseColor: '#c21f2b', roughness: 0.45, clearcoat: 1 },
);
add(
  createBox,
  { size: 0.8, position: [1.4, 0.4, -0.25], rotation: [0, -32, 0] },
  { baseColor: '#14808c', roughness: 0.5 },
);
add(
  createSphere,
  { radius: 0.33, segments: 96, position: [0.8, 0.33, 0.85] },
  { transmission: 1, thickness: 0.5, roughness: 0, attenuationColor: '#bfe8ff', attenuationDistance: 0.6 },
);

const bead = add(
  createSphere,
  { radius: 0.11, position: [-0.6, 0.11, 1] },
  { metallic: 1, roughness: 0.08, baseColor: '#dddddd' },
);
bead.copyInstance(objects).position = [-0.3, 0.11, 1.15];
bead.copyInstance(objects).position = [0, 0.11, 1.02];

await createGroundShadow(scene, objects);
const camera = new Camera(scene, { fov: 24, position: [0.5, 2.1, 6.2] }).lookAt([0.08, 0.68, 0]);
const frame = new Framebuffer(1280, 640);
await render(scene, camera, frame, { background: '#f6f5f2' });

await mkdir('out', { recursive: true });
await writeFile('out/showcase.png', await frame.encode('png'));
console.log('Wrote out/showcase.png');
scene.destroy();
