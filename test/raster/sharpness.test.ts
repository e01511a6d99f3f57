import { Camera, Framebuffer, Material, Mesh, render, Texture } from 'ninua';
import { describe, expect, it } from 'vitest';
import { difference, draw, pixelCamera, square, squareCamera, testScene, toLinear } from '../support/pictures.ts';
import { drawScreen } from '../support/shaders.ts';

const alphasOf = ({ pixels }) => pixels.filter((_, at) => at % 4 === 3);
const imageOf = (side, texel) => ({
  width: side,
  height: side,
  pixels: Array.from({ length: side * side }, (_, at) => texel(at % side, Math.floor(at / side))).flat(),
});

describe('16 samples', () => {
  it('cover each pixel along a slanted edge by the share of its area that is inside', async () => {
    const scene = testScene();
    // The edge falls 0.37 pixels for each that it goes right, and crosses several tiles.
    const mesh = new Mesh(scene, { positions: [0, 0, 0, 100, -37, 0, 100, 0, 0] });
    mesh.material = new Material(mesh, { unlit: true });
    const errorWith = async (samples) => {
      const alphas = alphasOf(await draw(scene, pixelCamera(scene, 70, 37), [70, 37], { samples }));
      const areaOf = (x, y) =>
        Array.from(
          { length: 100 },
          (_, step) => Math.min(Math.max(0.37 * (x + (step + 0.5) / 100) - y, 0), 1) / 100,
        ).reduce((a, b) => a + b);
      return Math.max(
        ...Array.from(alphas, (alpha, at) => Math.abs(alpha / 255 - areaOf(at % 70, Math.floor(at / 70)))),
      );
    };
    expect(await errorWith(16)).toBeLessThan(0.1);
    expect(await errorWith(4)).toBeGreaterThan(0.15);
  });

  it('give the picture of 4 samples at twice the size, averaged, with textures, masks and blending', async () => {
    const scene = testScene();
    const image = imageOf(64, (x, y) => [x * 4, (x * y) % 256, y * 4, Math.hypot(x - 32, y - 32) < 25 ? 255 : 0]);
    square(scene, { baseColorMap: new Texture(scene, { image }), alphaMode: 'mask' }, { rotation: [-50, 0, 20] });
    square(scene, { baseColor: [1, 0, 0, 0.5], alphaMode: 'blend' }, { rotation: [0, 60, 10], scale: [0.5, 0.5, 1] });
    const camera = new Camera(scene, { position: [0, 0, 3] });
    const small = await draw(scene, camera, 50, { samples: 16, background: 'white' });
    const { pixels } = await draw(scene, camera, 100, { background: 'white' });
    const averaged = small.pixels.map((_, at) => {
      const first = Math.floor(at / 200) * 800 + Math.floor((at % 200) / 4) * 8 + (at % 4);
      return (pixels[first] + pixels[first + 4] + pixels[first + 400] + pixels[first + 404]) / 4;
    });
    expect(difference(small, { pixels: averaged }).rms).toBeLessThan(0.6);
  });

  it('keep what is behind clear glass as sharp as it is without', async () => {
    const scene = testScene();
    square(scene, { unlit: true, baseColor: [0.3, 0.3, 0.3] }, { scale: [2, 2, 1], position: [0, 0, -1] });
    square(scene, { unlit: true, baseColor: 'black' }, { scale: [0.03, 2, 1], rotation: [0, 0, 20] });
    new Mesh(scene, { mode: 'lines', positions: [-2, 0.2, 0, 2, 0.5, 0] }).material = new Material(scene, {
      baseColor: 'black',
    });
    const shown = () => draw(scene, squareCamera(scene), 48, { samples: 16, tone: 'linear' });
    const bare = await shown();
    square(scene, { metallic: 0, roughness: 0, transmission: 1, specular: 0 }, { position: [0, 0, 1] });
    expect(difference(bare, await shown()).rms).toBeLessThan(3);
  });

  it('smooth the edge of a mask', async () => {
    const scene = testScene();
    const image = imageOf(256, (x, y) => [255, 255, 255, Math.hypot(x - 128, y - 128) < 100 ? 255 : 0]);
    square(scene, { baseColorMap: new Texture(scene, { image }), alphaMode: 'mask' });
    const levels = async (samples) => new Set(alphasOf(await draw(scene, squareCamera(scene), 48, { samples }))).size;
    expect(await levels(4)).toBe(2);
    expect(await levels(16)).toBeGreaterThanOrEqual(5);
  });

  it('keep the width of lines, and what the frame held', async () => {
    const scene = testScene();
    new Mesh(scene, { mode: 'lines', positions: [-9, -10, 0, 50, -10, 0] });
    const frame = new Framebuffer(40, 20);
    frame.pixels.set(frame.pixels.map((_, at) => (at % 4 === 3 ? 255 : at % 101)));
    const before = frame.pixels.slice();
    await render(scene, pixelCamera(scene, 40, 20), frame, { samples: 16, lineWidth: 4, clear: false });
    const changed = new Set(
      [...before.keys()].filter((at) => before[at] !== frame.pixels[at]).map((at) => Math.floor(at / 160)),
    );
    expect([...changed]).toEqual([8, 9, 10, 11]);
  });

  it('run a fragment shader at pixel centres, with the derivatives of whole pixels', async () => {
    const fragment = `void main() {
      vec2 at = gl_FragCoord.xy;
      gl_FragColor = vec4(fract(at.x) + at.y / 99.0, dFdx(at.x * at.y) / 40.0, dFdy(at.y * at.y) / 80.0, 1.0);
    }`;
    const [fine, plain] = [
      await drawScreen(fragment, { size: 38, samples: 16 }),
      await drawScreen(fragment, { size: 38 }),
    ];
    expect(difference(fine, plain).largest).toBe(0);
  });
});

describe('anisotropic filtering', () => {
  /** The linear light along the middle row of stripes that are 8 pixels wide, squeezed to a twelfth of their length. */
  async function stripes(turn, stripeOf, options) {
    const scene = testScene();
    const image = imageOf(128, (x, y) => [...new Array(3).fill(255 * (stripeOf(x, y) & 1)), 255]);
    const [cos, sin] = [Math.cos(turn), Math.sin(turn)];
    const uvs = [
      [0, 0],
      [1, 0],
      [1, 12],
      [0, 12],
    ].flatMap(([u, v]) => [u * cos - v * sin, u * sin + v * cos]);
    square(scene, { unlit: true, baseColorMap: new Texture(scene, { image }) }, { uvs });
    const { pixels } = await draw(scene, squareCamera(scene), 128, options);
    return Array.from({ length: 128 }, (_, x) => toLinear(pixels[(64 * 128 + x) * 4]));
  }
  const contrastOf = (row) => Math.max(...row) - Math.min(...row);

  it.each([
    ['u', 0, (x) => x >> 2],
    ['a diagonal', Math.PI / 4, (x, y) => (x + y) >> 3],
  ])('keeps stripes that run along the slant, across %s', async (_, turn, stripeOf) => {
    expect(contrastOf(await stripes(turn, stripeOf, { anisotropicFiltering: true }))).toBeGreaterThan(0.95);
    expect(contrastOf(await stripes(turn, stripeOf, {}))).toBeLessThan(0.3);
  });

  it('averages stripes that run across the slant', async () => {
    for (const value of await stripes(0, (_, y) => y >> 1, { anisotropicFiltering: true }))
      expect(value).toBeCloseTo(0.5, 1);
  });
});
