import fc from 'fast-check';
import { Camera, createBox, createCylinder, createPlane, Material, Mesh } from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, pixelCamera, square, testScene } from '../support/pictures.js';

const areaOf = ({ pixels }) => pixels.reduce((sum, value, at) => sum + (at % 4 === 3 ? value / 255 : 0), 0);
const RED_LINES = { lineColor: 'red', lineWidth: 3 };
const isRed = (frame, camera, point) => String(frame.getPixel(...camera.project(point, frame))) === '255,0,0,255';

describe('styles', () => {
  const PLACES = { nearEdge: [0.5, 0, 0.5], hiddenEdge: [-0.5, 0.1, -0.5], diagonal: [0, 0, 0.5] };

  it.each([
    ['shaded', [], 255],
    ['wireframe', ['nearEdge', 'hiddenEdge', 'diagonal'], 0],
    ['hidden-line', ['nearEdge', 'diagonal'], 0],
    ['edges', ['nearEdge'], 255],
  ])('%s draws the lines %j, for a frame or for one mesh', async (style, expected, faceAlpha) => {
    const scene = testScene();
    const box = createBox(scene);
    const camera = new Camera(scene, { position: [1.4, 1.2, 2.5] }).lookAt([0, 0, 0]);
    const frame = await draw(scene, camera, 200, { style, ...RED_LINES });
    expect(Object.keys(PLACES).filter((name) => isRed(frame, camera, PLACES[name]))).toEqual(expected);
    expect(frame.getPixel(...camera.project([0.5, 0.1, -0.35], frame))[3]).toBe(faceAlpha);
    box.style = style;
    const own = await draw(scene, camera, 200, { style: 'wireframe', ...RED_LINES });
    expect(Buffer.from(own.pixels).equals(Buffer.from(frame.pixels))).toBe(true);
  });

  it('edges draws creases and boundaries, but not seams or the facets of a curve', async () => {
    const scene = testScene();
    createCylinder(scene);
    createPlane(scene, { size: 2, segments: 4, position: [0, -0.6, 0] });
    const camera = new Camera(scene, { position: [0, 2, -3.5] }).lookAt([0, 0, 0]);
    const frame = await draw(scene, camera, 200, { style: 'edges', ...RED_LINES });
    const [rim, boundary, seam, grid] = [
      [0, 0.5, -0.5],
      [0.2, -0.6, -1],
      [0, 0, -0.5],
      [0.5, -0.6, -0.75],
    ];
    expect([rim, boundary, seam, grid].map((point) => isRed(frame, camera, point))).toEqual([true, true, false, false]);
  });

  it('edges takes the facets of a coarse curve for creases only if it is shaded flat', async () => {
    const scene = testScene();
    const prism = createCylinder(scene, { segments: 8 });
    const camera = new Camera(scene, { position: [0, 0, 3] });
    const hasCrease = async () =>
      isRed(await draw(scene, camera, 50, { style: 'edges', ...RED_LINES }), camera, [0, 0, 0.5]);
    expect(await hasCrease()).toBe(false);
    prism.normals = null;
    expect(await hasCrease()).toBe(true);
  });

  it('shows no line that is just behind a slanted wall', async () => {
    const scene = testScene();
    const wall = square(scene, { unlit: true }, { scale: 100, position: [20, -20, 0], rotation: [35, 45, 0] });
    new Mesh(wall, { mode: 'lines', positions: [-0.1, 0, -0.025, 0.1, 0.05, -0.025] });
    const shades = async () => new Set((await draw(scene, pixelCamera(scene, 40, 40), 40, { lineWidth: 2 })).pixels);
    expect((await shades()).size).toBe(1);
    wall.children[0].position = [0, 0, 0.025];
    expect((await shades()).size).toBeGreaterThan(1);
  });

  it('keeps lines on a surface whole from any side', async () => {
    const scene = testScene();
    const plane = createPlane(scene, { size: 2, segments: 3 });
    const invisible = new Material(scene, { baseColor: [1, 1, 1, 0] });
    const tenths = (min, max) => fc.integer({ min, max }).map((value) => value / 10);
    const eye = fc.tuple(tenths(-40, 40), tenths(3, 40), tenths(15, 40));
    await fc.assert(
      fc.asyncProperty(eye, fc.constantFrom('perspective', 'orthographic'), async (position, projection) => {
        const camera = new Camera(scene, { position, projection }).lookAt([0, 0, 0]);
        const [free, onSurface] = await Promise.all(
          [invisible, null].map((material) => {
            plane.material = material;
            return draw(scene, camera, 120, { style: 'hidden-line' });
          }),
        );
        expect(areaOf(free)).toBeGreaterThan(100);
        expect(areaOf(onSurface)).toBe(areaOf(free));
      }),
      { numRuns: 40 },
    );
  });
});

describe('lines and points', () => {
  it.each([1, 2.5, 8])('cover the area of their width of %d, with soft edges', async (size) => {
    const scene = testScene();
    const mesh = new Mesh(scene, { mode: 'lines', positions: [10, -10, 0, 90, -70, 0] });
    const camera = pixelCamera(scene, 100, 100);
    const line = await draw(scene, camera, 100, { lineWidth: size });
    expect(areaOf(line) / (size * (100 + size))).toBeCloseTo(1, 1);
    expect(line.pixels.some((value, at) => at % 4 === 3 && value > 0 && value < 255)).toBe(true);
    mesh.mode = 'points';
    expect(areaOf(await draw(scene, camera, 100, { pointSize: size })) / (2 * size * size)).toBeCloseTo(1, 0.6);
  });

  it.each([1, 0.5])('are hidden by what is in front, at alpha %d', async (alpha) => {
    const scene = testScene();
    square(scene, { unlit: true }, { scale: 100 });
    const material = new Material(scene, { baseColor: [1, 0, 0, alpha] });
    new Mesh(scene, { mode: 'lines', positions: [0, -10, -5, 40, -10, 5], material });
    const frame = await draw(scene, pixelCamera(scene, 40, 40), 40, { lineWidth: 2 });
    expect([18, 22].map((x) => frame.getPixel(x, 10)[1] < 255)).toEqual([false, true]);
  });

  it('are clipped where they pass the camera, and blend their vertex colours', async () => {
    const scene = testScene();
    const material = new Material(scene);
    new Mesh(scene, { mode: 'lines', positions: [0, -1, 5, 0, -1, -15], colors: [1, 0, 0, 0, 0, 1], material });
    const camera = new Camera(scene, { fov: 90 });
    const frame = await draw(scene, camera, 105, { lineWidth: 3 });
    expect([40, 104].map((y) => frame.getPixel(52, y)[3])).toEqual([0, 255]);
    const [red, , blue] = frame.getPixel(...camera.project([0, -1, -5], frame));
    expect(Math.max(Math.abs(red - 188), Math.abs(blue - 188))).toBeLessThan(5);
  });
});
