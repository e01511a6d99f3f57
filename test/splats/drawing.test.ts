import { mat3, quat, vec3 } from 'gl-matrix';
import { Camera, Framebuffer, Group, limits, loadModel, memoryUsage, render, Splats, trace } from 'ninua';
import { describe, expect, onTestFinished, test } from 'vitest';
import { splatTorus } from '../../bench/support/splat-files.js';
import { difference, draw, evenLight, square, squareCamera, testScene, toByte } from '../support/pictures.js';

/** Round splats, each `[position, size, rgba]`. */
const balls = (parent, list, options = {}) =>
  new Splats(parent, {
    positions: list.flatMap(([position]) => position),
    scales: list.flatMap(([, size]) => [size, size, size]),
    rotations: list.flatMap(() => [0, 0, 0, 1]),
    colors: list.flatMap(([, , color]) => color),
    ...options,
  });
const pixelAt = ({ pixels, width }, x, y) => [...pixels.subarray(4 * (y * width + x), 4 * (y * width + x) + 4)];
const expectNear = (actual, expected, tolerance = 1) =>
  expect(
    Math.max(...expected.map((value, at) => Math.abs(value - actual[at]))),
    `${actual} for ${expected}`,
  ).toBeLessThanOrEqual(tolerance);
/** Large enough to be even over the picture. */
const WIDE = 500;
const [RED, GREEN, BLUE] = [
  [1, 0, 0],
  [0, 1, 0],
  [0, 0, 1],
];

describe('one splat has its analytic footprint', () => {
  const [width, height] = [101, 70];
  const intrinsics = { fx: 150, fy: 110, cx: 30, cy: 45, width, height };
  const lenses = {
    perspective: [
      { fov: 40 },
      ([x, y, z]) =>
        [50.5, 35].map((middle, side) => middle + (35 / Math.tan(Math.PI / 9)) * ([x, -y][side] / (5 - z))),
    ],
    orthographic: [{ projection: 'orthographic', height: 3 }, ([x, y]) => [50.5 + (70 / 3) * x, 35 - (70 / 3) * y]],
    'off-axis': [{ intrinsics }, ([x, y, z]) => [30.5 + (150 * x) / (5 - z), 45.5 - (110 * y) / (5 - z)]],
  };

  test.each(Object.keys(lenses))('%s', async (name) => {
    const [[lens, project], scene] = [lenses[name], testScene()];
    const [centre, scales, rotation, stretch] = [
      [0.5, 0.2, 0.4],
      [0.4, 0.03, 0.15],
      [0.6, -1, 0.8, 1.4],
      [-1.5, 1, 0.5],
    ];
    new Splats(scene, { positions: centre, scales, rotations: rotation, colors: [0.2, 0.6, 1, 0.8], scale: stretch });
    const frame = await draw(scene, new Camera(scene, { ...lens, position: [0, 0, 5] }), [width, height]);

    // The projection's derivative along each axis, by finite differences.
    const turn = mat3.fromQuat([], quat.normalize([], rotation));
    const pixelOf = (offset) => project(vec3.multiply([], vec3.add([], centre, offset), stretch));
    const middle = pixelOf([0, 0, 0]);
    const spans = scales.map((size, axis) =>
      pixelOf(vec3.scale([], turn.slice(3 * axis), size * 1e-6)).map((value, side) => (value - middle[side]) * 1e6),
    );
    const covariance = (i, j) => spans.reduce((sum, span) => sum + span[i] * span[j], 0);
    const [a, b, c] = [covariance(0, 0) + 0.3, covariance(0, 1), covariance(1, 1) + 0.3];
    const peak = 0.8 * Math.sqrt(((a - 0.3) * (c - 0.3) - b * b) / (a * c - b * b));
    const expected = Array.from({ length: width * height }, (_, at) => {
      const [dx, dy] = [(at % width) + 0.5 - middle[0], Math.floor(at / width) + 0.5 - middle[1]];
      return 255 * peak * Math.exp(-(c * dx * dx - 2 * b * dx * dy + a * dy * dy) / (2 * (a * c - b * b)));
    });
    expect(expected.filter((alpha) => alpha > 20).length).toBeGreaterThan(50);
    expect(Math.max(...expected.map((alpha, at) => Math.abs(alpha - frame.pixels[4 * at + 3])))).toBeLessThan(1.01);
    // Straight alpha: the faint rim has the splat's own colour.
    for (let at = 0; at < expected.length; at++)
      if (expected[at] > 2) expectNear(frame.pixels.subarray(4 * at, 4 * at + 3), [51, 153, 255]);
  });
});

