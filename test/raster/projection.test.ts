import { Camera, createSphere, Framebuffer, pick, render, Shaders, trace } from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, square, testScene } from '../support/pictures.ts';
import { PROJECT } from '../support/shaders.ts';
import { dressed } from '../support/traced.ts';

const [WIDTH, HEIGHT] = [96, 64];
const [FX, FY, CX, CY] = [40, 24, 30, 44];

/** A camera on +Z with unequal focal lengths, whose axis misses the middle of the picture. */
function offAxisCamera(scene, projection, distance) {
  const camera = new Camera(scene, { projection, position: [0, 0, distance] });
  const centred = camera.viewpoint({ width: WIDTH, height: HEIGHT });
  camera.viewpoint = () => ({ ...centred, focal: [FX, FY], principalPoint: [CX, CY] });
  return camera;
}

/** Left, top, right and bottom of what is drawn. */
function boxOf({ pixels }) {
  const drawn = Array.from({ length: WIDTH * HEIGHT }, (_, at) => at).filter((at) => pixels[at * 4 + 3] > 127);
  const [xs, ys] = [drawn.map((at) => at % WIDTH), drawn.map((at) => Math.floor(at / WIDTH))];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs) + 1, Math.max(...ys) + 1];
}

describe.each([
  ['perspective', 1],
  ['orthographic', 0.5],
])('an off-axis %s camera', (projection, size) => {
  const expected = [CX - FX / 2, CY - FY / 2, CX + FX / 2, CY + FY / 2];
  const sceneWithSquare = () => {
    const scene = testScene();
    const mesh = square(scene, { unlit: true }, { scale: [size, size, 1] });
    return { scene, mesh, camera: offAxisCamera(scene, projection, 2) };
  };

  it('puts a square where its intrinsics say, rasterized, traced, projected and picked', async () => {
    const { scene, camera } = sceneWithSquare();
    const frame = new Framebuffer(WIDTH, HEIGHT);
    await render(scene, camera, frame);
    expect(boxOf(frame)).toEqual(expected);
    await trace(scene, camera, frame, { samples: 4, denoise: false });
    expect(boxOf(frame)).toEqual(expected);
    expect(camera.project([size, -size, 0], frame)).toEqual([expected[2], expected[3], 2]);
    const { point } = pick(scene, camera, CX + FX / 4, CY - FY / 4, frame);
    for (const axis of [0, 1]) expect(point[axis]).toBeCloseTo(size / 2, 5);
  });

  it('gives shaders the matching projection matrix', async () => {
    const { scene, mesh, camera } = sceneWithSquare();
    mesh.shaders = new Shaders(mesh, {
      vertex: `varying vec4 clip; void main() { ${PROJECT} clip = gl_Position; }`,
      fragment: `varying vec4 clip; void main() {
        vec2 pixel = (clip.xy / clip.w + 1.0) / 2.0 * vec2(${WIDTH}, ${HEIGHT});
        gl_FragColor = vec4(1.0);
        if (distance(pixel, gl_FragCoord.xy) > 0.01) discard;
      }`,
    });
    expect(boxOf(await draw(scene, camera, [WIDTH, HEIGHT]))).toEqual(expected);
  });

  it('sees through thin glass what is right behind it', async () => {
    const { scene, camera } = sceneWithSquare();
    const pane = dressed(createSphere(scene, { radius: 0.9, scale: [2, 2, 0.01], position: [0, 0, 0.1] }), {});
    Object.assign(pane.material, { metallic: 0, roughness: 0, transmission: 1, specular: 0 });
    const { pixels } = await draw(scene, camera, [WIDTH, HEIGHT], { background: 'black' });
    const bright = { pixels: pixels.map((_, at) => pixels[at - 3]) };
    for (const [side, value] of boxOf(bright).entries()) expect(Math.abs(value - expected[side])).toBeLessThan(2);
  });
});
