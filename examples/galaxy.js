// A galaxy of 100,000 asteroids. They are instances of a few rocks, and each is culled by its own bounds.
import { mkdir, writeFile } from 'node:fs/promises';
import {
  Camera,
  createPlane,
  createSphere,
  Environment,
  Framebuffer,
  Material,
  memoryUsage,
  PointLight,
  render,
  Scene,
  Texture,
} from 'ninua';

const ASTEROIDS = 100_000;
const RADIUS = 100;
/** From the core to the rim. */
const COLORS = ['#fff0cf', '#ffd89c', '#ffb884', '#f5a3a8', '#cfa5ee', '#9fb4ff', '#86c8ff', '#b5e6ff'];

let seed = 7;
function random() {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}
const bell = () => random() + random() + random() + random() - 2;

/** A coarse ball, dented and shaded flat. */
function rock(library, color) {
  const mesh = createSphere(library, { radius: 1, segments: 6 });
  const [phase, positions] = [random() * 9, mesh.positions.read()];
  for (let at = 0; at < positions.length; at += 3) {
    const [x, y, z] = positions.subarray(at);
    const swell = 1 + 0.3 * Math.sin(phase + 5 * x + 7 * y + 11 * z);
    positions.set([x * swell, y * swell, z * swell], at);
  }
  mesh.positions.write(positions);
  mesh.normals = null;
  mesh.material = new Material(mesh, { baseColor: color, roughness: 0.8, emissive: color, emissiveStrength: 0.07 });
  return mesh;
}

/** A translucent square that fades out from its middle. */
function glow(scene, color, sharpness, options) {
  const image = new Framebuffer(256, 256);
  for (let y = 0; y < 256; y++) {
    for (let x = 0; x < 256; x++) {
      const distance = Math.min(Math.hypot(x - 127.5, y - 127.5) / 127.5, 1);
      image.setPixel(x, y, [255, 255, 255, 255 * (1 - distance) ** sharpness]);
    }
  }
  const material = new Material(scene, { unlit: true, alphaMode: 'blend', baseColor: color });
  material.baseColorMap = new Texture(material, { image });
  return createPlane(scene, { material, ...options });
}

// This scene is never drawn: it only holds the rocks. Their instances outlive it.
const library = new Scene();
const rocks = COLORS.map((color) => rock(library, color));

const scene = new Scene();
for (let index = 0; index < ASTEROIDS; index++) {
  const inBulge = index % 8 === 0;
  const reach = inBulge ? Math.abs(bell()) * 0.16 : 0.06 + random() ** 1.25 * (1 + 0.12 * bell());
  const angle = inBulge ? random() * 7 : index * Math.PI + 4.6 * Math.log(reach + 0.12) + bell() ** 3 * 1.3;
  const spread = RADIUS * (0.02 + 0.05 * reach);
  const shade = Math.floor((reach + 0.12 * bell()) * COLORS.length);

  const asteroid = rocks[Math.min(Math.max(shade, 0), COLORS.length - 1)].copyInstance(scene);
  asteroid.position = [
    RADIUS * reach * Math.cos(angle) + spread * bell(),
    bell() * (inBulge ? 4 : 1.6),
    RADIUS * reach * Math.sin(angle) + spread * bell(),
  ];
  asteroid.rotation = [random() * 360, random() * 360, 0];
  asteroid.scale = 0.05 + 0.09 * random() + 0.6 * random() ** 90;
}
library.destroy();

scene.environment = new Environment(scene, { width: 1, height: 1, pixels: [0.2, 0.22, 0.32] });
new PointLight(scene, { position: [0, 34, 0], color: '#fff1dc', intensity: 26_000 });
glow(scene, [0.06, 0.08, 0.36, 0.4], 2, { size: 2.8 * RADIUS, position: [0, -4, 0] });
glow(scene, [1, 0.5, 0.2, 0.8], 5, { size: 1.3 * RADIUS });
glow(scene, [1, 0.93, 0.75], 3.5, { size: 46, position: [0, 6, 9], rotation: [20, 0, 0] });

const camera = new Camera(scene, { fov: 42, position: [0, 66, 128] }).lookAt([0, -12, 10], [0.2, 1, 0]);

const frame = new Framebuffer(1600, 900).reset('#04040c');
for (let star = 0; star < 2500; star++) {
  const light = 30 + 225 * random() ** 5;
  frame.setPixel(random() * frame.width, random() * frame.height, [0.9 * light, 0.93 * light, light]);
}
await render(scene, camera, frame, { clear: false });

await mkdir('out', { recursive: true });
await writeFile('out/galaxy.png', await frame.encode('png'));
console.log(`out/galaxy.png: ${memoryUsage().nodes} nodes`);
scene.destroy();
