import { Camera, createBox, createSphere } from 'ninua';
import { describe, expect, it } from 'vitest';
import { difference, evenLight, square, squareCamera, testScene } from '../support/pictures.js';
import { dressed, matte, traced } from '../support/traced.js';

const GLASS = { metallic: 0, roughness: 0, transmission: 1, thickness: 1 };
const channelOf = ({ radiance }, channel) => radiance.filter((_, at) => at % 4 === channel);
const farthestFrom = (values, expected) => Math.max(...values.map((value) => Math.abs(value - expected)));

describe('blended layers', () => {
  const layers = (scene, colors) =>
    colors.map((emissive, z) =>
      square(
        scene,
        { ...matte([0, 0, 0, 0.5]), emissive },
        { position: [0, 0, -z], rotation: [0, 0, 25 * z], scale: 2 },
      ),
    );
  const PRIMARIES = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
  ];

  it.each([1, 5, 16])(
    'three half-clear ones let an eighth through at every pixel, with %d samples',
    async (samples) => {
      const scene = testScene();
      layers(scene, PRIMARIES);
      expect(farthestFrom(channelOf(await traced(scene, squareCamera(scene), 16, { samples }), 3), 7 / 8)).toBeLessThan(
        1e-5,
      );
    },
  );

  it('each show by what those in front leave of them, before a wall too', async () => {
    const scene = testScene();
    layers(scene, PRIMARIES);
    square(scene, { unlit: true, baseColor: 'black' }, { position: [0, 0, -5] });
    const picture = await traced(scene, squareCamera(scene), 16, { samples: 32 });
    for (const [channel, share] of [1 / 2, 1 / 4, 1 / 8].entries())
      expect(farthestFrom(channelOf(picture, channel), share)).toBeLessThan(1e-3);
  });

  it('are right on average when there are more than a ray lists', async () => {
    const scene = testScene();
    for (let z = 0; z < 50; z++) square(scene, matte([0, 0, 0, 0.02]), { position: [0, 0, -z] });
    expect((await traced(scene, squareCamera(scene), 16, { samples: 16 })).mean()[3]).toBeCloseTo(1 - 0.98 ** 50, 1.7);
  });

  it('let an eighth through to a mirror too', async () => {
    const scene = testScene();
    evenLight(scene, 1);
    square(scene, { metallic: 1, roughness: 0, baseColor: 'white' }, { position: [0, 0, 5] });
    for (const z of [11, 12, 13]) square(scene, matte([0, 0, 0, 0.5]), { position: [0, 0, z], scale: 9 });
    expect((await traced(scene, squareCamera(scene), 16, { samples: 64 })).mean()[0]).toBeCloseTo(1 / 8, 1.8);
  });
});

describe('clear glass', () => {
  it('lets a transparent background show by what it transmits', async () => {
    const scene = testScene();
    dressed(createBox(scene, { size: 4 }), GLASS);
    expect((await traced(scene, squareCamera(scene), 8, { samples: 256 })).mean()[3]).toBeCloseTo(1 - 0.96 ** 2, 2);
  });

  it('shows a half-clear unlit layer behind it without noise', async () => {
    const scene = testScene();
    square(scene, { ...GLASS, thickness: 0, specular: 0 }, { position: [0, 0, 1], scale: 2 });
    square(scene, { unlit: true, baseColor: [1, 0, 0, 0.25] }, { scale: 2 });
    const picture = await traced(scene, squareCamera(scene), 8, { samples: 2, background: [0, 0, 1] });
    // A few paths fall in the far tail of the glass's lobe, and meet the layer by chance.
    const exact = (channel, share) =>
      channelOf(picture, channel).filter((value) => Math.abs(value - share) < 0.01).length;
    expect(Math.min(exact(0, 0.25), exact(2, 0.75))).toBeGreaterThan(60);
  });

  it('does not turn black when light crosses more surfaces than it may bounce', async () => {
    const scene = testScene();
    for (let shell = 0; shell < 8; shell++)
      dressed(createSphere(scene, { radius: 0.4, position: [0, 0, -shell] }), GLASS);
    const camera = new Camera(scene, { projection: 'orthographic', height: 0.4, position: [0, 0, 3] });
    const pictureWith = async (options) =>
      (await traced(scene, camera, 12, { samples: 32, background: 'white', ...options })).frame;
    expect(difference(await pictureWith({}), await pictureWith({ bounces: 256 })).rms).toBeLessThan(1);
  });
});
