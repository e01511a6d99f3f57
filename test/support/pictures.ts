import { Camera, Environment, Framebuffer, Material, Mesh, render, renderModel, Scene } from 'ninua';
import sharp from 'sharp';
import { onTestFinished } from 'vitest';

/** A scene that is destroyed when the test ends. */
export function testScene(options?) {
  const scene = new Scene(options);
  onTestFinished(() => scene.destroy());
  return scene;
}

/** An orthographic camera on +Z, for which world (x, -y) is pixel (x, y). */
export function pixelCamera(scene, width, height) {
  return new Camera(scene, { projection: 'orthographic', height, position: [width / 2, -height / 2, 100] });
}

/** A square in the XY plane that faces +Z, with UVs and normals. */
export function square(parent, material, options = {}) {
  const mesh = new Mesh(parent, {
    positions: [-1, 1, 0, 1, 1, 0, 1, -1, 0, -1, -1, 0],
    normals: [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1],
    uvs: [0, 0, 1, 0, 1, 1, 0, 1],
    indices: [0, 3, 2, 0, 2, 1],
    ...options,
  });
  mesh.material = new Material(mesh, material);
  return mesh;
}

/** Sees exactly the default `square`. */
export function squareCamera(scene) {
  return new Camera(scene, { projection: 'orthographic', height: 2, position: [0, 0, 10] });
}

export function evenLight(scene, radiance) {
  scene.environment = new Environment(scene, { width: 1, height: 1, pixels: [radiance, radiance, radiance] });
}

export async function draw(scene, camera, size, options?) {
  const frame = Array.isArray(size) ? new Framebuffer(size[0], size[1]) : new Framebuffer(size, size);
  await render(scene, camera, frame, options);
  return frame;
}

/** Decodes with libvips, which shares no code with the product. */
export async function decode(bytes) {
  const { data, info } = await sharp(bytes).ensureAlpha().raw().toBuffer({ resolveWithObject: true });
  return { width: info.width, height: info.height, pixels: data };
}

export async function pictureOf(model, options = {}, hooks = {}) {
  return decode((await renderModel(model, { size: '128x128', ...options }, hooks)).bytes);
}

/** The root mean square and the largest difference between the bytes of two pictures, laid over grey. */
export function difference(a, b) {
  if (a.pixels.length !== b.pixels.length) throw new Error('the pictures differ in size');
  const overGrey = ({ pixels }, at) => 128 + ((pixels[at] - 128) * pixels[at | 3]) / 255;
  let [squares, largest] = [0, 0];
  for (let at = 0; at < a.pixels.length; at++) {
    const gap = at % 4 === 3 ? 0 : Math.abs(overGrey(a, at) - overGrey(b, at));
    squares += gap * gap;
    largest = Math.max(largest, gap);
  }
  return { rms: Math.sqrt(squares / (a.pixels.length * 0.75)), largest };
}

export const toLinear = (byte) => (byte <= 10.31 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
export const toByte = (value) =>
  255 * (value <= 0.0031308 ? 12.92 * value : 1.055 * Math.min(value, 1) ** (1 / 2.4) - 0.055);
