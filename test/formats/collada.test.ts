import { zipSync } from 'fflate';
import { Camera, inspectModel, Light, limits, SpotLight } from 'ninua';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  areaOf,
  areaVectors,
  atCorners,
  BOUND_GEOMETRY,
  bytesOf,
  collada,
  colladaSource,
  load,
  pngOf,
  rounded,
  VERTEX_INPUT,
} from '../support/models.js';
import { toLinear } from '../support/pictures.js';

const read = (parts, files?) => load(collada(parts), files);
const boundsOf = async (parts) => rounded(Object.values((await read(parts)).model.bounds));
const primitive = (tag, contents) => ({ primitives: `<${tag} material="skin">${VERTEX_INPUT}${contents}</${tag}>` });
const IMAGE = await pngOf(1, 1, [51, 51, 51, 255]);
const textured = (slot, uri = 'wood.png') => ({
  libraries: `<library_images><image id="wood"><init_from>${uri}</init_from></image></library_images>`,
  parameters: `<newparam sid="surface"><surface type="2D"><init_from>wood</init_from></surface></newparam>
<newparam sid="sampler"><sampler2D><source>surface</source><wrap_s>CLAMP</wrap_s></sampler2D></newparam>`,
  shading: `<phong><${slot}><texture texture="sampler" texcoord="UV"/></${slot.split(' ')[0]}></phong>`,
});

describe('primitives', () => {
  test.each([
    ['triangles', '<p>0 1 2</p><p>0 2 3</p>'],
    ['polylist', '<vcount>4 2</vcount><p>0 1 2 3 0 1</p>'],
    ['polygons', '<p>0 1 2</p><p>0 2 3</p>'],
    ['trifans', '<p>0 1 2 3</p>'],
    ['tristrips', '<p>0 1 3 2</p>'],
  ])('<%s> make the square', async (tag, contents) => {
    expect(rounded(areaVectors((await read(primitive(tag, contents))).mesh))).toEqual(Array(2).fill([0, 0, 0.5]));
  });

  test.each([
    ['lines', '0 1 1 2'],
    ['linestrips', '0 1 2'],
  ])('<%s> make lines', async (tag, indices) => {
    const { mesh } = await read(primitive(tag, `<p>${indices}</p>`));
    expect([mesh.mode, [...mesh.indices.read()]]).toEqual(['lines', [0, 1, 1, 2]]);
  });

  test('a polygon keeps its hole', async () => {
    const positions = [0, 0, 0, 3, 0, 0, 3, 3, 0, 0, 3, 0, 1, 1, 0, 2, 1, 0, 2, 2, 0, 1, 2, 0];
    expect(
      areaOf((await read({ positions, ...primitive('polygons', '<ph><p>0 1 2 3</p><h>4 5 6 7</h></ph>') })).mesh),
    ).toBe(8);
  });

  test('inputs have their own offsets, and a texture takes the UV set that is bound to it', async () => {
    const sources =
      colladaSource('a', 'STP', [0.25, 0, 9]) +
      colladaSource('b', 'ST', [0.5, 0.25]) +
      colladaSource('c', 'RGB', [1, 0.2, 0]);
    const inputs =
      '<input semantic="TEXCOORD" source="#b" offset="1" set="3"/><input semantic="TEXCOORD" source="#a" offset="1" set="1"/><input semantic="COLOR" source="#c" offset="2"/>';
    const nodes = `<node>${BOUND_GEOMETRY.replace('"#paint"/>', '"#paint"><bind_vertex_input semantic="UV" input_semantic="TEXCOORD" input_set="3"/></instance_material>')}</node>`;
    const primitives = sources + primitive('triangles', `${inputs}<p>0 0 0 1 0 0 2 0 0</p>`).primitives;
    const { mesh, material } = await read({ ...textured('diffuse'), primitives, nodes }, { 'wood.png': IMAGE });
    expect(rounded(['uvs', 'uvs1', 'colors'].map((name) => atCorners(mesh, name)[2]))).toEqual(
      rounded([
        [0.25, 1],
        [0.5, 0.75],
        [1, toLinear(51), 0, 1],
      ]),
    );
    expect([material.diffuseMap.uvSet, material.diffuseMap.wrapU, material.diffuseMap.wrapV]).toEqual([
      1,
      'clamp',
      'repeat',
    ]);
  });

  test.each([
    ['<p>0 1 4</p>', /line 8: <p> has the index 4/],
    ['<p>0 1</p>', /line 8: <p> has 2 corners/],
    ['<p>0\n1 x</p>', /line 9: expected a number/],
  ])('refuses %j', async (contents, message) => {
    await expect(read(primitive('triangles', contents))).rejects.toThrow(message);
  });
});

