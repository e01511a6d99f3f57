import { zipSync } from 'fflate';
import { inspectModel } from 'ninua';
import { describe, expect, test } from 'vitest';
import { areaOf, atCorners, bytesOf, load, pngOf, rounded } from '../support/models.js';
import { pictureOf, toByte, toLinear } from '../support/pictures.js';

const VERTICES = '<vertex x="0" y="0" z="0"/>\n<vertex x="4" y="0" z="0"/>\n<vertex x="0" y="2" z="0"/>\n';
const triangle = (more = '') => `<triangle v1="0" v2="1" v3="2" ${more}/>\n`;
const object = (id, triangles = triangle(), attributes = '', after = '') =>
  `<object id="${id}" ${attributes}><mesh><vertices>\n${VERTICES}</vertices><triangles>\n${triangles}</triangles></mesh>${after}</object>`;
const model = (resources, items = '<item objectid="1"/>', attributes = 'unit="meter"') =>
  `<?xml version="1.0"?>\n<model ${attributes}><resources>${resources}</resources><build>${items}</build></model>`;
const threeMf = (root, others = {}) =>
  zipSync(
    Object.fromEntries(
      Object.entries({ '3D/3dmodel.model': root, ...others }).map(([name, contents]) => [name, bytesOf(contents)]),
    ),
  );
const at = (x, y = 0, z = 0) => `transform="1 0 0 0 1 0 0 0 1 ${x} ${y} ${z}"`;
const hexOf = ({ baseColor }) =>
  Buffer.from(baseColor.slice(0, 3).map((value) => Math.round(toByte(value)))).toString('hex');

/** The area that has each colour. */
function areasOf(mesh) {
  const corners = atCorners(mesh, 'positions');
  const surfaces = mesh.surface?.items ?? [{ start: 0, length: corners.length }];
  const areas = {};
  for (const [index, { start, length }] of surfaces.entries()) {
    const color = hexOf(mesh.material.items?.[index] ?? mesh.material);
    for (let first = start; first < start + length; first += 3) {
      const [a, b, c] = corners.slice(first, first + 3);
      areas[color] = (areas[color] ?? 0) + ((b[0] - a[0]) * (c[1] - a[1]) - (c[0] - a[0]) * (b[1] - a[1])) / 2;
    }
  }
  return areas;
}

