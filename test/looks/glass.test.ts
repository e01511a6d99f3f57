import {
  Camera,
  createBox,
  createGroundShadow,
  createSphere,
  DirectionalLight,
  Framebuffer,
  PointLight,
  render,
  trace,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, evenLight, square, squareCamera, testScene, toByte, toLinear } from '../support/pictures.js';
import { dressed, matte } from '../support/traced.js';

const CLEAR = { roughness: 0, transmission: 1, specular: 0 };
const RENDERERS = {
  rasterized: (scene, camera, frame, options) => render(scene, camera, frame, { glass: 'full', ...options }),
  traced: (scene, camera, frame, options) => trace(scene, camera, frame, { samples: 16, ...options }),
};

function expectPixel(pixel, expected, within = 2) {
  for (const [channel, value] of expected.entries())
    expect(Math.abs(pixel[channel] - value), `${pixel}`).toBeLessThanOrEqual(within);
}

describe.each(Object.entries(RENDERERS))('%s', (_, renderer) => {
  const pictureOf = async (scene, camera, size, options = {}) => {
    const frame = new Framebuffer(size, size);
    await renderer(scene, camera, frame, options);
    return frame;
  };
  const middleOf = async (scene, options = {}, camera = squareCamera(scene)) =>
    (await pictureOf(scene, camera, 8, { tone: 'linear', ...options })).getPixel(4, 4);

  describe('the background', () => {
    it('shows through glass by what that transmits, and tinted when its colour is known', async () => {
      const scene = testScene();
      const { material } = square(scene, { ...CLEAR, baseColor: [0.5, 0.5, 0.5] }, { scale: 2 });
      expectPixel(await middleOf(scene), [0, 0, 0, 255 - toByte(0.5)]);
      material.baseColor = [1, 0.5, 0.1];
      expectPixel(await middleOf(scene, { background: 'white' }), [255, toByte(0.5), toByte(0.1), 255]);
      expectPixel(await middleOf(scene, { background: 'black' }), [0, 0, 0, 255]);
    });

    it.each([255, 128, 32])(
      'of grey %d gives what a browser makes of the transparent picture on that page',
      async (grey) => {
        const scene = testScene();
        const ball = dressed(createSphere(scene, { position: [-0.6, 0, 0] }), {
          roughness: 0.1,
          transmission: 1,
          thickness: 1,
        });
        dressed(createBox(scene, { size: 0.8, position: [0.6, 0, 0] }), { baseColor: [1, 0.1, 0, 0.4] });
        square(
          scene,
          { roughness: 0.1, transmission: 1, baseColor: [1, 1, 1, 0.7] },
          { position: [0, 0.8, 0], scale: 0.3 },
        );
        await createGroundShadow(scene, ball);
        const camera = new Camera(scene, { position: [0, 1.5, 3] }).lookAt([0, 0, 0]);
        const { pixels } = await pictureOf(scene, camera, 32);
        const drawn = await pictureOf(scene, camera, 32, { background: `rgb(${grey},${grey},${grey})` });
        const gaps = Array.from(pixels, (value, at) =>
          at % 4 === 3 ? 0 : grey + ((value - grey) * pixels[at | 3]) / 255 - drawn.pixels[at],
        );
        expect(Math.sqrt(gaps.reduce((sum, gap) => sum + gap * gap, 0) / gaps.length)).toBeLessThan(1);
        expect(drawn.getPixel(10, 16)[3]).toBe(255);
        expect(pixels[(16 * 32 + 9) * 4 + 3]).toBeLessThan(160);
      },
    );
  });

  it('glass shows glass and blended surfaces behind it, and a blended one in front only once', async () => {
    const scene = testScene();
    const sheet = (z, material) => square(scene, material, { position: [0, 0, z], scale: 2 });
    sheet(-3, { unlit: true, baseColor: 'white' });
    sheet(-2, { unlit: true, baseColor: [1, 1, 0, 0.5] });
    sheet(-1, { ...CLEAR, baseColor: [0.5, 1, 1] });
    sheet(0, { ...CLEAR, baseColor: [0.8, 0.4, 1] });
    sheet(1, { unlit: true, baseColor: [0, 0, 0, 0.25] });
    expectPixel(
      await middleOf(scene, { samples: renderer === RENDERERS.traced ? 4096 : 4 }),
      [0.4, 0.4, 0.5].map((left) => toByte(left * 0.75)),
      3,
    );
  });

  describe('shadows', () => {
    /** The square that the camera sees, under a light at 45 degrees that `caster` is in the way of. */
    function shadowed(receiver, ...casters) {
      const scene = testScene();
      evenLight(scene, 0);
      square(scene, receiver, { scale: 2 });
      for (const [index, caster] of casters.entries())
        square(scene, caster, { position: [4 + index, 0, 4 + index], scale: 1.5 });
      const light = new DirectionalLight(scene, {
        intensity: Math.PI * Math.SQRT2,
        castShadow: true,
        rotation: [0, 45, 0],
      });
      return { scene, light };
    }

    it('of glass have the tint of all its layers', async () => {
      const { scene } = shadowed(
        matte(),
        { ...CLEAR, baseColor: [0.8, 0.5, 1] },
        { ...CLEAR, baseColor: [1, 0.5, 0.1] },
      );
      expectPixel(await middleOf(scene), [0.8, 0.25, 0.1].map(toByte));
    });

    it('of glass fall from a point light too, and not on what is in front of the glass', async () => {
      const { scene, light } = shadowed(matte(), { ...CLEAR, baseColor: [1, 0.5, 0.2] });
      light.destroy();
      new PointLight(scene, { position: [8, 0, 8], intensity: 128 * Math.PI * Math.SQRT2, castShadow: true });
      expectPixel(await middleOf(scene), [1, 0.5, 0.2].map(toByte), 6);
      scene.children[1].position = [-4, 0, -4];
      expectPixel(await middleOf(scene), [255, 255, 255], 6);
    });

    it('on a catcher are as dark as the share of the light that they take, and it is clear elsewhere', async () => {
      const { scene } = shadowed({ shadowCatcher: 'light', baseColor: 'black' }, matte());
      evenLight(scene, 1 / 3);
      expectPixel(await middleOf(scene), [0, 0, 0, 255 - toByte(0.25)]);
      scene.children[1].visible = false;
      expect((await middleOf(scene))[3]).toBe(0);
    });

    it("on a mask catcher have its colour and alpha, as on three.js's ShadowMaterial", async () => {
      const { scene } = shadowed({ shadowCatcher: 'mask', baseColor: [0, 0, 1, 0.4] }, matte());
      evenLight(scene, 5);
      expectPixel(await middleOf(scene), [0, 0, 255, 102]);
    });

    it('of glass tint the page under a catcher', async () => {
      const { scene } = shadowed(
        { shadowCatcher: 'light', baseColor: 'black' },
        { ...CLEAR, baseColor: [1, 0.5, 0.2] },
      );
      expectPixel(await middleOf(scene, { background: 'white' }), [1, 0.5, 0.2].map(toByte), 5);
    });

    it('fall on the ground, on the side away from the light', async () => {
      const scene = testScene();
      const pole = createBox(scene, { size: 1, scale: [0.3, 2, 0.3] });
      new DirectionalLight(scene, { intensity: 3, castShadow: true }).lookAt([1, -1, 0]);
      await createGroundShadow(scene, pole);
      const camera = new Camera(scene, {
        projection: 'orthographic',
        height: 4,
        position: [0, 9, 0],
        rotation: [-90, 0, 0],
      });
      const frame = await pictureOf(scene, camera, 33);
      expect(frame.getPixel(28, 16)[3]).toBeGreaterThan(40);
      expect([frame.getPixel(4, 16)[3], frame.getPixel(28, 8)[3]]).toEqual([0, 0]);
    });
  });

  describe('diffuse transmission', () => {
    const LEAF = { ...matte([0.8, 0.8, 0.8]), diffuseTransmission: 0.25, diffuseTransmissionColor: [1, 0.5, 0] };

    it('splits a light between the two sides, each with its own colour', async () => {
      const scene = testScene();
      evenLight(scene, 0);
      square(scene, LEAF, { scale: 2 });
      const light = new DirectionalLight(scene, { intensity: 2 * Math.PI, rotation: [0, 60, 0], castShadow: true });
      expectPixel(await middleOf(scene), [0.6, 0.6, 0.6].map(toByte));
      light.rotation = [0, 120, 0];
      expectPixel(await middleOf(scene), [...[0.25, 0.125, 0].map(toByte), 255]);
    });

    it('takes the environment from both sides, and shows no background', async () => {
      const scene = testScene();
      evenLight(scene, 1);
      square(scene, LEAF, { scale: 2 });
      expectPixel(await middleOf(scene), [...[0.85, 0.725, 0.6].map(toByte), 255], 4);
    });
  });
});

it("keeps render's fast glass to one layer", async () => {
  const scene = testScene();
  for (const z of [0, 1]) square(scene, { ...CLEAR, baseColor: [0.5, 0.5, 0.5] }, { position: [0, 0, z] });
  const frame = await draw(scene, squareCamera(scene), 4, { tone: 'linear', background: 'white' });
  expect(toLinear(frame.getPixel(1, 1)[0])).toBeCloseTo(0.5, 2);
});
