import {
  AmbientLight,
  Camera,
  Environment,
  Framebuffer,
  Group,
  HemisphereLight,
  PointLight,
  pick,
  Sprite,
  Texture,
  trace,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, evenLight, square, squareCamera, testScene, toByte } from '../support/pictures.js';

const MATTE = { specular: 0 };

async function traced(scene, camera, size, options) {
  const frame = new Framebuffer(size, size);
  await trace(scene, camera, frame, { samples: 256, denoise: false, ...options });
  return frame;
}

describe.each([
  ['render', draw],
  ['trace', traced],
])('%s', (_, drawWith) => {
  const expectMiddle = async (scene, radiance) => {
    const pixel = (await drawWith(scene, squareCamera(scene), 5, { tone: 'linear' })).getPixel(2, 2);
    for (const channel of [0, 1, 2]) expect(Math.abs(pixel[channel] - toByte(radiance[channel]))).toBeLessThan(2.5);
  };
  const dark = () => {
    const scene = testScene();
    evenLight(scene, 0);
    return scene;
  };

  it('lights a matte surface by the sum of ambient lights, over π', async () => {
    const scene = dark();
    square(scene, { ...MATTE, baseColor: [0.5, 0.5, 1] });
    for (const color of [
      [1, 0, 1],
      [1, 1, 0],
    ])
      new AmbientLight(scene, { color, intensity: 1.2 });
    await expectMiddle(
      scene,
      [1.2, 0.6, 1.2].map((value) => value / Math.PI),
    );
  });

  it.each([0, 60, 90])('mixes sky and ground by the cosine, %d degrees from the zenith', async (angle) => {
    const scene = dark();
    square(scene, MATTE);
    new HemisphereLight(scene, {
      color: [1, 0.3, 0.5],
      groundColor: [0.3, 1, 0.5],
      intensity: Math.PI / 2,
      rotation: [90 - angle, 0, 0],
    });
    const sky = 0.5 + 0.5 * Math.cos((angle * Math.PI) / 180);
    await expectMiddle(
      scene,
      [0.3 + 0.7 * sky, 1 - 0.7 * sky, 0.5].map((value) => value / 2),
    );
  });

  it.each([0, 1, 2, 3])('weakens a light by the distance to the power %d', async (decay) => {
    const scene = dark();
    square(scene, MATTE);
    new PointLight(scene, { decay, intensity: 4 ** decay, position: [0, 0, 4] });
    await expectMiddle(
      scene,
      [1, 1, 1].map((value) => value / Math.PI),
    );
  });

  it('gives each instance its own colour, times its vertex colours', async () => {
    const scene = testScene();
    const first = square(
      scene,
      { unlit: true },
      { scale: 0.3, position: [-0.67, 0, 0], colors: new Array(4).fill([1, 1, 0]).flat() },
    );
    const [second] = [0, 0.67].map((x) =>
      Object.assign(first.copyInstance(scene), { position: [x, 0, 0], instanceColor: 'magenta' }),
    );
    const colors = async () => {
      const frame = await drawWith(scene, squareCamera(scene), 9, {});
      return [1, 4, 7].map((x) => frame.getPixel(x, 4).slice(0, 3).join());
    };
    expect(await colors()).toEqual(['255,255,0', '255,0,0', '255,0,0']);
    second.instanceColor = 'cyan';
    first.colors = null;
    expect(await colors()).toEqual(['255,255,255', '0,255,255', '255,0,255']);
  });

  it('turns a sprite to each camera, whatever its parent does', async () => {
    const scene = testScene();
    const sprite = new Sprite(new Group(scene, { rotation: [30, 70, 10], scale: 0.5 }), { scale: [2, 1, 1] });
    for (const position of [
      [0, 0, 5],
      [4, -3, -1],
    ]) {
      const camera = new Camera(scene, { projection: 'orthographic', height: 2, position }).lookAt([0, 0, 0]);
      const frame = await drawWith(scene, camera, 8, {});
      const shown = Array.from({ length: 64 }, (_, at) => at).filter((at) => frame.pixels[at * 4 + 3] > 127);
      expect(shown).toEqual([26, 27, 28, 29, 34, 35, 36, 37]);
      expect([pick(scene, camera, 2.2, 3.2, frame)?.mesh, pick(scene, camera, 2.2, 2.8, frame)]).toEqual([
        sprite,
        null,
      ]);
    }
  });

  it('waits for an environment whose pixels are promised', async () => {
    const scene = testScene();
    square(scene, MATTE);
    const pixels = new Promise((resolve) => setTimeout(resolve, 20, [0.1, 0.2, 0.4]));
    scene.environment = new Environment(scene, { width: 1, height: 1, pixels });
    await expectMiddle(scene, [0.1, 0.2, 0.4]);
  });

  it("reads a texture through its matrix, and a normal map's green by normalScaleY", async () => {
    const scene = testScene();
    const { material } = square(scene, { unlit: true });
    const image = { width: 2, height: 1, pixels: [255, 0, 0, 255, 0, 0, 255, 255] };
    material.baseColorMap = new Texture(material, { image, quality: 'nearest', matrix: [0, 0, 1, 0, 0.5, 0] });
    const frame = await drawWith(scene, squareCamera(scene), 4, {});
    expect([frame.getPixel(0, 0)[2], frame.getPixel(0, 3)[0]]).toEqual([255, 255]);

    const lit = dark();
    new PointLight(lit, { decay: 0, position: [0, -1000, 1000] });
    const tilted = square(lit, { ...MATTE, normalScaleY: -1 }).material;
    tilted.normalMap = new Texture(tilted, { image: { width: 1, height: 1, pixels: [128, 218, 218, 255] } });
    await expectMiddle(
      lit,
      [1, 1, 1].map((value) => value / Math.PI),
    );
  });
});