describe('the core', () => {
  test.each([
    ['', 0.001],
    ['unit="inch"', 0.0254],
    ['unit="micron"', 1e-6],
  ])('has Z up, and the unit %s', async (unit, metres) => {
    const { bounds, format } = await inspectModel(threeMf(model(object(1), undefined, unit)));
    expect([format, rounded(bounds.min.map((v) => v / metres)), rounded(bounds.max.map((v) => v / metres))]).toEqual([
      '3mf',
      [0, 0, -2],
      [4, 0, 0],
    ]);
  });

  test('places components and items by their transforms, and shares what they share', async () => {
    const turned = 'transform="0 1 0 -1 0 0 0 0 1 10 0 0"';
    const root = model(
      `<object id="1"><components><component p:path="/3D/a%20b.model" objectid="1" ${turned}/></components></object>`,
      `<item objectid="1"/><item objectid="1" ${at(0, 0, 5)}/>`,
    );
    const relations =
      '<Relationships><Relationship Target="/x/root.model" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>';
    const { model: loaded, meshes } = await load(
      threeMf('', { '_rels/.rels': relations, 'x/root.model': root, '3D/a b.model': model(object(1), '') }),
    );
    expect([new Set(meshes).size, rounded(loaded.bounds.min), rounded(loaded.bounds.max)]).toEqual([
      1,
      [8, 0, -4],
      [10, 5, 0],
    ]);
  });

  test.each<[string, (text: string) => unknown]>([
    ['single quotes and spaces', (text) => text.replace(/(\w)="([^"]*)"/g, "$1 = '$2'")],
    ['end tags', (text) => text.replace(/<(vertex|triangle)( [^>]*)\/>/g, '<$1$2></$1>')],
    ['a prefix', (text) => text.replace(/<(\/?)(?=\w)/g, '<$1c:')],
    [
      'another order and foreign attributes',
      (text) => text.replace(/(x="\d") (y="\d")/g, 'a:x="7" b="1 > 0" $2\r\n\t$1'),
    ],
    ['comments among the rows', (text) => text.replaceAll('/>\n', '/><!-- > <vertex x="9" y="9" z="9"/> -->stray')],
    ['decimal commas and exponents', (text) => text.replace('"4"', '"4,0"').replace('y="2"', 'y="+2e0"')],
    ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ])('is the same with %s', async (_, change) => {
    const { mesh } = await load(threeMf(change(model(object(1)))));
    expect(atCorners(mesh, 'positions')).toEqual([
      [0, 0, 0],
      [4, 0, 0],
      [0, 2, 0],
    ]);
  });

  test('loses no row at the seams of a long part, and counts its lines', async () => {
    const rows = triangle().repeat(100_000);
    expect((await inspectModel(threeMf(model(object(1, rows))))).triangles).toBe(100_000);
    await expect(load(threeMf(model(object(1, `${rows}<triangle v1="0" v3="1"/>`))))).rejects.toThrow(
      /"3D\/3dmodel.model": line 100007: <triangle> has no "v2"/,
    );
  });

  test.each([
    [
      model(object(1, triangle().replace('2"/', '2" /').replace('v3="2"', 'v3="3"'))),
      /line 6: <triangles> names vertex 3 in triangle 0/,
    ],
    [model(object(1).replace('"4"', '"four"')), /line 4: expected a number/],
    [model(object(2)), /names the object "1", which is not in the file/],
    [model('<object id="1"><components><component objectid="1"/></components></object>'), /a part of itself/],
    [model(object(1), '<item objectid="1" transform="1 0 0"/>'), /not twelve numbers/],
    [model(object(1)).slice(0, 120), /cut short/],
  ])('names the place and the cause of fault %#', async (text, message) => {
    await expect(load(threeMf(text))).rejects.toThrow(message);
  });

  test('warns of an extension that it lacks, and is found in a download', async () => {
    const file = threeMf(
      model(object(1), undefined, 'xmlns:v="http://example.org/volumetric/1" requiredextensions="v"'),
    );
    expect((await load(zipSync({ 'a/b.3mf': file, 'a/read me': bytesOf('x') }))).warnings).toEqual([
      expect.stringContaining('volumetric'),
    ]);
  });
});

