import {
  Camera,
  createBox,
  createGroundShadow,
  createPlane,
  createSphere,
  Framebuffer,
  Group,
  render,
  Surface,
  SurfaceMulti,
  Texture,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, square, squareCamera, testScene } from '../support/pictures.js';

const [WIDTH, HEIGHT] = [90, 70];
const ALL = { passes: ['depth', 'normal', 'id'] };
const passesOf = (scene, camera, options?) =>
  render(scene, camera, new Framebuffer(WIDTH, HEIGHT), { ...ALL, ...options });
const pixels = Array.from({ length: WIDTH * HEIGHT }, (_, at) => ({
  at,
  right: ((at % WIDTH) + 0.5 - WIDTH / 2) / (HEIGHT / 2),
  up: (HEIGHT / 2 - Math.floor(at / WIDTH) - 0.5) / (HEIGHT / 2),
}));

describe.each([1, 4])('with %d samples', (samples) => {
  it('gives the depth of a floor along the view axis, far from the origin too', async () => {
    const scene = testScene();
    createPlane(scene, { size: 1000, position: [1e6, 0, 0] });
    const { depth } = await passesOf(scene, new Camera(scene, { fov: 90, position: [1e6, 2, 0] }), { samples });
    const errors = pixels.map(({ at, up }) => (up < 0 ? Math.abs(depth[at] / (-2 / up) - 1) : depth[at]));
    expect(Math.max(...errors)).toBeLessThan(1e-3);
  });

  it('gives the depth and world normal of a stretched sphere from the side', async () => {
    const scene = testScene();
    createSphere(scene, { radius: 1, segments: 256, scale: [2, 1, -1] });
    const camera = new Camera(scene, { projection: 'orthographic', height: 2, position: [5, 0, 0] }).lookAt([0, 0, 0]);
    const { depth, normal } = await passesOf(scene, camera, { samples });
    const errors = pixels.flatMap(({ at, right, up }) => {
      const inside = 1 - right * right - up * up;
      if (inside < 0.05) return inside < 0 ? [depth[at], Math.abs(normal[at * 3])] : [];
      const gradient = [Math.sqrt(inside) / 2, up, -right];
      const unit = gradient.map((part) => part / Math.hypot(...gradient));
      return [5 - 2 * Math.sqrt(inside) - depth[at], ...unit.map((part, axis) => part - normal[at * 3 + axis])];
    });
    expect(Math.max(...errors.map(Math.abs))).toBeLessThan(3e-3);
  });
});

it('gives each surface of each appearance an id, and nothing between them', async () => {
  const scene = testScene();
  const [left, right] = [-0.6, 0.6].map((x) => new Group(scene, { name: `at ${x}`, position: [x, 0, 0] }));
  const tile = right.add(square(left, {}, { name: 'tile', scale: 0.4, rotation: [0, 0, 17] }));
  tile.surface = new SurfaceMulti(tile);
  for (const start of [0, 3]) new Surface(tile.surface, { identifier: start, start, length: 3 });
  square(scene, {}, { name: 'wall', scale: 9, position: [0, 0, -1] });
  const { id, ids, depth } = await passesOf(scene, squareCamera(scene));
  const labels = [...ids.values()].map(({ path, surface }) => `${path} ${surface?.identifier}`);
  expect(labels).toEqual(['at -0.6/tile 0', 'at -0.6/tile 3', 'at 0.6/tile 0', 'at 0.6/tile 3', 'wall undefined']);
  for (const { at, right: x } of pixels) {
    const { mesh, path } = ids.get(id[at]);
    expect(depth[at]).toBeCloseTo(mesh === tile ? 10 : 11, 4);
    if (mesh === tile) expect(path.nodes[1].position[0] * x).toBeGreaterThan(0);
  }
});

it('sees glass, sees through cut-outs, and faces the normal of a back face to the viewer', async () => {
  const scene = testScene();
  const { material } = square(scene, { alphaMode: 'mask' }, { position: [0, 0, 1] });
  const image = { width: 2, height: 1, pixels: [9, 9, 9, 255, 9, 9, 9, 0] };
  material.baseColorMap = new Texture(material, { image, quality: 'nearest' });
  square(scene, { baseColor: [1, 1, 1, 0.2], doubleSided: true }, { rotation: [0, 180, 0] });
  const { depth, normal } = await passesOf(scene, squareCamera(scene));
  const [left, right] = [30, 60].map((x) => 35 * WIDTH + x);
  expect([depth[left], depth[right], normal[right * 3 + 2]]).toEqual(
    [9, 10, 1].map((value) => expect.closeTo(value, 4)),
  );
});

it('is the same in every style, leaves out the ground shadow, and does not change the picture', async () => {
  const scene = testScene();
  const box = createBox(scene);
  const camera = new Camera(scene, { position: [1, 2, 3] }).lookAt([0, 0, 0]);
  const plain = await passesOf(scene, camera);
  await createGroundShadow(scene, box);
  for (const style of ['wireframe', 'hidden-line', 'edges']) {
    const { id, depth, normal } = await passesOf(scene, camera, { style });
    expect([id, depth, normal]).toEqual([plain.id, plain.depth, plain.normal]);
  }
  expect((await draw(scene, camera, 40, ALL)).pixels).toEqual((await draw(scene, camera, 40)).pixels);
});
