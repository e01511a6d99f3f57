import { zipSync } from 'fflate';
import { inspectModel } from 'ninua';
import { expect, test } from 'vitest';
import { binaryFbx, meshScene } from '../../bench/support/fbx-file.js';
import { asGlb, buildGltf } from '../support/gltf.js';
import { binaryStlOf, bytesOf, collada, objOf, VERTEX_INPUT } from '../support/models.js';
import { corpus, describeWithShared } from '../support/needs.js';
import { box, HOLLOW_BOX, insideOut, trianglesOf, tube } from './solids.js';

const PLATE = box([0, 0, 0], [203.2, 304.8, 12.7]);
const { positions, faces } = PLATE;

const ply = `ply\nformat ascii 1.0\nelement vertex 8\nproperty float x\nproperty float y\nproperty float z
element face 12\nproperty list uchar int vertex_indices\nend_header
${[...positions, ...faces.map((face) => [3, ...face])].map((row) => row.join(' ')).join('\n')}\n`;
const threeMf = (unit) =>
  zipSync({
    '3D/3dmodel.model': bytesOf(`<model unit="${unit}"><resources><object id="1"><mesh>
<vertices>${positions.map(([x, y, z]) => `<vertex x="${x}" y="${y}" z="${z}"/>`).join('')}</vertices>
<triangles>${faces.map(([a, b, c]) => `<triangle v1="${a}" v2="${b}" v3="${c}"/>`).join('')}</triangles>
</mesh></object></resources><build><item objectid="1"/></build></model>`),
  });
const dae = (asset) =>
  collada({
    asset,
    positions: positions.flat(),
    primitives: `<triangles count="12">${VERTEX_INPUT}<p>${faces.flat().join(' ')}</p></triangles>`,
  });
const usda = `#usda 1.0\n(metersPerUnit = 0.0254\nupAxis = "Z")\ndef Mesh "Plate" {
int[] faceVertexCounts = [${faces.map(() => 3)}]\nint[] faceVertexIndices = [${faces.flat()}]
point3f[] points = [${positions.map((point) => `(${point})`)}]\n}\n`;
const glb = asGlb(
  buildGltf((accessor) => ({
    meshes: [
      { primitives: [{ attributes: { POSITION: accessor(Float32Array.from(trianglesOf(PLATE).flat(2)), 'VEC3') } }] },
    ],
    nodes: [{ mesh: 0 }],
    scenes: [{ nodes: [0] }],
  })),
);
const fbx = Buffer.concat(
  [
    binaryFbx(
      meshScene({ positions, normals: positions.map(() => [0, 1, 0]), uvs: positions.map(() => [0, 0]), faces }),
    ),
  ].flat(),
);

test.each([
  ['STL', binaryStlOf(trianglesOf(PLATE)), 'z', null],
  ['OBJ', objOf(PLATE), 'y', null],
  ['PLY', ply, 'y', null],
  ['glTF', glb, 'y', 'm'],
  ['3MF', threeMf('millimeter'), 'z', 'mm'],
  ['3MF in inches', threeMf('inch'), 'z', 'in'],
  ['COLLADA in inches', dae('<unit meter="0.0254"/><up_axis>Z_UP</up_axis>'), 'z', 'in'],
  ['COLLADA with X up', dae('<unit meter="0.01"/><up_axis>X_UP</up_axis>'), 'x', 'cm'],
  ['USD in inches', usda, 'z', 'in'],
  ['FBX', fbx, 'y', 'cm'],
])("a plate in %s is measured in its file's axes and unit", async (_, file, up, unit) => {
  for (const options of [{}, { center: true, normalize: true }, { up: '-y' }]) {
    const info = await inspectModel(bytesOf(file), options);
    expect(info).toMatchObject({ size: [203.2, 304.8, 12.7], up: options.up ?? up, unit, closed: true });
    expect(info.volume / (203.2 * 304.8 * 12.7)).toBeCloseTo(1, 5);
    expect(info.area / (2 * (203.2 * 304.8 + 508 * 12.7))).toBeCloseTo(1, 5);
  }
});

const measure = (...solids) => inspectModel(binaryStlOf(trianglesOf(...solids)));

test('bounds are exact after the turn that stands a model up', async () => {
  expect((await measure(box([0, 0, 0], [20, 30, 5]))).bounds).toEqual({ min: [0, 0, -30], max: [20, 5, 0] });
});

test('volume leaves out cavities, and does not depend on winding or place', async () => {
  const cube = box([0, 0, 0], [2, 2, 2]);
  const flipped = { ...cube, faces: cube.faces.with(0, cube.faces[0].toReversed()) };
  const tJunction = {
    positions: [...cube.positions, [0, 1, 0]],
    faces: [[0, 8, 3], [8, 2, 3], ...cube.faces.slice(1)],
  };
  for (const [solids, volume] of [
    [HOLLOW_BOX, 384],
    [HOLLOW_BOX.map(insideOut), 384],
    [[flipped], 8],
    [[tJunction], 8],
    [[cube, insideOut(box([5, 0, 0], [6, 1, 1]))], 9],
    [[cube, box([2, 0, 0], [4, 2, 2])], 16],
    [[box([1e5, 1e5, 1e5], [1e5 + 2, 1e5 + 2, 1e5 + 2])], 8],
  ])
    expect((await measure(...solids)).volume).toBe(volume);
  expect((await measure(tube(3, 5, 6, 720))).volume / (96 * Math.PI)).toBeCloseTo(1, 4);
  expect(await measure({ ...cube, faces: cube.faces.slice(1) })).toMatchObject({
    closed: false,
    volume: null,
    area: 22,
  });
});

describeWithShared('STEP', () => {
  test('a cube of one metre that was drawn in inches is measured in inches', async () => {
    const info = await inspectModel(corpus('step/cube-in.step'));
    expect(info).toMatchObject({ size: [39.37008, 39.37008, 39.37008], unit: 'in', closed: true });
    expect(info.volume * 0.0254 ** 3).toBeCloseTo(1, 5);
  });
});
