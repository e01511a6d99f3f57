/** Habits of the programs that people export from. */
import { join } from 'node:path';
import { loadModel, Mesh } from 'ninua';
import { describe, expect, test } from 'vitest';
import { folderWith } from '../support/command.js';
import { areaOf, atCorners, collada, load, pngOf, rounded, VERTEX_INPUT } from '../support/models.js';
import { testScene } from '../support/pictures.js';

const VERTICES = 'v 0 0 0\nv 1 0 0\nv 0 1 0\n';
const latin1 = (text) => Buffer.from(text, 'latin1');
const [opaque, cutOut] = [await pngOf(1, 1, [90, 90, 90, 255]), await pngOf(1, 1, [90, 90, 90, 100])];

describe('OBJ', () => {
  test("has ZBrush's polypaint as the colours of the vertices before it", async () => {
    const { mesh } = await load(
      `#MRGB is explained here\n${VERTICES}f 1 2 3\n${VERTICES}#MRGB ffff0000ff00FF00\r\n#MRGB 000000ff\n#\nf 4 5 6\n`,
    );
    expect(atCorners(mesh, 'colors').join(' ')).toBe('1,1,1 1,1,1 1,1,1 1,0,0 0,1,0 0,0,1');
  });

  test('may be files that were joined with their byte-order marks, and have indices written as floats', async () => {
    const { mesh, warnings } = await load(`\ufeff${VERTICES}\ufeff${VERTICES}vt 0 0\nf 4.0/1.0 5.000e+00/1 -1./1\n`);
    expect([areaOf(mesh), warnings]).toEqual([0.5, []]);
    await expect(load(`${VERTICES}f 1 2 2.5\n`)).rejects.toThrow(/line 4: expected a whole number, but found "2.5"/);
  });

  test.each(['v\u00a05 5 5', 'v-5 5 5', 'vt0.5 0.5'])('never passes over %j, which would renumber the rest', (line) =>
    expect(load(`${line}\n${VERTICES}f 1 2 3\n`)).rejects.toThrow(/line 1: .* needs a plain space/),
  );

  test('shows a texture in place of vertex colours, and those if it is missing', async () => {
    const scan = `mtllib a.mtl\n${VERTICES.replaceAll('\n', ' .5 .5 .5\n')}vt 0 0\nusemtl a\nf 1/1 2/1 3/1\n`;
    const library = { 'a.mtl': 'newmtl a\nmap_Kd a.png\n' };
    expect((await load(scan, { ...library, 'a.png': opaque })).mesh.colors).toBeNull();
    expect((await load(scan, library)).mesh.colors).toHaveLength(9);
  });

  test('keeps apart materials whose names are in a code page, and says why such a file is not found', async () => {
    const { mesh, warnings } = await load(
      latin1(`mtllib a.mtl\n${VERTICES}usemtl \xe4\xf3\xe1\nf 1 2 3\nusemtl \xeb\xe0\xea\r\nf 1 2 3\n`),
      { 'a.mtl': latin1('newmtl \xe4\xf3\xe1\nKd 1 0 0\nnewmtl  \xeb\xe0\xea\nKd 0 0 1\nmap_Ks gr\xfcn.png\n') },
    );
    expect(mesh.material.items.map(({ diffuseColor }) => diffuseColor.join())).toEqual(['1,0,0', '0,0,1']);
    expect(warnings).toEqual([expect.stringMatching(/n\.png.*not UTF-8/)]);
  });

  test.each([
    ['a library that was renamed with it', 'mtllib old.mtl\n', [expect.stringContaining('old.mtl')]],
    ['no line for its library', '', []],
  ])('finds its materials with %s', async (_, line, warnings) => {
    const folder = folderWith({
      'My Chair.OBJ': `${line}${VERTICES}usemtl a\nf 1 2 3\n`,
      'my chair.mtl': 'newmtl a\nKd 1 0 0\n',
    });
    const model = await loadModel(testScene(), join(folder, 'My Chair.OBJ'));
    expect([model.findAll((node) => node instanceof Mesh)[0].material.diffuseColor, model.warnings]).toEqual([
      [1, 0, 0],
      warnings,
    ]);
  });
});

test.each([
  ['OBJ', `mtllib a.mtl\n${VERTICES}usemtl a\nf 1 2 3\n`],
  [
    'COLLADA',
    collada({
      libraries: '<library_images><image id="a"><init_from>a.png</init_from></image></library_images>',
      shading: `<lambert><diffuse><texture texture="a"/></diffuse><transparent opaque="A_ONE"><texture texture="a"/></transparent></lambert>`,
    }),
  ],
])('a colour map that %s also names for opacity hides only what its alpha says', async (_, file) => {
  const alphaMapWith = async (image) =>
    (await load(file, { 'a.mtl': 'newmtl a\nmap_Kd a.png\nmap_d a.png\n', 'a.png': image })).material.alphaMap;
  expect([await alphaMapWith(opaque), (await alphaMapWith(cutOut)).path]).toEqual([null, 'a.png']);
});

test("a COLLADA primitive may name its material's id, with nothing bound", async () => {
  const { material } = await load(
    collada({
      shading: '<lambert><diffuse><color>1 0 0 1</color></diffuse></lambert>',
      primitives: `<triangles material="paint" count="1">${VERTEX_INPUT}<p>0 1 2</p></triangles>`,
      nodes: '<node><instance_geometry url="#shape"/></node>',
    }),
  );
  expect(rounded(material.diffuseColor)).toEqual([1, 0, 0]);
});

test('what follows a text STL is a warning, unless it has facets', async () => {
  const facet = 'facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 2 0 0\nvertex 0 1 0\nendloop\nendfacet\n';
  const { mesh, warnings } = await load(`solid\n${facet}endsolid\n--boundary--\n`);
  expect([areaOf(mesh), warnings]).toEqual([1, [expect.stringContaining('from line 10')]]);
  await expect(load(`solid\n${facet}endsolid\nsold\n${facet}endsolid`)).rejects.toThrow(/line 10: expected/);
});

test.each([
  ['obj', VERTICES],
  ['gltf', '{"asset":{"version":"2.0"}}'],
])('%s in UTF-16 is known with no name to go by', async (format, text) => {
  const bytes = Buffer.from(`\ufeff${text}`, 'utf16le');
  for (const each of [bytes, Buffer.from(bytes).swap16()]) expect((await load(each)).model.format).toBe(format);
});

test.each([
  ['windows-1251', [0xd1, 0xf2, 0xf3, 0xeb], 'Стул'],
  ['Shift_JIS', [0x88, 0xd6, 0x8e, 0x71], '椅子'],
  ['ISO-8859-1', [0x54, 0xfc, 0x72], 'Tür'],
  ['utf-16', [0x54, 0xc3, 0xbc, 0x72], 'Tür'],
  ['no-such-page', [0x54, 0xfc, 0x72], 'T\ufffdr'],
])('XML that declares %s is read so', async (encoding, name, expected) => {
  const text = collada()
    .replace('utf-8', encoding)
    .replace('square', String.fromCharCode(...name));
  expect((await load(latin1(text))).mesh.parents[0].name).toBe(expected);
});
