import { inspectModel } from 'ninua';
import { describe, expect, test } from 'vitest';
import { areaOf, areaVectors, atCorners, binaryStlOf, load, pngOf, rounded } from '../support/models.js';
import { toLinear } from '../support/pictures.js';

const TRIANGLE = [
  [0, 0, 0],
  [2, 0, 0],
  [0, 1, 0],
];

describe('STL', () => {
  const FACET = 'facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\n';

  test.each([
    ['capitals', `solid a\n${FACET}endsolid a`.toUpperCase()],
    ['one line', `solid a\n${FACET}endsolid a`.replaceAll('\n', ' ')],
    ['split keywords', `solid\n${FACET}endsolid`.replaceAll('end', 'end ')],
    ['a normal that is not numbers', `solid a\n${FACET.replace('0 0 1', '-1.#IND00 nan *****')}endsolid`],
    ['a name that holds keywords', `solid facet vertex endsolid\n${FACET}endsolid other`],
    ['a name padded with zero bytes', `solid a${'\0'.repeat(90)}\n${FACET}endsolid\n\x1a`],
    [
      'a binary header that reads like text',
      binaryStlOf([TRIANGLE], { header: 'solid a\nfacet normal 0 0 1\nouter loop\n' }),
    ],
    ['padding', Buffer.concat([binaryStlOf([TRIANGLE]), Buffer.alloc(20)])],
    ['a count that was never filled in', binaryStlOf([TRIANGLE], { count: 0 })],
  ])('reads a file with %s', async (_, file) => {
    const { mesh, warnings } = await load(file);
    expect([atCorners(mesh, 'positions'), warnings]).toEqual([TRIANGLE, []]);
  });

  test('makes a mesh of each solid', async () => {
    const { meshes } = await load(
      `solid Größe 1\n${FACET}endsolid\nsolid empty\nendsolid\nsolid b\n${FACET}${FACET}endsolid\n`,
    );
    expect(meshes.map((mesh) => [mesh.name, areaOf(mesh)])).toEqual([
      ['Größe 1', 1],
      ['b', 2],
    ]);
  });

  test('reads both conventions for colour', async () => {
    const firstCorners = async (options) =>
      rounded(
        atCorners((await load(binaryStlOf([TRIANGLE, TRIANGLE], options))).mesh, 'colors').filter(
          (_, at) => at % 3 === 0,
        ),
      );
    expect(await firstCorners({ header: 'COLOR=\x00\xff\x00\xff', words: [31, 0x8000] })).toEqual([
      [1, 0, 0],
      [0, 1, 0],
    ]);
    expect(await firstCorners({ words: [0x8000 | 31, 0xfc00] })).toEqual([
      [0, 0, 1],
      [1, 0, 0],
    ]);
  });

  test('cuts a facet of more than three vertices into triangles', async () => {
    const dart = ['0 0 0', '2 1 0', '4 0 0', '2 3 0'].map((at) => `vertex ${at}\n`).join('');
    const { meshes } = await load(
      `solid\nfacet normal 0 0 1\nouter loop\n${dart}endloop\nendfacet\nendsolid\nsolid\n${FACET}endsolid`,
    );
    expect(meshes.map(areaOf)).toEqual([4, 1]);
  });
});

const WRITE = {
  char: ['Int8', 1],
  uchar: ['Uint8', 1],
  short: ['Int16', 2],
  ushort: ['Uint16', 2],
  int: ['Int32', 4],
  uint: ['Uint32', 4],
  float: ['Float32', 4],
  double: ['Float64', 8],
};

/** `elements` has, for each name, its properties and then its rows. */
function plyOf(format, elements, comments = '') {
  const declared = Object.entries(elements).map(
    ([name, [properties, ...rows]]) =>
      `element ${name} ${rows.length}\n${properties
        .split(', ')
        .map((each) => `property ${each}\n`)
        .join('')}`,
  );
  const encode = (type, value) => {
    if (format === 'ascii') return Buffer.from(`${value} `);
    const view = new DataView(new ArrayBuffer(WRITE[type][1]));
    view[`set${WRITE[type][0]}`](0, value, format.includes('little'));
    return Buffer.from(view.buffer);
  };
  const body = Object.values(elements).flatMap(([properties, ...rows]) =>
    rows.flatMap((row) => [
      ...properties.split(', ').flatMap((property, at) => {
        const [first, countType, type] = property.split(' ');
        return first === 'list'
          ? [encode(countType, row[at].length), ...row[at].map((item) => encode(type, item))]
          : encode(first, row[at]);
      }),
      Buffer.from(format === 'ascii' ? '\n' : ''),
    ]),
  );
  return Buffer.concat([
    Buffer.from(`ply\nformat ${format} 1.0\n${comments}${declared.join('')}end_header\n`),
    ...body,
  ]);
}

