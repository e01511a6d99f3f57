import { Camera, createCaps, Framebuffer, Material, Mesh, pick, render, renderModel } from 'ninua';
import { expect, test } from 'vitest';
import { folderWith, ninua } from '../support/command.js';
import { binaryStlOf } from '../support/models.js';
import { pictureOf, testScene } from '../support/pictures.js';
import { box, HOLLOW_BOX, insideOut, trianglesOf, tube } from './solids.js';

const SIZE = 400;
const meshOf = (scene, solids, options = {}) =>
  new Mesh(scene, { positions: trianglesOf(...solids).flat(2), ...options });

/** Cuts at z = 3, and looks down on that from 47 away. */
async function cut(scene) {
  scene.clipPlanes = [[0, 0, -1, 3]];
  const caps = await createCaps(scene);
  const camera = new Camera(scene, {
    projection: 'orthographic',
    height: 24,
    position: [3.01, 2.02, 50],
    rotation: [0, 0, 17],
  });
  const frame = new Framebuffer(SIZE, SIZE);
  const { id, ids, depth, baseColor } = await render(scene, camera, frame, { passes: ['id', 'depth', 'baseColor'] });
  const found = caps.children.map((cap) => {
    const pixels = [...id.keys()].filter((at) => ids.get(id[at])?.mesh === cap);
    expect(pixels.filter((at) => Math.abs(depth[at] - 47) > 1e-4)).toEqual([]);
    return { area: pixels.length * (24 / SIZE) ** 2, color: [...baseColor.subarray(pixels[0] * 3, pixels[0] * 3 + 3)] };
  });
  return { found, camera, frame };
}

function expectAreas({ found }, areas) {
  expect(found.map(({ area }, index) => Math.abs(area / areas[index] - 1) < 0.01)).toEqual(areas.map(() => true));
}

const TUBE = tube(3, 5, 6);
const someFlipped = ({ positions, faces }) => ({
  positions,
  faces: faces.map((face, at) => (at % 5 ? face : face.toReversed())),
});
const faces = ({ positions, faces }, start, end) => ({ positions, faces: faces.slice(start, end) });

test.each([
  ['a tube', [TUBE], [16 * Math.PI]],
  ['a hollow box', HOLLOW_BOX, [56]],
  ['a hollow box that is inside out', HOLLOW_BOX.map(insideOut), [56]],
  ['a tube with facets flipped', [someFlipped(TUBE)], [16 * Math.PI]],
  ['a part in a cavity', [...HOLLOW_BOX, box([3, 3, 2], [7, 5, 4])], [56, 8]],
  ['two parts that touch', [box([0, 0, 0], [6, 8, 6]), box([6, 1, 0], [9, 7, 6])], [48, 18]],
  ['a box without a side', [faces(box([0, 0, 0], [6, 8, 6]), 0, 10)], []],
  ['a wall without ends', [faces(TUBE, 0, 192)], []],
  ['a box whose cavity is torn', [HOLLOW_BOX[0], faces(HOLLOW_BOX[1], 0, 10)], []],
])('the caps of %s have the analytic area and the depth of the plane', async (_, solids, areas) => {
  const scene = testScene();
  meshOf(scene, solids);
  expectAreas(await cut(scene), areas);
});

test('a shaft in its bore has a cap of its own colour, which picking finds, mirrored or not', async () => {
  const scene = testScene();
  meshOf(scene, [TUBE], { material: new Material(scene, { baseColor: [1, 0, 0] }), scale: [-1, 1, 1] });
  meshOf(scene, [tube(1, 3, 6)], { material: new Material(scene, { baseColor: [0, 0, 1] }), name: 'shaft' });
  const section = await cut(scene);
  expectAreas(section, [16 * Math.PI, 8 * Math.PI]);
  expect(section.found.map(({ color }) => color)).toEqual([
    [1, 0, 0],
    [0, 0, 1],
  ]);
  const [x, y] = section.camera.project([2, 0, 3], section.frame);
  expect(pick(scene, section.camera, x, y, section.frame).mesh.name).toBe('shaft cap');
});

test('a solid whose faces are spread over several meshes is capped', async () => {
  const scene = testScene();
  for (const start of [0, 100, 384, 576]) meshOf(scene, [faces(TUBE, start, { 0: 100, 100: 384, 384: 576 }[start])]);
  expectAreas(await cut(scene), [16 * Math.PI]);
});

const STL = binaryStlOf(trianglesOf(...HOLLOW_BOX));