describe('nodes', () => {
  test.each([
    [
      '<translate>1 2 3</translate><rotate>0 0 2 90</rotate><scale>2 1 1</scale>',
      [
        [0, 2, 3],
        [1, 4, 3],
      ],
    ],
    [
      '<matrix>1 1 0 5 0 1 0 6 0 0 1 7 0 0 0 1</matrix>',
      [
        [5, 6, 7],
        [7, 7, 7],
      ],
    ],
    [
      '<lookat>5 0 0 0 0 0 0 1 0</lookat>',
      [
        [5, 0, -1],
        [5, 1, 0],
      ],
    ],
    [
      '<skew>45 0 1 0 1 0 0</skew>',
      [
        [0, 0, 0],
        [2, 1, 0],
      ],
    ],
  ])('%s', async (transforms, bounds) => {
    expect(await boundsOf({ nodes: `<node>${transforms}${BOUND_GEOMETRY}</node>` })).toEqual(bounds);
  });

  test.each([
    [
      'Z_UP',
      [
        [0, 0, -0.5],
        [0.5, 0, 0],
      ],
    ],
    [
      'X_UP',
      [
        [-0.5, 0, 0],
        [0, 0.5, 0],
      ],
    ],
  ])('turns %s upright, in metres', async (axis, bounds) => {
    expect(await boundsOf({ asset: `<unit meter="0,5"/><up_axis> ${axis} </up_axis>` })).toEqual(bounds);
  });

  test('an instanced node is one node with several parents', async () => {
    const libraries = `<library_nodes><node id="a part">${BOUND_GEOMETRY}</node></library_nodes>`;
    const { model, meshes } = await read({
      libraries,
      nodes: '<node><instance_node url="#a%20part"/></node>'.repeat(3),
    });
    expect([meshes.length, model.find('a part').parents.length, meshes[0].paths().length]).toEqual([1, 3, 3]);
  });

  test('refuses a loop, and instances that double past the limit', async () => {
    await expect(read({ nodes: '<node id="a"><node><instance_node url="#a"/></node></node>' })).rejects.toThrow(
      /line 9: <node> is its own ancestor/,
    );
    const levels = Array.from(
      { length: 2000 },
      (_, at) => `<node id="n${at}">${`<node><instance_node url="#n${at + 1}"/></node>`.repeat(2)}</node>`,
    );
    const libraries = `<library_nodes>${levels.join('')}<node id="n2000">${BOUND_GEOMETRY}</node></library_nodes>`;
    await expect(read({ libraries, nodes: '<node><instance_node url="#n0"/></node>' })).rejects.toMatchObject({
      code: 'LIMIT_EXCEEDED',
    });
  });

  test('takes nesting deeper than the stack', async () => {
    const nodes = '<node><translate>1 0 0</translate>'.repeat(20_000) + BOUND_GEOMETRY + '</node>'.repeat(20_000);
    expect((await inspectModel(bytesOf(collada({ nodes })))).bounds.min).toEqual([20_000, 0, 0]);
  });

  test('a skin stands as its joints do, whatever node it hangs from', async () => {
    const shifted = (x, z) => [1, 0, 0, x, 0, 1, 0, 0, 0, 0, 1, z, 0, 0, 0, 1];
    const matrices = colladaSource('binds', 'M', shifted(-1, 0)).replace('stride="1"', 'stride="16"');
    const libraries = `<library_controllers><controller id="rig"><skin source="#shape"><bind_shape_matrix>${shifted(0, 2).join(' ')}</bind_shape_matrix>
<source id="joints"><Name_array>bone</Name_array></source>${matrices}${colladaSource('weights', 'W', [0.5])}
<joints><input semantic="JOINT" source="#joints"/><input semantic="INV_BIND_MATRIX" source="#binds"/></joints>
<vertex_weights><input semantic="JOINT" source="#joints" offset="0"/><input semantic="WEIGHT" source="#weights" offset="1"/>
<vcount>1 1 1 1</vcount><v>0 0 0 0 0 0 0 0</v></vertex_weights></skin></controller></library_controllers>`;
    const nodes = `<node id="root" sid="bone"><scale>3 3 3</scale></node>
<node><translate>50 0 0</translate><instance_controller url="#rig"><skeleton>#root</skeleton></instance_controller></node>`;
    expect(await boundsOf({ libraries, nodes })).toEqual([
      [-3, 0, 6],
      [0, 3, 6],
    ]);
  });

  test('reads cameras and lights', async () => {
    const libraries = `<library_cameras><camera id="eye"><optics><technique_common><perspective><xfov>90</xfov><aspect_ratio>2</aspect_ratio>
<znear>10</znear><zfar>500</zfar></perspective></technique_common></optics></camera></library_cameras>
<library_lights><light id="lamp"><technique_common><spot><color>0.5 0.25 0</color><falloff_angle>60</falloff_angle></spot></technique_common></light></library_lights>`;
    const nodes = `<node>${BOUND_GEOMETRY}</node><node><translate>0.5 0.5 200</translate><instance_camera url="#eye"/><instance_light url="#lamp"/></node>`;
    const { model } = await read({ asset: '<unit meter="0.01"/>', libraries, nodes });
    const [camera, light] = [Camera, Light].map((type) => model.findAll((node) => node instanceof type)[0]);
    expect(rounded([camera.fov, camera.near, camera.far])).toEqual([53.1301, 0.1, 5]);
    expect(light).toBeInstanceOf(SpotLight);
    // Half a lux at two metres.
    expect(rounded([light.color, light.intensity, light.outerAngle])).toEqual([[1, 0.5, 0], 2, 30]);
  });
});