describe.each(['ascii', 'binary_little_endian', 'binary_big_endian'])('PLY in %s', (format) => {
  const vertex = ['float x, float y, float z', ...TRIANGLE, [2, 1, 0]];
  const INDICES = 'list uchar int vertex_indices';
  const face = [INDICES, [[0, 1, 2]]];
  const read = (elements, ...rest) => load(plyOf(format, elements), ...rest);

  test.each(Object.keys(WRITE))('reads %s properties in any order, among unknown ones', async (type) => {
    const { mesh } = await read({
      face: [`list ${type} ${type} spare, list ${type} ${type} vertex_index, ${type} flags`, [[7], [0, 1, 2], 1]],
      camera: ['double view', [1]],
      vertex: [
        `${type} z, list uchar short spare, ${type} x, ${type} y`,
        ...TRIANGLE.map(([x, y, z], at) => [z, Array(at).fill(5), x, y]),
      ],
    });
    expect(atCorners(mesh, 'positions')).toEqual(TRIANGLE);
  });

  test('takes faces of mixed sizes, and drops those that are too small', async () => {
    const { mesh } = await read({ vertex, face: [INDICES, [[0, 1]], [[0, 1, 3, 2]], [[0, 1, 2]]] });
    expect([mesh.indices.length, areaOf(mesh)]).toEqual([9, 3]);
  });

  test('winds strips one way, restarts them at -1 and drops their joints', async () => {
    const { mesh } = await read({ vertex, tristrips: ['list int int vertex_indices', [[0, 1, 2, 3, 3, -1, 0, 1, 2]]] });
    expect(rounded(areaVectors(mesh))).toEqual(Array(3).fill([0, 0, 1]));
  });

  test.each([
    ['uchar', 255],
    ['ushort', 65535],
    ['float', 1],
    ['float', 255],
  ])('reads %s colours up to %d as sRGB', async (type, full) => {
    const colors = ['red', 'green', 'blue', 'alpha'].map((name) => `${type} ${name}`).join(', ');
    const { mesh, material } = await read({
      vertex: [`${vertex[0]}, ${colors}`, [0, 0, 0, full, full / 5, 0, full / 5]],
    });
    expect([mesh.mode, rounded(mesh.colors.read()), material.alphaMode]).toEqual([
      'points',
      rounded([1, toLinear(51), 0, 0.2]),
      'blend',
    ]);
  });

  test('colours by face, and takes an alpha of zero throughout as unused', async () => {
    const { mesh, material } = await read({
      vertex,
      face: [
        `${INDICES}, uchar red, uchar green, uchar blue, uchar alpha`,
        [[0, 1, 2], 255, 0, 0, 0],
        [[2, 1, 3], 0, 0, 255, 0],
      ],
    });
    expect([atCorners(mesh, 'colors').map(([red]) => red), material.alphaMode]).toEqual([[1, 1, 1, 0, 0, 0], 'opaque']);
  });

  test('gives each face its own texture and UVs', async () => {
    const image = await pngOf(1, 1, [1, 2, 3, 255]);
    const faces = [
      `${INDICES}, list uchar float texcoord, int texnumber`,
      [[0, 1, 2], [0, 0, 1, 0, 0, 0.25], 1],
      [[2, 1, 3], [], 0],
    ];
    const { mesh } = await load(
      plyOf(format, { vertex, face: faces }, 'comment TextureFile a b.png\ncomment TextureFile maps\\c.png\n'),
      { 'a b.png': image, 'maps/c.png': image },
    );
    expect(atCorners(mesh, 'uvs').slice(0, 3)).toEqual([
      [0, 1],
      [1, 1],
      [0, 0.75],
    ]);
    expect(mesh.material.items.map((material) => material.baseColorMap.path)).toEqual(['maps\\c.png', 'a b.png']);
  });

  test('reads edges as lines', async () => {
    expect(
      await inspectModel(plyOf(format, { vertex, face, edge: ['int vertex1, int vertex2', [1, 3]] })),
    ).toMatchObject({ triangles: 1, lines: 1 });
  });

  test('keeps the detail of far doubles', async () => {
    const { mesh } = await read({
      vertex: ['double x, double y, double z', ...TRIANGLE.map((at) => at.map((value) => 5e6 + value / 100))],
      face,
    });
    expect(areaOf(mesh)).toBeCloseTo(1e-4, 9);
  });

  test('names the place of a vertex that is not there, and of a count that cannot fit', async () => {
    await expect(read({ vertex, face: [INDICES, [[0, 1, 4]]] })).rejects.toThrow(
      /(line 14|byte \d+): there is no vertex 4/,
    );
    const huge = Buffer.from(
      plyOf(format, { vertex }).toString('latin1').replace('vertex 4', 'vertex 4000000000'),
      'latin1',
    );
    await expect(load(huge)).rejects.toThrow(/(line|byte) \d+: the file ends before the 4000000000/);
  });
});

test.each(['\n', '\r\n', '\r'])(
  'binary PLY data may start with a line feed after a header whose lines end in %j',
  async (end) => {
    const header =
      'ply,format binary_big_endian 1.0,element vertex 1,property uchar x,property uchar y,property uchar z,end_header,';
    expect((await inspectModel(Buffer.from(`${header.replaceAll(',', end)}\n\r\n`))).bounds.min).toEqual([10, 13, 10]);
  },
);
