// Draws the pictures of docs/looks.md and docs/materials.md into docs/images.
import { writeFile } from 'node:fs/promises';
import {
  Camera,
  createBox,
  createCylinder,
  createGroundShadow,
  createPlane,
  createSphere,
  DirectionalLight,
  Framebuffer,
  Group,
  Material,
  PhongMaterial,
  render,
  Scene,
} from 'ninua';
import sharp from 'sharp';

async function picture(name, build, { size = [240, 180], ...options } = {}) {
  const scene = new Scene();
  const camera = new Camera(scene, { fov: 28, position: [2.7, 2.3, 4] }).lookAt([0, 0.25, 0]);
  await build(scene, camera);
  const frame = new Framebuffer(...size);
  await render(scene, camera, frame, { background: 'white', lineWidth: 1, ...options });
  const file = new URL(`../docs/images/${name}.png`, import.meta.url);
  await writeFile(
    file,
    await sharp(await frame.encode())
      .png({ compressionLevel: 9 })
      .toBuffer(),
  );
  scene.destroy();
}

function bracket(scene) {
  const part = new Group(scene);
  const material = new Material(part, { baseColor: '#7fa8d6', roughness: 0.45 });
  createBox(part, { material, size: [1.9, 0.2, 1.3], position: [0, 0.1, 0] });
  createBox(part, { material, size: [0.2, 0.8, 1.3], position: [-0.85, 0.6, 0] });
  createCylinder(part, {
    material,
    segments: 20,
    radius: 0.42,
    topRadius: 0.3,
    height: 0.5,
    position: [0.25, 0.45, 0],
  });
  return part;
}

for (const style of ['shaded', 'wireframe', 'hidden-line', 'edges'])
  await picture(`style-${style}`, bracket, { style });

await picture('ground', (scene) => createGroundShadow(scene, bracket(scene)));

await picture(
  'shadows',
  (scene) => {
    bracket(scene);
    createPlane(scene, { size: 100 });
    new DirectionalLight(scene, { intensity: 9, position: [-2, 2.4, 1.2], castShadow: true }).lookAt([0, 0, 0]);
  },
  { exposure: 0.45 },
);

await picture('fog', (scene) => {
  const part = bracket(scene);
  for (let at = 1; at < 36; at++) part.copyInstance(scene).position = [-2.4 * (at % 6), 0, -2 * Math.floor(at / 6)];
  scene.fog = { color: 'white', near: 4, far: 13 };
});

await picture('transparency', (scene) => {
  for (const [axis, baseColor] of ['#e5484d99', '#30a46c99', '#3e63dd99'].entries()) {
    const material = new Material(scene, { baseColor, doubleSided: true, unlit: true });
    const rotation = [axis === 1 ? 90 : 0, 0, axis === 2 ? 90 : 0];
    createPlane(scene, { material, rotation, size: 1.7, position: [0, 0.3, 0] });
  }
});

const PRESETS = 'gold silver copper bronze chrome jade ruby pearl obsidian plastic rubber'.split(' ');
await picture(
  'presets',
  (scene, camera) => {
    Object.assign(camera, { projection: 'orthographic', height: 1.2, position: [5.5, 0, 9], rotation: [0, 0, 0] });
    for (const [index, preset] of PRESETS.entries())
      createSphere(scene, { material: new PhongMaterial(scene, { preset }), position: [1.1 * index, 0, 0] });
  },
  { size: [820, 80] },
);