describe('properties', () => {
  const BASES =
    '<basematerials id="2"><base name="a" displaycolor="#FF0000"/><base name="b" displaycolor="#0000ffff"/></basematerials>';
  const textured = (id, path, uvs, more = '') =>
    `<m:texture2d id="${id}0" path="/${path}" ${more}/><m:texture2dgroup id="${id}" texid="${id}0">${uvs.map(([u, v]) => `<m:tex2coord u="${u}" v="${v}"/>`).join('')}</m:texture2dgroup>`;

  test('come from the triangle, or else its object, and composites mix in linear light', async () => {
    const composite =
      '<m:compositematerials id="3" matid="2" matindices="0 1"><m:composite values="0.2 0.2"/></m:compositematerials>';
    const triangles = triangle() + triangle('p1="0"') + triangle() + triangle('pid="3" p1="0"');
    const { mesh } = await load(threeMf(model(BASES + composite + object(1, triangles, 'pid="2" pindex="1"'))));
    expect(areasOf(mesh)).toEqual({ '0000ff': 8, ff0000: 4, bc00bc: 4 });
  });

  test('give corners their colours and UVs', async () => {
    const colors = '<m:colorgroup id="2"><m:color color="#FF0000"/><m:color color="#008000"/></m:colorgroup>';
    const triangles = triangle('pid="2" p1="1" p2="0" p3="1"') + triangle('pid="3" p1="0" p2="1" p3="0"');
    const resources =
      colors +
      textured(
        3,
        'a.png',
        [
          [0, 0],
          [0.5, 0.25],
        ],
        'tilestyleu="mirror"',
      ) +
      object(1, triangles);
    const { mesh, material } = await load(threeMf(model(resources), { 'a.png': await pngOf(1, 1, [1, 2, 3, 255]) }));
    const green = rounded([0, toLinear(128), 0]);
    expect(rounded(atCorners(mesh, 'colors'))).toEqual([green, [1, 0, 0], green, ...Array(3).fill([1, 1, 1])]);
    expect(atCorners(mesh, 'uvs').slice(3)).toEqual([
      [0, 1],
      [0.5, 0.75],
      [0, 1],
    ]);
    expect(material.items[1].baseColorMap.wrapU).toBe('mirror');
  });

  test.each([
    ['mix', [toLinear(255) * 0.6, 0.4, 0]],
    ['multiply', [0, 0, 0]],
  ])('in layers that %s look like the one colour that they make', async (method, linear) => {
    const layers = `<m:multiproperties id="4" pids="2 3" blendmethods="${method}"><m:multi pindices="0 0"/></m:multiproperties>`;
    const layered = threeMf(
      model(BASES + textured(3, 'a.png', [[0.5, 0.5]]) + layers + object(1, triangle('pid="4" p1="0"'))),
      { 'a.png': await pngOf(1, 1, [0, 255, 0, 102]) },
    );
    const plain = threeMf(
      model(BASES.replace('FF0000', hexOf({ baseColor: linear })) + object(1, triangle('pid="2" p1="0"'))),
    );
    const [ours, twin] = [await pictureOf(layered), await pictureOf(plain)];
    expect(
      ours.pixels.reduce((most, byte, index) => Math.max(most, Math.abs(byte - twin.pixels[index])), 0),
    ).toBeLessThanOrEqual(1);
  });

  test('that are missing are a warning', async () => {
    const { warnings } = await load(
      threeMf(model(BASES + object(1, triangle('pid="2" p1="2"') + triangle('pid="9" p1="0"')))),
    );
    expect(warnings).toEqual([expect.stringContaining('has only 2 entries'), expect.stringContaining('group 9')]);
  });
});

test.each([
  ['butt', 2 * Math.PI * 4 + 2 * Math.PI, 0],
  ['hemisphere', 2 * Math.PI * 4 + 4 * Math.PI, 1],
  ['sphere', 2 * Math.PI * 4 + 8 * Math.PI, 1],
])('a beam with %s caps has the area and length of that solid', async (cap, area, reach) => {
  const lattice = `<b:beamlattice radius="1" minlength="3" cap="${cap}"><b:beams><b:beam v1="0" v2="1"/><b:beam v1="0" v2="2"/></b:beams></b:beamlattice>`;
  const { mesh, model: loaded } = await load(threeMf(model(object(1, '').replace('</mesh>', `${lattice}$&`))));
  expect(areaOf(mesh) / area).toBeCloseTo(1, 2);
  expect(rounded([loaded.bounds.min[0], loaded.bounds.max[0]])).toEqual(rounded([-reach, 4 + reach]));
});

