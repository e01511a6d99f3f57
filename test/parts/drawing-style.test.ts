import fc from 'fast-check';
import { Camera, createBox, createCylinder, createPlane, createSphere, Framebuffer, render } from 'ninua';
import { expect, test } from 'vitest';
import { draw, testScene } from '../support/pictures.js';

const SIZE = 160;
const DRAWING = { style: 'drawing', background: 'white' };
const darkness = (frame, x, y) => 1 - frame.getPixel(x, y)[0] / 255;
const inkOf = (frame) =>
  Array.from({ length: SIZE * SIZE }, (_, at) => [(at % SIZE) + 0.5, Math.floor(at / SIZE) + 0.5]).filter(
    ([x, y]) => darkness(frame, x, y) > 0.45,
  );
const steps = (count) => Array.from({ length: count }, (_, step) => step / count);
/** The farthest that any of `points` is from all of `others`. */
const farthest = (points, others) =>
  Math.max(
    ...points.map(([x, y]) =>
      Math.sqrt(others.reduce((least, [u, v]) => Math.min(least, (x - u) ** 2 + (y - v) ** 2), Infinity)),
    ),
  );

function expectOnly(frame, curve) {
  expect(farthest(inkOf(frame), curve)).toBeLessThan(1);
  expect(farthest(curve, inkOf(frame))).toBeLessThan(1);
}

function fromRandomDirections(check) {
  const degrees = (min, max) => fc.integer({ min, max }).map((angle) => (angle * Math.PI) / 180);
  const projections = fc.constantFrom('perspective', 'orthographic');
  return fc.assert(
    fc.asyncProperty(degrees(0, 359), degrees(-85, 85), projections, (round, up, projection) => {
      const position = [Math.cos(up) * Math.cos(round), Math.sin(up), Math.cos(up) * Math.sin(round)].map(
        (part) => 6 * part,
      );
      return check({ position, projection, height: 3.2, fov: 30 }, round);
    }),
    { numRuns: 25 },
  );
}

test('a sphere is one circle', () => {
  const scene = testScene();
  createSphere(scene, { radius: 1, segments: 96 });
  return fromRandomDirections(async (lens) => {
    const frame = await draw(scene, new Camera(scene, lens).lookAt([0, 0, 0]), SIZE, DRAWING);
    const radius = lens.projection === 'perspective' ? SIZE / 2 / Math.tan(Math.PI / 12) / Math.sqrt(35) : SIZE / 3.2;
    expectOnly(
      frame,
      steps(1500).map((turn) => [Math.cos, Math.sin].map((wave) => SIZE / 2 + radius * wave(2 * Math.PI * turn))),
    );
  });
});

test('a cylinder is its two ellipses, as far as they show, and two sides', () => {
  const scene = testScene();
  createCylinder(scene, { radius: 0.8, height: 2, segments: 96 });
  return fromRandomDirections(async (lens, round) => {
    const camera = new Camera(scene, lens).lookAt([0, 0, 0]);
    const frame = await draw(scene, camera, SIZE, DRAWING);
    const [[x, y, z], isPerspective] = [lens.position, lens.projection === 'perspective'];
    const halfSeen = isPerspective ? Math.acos(Math.min(1, 0.8 / Math.hypot(x, z))) : Math.PI / 2;
    const at = (angle, height) =>
      camera.project([0.8 * Math.cos(round + angle), height, 0.8 * Math.sin(round + angle)], frame);
    const rims = [-1, 1].flatMap((end) => {
      const reach = y * end > (isPerspective ? 1 : 0) ? Math.PI : halfSeen;
      return reach > 0 ? steps(1200).map((step) => at((2 * step - 1) * reach, end)) : [];
    });
    const sides =
      halfSeen > 0 ? [-halfSeen, halfSeen].flatMap((angle) => steps(500).map((step) => at(angle, 2 * step - 1))) : [];
    expectOnly(frame, [...rims, ...sides]);
  });
});

test.each(['drawing', 'edges', 'hidden-line'])(
  'no line shows through a wall of a tenth of a pixel, in the style %s',
  async (style) => {
    const scene = testScene();
    createPlane(scene, { size: 2.5, segments: 1 });
    const camera = new Camera(scene, { projection: 'orthographic', height: 3.2, position: [3, 1.5, 2] }).lookAt([
      0, 0, 0,
    ]);
    const alone = await draw(scene, camera, SIZE, { ...DRAWING, style });
    const rib = createBox(scene, { size: [0.6, 0.1, 0.4], position: [0, -0.052, 0] });
    expect((await draw(scene, camera, SIZE, { ...DRAWING, style })).pixels).toEqual(alone.pixels);
    rib.position = [0, -0.048, 0];
    expect(inkOf(await draw(scene, camera, SIZE, { ...DRAWING, style })).length).toBeGreaterThan(
      inkOf(alone).length + 50,
    );
  },
);

test('lines have one width, and hidden ones are thinner dashes', async () => {
  const scene = testScene();
  createBox(scene, { size: 2.53 });
  createBox(scene, { size: [2, 1.01, 1] });
  const camera = new Camera(scene, { projection: 'orthographic', height: 3.2, position: [0, 0, 6] });
  const across = (frame, x, top) => steps(10).reduce((sum, step) => sum + darkness(frame, x, top + step * 10) / 0.9, 0);
  const [plain, dashed] = await Promise.all(
    [false, true].map((hiddenEdges) => draw(scene, camera, SIZE, { ...DRAWING, lineWidth: 3, hiddenEdges })),
  );
  expect(across(plain, 80, 12)).toBeCloseTo(3, 1);
  expect(across(plain, 80, 50)).toBe(0);
  const widths = steps(72).map((step) => across(dashed, 44 + step * 72, 50));
  expect(Math.max(...widths)).toBeCloseTo(2, 1);
  expect(widths.reduce((sum, width) => sum + width) / 72 / 2).toBeCloseTo(2 / 3, 1);
});

test('silhouettes follow the pose at the call, and are hidden by a wall that passes the camera', async () => {
  const scene = testScene();
  const ball = createSphere(scene, { radius: 1 });
  ball.morphPositions = Array.from(ball.positions.read(), (value) => -value / 2);
  ball.morphWeights = [1];
  const camera = new Camera(scene, { position: [0, 0, 6], fov: 30 });
  const frame = new Framebuffer(SIZE, SIZE);
  const pending = render(scene, camera, frame, DRAWING);
  ball.morphWeights = [0];
  await pending;
  expect(Math.max(...inkOf(frame).map(([x]) => x)) - SIZE / 2).toBeCloseTo(25, -0.3);
  createPlane(scene, { size: 100, position: [0, -0.3, 0], style: 'shaded' });
  const lowest = Math.max(...inkOf(await draw(scene, camera, SIZE, { ...DRAWING, exposure: 50 })).map(([, y]) => y));
  expect(lowest - SIZE / 2).toBeCloseTo(15.5, -0.5);
});