describe('effects', () => {
  const tool = (name) => `<contributor><authoring_tool>${name}</authoring_tool></contributor>`;

  test('colours are sRGB, but linear from Blender, and ambient darkens nothing', async () => {
    const parameters = '<newparam sid="tint"><float4>0.2 0 1 1</float4></newparam>';
    const shading = '<blinn><ambient><color>0 0 0 1</color></ambient><diffuse><param ref="tint"/></diffuse></blinn>';
    const [usual, blender] = [
      await read({ parameters, shading }),
      await read({ parameters, shading, asset: tool('Blender 3.4') }),
    ];
    expect(rounded([usual.material.diffuseColor, blender.material.diffuseColor, usual.material.ambientColor])).toEqual(
      rounded([
        [toLinear(51), 0, 1],
        [0.2, 0, 1],
        [1, 1, 1],
      ]),
    );
  });

  test.each([
    ['opaque="A_ONE"', '0 0 0 0.5', 0.5, '', 0.25],
    ['opaque="RGB_ZERO"', '0.5 0.5 0.5 1', 0.5, '', 0.75],
    ['opaque="A_ZERO"', '0 0 0 0.5', 0.5, '', 0.75],
    ['opaque="RGB_ONE"', '0.5 0.5 0.5 1', 0.5, '', 0.25],
    ['', '1 1 1 1', 0, '', 1],
    ['', '1 1 1 1', 0.25, 'Google SketchUp 6.0.515', 0.75],
    ['', '1 1 1 1', 0.25, 'SketchUp 21.0.339', 0.25],
  ])('<transparent %s> %s times %d from %j is an opacity of %d', async (mode, color, amount, name, alpha) => {
    const shading = `<phong><transparent ${mode}><color>${color}</color></transparent><transparency><float>${amount}</float></transparency></phong>`;
    expect((await read({ shading, asset: tool(name) })).material.alpha).toBeCloseTo(alpha);
  });

  test('an RGB_ZERO map is turned into opacity', async () => {
    const { material } = await read(textured('transparent opaque="RGB_ZERO"'), { 'wood.png': IMAGE });
    expect([...material.alphaMap.image.read()]).toEqual([204, 204, 204, 255]);
  });

  test('<constant> is unlit, and culling is only on request', async () => {
    const shading = '<constant><emission><color>1 0 0 1</color></emission></constant>';
    expect((await read({ shading })).material).toMatchObject({
      unlit: true,
      diffuseColor: [1, 0, 0],
      doubleSided: true,
    });
    expect(
      (await read({ shading: `${shading}<extra><technique><double_sided>0</double_sided></technique></extra>` }))
        .material.doubleSided,
    ).toBe(false);
  });

  test.each([
    'file:///C:/My%20Maps/a%26b.png',
    'a&amp;b.png',
    'a&b.png',
    '<ref>./a%26b.png</ref>',
    `<hex format="PNG">${IMAGE.toString('hex')}</hex>`,
  ])('finds the image %.30s', async (uri) => {
    const { material, warnings } = await read(textured('diffuse', uri), { 'a&b.png': IMAGE });
    expect([material.diffuseMap.image.width, warnings]).toEqual([1, []]);
  });
});

