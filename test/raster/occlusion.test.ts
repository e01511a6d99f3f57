import { Camera, createBox, Shaders, Texture } from 'ninua';
import { describe, expect, it } from 'vitest';
import { corpus, describeWithShared } from '../support/needs.ts';
import { difference, draw, evenLight, pictureOf, square, testScene, toLinear } from '../support/pictures.ts';
import { dressed, matte } from '../support/traced.ts';

const SIDE = 256;
/** So dark that it bounces no light, under a sky so bright that it still shows as 0.9. */
const SOOT = matte([0.01, 0.01, 0.01]);
const OCCLUDED = { occlusion: true, tone: 'linear' };
/** What the cameras here see from bottom to top at the origin. */
const VIEW_HEIGHT = 10 * Math.tan(Math.PI / 12);

function skyScene() {
  const scene = testScene();
  evenLight(scene, 90);
  return scene;
}

function cameraAt(scene, projection, elevation, azimuth = 0) {
  const [up, round] = [elevation, azimuth].map((degrees) => (degrees * Math.PI) / 180);
  const position = [5 * Math.cos(up) * Math.sin(round), 5 * Math.sin(up), 5 * Math.cos(up) * Math.cos(round)];
  return new Camera(scene, { projection, fov: 30, height: VIEW_HEIGHT, position }).lookAt([0, 0, 0]);
}

/** The share of the sky that reaches each of some points. */
async function visibilities(scene, camera, points, options = {}) {
  const frame = await draw(scene, camera, SIDE, { ...OCCLUDED, ...options });
  return points.map((point) => {
    const [x, y] = camera.project(point, frame).map(Math.floor);
    return toLinear(frame.pixels[(y * SIDE + x) * 4]) / 0.9;
  });
}

const floorOf = (scene, material = SOOT) => square(scene, material, { rotation: [-90, 0, 0], scale: [50, 50, 1] });

/** Beside a long wall of some height, a floor loses half of the sky that lies below the wall's top. */
const besideWall = (distance, height) => 0.5 + (0.5 * distance) / Math.hypot(distance, height);

describe.each(['perspective', 'orthographic'])('ambient occlusion in %s', (projection) => {
  it.each([
    [45, 0, 4],
    [20, 0, 1],
    [75, 0, 16],
    [35, 60, 16],
  ])('halves the light in a right-angled corner, from %i degrees up and %i round', async (up, round, samples) => {
    const scene = skyScene();
    floorOf(scene);
    dressed(createBox(scene, { size: 1, scale: [50, 0.2, 2], position: [0, 0.1, -1] }), SOOT);
    const distances = [0.04, 0.1, 0.2, 0.4];
    const points = distances.map((z) => [0, 0, z]);
    const found = await visibilities(scene, cameraAt(scene, projection, up, round), points, { samples });
    for (const [at, z] of distances.entries()) expect(Math.abs(found[at] - besideWall(z, 0.2))).toBeLessThan(0.06);
  });

  it('leaves a plane and a convex solid exactly as they were, from any side', async () => {
    for (const make of [floorOf, (scene) => dressed(createBox(scene, { size: 1.4 }), SOOT)]) {
      const scene = skyScene();
      make(scene);
      for (const up of [3, 30, 89]) {
        const camera = cameraAt(scene, projection, up, 25);
        const [on, off] = [
          await draw(scene, camera, 128, OCCLUDED),
          await draw(scene, camera, 128, { tone: 'linear' }),
        ];
        expect(difference(on, off).largest).toBeLessThanOrEqual(1);
      }
    }
  });

  it('tells a deep wall from a thin rail with the same outline, head-on', async () => {
    const beside = async (thickness) => {
      const scene = skyScene();
      square(scene, SOOT, { scale: [9, 9, 1] });
      dressed(
        createBox(scene, { size: 1, scale: [0.05, 9, thickness], position: [-0.025, 0, 0.4 - thickness / 2] }),
        SOOT,
      );
      return (await visibilities(scene, cameraAt(scene, projection, 0), [[0.04, 0, 0]]))[0];
    };
    expect(Math.abs((await beside(0.4)) - besideWall(0.04, 0.4))).toBeLessThan(0.05);
    // The rail fills 7 degrees of the sky, almost straight ahead: a sixteenth of the light.
    expect(Math.abs((await beside(0.02)) - 15 / 16)).toBeLessThan(0.04);
  });

  it('draws no halo around a sheet that is far in front', async () => {
    const scene = skyScene();
    dressed(createBox(scene, { size: 4, position: [0, 0, -2] }), SOOT);
    square(scene, SOOT, { scale: [0.3, 0.3, 1], position: [0, 0, 2] });
    const camera = cameraAt(scene, projection, 0);
    const [on, off] = [await draw(scene, camera, 128, OCCLUDED), await draw(scene, camera, 128, { tone: 'linear' })];
    expect(difference(on, off).largest).toBeLessThanOrEqual(1);
  });

  it('is the same through an off-axis camera with unequal focal lengths', async () => {
    const scene = skyScene();
    floorOf(scene);
    dressed(createBox(scene, { size: 1, scale: [50, 0.2, 2], position: [0, 0.1, -1] }), SOOT);
    const camera = cameraAt(scene, projection, 40, 30);
    const centred = camera.viewpoint({ width: SIDE, height: SIDE });
    camera.viewpoint = () => ({
      ...centred,
      focal: [centred.focal[0] * 1.3, centred.focal[1]],
      principalPoint: [90, 150],
    });
    const [found] = await visibilities(scene, camera, [[0, 0, 0.1]], { samples: 16 });
    expect(Math.abs(found - besideWall(0.1, 0.2))).toBeLessThan(0.05);
  });
});

