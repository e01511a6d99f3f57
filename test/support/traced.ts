import { Camera, createBox, createSphere, Framebuffer, Material, trace } from 'ninua';
import { evenLight, square } from './pictures.js';

/** Traces without the denoiser unless asked, and gives means of the linear light over parts of the picture. */
export async function traced(scene, camera, size, options = {}) {
  const [width, height] = Array.isArray(size) ? size : [size, size];
  const frame = new Framebuffer(width, height);
  const result = await trace(scene, camera, frame, { denoise: false, radiance: true, ...options });
  const at = (x, y) => Array.from(result.radiance.subarray((y * width + x) * 4, (y * width + x + 1) * 4));
  const mean = (left = 0, top = 0, right = width, bottom = height) => {
    const sum = [0, 0, 0, 0];
    for (let y = top; y < bottom; y++)
      for (let x = left; x < right; x++) for (const [channel, value] of at(x, y).entries()) sum[channel] += value;
    return sum.map((value) => value / ((right - left) * (bottom - top)));
  };
  return { ...result, frame, at, mean };
}

/** A surface with no specular reflection, which so follows Lambert's law exactly. */
export const matte = (baseColor = [1, 1, 1]) => ({ baseColor, metallic: 0, roughness: 1, specular: 0 });

export function dressed(mesh, material) {
  mesh.material = new Material(mesh, material);
  return mesh;
}

/** A room of 2 m with a red left wall, a green right wall and a lamp in its ceiling. Returns its camera. */
export function cornellBox(scene, { glass = false } = {}) {
  evenLight(scene, 0);
  const wall = (color, position, rotation) => square(scene, matte(color), { position, rotation });
  const white = [0.73, 0.73, 0.73];
  wall(white, [0, 0, -1], [0, 0, 0]);
  wall(white, [0, -1, 0], [-90, 0, 0]);
  wall(white, [0, 1, 0], [90, 0, 0]);
  wall([0.65, 0.05, 0.05], [-1, 0, 0], [0, 90, 0]);
  wall([0.12, 0.45, 0.15], [1, 0, 0], [0, -90, 0]);
  const lamp = { ...matte([0, 0, 0]), emissive: [1, 1, 1], emissiveStrength: 12 };
  square(scene, lamp, { position: [0, 0.999, 0], rotation: [90, 0, 0], scale: [0.3, 0.3, 1] });
  dressed(
    createBox(scene, { size: 1, scale: [0.6, 1.2, 0.6], position: [-0.35, -0.4, -0.3], rotation: [0, 18, 0] }),
    matte(white),
  );
  const ball = createSphere(scene, { radius: 0.3, position: [0.4, -0.7, 0.3] });
  dressed(ball, glass ? { metallic: 0, roughness: 0, transmission: 1, thickness: 1 } : matte(white));
  return new Camera(scene, { fov: 39, position: [0, 0, 3.8] });
}