test('entities are left as text, and other documents are not opened', async () => {
  const prolog = '<!DOCTYPE COLLADA [<!ENTITY outer SYSTEM "note.txt"><!ENTITY inner "text">]>';
  const nodes = `<node name="&outer; &inner; &#233;">${BOUND_GEOMETRY}<instance_node url="other.dae#part"/></node>`;
  const asked: string[] = [];
  const { model, warnings } = await load(collada({ prolog, nodes }), {}, { resolve: (name) => void asked.push(name) });
  expect([model.children[0].name, asked, warnings]).toEqual([
    '&outer; &inner; é',
    [],
    [expect.stringContaining('other.dae#part')],
  ]);
});

describe('.zae', () => {
  const document = bytesOf(collada(textured('diffuse', '../Maps/WOOD.png')));
  const files = { 'a.dae': bytesOf('<COLLADA/>'), 'scenes/my model.dae': document, 'maps/wood.png': IMAGE };

  test('opens the document that the manifest names, with the images beside it', async () => {
    const { material, warnings } = await load(
      zipSync({ ...files, 'manifest.xml': bytesOf('<dae_root>./scenes/my%20model.dae#scene</dae_root>') }),
    );
    expect([material.diffuseMap.image.width, warnings]).toEqual([1, []]);
  });

  test('needs no manifest, and reads nothing outside itself', async () => {
    const { warnings } = await load(zipSync({ 'model.DAE': document }), { 'Maps/WOOD.png': IMAGE });
    expect(warnings).toEqual([expect.stringContaining('not in the archive')]);
  });

  test('is refused by the size that it would unpack to', async () => {
    const { unpackedBytes } = limits;
    onTestFinished(() => void Object.assign(limits, { unpackedBytes }));
    limits.unpackedBytes = 100_000;
    const archive = zipSync({ 'model.dae': document, a: new Uint8Array(60_000), b: new Uint8Array(60_000) });
    await expect(load(archive)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });
});
