import { Camera, createBox, DirectionalLight, Material, Mesh } from 'ninua';
import { describe, expect, it } from 'vitest';
import { difference, draw, evenLight, pixelCamera, square, squareCamera, testScene } from '../support/pictures.js';
import { dressed, matte, traced } from '../support/traced.js';

const SIZES = { lineWidth: 3, pointSize: 5 };

it('gives a point and a line the area that their sizes in pixels say', async () => {
  const scene = testScene();
  new Mesh(scene, { mode: 'points', positions: [8.25, -8.5, 0] });
  new Mesh(scene, { mode: 'lines', positions: [10, -20, 0, 18, -26, 0] });
  const { mean, warnings } = await traced(scene, pixelCamera(scene, 32, 32), 32, { samples: 64, ...SIZES });
  expect(mean()[3] * 32 * 32).toBeCloseTo(5 * 5 + (10 + 3) * 3, 0);
  expect(warnings).toEqual([]);
});

describe.each([{ fov: 60 }, { projection: 'orthographic', height: 4 }])('through a camera with %j', (lens) => {
  it('agrees with the rasterizer on instances, colours, occlusion and a line that passes the eye', async () => {
    const scene = testScene();
    const material = new Material(scene, { unlit: true });
    const colors = [1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0];
    const positions = [-1, -1, 1, 1, -0.5, -2, -1, 1, 0, 0.8, 0.9, 0.4];
    const points = new Mesh(scene, { mode: 'points', positions, colors, material });
    Object.assign(points.copyInstance(scene), {
      rotation: [0, 40, 20],
      scale: [-1.2, 0.5, 1],
      instanceColor: [0.1, 0.1, 1],
    });
    new Mesh(scene, { mode: 'lines', positions, colors, indices: [0, 1, 2, 3], material, scale: [1.2, -1.4, 1] });
    new Mesh(scene, { mode: 'lines', positions: [1, -1, -3, 1, -1, 9], material });
    dressed(createBox(scene), { unlit: true, baseColor: 'navy' });
    const camera = new Camera(scene, { ...lens, position: [0.3, 0.2, 4] });
    const { frame } = await traced(scene, camera, 64, { samples: 32, ...SIZES });
    const { pixels } = await draw(scene, camera, 64, { samples: 16, ...SIZES });
    // Where two colours meet in a pixel, one renderer averages light and the other bytes, which differ by up to 73. A sample adds 16.
    expect(difference(frame, { pixels }).largest).toBeLessThan(90);
    const alphaGaps = Array.from(pixels, (value, at) => (at % 4 === 3 ? Math.abs(value - frame.pixels[at]) : 0));
    expect(Math.max(...alphaGaps)).toBeLessThan(40);
  });
});

it('lights points by their normals, beside an emitter too', async () => {
  const scene = testScene();
  evenLight(scene, 0);
  new DirectionalLight(scene, { intensity: Math.PI, rotation: [0, 100, 0] });
  const point = new Mesh(scene, { mode: 'points', positions: [0, 0, 0], normals: [0, 0, 1], rotation: [0, 40, 0] });
  dressed(point, { ...matte(), emissive: [0, 0.25, 0] });
  square(scene, { ...matte([0, 0, 0]), emissive: [1, 1, 1] }, { position: [0, 0, -9], rotation: [0, 180, 0] });
  const [red, green] = (await traced(scene, squareCamera(scene), 8, { samples: 4, pointSize: 4 })).at(4, 4);
  expect([red, green]).toEqual([expect.closeTo(0.5, 2), expect.closeTo(0.75, 2)]);
});

it('shows a line on a surface whole, and through glass', async () => {
  const scene = testScene();
  const floor = square(scene, { unlit: true, baseColor: 'black' }, { rotation: [-60, 0, 0], scale: 3 });
  dressed(new Mesh(floor, { mode: 'lines', positions: [-1, 0, 0, 1, 0, 0] }), { unlit: true });
  square(scene, { transmission: 1, roughness: 0, specular: 0 }, { position: [0, 0, 5] });
  const { mean } = await traced(scene, squareCamera(scene), 16, { samples: 16, lineWidth: 2 });
  expect(mean()[0] * 16).toBeCloseTo(2, 1);
});