test('each harmonic follows its Legendre function, in the splats’ own space', async () => {
  const factorial = (n) => (n > 1 ? n * factorial(n - 1) : 1);
  const legendre = (l, m, x) => {
    if (l < m) return 0;
    if (l === m) return m === 0 ? 1 : -(2 * m - 1) * Math.sqrt(1 - x * x) * legendre(m - 1, m - 1, x);
    return ((2 * l - 1) * x * legendre(l - 1, m, x) - (l + m - 1) * legendre(l - 2, m, x)) / (l - m);
  };
  const harmonic = (l, m, [x, y, z]) => {
    const [order, angle] = [Math.abs(m), Math.atan2(y, x)];
    const norm = Math.sqrt(((2 * l + 1) * factorial(l - order)) / (4 * Math.PI * factorial(l + order)));
    return norm * legendre(l, order, z) * (m === 0 ? 1 : Math.SQRT2 * (m > 0 ? Math.cos : Math.sin)(order * angle));
  };
  const scene = testScene();
  const splats = balls(scene, [[[0, 0, 0], WIDE, [0.5, 0.5, 0.5, 1]]], { rotation: [50, -35, 20] });
  const direction = vec3.transformQuat([], [0, 0, -1], quat.conjugate([], splats.quaternion));
  for (const camera of [squareCamera(scene), new Camera(scene, { position: [0, 0, 3] })]) {
    for (let index = 0; index < 15; index++) {
      const degree = Math.floor(Math.sqrt(index + 1));
      const harmonics = new Float32Array(3 * degree * (degree + 2));
      harmonics.set([0.6, 0, -0.3], 3 * index);
      splats.harmonics = harmonics;
      const value = harmonic(degree, index + 1 - degree * (degree + 1), direction);
      expectNear(
        pixelAt(await draw(scene, camera, 4), 2, 2),
        [0.6, 0, -0.3].map((weight) => 255 * (0.5 + weight * value)),
      );
    }
  }
});

test('blends front to back across nodes, in the space of the colours, with no tone mapping', async () => {
  const scene = testScene();
  const outer = balls(scene, [
    [[0, 0, -1], WIDE, [...BLUE, 1]],
    [[0, 0, 1], WIDE, [...RED, 0.5]],
  ]);
  const middle = balls(scene, [[[0, 0, 0], WIDE, [...GREEN, 0.5]]]);
  const centre = async () => pixelAt(await draw(scene, squareCamera(scene), 8, { tone: 'aces', exposure: 3 }), 4, 4);
  expectNear(await centre(), [127.5, 63.75, 63.75, 255]);
  outer.colorSpace = middle.colorSpace = 'linear';
  expectNear(await centre(), [0.5, 0.25, 0.25].map(toByte));
});

