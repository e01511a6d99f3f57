/** What a COLLADA material may set in its effect, nested assets, cameras, and warnings of what is left out. */
import { Camera } from 'ninua';
import { expect, test } from 'vitest';
import {
  atCorners,
  BOUND_GEOMETRY,
  collada,
  colladaSource,
  load,
  pngOf,
  rounded,
  VERTEX_INPUT,
} from '../support/models.js';

const files = { 'a.png': await pngOf(1, 1, [9, 9, 9, 255]), 'b.png': await pngOf(1, 1, [9, 9, 9, 255]) };
const IMAGES = `<library_images>${['a', 'b'].map((id) => `<image id="${id}"><init_from>${id}.png</init_from></image>`).join('')}</library_images>`;
const read = ({ libraries = '', ...parts }) => load(collada({ libraries: IMAGES + libraries, ...parts }), files);
const textured = (slot, image = 'a') => `<${slot}><texture texture="${image}" texcoord="${slot}"/></${slot}>`;

test('materials that share an effect each set its parameters', async () => {
  const settings = {
    tinted:
      '<setparam ref="glow"><float4>0 0 1 1</float4></setparam><setparam ref="surface"><surface type="2D"><init_from>b</init_from></surface></setparam>',
    newer:
      '<setparam ref="sampler"><sampler_image url="#b"/></setparam><setparam ref="sampler"><sampler_states><wrap_s>CLAMP</wrap_s></sampler_states></setparam>',
  };
  const { meshes } = await read({
    libraries: `<library_materials>${Object.entries(settings)
      .map(([id, set]) => `<material id="${id}"><instance_effect url="#effect">${set}</instance_effect></material>`)
      .join('')}</library_materials>`,
    parameters: `<newparam sid="glow"><float4>1 0 0 1</float4></newparam><newparam sid="surface"><surface type="2D"><init_from>a</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source></sampler2D></newparam>`,
    shading: `<lambert><emission><param ref="glow"/></emission>${textured('diffuse', 'sampler')}</lambert>`,
    nodes: ['paint', 'tinted', 'newer']
      .map((id) => `<node>${BOUND_GEOMETRY.replace('#paint', `#${id}`)}</node>`)
      .join(''),
  });
  expect(
    meshes.map(({ material }) => [material.emissiveColor, material.diffuseMap.path, material.diffuseMap.wrapU]),
  ).toEqual([
    [[1, 0, 0], 'a.png', 'repeat'],
    [[0, 0, 1], 'b.png', 'repeat'],
    [[1, 0, 0], 'b.png', 'clamp'],
  ]);
});

test('textures read any two of many UV sets', async () => {
  const sets = [0, 1, 2, 7];
  const inputs = sets.map((set) => `<input semantic="TEXCOORD" source="#uv${set}" offset="1" set="${set}"/>`).join('');
  const binds = Object.entries({ diffuse: 7, emission: 2 }).map(
    ([name, set]) => `<bind_vertex_input semantic="${name}" input_set="${set}"/>`,
  );
  const { mesh, material, warnings } = await read({
    primitives: `${sets.map((set) => colladaSource(`uv${set}`, 'ST', [set, 0])).join('')}<triangles material="skin">${VERTEX_INPUT}${inputs}<p>0 0 1 0 2 0</p></triangles>`,
    shading: `<lambert>${textured('emission')}${textured('diffuse')}</lambert>`,
    nodes: `<node>${BOUND_GEOMETRY.replace('"#paint"/>', `"#paint">${binds.join('')}</instance_material>`)}</node>`,
  });
  const setOf = ({ uvSet }) => atCorners(mesh, ['uvs', 'uvs1'][uvSet])[0][0];
  expect([setOf(material.diffuseMap), setOf(material.emissiveMap), warnings]).toEqual([7, 2, []]);
});

const unit = (metres) => `<asset><unit meter="${metres}"/></asset>`;
test.each([
  [
    "a node's unit holds for its own transform",
    { nodes: `<node>${unit(3)}<translate>1 0 0</translate>${BOUND_GEOMETRY}</node>` },
    [6, 3, 0],
  ],
  [
    'a unit within a unit replaces it',
    { nodes: `<node>${unit(3)}<node>${unit(5)}${BOUND_GEOMETRY}</node></node>` },
    [5, 5, 0],
  ],
  [
    'an up axis leaves the unit alone',
    { nodes: `<node><asset><up_axis>X_UP</up_axis></asset><scale>4 -1 1</scale>${BOUND_GEOMETRY}</node>` },
    [2, 8, 0],
  ],
  [
    "a library's unit holds wherever it is used",
    {
      libraries: `<library_nodes>${unit(7)}<node id="part">${BOUND_GEOMETRY}</node></library_nodes>`,
      nodes: `<node>${unit(3)}<instance_node url="#part"/></node>`,
    },
    [7, 7, 0],
  ],
])('%s', async (_, parts, max) => {
  expect(rounded((await read({ asset: '<unit meter="2"/>', ...parts })).model.bounds.max)).toEqual(max);
});

test.each([
  ['perspective', '<xfov>90</xfov>', [100, 400]],
  ['perspective', '<yfov>90</yfov>', [200, 100]],
  ['perspective', '<xfov>90</xfov><yfov>90</yfov>', [100, 100]],
  ['perspective', '<yfov>90</yfov><aspect_ratio>2</aspect_ratio>', [50, 100]],
  ['orthographic', '<xmag>1</xmag>', [100, 400]],
  ['orthographic', '<xmag>2</xmag><ymag>1</ymag>', [50, 100]],
])('a camera with %s %s keeps that view in a tall picture and a wide one', async (kind, lens, spans) => {
  const { model } = await read({
    libraries: `<library_cameras><camera id="eye"><optics><technique_common><${kind}>${lens}</${kind}></technique_common></optics></camera></library_cameras>`,
    nodes: '<node><instance_camera url="#eye"/></node>',
  });
  const [camera] = model.findAll((node) => node instanceof Camera);
  const spanIn = ([width, height]) => 2 * (camera.project([1, 0, -1], { width, height })[0] - width / 2);
  expect(
    rounded(
      [
        [100, 200],
        [400, 100],
      ].map(spanIn),
    ),
  ).toEqual(spans);
});

test.each([
  [{ shading: '' }, 'no shading of the common profile'],
  [
    { shading: `<phong>${textured('diffuse')}${textured('reflective', 'b')}</phong>` },
    '"b" of <reflective> is left out',
  ],
  [
    { nodes: `<node>${BOUND_GEOMETRY}<instance_light url="lamps.dae#sun"/></node>` },
    '"lamps.dae#sun" is not in this file',
  ],
])('what is left out is a warning (%#)', async (parts, warning) => {
  expect((await read(parts)).warnings).toEqual([expect.stringContaining(warning)]);
});

test("3ds Max's specularLevel map is the specular map", async () => {
  const { material, warnings } = await read({
    shading: `<blinn/><extra><technique>${textured('specularLevel')}</technique></extra>`,
  });
  expect([material.specularMap.path, warnings]).toEqual(['a.png', []]);
});
