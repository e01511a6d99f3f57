import {
  Camera,
  createBox,
  DirectionalLight,
  Framebuffer,
  Material,
  Mesh,
  pick,
  raycast,
  render,
  Shaders,
  trace,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, evenLight, square, squareCamera, testScene } from '../support/pictures.js';

const SIDE = 40;
const [KEEP_LEFT, KEEP_BELOW] = [
  [-1, 0, 0, 0.2],
  [0, -2, 0, 1],
];
/** The share of a frame that is covered. */
const coverage = ({ pixels }) =>
  pixels.reduce((sum, byte, at) => sum + (at % 4 === 3 ? byte : 0), 0) / 255 / (pixels.length / 4);

async function traced(scene, camera, options = {}) {
  const frame = new Framebuffer(SIDE, SIDE);
  await trace(scene, camera, frame, { samples: 16, denoise: false, ...options });
  return frame;
}

describe.each([
  ['one plane', { clipPlanes: [KEEP_LEFT] }, {}, 0.6],
  ['two planes', { clipPlanes: [KEEP_LEFT, KEEP_BELOW] }, {}, 0.6 * 0.75],
  ['an intersection', { clipPlanes: [KEEP_LEFT, KEEP_BELOW], clipIntersection: true }, {}, 1 - 0.4 * 0.25],
  ['a slanted plane of the material', {}, { clipPlanes: [[1, 1, 5, 1]] }, 1 - 1 / 8],
  [
    "the scene's plane and a material's intersection",
    { clipPlanes: [[1, 0, 0, 0.5]] },
    { clipPlanes: [KEEP_LEFT, KEEP_BELOW], clipIntersection: true },
    0.75 - 0.1,
  ],
  ['a material that opts out', { clipPlanes: [KEEP_LEFT] }, { clippedByScene: false }, 1],
])('%s', (_, sceneOptions, material, area) => {
  it('leaves its analytic area in the picture, the passes, picking and the path tracer', async () => {
    const scene = testScene(sceneOptions);
    square(scene, { unlit: true, ...material });
    const [camera, frame] = [squareCamera(scene), new Framebuffer(SIDE, SIDE)];
    const { id } = await render(scene, camera, frame, { passes: ['id'] });
    const picked = Array.from(id, (_, at) =>
      pick(scene, camera, (at % SIDE) + 0.51, Math.floor(at / SIDE) + 0.5, frame),
    );
    expect(coverage(frame)).toBeCloseTo(area, 2);
    expect(coverage(await traced(scene, camera))).toBeCloseTo(area, 2);
    for (const hits of [id, picked])
      expect(Math.abs(hits.filter(Boolean).length / SIDE ** 2 - area)).toBeLessThan(0.007);
  });
});

it('cuts in perspective, far from the origin, and follows a plane that moves', async () => {
  const scene = testScene();
  const floor = square(scene, { unlit: true }, { position: [1e7, -1, 0], rotation: [-90, 0, 0], scale: 1000 });
  const camera = new Camera(scene, { fov: 90, position: [1e7, 0, 0] });
  for (const distance of [2, 4]) {
    scene.clipPlanes = [
      [0, 0, 1, distance],
      [1, 0, 0, -floor.position[0]],
    ];
    expect(coverage(await draw(scene, camera, SIDE))).toBeCloseTo((1 - 1 / distance) / 4, 2);
  }
});

it('cuts lines, points and what a vertex shader has moved', async () => {
  const scene = testScene({ clipPlanes: [KEEP_LEFT] });
  new Mesh(scene, { mode: 'lines', positions: [-1, 0.9, 0, 1, 0.9, 0] });
  new Mesh(scene, { mode: 'points', positions: [0, 0.6, 0, 0.6, 0.6, 0] });
  const moved = square(scene, {}, { scale: 0.5 });
  moved.shaders = new Shaders(moved, {
    vertex: 'void main() { gl_Position = projectionMatrix * modelViewMatrix * vec4(position + vec3(1, -1, 0), 1); }',
  });
  const frame = await draw(scene, squareCamera(scene), SIDE);
  const shown = (y) => [20, 22, 32].map((x) => frame.getPixel(x, y)[3] > 0);
  expect([2, 8, 30].map(shown)).toEqual([
    [true, true, false],
    [true, false, false],
    [true, true, false],
  ]);
});

it.each([true, false])(
  'with clipShadows %s, both renderers agree on the shadow of what is cut away',
  async (clipShadows) => {
    const scene = testScene();
    evenLight(scene, 0);
    square(scene, {});
    square(scene, { clipPlanes: [[0, 0, -1, 1]], clipShadows }, { position: [0, 0, 2] });
    new DirectionalLight(scene, { intensity: 3, castShadow: true });
    const camera = squareCamera(scene);
    for (const frame of [await draw(scene, camera, SIDE), await traced(scene, camera)])
      expect(frame.getPixel(20, 20)[0] > 100).toBe(clipShadows);
  },
);

it('takes away the light of an emitter that is cut away', async () => {
  const scene = testScene();
  evenLight(scene, 0);
  square(scene, {});
  square(scene, { emissive: [9, 9, 9], doubleSided: true, clipPlanes: [[0, 0, -1, 1]] }, { position: [0, 0, 2] });
  expect((await traced(scene, squareCamera(scene))).getPixel(20, 20)).toEqual([0, 0, 0, 255]);
});

it('lets a ray into a box that is cut open', () => {
  const scene = testScene({ clipPlanes: [[0, 0, -1, 0]] });
  createBox(scene);
  expect(raycast(scene, { origin: [0.1, 0.2, 5], direction: [0, 0, -1] }).point[2]).toBeCloseTo(-0.5);
});

it('refuses what is not a plane', () => {
  const scene = testScene();
  for (const clipPlanes of [[[0, 0, 0, 1]], [[1, 0, 0]], [1, 0, 0, 0], new Array(17).fill(KEEP_LEFT)])
    expect(() => new Material(scene, { clipPlanes })).toThrow(/clipPlanes must be/);
});

it('draws only back faces with backSide, in both renderers and for picking', async () => {
  const scene = testScene();
  const box = createBox(scene);
  box.material = new Material(box, { backSide: true, baseColor: 'black', emissive: 'lime' });
  square(scene, { unlit: true, baseColor: 'red' }, { scale: 0.2 });
  const camera = squareCamera(scene);
  for (const frame of [await draw(scene, camera, SIDE), await traced(scene, camera)]) {
    expect(frame.getPixel(20, 20)).toEqual([255, 0, 0, 255]);
    expect(frame.getPixel(13, 20)[1]).toBeGreaterThan(200);
    expect(pick(scene, camera, 13, 20, frame).point[2]).toBeCloseTo(-0.5);
  }
});