describe('with meshes', () => {
  const unlit = (color) => ({ unlit: true, baseColor: color, alphaMode: color[3] < 1 ? 'blend' : 'opaque' });

  test.each([1, 4, 16])('each hides the other by depth, with %i samples', async (samples) => {
    const scene = testScene();
    balls(scene, [
      [[0, 0, -1], WIDE, [...BLUE, 1]],
      [[0, 0, 1], WIDE, [...RED, 0.5]],
    ]);
    // Its edge runs down the middle of a column of pixels.
    square(scene, unlit(GREEN), { position: [-1 + 1 / 16, 0, 0] });
    const frame = await draw(scene, squareCamera(scene), 16, { samples, tone: 'linear', background: 'white' });
    expectNear(pixelAt(frame, 2, 8), [127.5, 127.5, 0]);
    expectNear(pixelAt(frame, 13, 8), [127.5, 0, 127.5]);
    if (samples > 1) expectNear(pixelAt(frame, 8, 8), [127.5, 63.75, 63.75]);
  });

  test('they show through a blended surface, also before a wall or the sky', async () => {
    const scene = testScene();
    balls(scene, [[[0, 0, 0], WIDE, [...BLUE, 1]]]);
    square(scene, unlit([...RED, 0.25]), { position: [0, 0, 1] });
    evenLight(scene, 1);
    const centre = async (options) =>
      pixelAt(await draw(scene, squareCamera(scene), 8, { tone: 'linear', ...options }), 4, 4);
    for (const skybox of [false, true]) expectNear(await centre({ skybox }), [63.75, 0, 191.25, 255], 2);
    square(scene, unlit(GREEN), { position: [0, 0, -1] });
    expect((await centre())[2]).toBeGreaterThan(190);
  });

  test('the passes give the splat that half covers a pixel, or else the mesh', async () => {
    const scene = testScene();
    const haze = balls(scene, [[[0, 0, 3], WIDE, [...RED, 0.3]]]);
    const disc = new Splats(scene, {
      positions: [0, 0, 2],
      scales: [0.3, 0.3, 0.001],
      rotations: [0, 1, 0, 0],
      colors: [0.5, 0.5, 0.5, 1],
    });
    disc.copyInstance(scene).position = [-0.7, 0, -5];
    const wall = square(scene, unlit(GREEN), { position: [-0.5, 0, 0] });
    const passes = ['depth', 'id', 'normal', 'mask', 'baseColor'];
    const { depth, id, ids, normal, mask, baseColor } = await render(
      scene,
      squareCamera(scene),
      new Framebuffer(21, 21),
      { passes },
    );
    const [middle, left, corner] = [220, 212, 20];
    expectNear(
      [middle, left, corner].map((at) => depth[at]),
      [8, 10, 0],
      1e-4,
    );
    expect([middle, left, corner].map((at) => ids.get(id[at])?.mesh)).toEqual([disc, wall, undefined]);
    expect([...ids.values()].map(({ mesh }) => mesh)).not.toContain(haze);
    expectNear([...normal.subarray(3 * middle, 3 * middle + 3), baseColor[3 * middle]], [0, 0, 1, 0.214], 1e-3);
    expect([mask[middle], mask[corner]]).toEqual([255, 0]);
  });
});

test('instances, several parents, hiding, clip planes and a camera’s list all apply', async () => {
  const scene = testScene();
  const [left, right] = [-0.6, 0.6].map((x) => new Group(scene, { position: [x, 0, 0] }));
  const dot = balls(left, [[[0, 0, 0], 0.1, [...RED, 1]]]);
  right.add(dot);
  const instance = dot.copyInstance(scene);
  const camera = squareCamera(scene);
  const shown = async () => {
    const frame = await draw(scene, camera, 41);
    return [8, 20, 32].map(
      (x) => pixelAt(frame, x, 20).slice(0, 3).join() === '255,0,0' && pixelAt(frame, x, 20)[3] > 200,
    );
  };
  expect(await shown()).toEqual([true, true, true]);
  scene.clipPlanes = [[1, 0, 0, 0.3]];
  expect(await shown()).toEqual([false, true, true]);
  scene.clipPlanes = [];
  instance.visible = false;
  expect(await shown()).toEqual([true, false, true]);
  camera.meshes = [right];
  expect(await shown()).toEqual([false, false, true]);
});

