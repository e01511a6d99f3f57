/** Where PLY files keep their colours, and what is said of data that is not drawn. */
import { describe, expect, test } from 'vitest';
import { atCorners, load } from '../support/models.js';

const [RED, BLUE] = ['1,0,0', '0,0,1'];
const XYZ = 'property float x\nproperty float y\nproperty float z\n';
const rgb = (prefix = '') => ['red', 'green', 'blue'].map((name) => `property uchar ${prefix}${name}\n`).join('');
const FACES = 'element face 2\nproperty list uchar int vertex_indices\n';
const ply = (header, data) =>
  `ply\nformat ascii 1.0\nelement vertex 3\n${XYZ}${header}end_header\n0 0 0\n1 0 0\n0 1 0\n${data}`;
const colorsOf = async (file) => atCorners((await load(file)).mesh, 'colors').map((color) => color.slice(0, 3).join());

describe('colours', () => {
  test('on edges', async () => {
    const file = ply(
      `element edge 2\nproperty int vertex1\nproperty int vertex2\n${rgb()}`,
      '0 1 255 0 0\n1 2 0 0 255\n',
    );
    expect(await colorsOf(file)).toEqual([RED, RED, BLUE, BLUE]);
  });

  test('in a material element', async () => {
    const header = `${FACES}property int material_index\nelement material 2\n${rgb('ambient_')}${rgb('diffuse_')}`;
    const file = ply(header, '3 0 1 2 1\n3 0 1 2 0\n9 9 9 255 0 0\n9 9 9 0 0 255\n');
    expect(await colorsOf(file)).toEqual([BLUE, BLUE, BLUE, RED, RED, RED]);
    expect(await colorsOf(ply(`element material 1\n${rgb('diffuse_')}`, '255 0 0\n'))).toEqual([RED, RED, RED]);
  });

  // As a float, opaque red is a NaN, and red without alpha is barely more than zero.
  test.each([
    ['float rgb', 0xffff0000],
    ['float rgb', 0x00ff0000],
    ['uint rgba', 0xffff0000],
    ['int rgba', 0x00ff0000],
  ])('packed as a %s of %i', async (property, word) => {
    const header = (format) => `ply\nformat ${format} 1.0\nelement vertex 1\n${XYZ}property ${property}\nend_header\n`;
    const row = Buffer.from(Uint32Array.of(0, 0, 0, word).buffer);
    expect(await colorsOf(Buffer.concat([Buffer.from(header('binary_little_endian')), row]))).toEqual([RED]);
    const number = property === 'float rgb' ? row.readFloatLE(12) : word;
    if (!Number.isNaN(number)) expect(await colorsOf(`${header('ascii')}0 0 0 ${number}\n`)).toEqual([RED]);
  });
});

test('comments may follow the header', async () => {
  const text = ply(FACES, 'comment faces\n3 0 1 2\n3 2 1 0\nComment the end\n').replace(
    'end_header\n',
    '$&comment a\n',
  );
  expect(await load(text)).toMatchObject({ warnings: [], mesh: { indices: { length: 6 } } });
  const header = `ply\nformat binary_little_endian 1.0\nelement vertex 1\n${XYZ}end_header\ncomment a\n`;
  const { mesh } = await load(Buffer.concat([Buffer.from(header), Buffer.from(Float32Array.of(1, 2, 3).buffer)]));
  expect(mesh.bounds.min).toEqual([1, 2, 3]);
});

test.each([
  ['faces with no properties', 'element face 1\n', '', /1 "face" elements/],
  ['faces by another name', FACES.replace('face', 'patch'), '3 0 1 2\n3 2 1 0\n', /2 "patch" elements/],
  ['faces of two corners', FACES, '2 0 1\n3 2 1 0\n', /fewer than three corners/],
  ['more faces than the count', FACES.replace('2', '0'), '3 0 1 2\n', /line 13: the data goes on/],
])('%s are not dropped in silence', async (_, header, data, warning) => {
  expect((await load(ply(header, data))).warnings).toEqual([expect.stringMatching(warning)]);
});
