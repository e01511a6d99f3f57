import fc from 'fast-check';
import { Camera, Material, Mesh, Scene } from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, pixelCamera, square, squareCamera, testScene } from '../support/pictures.ts';

/** Half-transparent white: a sample that is covered once has alpha 128, twice 191, and never 0. */
const VEIL = { unlit: true, baseColor: [1, 1, 1, 0.5], doubleSided: true };
const alphas = ({ pixels }) => pixels.filter((_, at) => at % 4 === 3);
const unit = fc.integer({ min: 0, max: 1e6 }).map((n) => n / 1e6);

async function drawn(positions, indices, makeCamera, size, samples, material = VEIL) {
  const scene = new Scene();
  const mesh = new Mesh(scene, { positions, indices });
  mesh.material = new Material(mesh, material);
  const frame = await draw(scene, makeCamera(scene), size, { samples, threads: 1 });
  scene.destroy();
  return frame;
}

/** Two triangles for each cell of a grid, with diagonals and windings chosen by `bits`. */
function gridIndices(cells, bits) {
  return Array.from({ length: cells * cells }).flatMap((_, cell) => {
    const a = Math.floor(cell / cells) * (cells + 1) + (cell % cells);
    const [b, c, d] = [a + 1, a + cells + 2, a + cells + 1];
    const triangles = (bits >> cell) & 1 ? [a, b, c, a, c, d] : [a, b, d, d, c, b];
    return (bits >> (cell + 3)) & 1 ? triangles.reverse() : triangles;
  });
}

describe.each([1, 4])('with %i samples', (samples) => {
  it('triangles that share edges cover each sample exactly once, with vertices on samples too', async () => {
    const offsets = fc.array(fc.integer({ min: -40, max: 40 }), { minLength: 72, maxLength: 72 });
    await fc.assert(
      fc.asyncProperty(offsets, fc.integer(), fc.constantFrom(8, 8, 256, 977), async (jitter, bits, grain) => {
        const positions = Array.from({ length: 36 }).flatMap((_, vertex) => {
          const [x, y] = [vertex % 6, Math.floor(vertex / 6)].map(
            (line, axis) => line * 24 - 12 + jitter[vertex * 2 + axis] / grain,
          );
          return [x, -y, 0];
        });
        const frame = await drawn(
          positions,
          gridIndices(5, bits),
          (scene) => pixelCamera(scene, 90, 75),
          [90, 75],
          samples,
        );
        expect(new Set(alphas(frame))).toEqual(new Set([128]));
      }),
    );
  });

  it('a closed mesh around the camera covers each sample exactly once, through near and guard-band clipping', async () => {
    const corners = [1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1];
    const faces = [0, 1].flatMap((x) => [2, 3].flatMap((y) => [4, 5].flatMap((z) => [x, y, z])));
    const radii = fc.array(
      unit.map((t) => 10 ** (3 * t - 1)),
      { minLength: 6, maxLength: 6 },
    );
    await fc.assert(
      fc.asyncProperty(
        radii,
        fc.tuple(unit, unit, unit),
        unit,
        fc.constantFrom(1e-6, 1e-3, 0.01),
        async (sizes, turn, zoom, near) => {
          const positions = corners.map((value, at) => value * sizes[Math.floor(at / 3)]);
          const camera = (scene) =>
            new Camera(scene, { rotation: turn.map((t) => t * 360), fov: 0.5 + zoom * 120, near });
          expect(new Set(alphas(await drawn(positions, faces, camera, [70, 66], samples)))).toEqual(new Set([128]));
        },
      ),
      { numRuns: 300 },
    );
  });

  it('a triangle covers the samples that exact arithmetic and the top-left rule give it', async () => {
    const pattern =
      samples === 4
        ? [
            [3, 1],
            [7, 3],
            [1, 5],
            [5, 7],
          ]
        : [[4, 4]];
    const coordinate = fc.oneof(
      fc.integer({ min: -80, max: 640 }),
      fc.integer({ min: 200, max: 230 }),
      fc.integer({ min: -24000, max: 24000 }),
    );
    const point = fc.tuple(coordinate, coordinate);
    await fc.assert(
      fc.asyncProperty(point, point, point, async (...corners) => {
        const side = ([ax, ay], [bx, by], [x, y]) => (bx - ax) * (y - ay) - (by - ay) * (x - ax);
        const [a, b, c] = side(...corners) > 0 ? corners : corners.toReversed();
        const inside = (p, q, at) =>
          side(p, q, at) > 0 || (side(p, q, at) === 0 && (q[1] < p[1] || (q[1] === p[1] && q[0] > p[0])));
        const expected = Array.from({ length: 64 * 64 }, (_, pixel) => {
          const places = pattern.map(([x, y]) => [(pixel % 64) * 8 + x, (pixel >> 6) * 8 + y]);
          const covered = places.filter(
            (at) => side(a, b, c) !== 0 && inside(a, b, at) && inside(b, c, at) && inside(c, a, at),
          );
          return Math.round((255 * covered.length) / samples);
        });
        const positions = corners.flatMap(([x, y]) => [x / 8, -y / 8, 0]);
        const frame = await drawn(positions, undefined, (scene) => pixelCamera(scene, 64, 64), 64, samples, {
          unlit: true,
          doubleSided: true,
        });
        expect(alphas(frame).join()).toBe(expected.join());
      }),
      { numRuns: 150 },
    );
  });
});