describe('ambient occlusion', () => {
  const NEAR_WALL = [[0, 0, 0.05]];
  const wallOf = (scene, material, options?) => square(scene, material, { scale: [9, 9, 1], ...options });

  it('is not multiplied with a baked map', async () => {
    const scene = skyScene();
    const baked = new Texture(scene, { image: { width: 1, height: 1, pixels: [102, 102, 102, 255] } });
    floorOf(scene, { ...SOOT, occlusionMap: baked });
    wallOf(scene, SOOT);
    const [found] = await visibilities(scene, cameraAt(scene, 'perspective', 45), NEAR_WALL);
    expect(found).toBeCloseTo(0.4, 1.7);
  });

  it.each([
    ['glass', { transmission: 1 }],
    ['a veil', { baseColor: [1, 1, 1, 0.3], alphaMode: 'blend' }],
    ['what a mask cuts away', { baseColor: [1, 1, 1, 0.3], alphaMode: 'mask' }],
  ])('does not come from %s', async (_, material) => {
    const scene = skyScene();
    floorOf(scene);
    wallOf(scene, material);
    expect((await visibilities(scene, cameraAt(scene, 'perspective', 45), NEAR_WALL))[0]).toBeGreaterThan(0.98);
  });

  it('comes from where a vertex shader puts a surface', async () => {
    const scene = skyScene();
    floorOf(scene);
    const wall = wallOf(scene, SOOT, { position: [0, 0, -30] });
    const vertex = 'void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position.xy, 30.0, 1.0); }';
    wall.shaders = new Shaders(wall, { vertex });
    expect((await visibilities(scene, cameraAt(scene, 'perspective', 45), NEAR_WALL))[0]).toBeLessThan(0.6);
  });

  it('does not come from what a clip plane cuts away', async () => {
    const scene = skyScene();
    floorOf(scene);
    wallOf(scene, SOOT).material.clipPlanes = [[0, -1, 0, 0.05]];
    const [found] = await visibilities(scene, cameraAt(scene, 'perspective', 30), [[0, 0, 0.1]], { samples: 16 });
    expect(Math.abs(found - besideWall(0.1, 0.05))).toBeLessThan(0.05);
  });

  it('leaves a closed room light', async () => {
    const scene = skyScene();
    dressed(createBox(scene, { size: 4 }), { ...SOOT, doubleSided: true });
    const camera = new Camera(scene, { fov: 70, position: [1, 0, 1] }).lookAt([-2, -1, -2]);
    const { pixels } = await draw(scene, camera, 128, OCCLUDED);
    const light = Array.from({ length: 128 * 128 }, (_, at) => toLinear(pixels[at * 4]) / 0.9);
    expect(light.reduce((a, b) => a + b) / light.length).toBeGreaterThan(0.75);
    expect(Math.min(...light)).toBeGreaterThan(0.2);
    expect(Math.min(...light)).toBeLessThan(0.4);
  });

  it('holds still on a surface while the camera goes round', async () => {
    const scene = skyScene();
    floorOf(scene);
    dressed(createBox(scene, { size: 0.6, position: [0, 0.3, 0] }), SOOT);
    const found = [];
    for (let round = -40; round <= 40; round += 5)
      found.push(
        ...(await visibilities(scene, cameraAt(scene, 'perspective', 35, round), [[0, 0, 0.42]], { samples: 16 })),
      );
    const steps = found.slice(1).map((value, at) => Math.abs(value - found[at]));
    expect(Math.max(...found)).toBeLessThan(0.8);
    expect(Math.max(...steps)).toBeLessThan(0.025);
  });

  it.each([
    [1, 1],
    [3, 200],
    [1500, 900],
  ])('draws a picture of %i by %i', async (width, height) => {
    const scene = skyScene();
    wallOf(scene, SOOT, { scale: [99, 99, 1] });
    const { pixels } = await draw(scene, cameraAt(scene, 'perspective', 0), [width, height], OCCLUDED);
    expect(pixels.every((value, at) => at % 4 === 3 || Math.abs(value - 243) <= 1)).toBe(true);
  });
});

describeWithShared('the default picture', () => {
  it.each(['front', 'top', 'right'])("shows a cube's engraved letter head-on from the %s", async (view) => {
    const contrast = async (options) => {
      const cube = corpus('stl/20mm-xyz-cube.stl');
      const { pixels } = await pictureOf(cube, { size: '256x256', view, ortho: true, ...options });
      const row = Array.from({ length: 128 }, (_, x) => pixels[(128 * 256 + 64 + x) * 4]);
      return Math.max(...row) - Math.min(...row);
    };
    expect(await contrast({})).toBeGreaterThanOrEqual(20);
    for (const options of [{ occlusion: false }, { draft: true }]) expect(await contrast(options)).toBeLessThan(2);
    expect(await contrast({ draft: true, occlusion: true })).toBeGreaterThan(10);
  });
});