describe('a project', () => {
  const setting = (key, value) => `<metadata key="${key}" value="${value}"/>`;
  const BAMBU = {
    'Metadata/project_settings.config': '{"filament_colour": ["#FF0000", "#00FF00",\n "#0000FF", "#FFFFFF"]}',
  };

  test.each([
    ['8', { '00ff00': 4 }],
    ['1C', { ffffff: 4 }],
    // One side is halved. Children are stored last first, and the digits from the end.
    ['801', { ff0000: 2, '00ff00': 2 }],
    ['0C842', { '0000ff': 1, '00ff00': 1, ff0000: 2 }],
    ['00000080133', { ff0000: 3.875, '00ff00': 0.125 }],
  ])('has the paint %s', async (digits, areas) => {
    expect(areasOf((await load(threeMf(model(object(1, triangle(`paint_color="${digits}"`))), BAMBU))).mesh)).toEqual(
      areas,
    );
  });

  test('has no crack beside a painted triangle', async () => {
    const pair = `${triangle('paint_color="84843"')}<triangle v1="2" v2="1" v3="0"/>`;
    const indices = (await load(threeMf(model(object(1, pair)), BAMBU))).mesh.indices.read();
    const sides = Array.from(indices, (vertex, corner) => [
      vertex,
      indices[corner % 3 === 2 ? corner - 2 : corner + 1],
    ]);
    expect(sides.map(String).sort()).toEqual(sides.map((side) => String(side.toReversed())).sort());
  });

  test('of Bambu Studio has filaments, parts that are not printed, and plates', async () => {
    const kinds = ['normal_part', 'normal_part', 'modifier_part', 'negative_part', 'support_blocker'];
    const parts = kinds.map(
      (kind, index) => `<part id="1" subtype="${kind}">${setting('extruder', index === 1 ? 3 : 0)}</part>`,
    );
    const plate = (name, instance) =>
      `<plate>${setting('plater_name', name)}<model_instance>${setting('object_id', 2)}${setting('instance_id', instance)}</model_instance></plate>`;
    const config = `<config><object id="2">${setting('extruder', 2)}${parts.join('')}</object>${plate('', 0)}${plate('Lid', 1)}</config>`;
    const root = model(
      `${object(1)}<object id="2"><components>${'<component objectid="1"/>'.repeat(5)}</components></object>`,
      `<item objectid="2"/><item objectid="2" ${at(100)}/>`,
    );
    const file = threeMf(root, { ...BAMBU, 'Metadata/model_settings.config': config });
    const { model: first, meshes, warnings } = await load(file);
    expect([meshes.map(({ material }) => hexOf(material)), first.scenes, first.bounds.max[0]]).toEqual([
      ['00ff00', '0000ff'],
      ['Plate 1', 'Lid'],
      4,
    ]);
    expect(warnings).toEqual([expect.stringContaining('negative part')]);
    expect((await load(file, {}, { scene: 'lid' })).model.bounds.min[0]).toBe(100);
  });

  test('of PrusaSlicer has volumes', async () => {
    const volume = (index, ...settings) => `<volume firstid="${index}" lastid="${index}">${settings.join('')}</volume>`;
    const volumes =
      volume(0) + volume(1, setting('extruder', 2)) + volume(2, setting('volume_type', 'SupportBlocker')) + volume(3);
    const { mesh } = await load(
      threeMf(model(object(1, triangle().repeat(3) + triangle('slic3rpe:mmu_segmentation="0C"'))), {
        'Metadata/Slic3r_PE_model.config': `<config><object id="1">${volumes}</object></config>`,
        'Metadata/Slic3r_PE.config': '; extruder_colour = "";#222222;\n; filament_colour = #111111;#999999;#333333\n',
      }),
    );
    expect(areasOf(mesh)).toEqual({ 111111: 4, 222222: 4, 333333: 4 });
  });

  test("of Cura has its extruders' materials, and no blockers", async () => {
    const cura = (id, name, value) =>
      object(id, triangle(), '', `<metadatagroup><metadata name="cura:${name}">${value}</metadata></metadatagroup>`);
    const { meshes } = await load(
      threeMf(
        model(
          cura(1, 'extruder_nr', 1) + cura(2, 'anti_overhang_mesh', 'True'),
          '<item objectid="1"/><item objectid="2"/>',
        ),
        {
          'Cura/right.extruder.cfg': '[metadata]\nposition = 1\n[containers]\n4 = pla_red_um3\n',
          'Cura/pla.xml.fdm_material': '<color_code>#ffc924</color_code>',
          'Cura/pla_red.xml.fdm_material': '<color_code>#aa0000</color_code>',
        },
      ),
    );
    expect(meshes.map(({ material }) => hexOf(material))).toEqual(['aa0000']);
  });
});