async function depthsOf(options) {
  const { outputs } = await renderModel(STL, { size: '100', ortho: true, pass: 'depth', draft: true, ...options });
  const { bytes } = outputs.find(({ name }) => name.endsWith('depth.npy'));
  const depths = new Float32Array(new Uint8Array(bytes.subarray(-40_000)).buffer);
  const nearest = Math.min(...depths.filter((depth) => depth > 0));
  return { nearest, middle: depths[5050] };
}

test.each([
  ['top', 'z', 3, 2],
  ['bottom', 'z', 3, 2],
  ['top', 'Z = 4.5', 1.5, 3.5],
  ['front', 'y=3', 3, 3],
  ['left', 'x=7', 7, 1],
])(
  'from the %s, the section %s removes the near side, in the axes of the file',
  async (view, section, removed, cavity) => {
    const [whole, opened] = [await depthsOf({ view }), await depthsOf({ view, section })];
    expect(opened.nearest - whole.nearest).toBeCloseTo(removed, 3);
    expect(opened.middle - opened.nearest).toBeCloseTo(cavity, 3);
  },
);

test('a drawing hatches a cap and leaves the cavity white, and the path tracer sees the cut', async () => {
  const options = { size: '300', ortho: true, view: 'top', section: 'z', background: 'white' };
  const { pixels } = await pictureOf(STL, { ...options, style: 'drawing' });
  const linesIn = (y) =>
    Array.from({ length: 100 }, (_, x) => (y * 300 + 100 + x) * 4).filter(
      (at) => pixels[at] < 225 && pixels[at + 4] >= 225,
    ).length;
  expect(linesIn(70)).toBeGreaterThan(10);
  expect(linesIn(150)).toBe(0);
  const traced = await pictureOf(STL, { ...options, size: '60', trace: 16 });
  expect(traced.pixels[(30 * 60 + 30) * 4]).toBeLessThan(traced.pixels[(13 * 60 + 30) * 4] - 5);
});

const CUBE = binaryStlOf(trianglesOf(box([0, 0, 0], [1, 1, 1])));
const DRAWING = { size: '300', ortho: true, style: 'drawing', background: 'white' };

test('the lines of a hatching are all alike', async () => {
  const { pixels } = await pictureOf(CUBE, { ...DRAWING, view: 'top', section: 'z' });
  const row = Array.from({ length: 200 }, (_, x) => pixels[(150 * 300 + 50 + x) * 4]);
  const darkest = row.filter((value, x) => value < row[x - 1] && value <= row[x + 1] && value < 225);
  expect(darkest.length).toBeGreaterThan(15);
  expect(Math.max(...darkest) - Math.min(...darkest)).toBeLessThan(4);
});

test('two caps meet in a line, through which no hidden edge shows', async () => {
  const options = { ...DRAWING, view: 'iso', section: ['x', 'y'], lineColor: 'red' };
  const { pixels } = await pictureOf(CUBE, options);
  const rows = Array.from({ length: 300 }, (_, y) => y).filter((y) => {
    const at = (y * 300 + 150) * 4;
    return pixels[at] - pixels[at + 1] > 80;
  });
  // Down the middle: the far corner, the top face, and then the line to the bottom, which is twice as long as that is deep.
  const start = rows.findIndex((y, index) => y - rows[index - 1] > 1);
  expect(rows.length - start).toBe(rows.at(-1) - rows[start] + 1);
  expect((rows.length - start) / (rows[start] - rows[0])).toBeCloseTo(2, 0);

  // Without the caps' own line, the solid's far edge lies exactly behind their seam.
  const scene = testScene();
  meshOf(scene, [box([-1, -1, -1], [1, 1, 1])]);
  scene.clipPlanes = [
    [-1, 0, 0, 0],
    [0, 0, -1, 0],
  ];
  for (const cap of (await createCaps(scene, { hatch: 9 })).children) cap.style = 'shaded';
  const [camera, frame] = [
    new Camera(scene, { projection: 'orthographic', height: 4, position: [5, 0, 5] }),
    new Framebuffer(64, 64),
  ];
  await render(scene, camera.lookAt([0, 0, 0]), frame, { style: 'drawing', lineColor: 'red' });
  const [red, green] = frame.pixels.subarray((32 * 64 + 32) * 4);
  expect(red - green).toBeLessThan(20);
});

test('the flag repeats, and a section that misses or is misspelt is refused', async () => {
  const folder = folderWith({ 'a.stl': STL });
  expect(ninua(['render', 'a.stl', '--size', '32', '--section', 'x=11', '--section', 'z'], folder).stderr).toContain(
    'x runs from 0 to 10',
  );
  await expect(renderModel(STL, { section: 'w' })).rejects.toThrow('x, y or z');
});
