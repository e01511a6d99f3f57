// Path-traces a Cornell box to out/cornell-box.png. The first argument is the number of samples.
import { mkdir, writeFile } from 'node:fs/promises';
import { Camera, createBox, createPlane, createSphere, Environment, Framebuffer, Material, Scene, trace } from 'ninua';

const scene = new Scene();
scene.environment = new Environment(scene, { width: 1, height: 1 }); // black, so the lamp is the only light

const paint = (baseColor) => new Material(scene, { baseColor, metallic: 0, roughness: 1 });
const [white, red, green] = [paint([0.73, 0.73, 0.73]), paint([0.65, 0.05, 0.05]), paint([0.12, 0.45, 0.15])];
const wall = (material, position, rotation) => createPlane(scene, { size: 2, material, position, rotation });
wall(white, [0, -1, 0], [0, 0, 0]);
wall(white, [0, 1, 0], [180, 0, 0]);
wall(white, [0, 0, -1], [90, 0, 0]);
wall(red, [-1, 0, 0], [0, 0, -90]);
wall(green, [1, 0, 0], [0, 0, 90]);

const glow = new Material(scene, { baseColor: 'black', emissive: [1, 0.9, 0.75], emissiveStrength: 14 });
createPlane(scene, { size: 0.6, material: glow, position: [0, 0.999, 0], rotation: [180, 0, 0] });

const glass = new Material(scene, { metallic: 0, roughness: 0, transmission: 1, thickness: 1 });
createSphere(scene, { radius: 0.33, segments: 96, material: glass, position: [0.42, -0.67, 0.3] });
createBox(scene, { size: [0.6, 1.2, 0.6], material: white, position: [-0.35, -0.4, -0.3], rotation: [0, 18, 0] });

const camera = new Camera(scene, { fov: 39, position: [0, 0, 3.8] });
const frame = new Framebuffer(360, 360);
await trace(scene, camera, frame, { samples: Number(process.argv[2] ?? 32) });

await mkdir('out', { recursive: true });
await writeFile('out/cornell-box.png', await frame.encode('png'));
scene.destroy();