describe('visibility', () => {
  const flat = (baseColor, more) => ({ unlit: true, baseColor, ...more });
  const centre = async (scene, camera = squareCamera(scene)) => (await draw(scene, camera, 8)).getPixel(4, 4);

  it('shows the nearer surface, and the later of two at one depth', async () => {
    const scene = testScene();
    square(scene, flat('red'), { position: [0, 0, 1] });
    square(scene, flat('blue'));
    expect(await centre(scene)).toEqual([255, 0, 0, 255]);
    square(scene, flat('lime'), { position: [0, 0, 1] });
    expect(await centre(scene)).toEqual([0, 255, 0, 255]);
  });

  it('tells surfaces a centimetre apart at a kilometre', async () => {
    const scene = testScene();
    square(scene, flat('red'), { position: [0, 0, -1000], scale: 900 });
    square(scene, flat('blue'), { position: [0, 0, -1000.01], scale: 900 });
    expect(await centre(scene, new Camera(scene))).toEqual([255, 0, 0, 255]);
  });

  it.each([
    [{}, false, 255],
    [{ rotation: [0, 180, 0] }, false, 0],
    [{ rotation: [0, 180, 0] }, true, 255],
    [{ scale: [-1, 1, 1] }, false, 255],
    [{ scale: [1, 1, -1] }, false, 0],
  ])('culls by winding and mirroring: %j, double-sided %s', async (place, doubleSided, alpha) => {
    const scene = testScene();
    square(scene, flat('red', { doubleSided }), place);
    expect((await centre(scene))[3]).toBe(alpha);
  });

  it('cuts at the near and far planes', async () => {
    const scene = testScene();
    square(scene, flat('red'), { rotation: [0, 45, 0], scale: 3 });
    const camera = Object.assign(squareCamera(scene), { near: 9.5, far: 10.25 });
    expect([...alphas(await draw(scene, camera, 8)).slice(0, 8)]).toEqual([0, 0, 255, 255, 255, 0, 0, 0]);
  });

  it('cuts masked surfaces out at their cutoff, and shows what is behind', async () => {
    const scene = testScene();
    const colors = [0, 1, 1, 0].flatMap((alpha) => [1, 0, 0, alpha]);
    square(scene, flat('white', { alphaMode: 'mask', alphaCutoff: 0.75 }), { colors, position: [0, 0, 1] });
    square(scene, flat('blue'));
    const frame = await draw(scene, squareCamera(scene), 8);
    expect([frame.getPixel(5, 3), frame.getPixel(6, 3)]).toEqual([
      [0, 0, 255, 255],
      [255, 0, 0, 255],
    ]);
  });

  it('leaves no fringe on edges over a transparent background', async () => {
    const scene = testScene();
    square(scene, flat('#c86432'), { rotation: [0, 0, 5], scale: 0.6 });
    const frame = await draw(scene, squareCamera(scene), 40);
    const shown = Array.from({ length: 1600 }, (_, at) => frame.getPixel(at % 40, Math.floor(at / 40))).filter(
      (pixel) => pixel[3] > 0,
    );
    expect(new Set(shown.map((pixel) => pixel[3]))).toEqual(new Set([64, 128, 191, 255]));
    expect(new Set(shown.map((pixel) => pixel.slice(0, 3).join()))).toEqual(new Set(['200,100,50']));
  });

  it('interpolates in perspective, on a floor that passes behind the camera', async () => {
    const scene = testScene();
    // Red is a hundredth of the distance along -Z, from 1 at the far end to 0 under the camera.
    const colors = [1, 1, -1, -1].flatMap((red) => [red, 0, 0]);
    square(scene, flat('white'), { colors, rotation: [-90, 0, 0], scale: 100, position: [0, -5, 0] });
    const frame = await draw(scene, new Camera(scene, { fov: 90 }), 100, { samples: 1 });
    for (const row of [53, 60, 75, 99]) {
      const linear = 5 / ((row + 0.5 - 50) / 50) / 100;
      expect(Math.abs(frame.getPixel(50, row)[0] - 255 * (1.055 * linear ** (1 / 2.4) - 0.055))).toBeLessThan(0.6);
    }
  });

  it('draws a model far from the origin as it does at the origin', async () => {
    const pictures = [];
    for (const offset of [0, 6.4e6]) {
      const scene = testScene();
      square(scene, {}, { rotation: [20, 30, 40], position: [offset + 0.125, 0, offset] });
      pictures.push((await draw(scene, new Camera(scene, { position: [offset, 0, offset + 4] }), 64)).pixels);
    }
    expect(pictures[1]).toEqual(pictures[0]);
  });

  it('skips triangles with a vertex that is not finite', async () => {
    const positions = [0, 0, 0, 8, 0, 0, 0, -8, 0, NaN, 0, 0, Infinity, -8, 0];
    const frames = await Promise.all(
      [
        [0, 1, 2],
        [0, 1, 3, 0, 1, 2, 4, 1, 2],
      ].map((indices) => drawn(positions, indices, (scene) => pixelCamera(scene, 8, 8), 8, 4)),
    );
    expect(frames[1].pixels).toEqual(frames[0].pixels);
  });

  it('grows its bins when large triangles overflow the first guess', async () => {
    const scene = testScene();
    const first = square(scene, flat('red'));
    for (let copy = 0; copy < 400; copy++) first.copyInstance(scene).position = [0, 0, -copy - 1];
    expect(new Set(new Uint32Array((await draw(scene, squareCamera(scene), 256)).pixels.buffer))).toEqual(
      new Set([0xff0000ff]),
    );
  });
});