test('a frame shows them as they were at the call, and frees what it took', async () => {
  const [scene, frame] = [testScene(), new Framebuffer(8, 8)];
  const camera = squareCamera(scene);
  await render(scene, camera, frame);
  const before = memoryUsage().bytes;
  const splats = balls(scene, [[[0, 0, 0], WIDE, [...RED, 1]]]);
  const pending = render(scene, camera, frame);
  splats.colors.write(GREEN);
  splats.destroy();
  expect((await pending).visible).toBe(true);
  expect(pixelAt(frame, 4, 4)).toEqual([255, 0, 0, 255]);
  expect(memoryUsage().bytes).toBeLessThanOrEqual(before);
});

test('splats that are not finite, or are behind the camera, change nothing', async () => {
  const scene = testScene();
  const camera = new Camera(scene, { position: [0, 0, 4] });
  balls(scene, [[[0, 0, 0], 0.3, [...RED, 1]]]);
  const clean = await draw(scene, camera, 33);
  const green = [...GREEN, 1];
  balls(scene, [
    [[NaN, 0, 0], 1, green],
    [[0, Infinity, 0], 1, green],
    [[0, 0, 1], Infinity, green],
    [[0, 0, 1], 1e30, green],
    [[0, 0, 1], 0, green],
    [[0, 0, 1], 1, [...GREEN, NaN]],
    [[0, 0, 5], 3, green],
  ]);
  expect(difference(clean, await draw(scene, camera, 33)).largest).toBe(0);
});

test('a small picture is a large one scaled down', async () => {
  const scene = testScene();
  await loadModel(scene, Buffer.concat([...splatTorus(60_000, 0)]));
  const camera = new Camera(scene, { position: [0, 3, 2] }).lookAt([0, 0, 0]);
  const [small, large] = [await draw(scene, camera, 24), await draw(scene, camera, 384)];
  const coverage = ({ pixels }) =>
    pixels.reduce((sum, value, at) => sum + (at % 4 === 3 ? value : 0), 0) / pixels.length;
  expect(coverage(small) / coverage(large)).toBeGreaterThan(0.9);
  expect(coverage(small) / coverage(large)).toBeLessThan(1.15);
});

test('lists that need several bands give the same pixels as one', async () => {
  const scene = testScene();
  const front = [
    [[0.2, 0.1, 1], 0.3, [...RED, 0.7]],
    [[-0.3, -0.6, 2], 0.2, [...GREEN, 0.7]],
    [[0, 0, 0], WIDE, [...BLUE, 1]],
  ];
  const splats = balls(scene, front);
  const few = await draw(scene, squareCamera(scene), 512);
  splats.destroy();
  // 256 tiles with 17,000 hidden splats in each.
  balls(scene, [...Array.from({ length: 17_000 }, () => [[0, 0, -1], WIDE, [1, 1, 1, 1]]), ...front]);
  expect(difference(few, await draw(scene, squareCamera(scene), 512)).largest).toBe(0);
});

test('arrays that do not fit, too many instances and tracing are refused with the reason', async () => {
  const scene = testScene();
  expect(() => new Splats(scene, { positions: [0, 0, 0] })).toThrow(
    'scales has 0 numbers, but needs 3 for each of 1 splats',
  );
  const splats = balls(scene, [[[0, 0, 0], 1, [...RED, 1]]]);
  await expect(trace(scene, squareCamera(scene), new Framebuffer(4, 4))).rejects.toThrow(
    /splats cannot be path traced: their colours/,
  );
  splats.copyInstance(scene);
  const usual = limits.splats;
  onTestFinished(() => void Object.assign(limits, { splats: usual }));
  limits.splats = 1;
  await expect(draw(scene, squareCamera(scene), 4)).rejects.toThrow(
    /counting every instance, is 2, over the "splats" limit/,
  );
  splats.harmonics = [1, 2, 3];
  await expect(draw(scene, squareCamera(scene), 4)).rejects.toThrow(/needs 9 or 24 or 45/);
});
