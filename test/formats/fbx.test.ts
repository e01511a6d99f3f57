import { Camera, DirectionalLight, inspectModel, Material, PhongMaterial, SpotLight } from 'ninua';
import { describe, expect, test } from 'vitest';
import { binaryFbx, layer, polygonIndices, textFbx } from '../../bench/support/fbx-file.js';
import { atCorners, load, pngOf, rounded } from '../support/models.js';

const SECOND = 46_186_158_000;
const doubles = (...values) => Float64Array.from(values);
const integers = (...values) => Int32Array.from(values);
const properties = (values) => [
  'Properties70',
  [],
  Object.entries(values).map(([name, value]) => ['P', [name, '', '', '', ...[value].flat()]]),
];
const object = (type, id, subtype, values = {}, ...records) => [
  type,
  [BigInt(id), `${type}::${type}${id}`, subtype],
  [properties(values), ...records],
];
const node = (id, values = {}, subtype = 'Mesh') => object('Model', id, subtype, { InheritType: 1, ...values });

/** Two triangles over the unit square. */
const square = (id, ...layers) =>
  object(
    'Geometry',
    id,
    'Mesh',
    {},
    ['Vertices', [doubles(0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0)]],
    [
      'PolygonVertexIndex',
      [
        polygonIndices([
          [0, 1, 2],
          [0, 2, 3],
        ]),
      ],
    ],
    ...layers,
  );

/** `links` are [source, destination] or [source, destination, property]. The unit is a metre. */
const recordsOf = (objects, links, { settings = {}, creator = '' } = {}) => [
  [
    'FBXHeaderExtension',
    [],
    [
      ['FBXVersion', [7400]],
      ['Creator', [creator]],
    ],
  ],
  ['GlobalSettings', [], [properties({ UnitScaleFactor: 100, TimeMode: 11, ...settings })]],
  ['Objects', [], objects],
  [
    'Connections',
    [],
    links.map(([from, to, property]) => [
      'C',
      [property ? 'OP' : 'OO', BigInt(from), BigInt(to), ...(property ? [property] : [])],
    ]),
  ],
];
const text = (records) => [...textFbx(records)].join('');
const loadScene = (objects, links, options?, files?) => load(binaryFbx(recordsOf(objects, links, options)), files);

/** A take from 0 to 4 s in which a curve with these keys drives one part of a property. */
function take(target, property, part, keys, flags = 4, numbers = [0, 0, 0, 0]) {
  const curve = object(
    'AnimationCurve',
    93,
    '',
    {},
    ['KeyTime', [BigInt64Array.from(keys, ([time]) => BigInt(time * SECOND))]],
    ['KeyValueFloat', [Float32Array.from(keys, ([, value]) => value)]],
    ['KeyAttrFlags', [integers(flags)]],
    ['KeyAttrDataFloat', [Float32Array.from(numbers)]],
    ['KeyAttrRefCount', [integers(keys.length)]],
  );
  const stack = object('AnimationStack', 90, '', {
    LocalStart: BigInt(keys[0][0] * SECOND),
    LocalStop: BigInt(4 * SECOND),
  });
  return {
    objects: [stack, object('AnimationLayer', 91, ''), object('AnimationCurveNode', 92, ''), curve],
    links: [
      [91, 90],
      [92, 91],
      [92, target, property],
      [93, 92, part],
    ],
  };
}

describe('the forms of FBX', () => {
  const records = recordsOf(
    [square(1), node(2n ** 62n + 1n, { 'Lcl Translation': [1, 2e-7, -3] }), node(2n ** 62n)],
    [[1, 2n ** 62n + 1n]],
  );
  const forms = {
    'binary 7400': binaryFbx(records),
    'binary 7500': binaryFbx(records, 7500),
    text: text(records),
    'text with a byte order mark, CRLF and no first comment': `\ufeff${text(records).replace(/^.*\n/, '').replaceAll('\n', '\r\n')}`,
    'text with commas that start lines, and comments': text(records).replace(/,(?!["\w]*")/g, ' ; so far\n,'),
  };
  test.each(Object.keys(forms))('%s is told by its content, with ids too large for a double', async (form) => {
    const { model, warnings } = await load(forms[form]);
    expect([model.format, warnings]).toEqual(['fbx', []]);
    expect([rounded(model.bounds.min), rounded(model.bounds.max)]).toEqual([
      [1, 0, -3],
      [2, 1, -3],
    ]);
  });

  test.each(['binary 7400', 'text'])('%s that is cut short names the place', async (form) => {
    const whole = Buffer.from(forms[form]);
    for (const end of [whole.indexOf('Vertices') + 24, whole.indexOf('Lcl Trans') + 3, whole.indexOf('Objects') - 20])
      await expect(load(whole.subarray(0, end))).rejects.toThrow(/(?:byte|line) \d+: .*cut short/);
  });

  test('broken contents name the place and the cause', async () => {
    await expect(load(forms.text.replace('0,2,-4', '0,2,-9'))).rejects.toThrow(
      /line \d+: "PolygonVertexIndex" names vertex 8, but there are 4/,
    );
    await expect(load(forms.text.replace('*12', '*999999999'))).rejects.toThrow(
      /line \d+: "Vertices" states 999999999 numbers/,
    );
    await expect(
      loadScene(
        [node(1), node(2)],
        [
          [1, 2],
          [2, 1],
        ],
      ),
    ).rejects.toThrow(/byte \d+: "Model" "Model1" is its own ancestor/);
    const lying = Buffer.from(forms['binary 7400']);
    lying.writeUInt32LE(6, lying.indexOf('Vertices') + 9);
    await expect(load(lying)).rejects.toThrow(/byte \d+: "Vertices" does not hold the 6 numbers/);
    await expect(load(binaryFbx(records, 5800))).rejects.toMatchObject({ code: 'UNSUPPORTED' });
  });
});

describe('FBX meshes', () => {
  const [a, b, c, d] = [
    [0, 0],
    [0.25, 0],
    [0.5, 0],
    [0.75, 0],
  ];
  test.each([
    ['ByPolygonVertex', [a, b, c, d, c, b], undefined, [a, b, c, d, c, b]],
    ['ByPolygonVertex', [a, b], [1, 0, 0, 0, 1, 1], [b, a, a, a, b, b]],
    ['ByVertice', [a, b, c, d], undefined, [a, b, c, a, c, d]],
    ['ByVertice', [a, b], [1, 1, 0, 1], [b, b, a, b, a, b]],
    ['ByPolygon', [c, d], undefined, [c, c, c, d, d, d]],
    ['ByPolygon', [c, d], [1, 0], [d, d, d, c, c, c]],
    ['AllSame', [b], undefined, [b, b, b, b, b, b]],
  ])('values %s, case %#, reach their corners', async (mapping, values, indices, expected) => {
    const uvs = layer('UV', mapping, {
      UV: doubles(...values.flat()),
      ...(indices && { UVIndex: integers(...indices) }),
    });
    const { mesh } = await loadScene([square(1, uvs), node(2)], [[1, 2]]);
    expect(atCorners(mesh, 'uvs')).toEqual(expected.map(([u]) => [u, 1]));
  });

  test('corners with equal normals stay one vertex, and models share a geometry', async () => {
    const normals = layer('Normal', 'ByPolygonVertex', { Normals: doubles(...Array(6).fill([0, 0, 1]).flat()) });
    const { meshes } = await loadScene(
      [square(1, normals), node(2), node(3, { GeometricScaling: [2, 2, 2] })],
      [
        [1, 2],
        [1, 3],
      ],
    );
    expect(meshes.map((mesh) => [mesh.positions.length, mesh.worldBounds().max[0]])).toEqual([
      [12, 1],
      [12, 2],
    ]);
    expect(meshes[0].positions).toBe(meshes[1].positions);
  });

  test('a hole is not drawn, and the other polygon keeps its material', async () => {
    const layers = [
      layer('Hole', 'ByPolygon', { Hole: integers(1, 0) }),
      layer('Material', 'ByPolygon', { Materials: integers(0, 1) }),
    ];
    const { mesh, material } = await loadScene(
      [square(1, ...layers), node(2), object('Material', 3, ''), object('Material', 4, '')],
      [
        [1, 2],
        [3, 2],
        [4, 2],
      ],
    );
    expect([atCorners(mesh, 'positions').map(String), material.name]).toEqual([
      ['0,0,0', '1,1,0', '0,1,0'],
      'Material4',
    ]);
  });

  test.each([
    [{ UnitScaleFactor: 2.54 }, [0.0254, 0.0508, 0.0762]],
    [{ UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1 }, [1, 3, -2]],
    [{ UpAxis: 0, CoordAxis: 1, CoordAxisSign: -1 }, [-2, 1, 3]],
    [{ FrontAxisSign: -1 }, [1, 2, -3]],
  ])('the settings %j place a node', async (settings, expected) => {
    const { model } = await loadScene([node(2, { 'Lcl Translation': [1, 2, 3] })], [], { settings });
    expect(rounded(model.find('Model2').worldPosition())).toEqual(expected);
  });

  test.each([
    [1, [0, 0, 0], [4, 1, 0]],
    [0, [3, 0, 0], [4, 4, 0]],
    [2, [3, 0, 0], [4, 1, 0]],
  ])('InheritType %i decides what a parent stretches', async (InheritType, min, max) => {
    const child = node(3, { InheritType, 'Lcl Translation': [1, 0, 0], 'Lcl Rotation': [0, 0, 90] });
    const { model } = await loadScene(
      [square(1), node(2, { 'Lcl Scaling': [4, 1, 1] }), child],
      [
        [1, 3],
        [3, 2],
      ],
    );
    expect([rounded(model.bounds.min), rounded(model.bounds.max)]).toEqual([min, max]);
  });

  test('visibility is inherited unless a child says not, and only the finest level of detail shows', async () => {
    const at = (x) => ({ 'Lcl Translation': [x, 0, 0] });
    const nodes = [
      node(2, { Visibility: 0 }),
      node(3, at(-5)),
      node(4, { ...at(2), 'Visibility Inheritance': 0 }),
      node(5, {}, 'LodGroup'),
      node(6, at(4)),
      node(7, at(9)),
      node(8, { Show: 0 }),
    ];
    const { model } = await loadScene(
      [square(1), ...nodes],
      [[3, 2], [4, 2], [6, 5], [7, 5], ...[2, 3, 4, 6, 7, 8].map((id) => [1, id])],
    );
    expect([model.bounds.min[0], model.bounds.max[0]]).toEqual([2, 5]);
  });

  test('a camera looks along +X and a light shines along -Y', async () => {
    const lens = object('NodeAttribute', 3, 'Camera', { ApertureMode: 3, FocalLength: 12.7, FilmHeight: 1 });
    const lamps = [1, 2].map((LightType) =>
      object('NodeAttribute', 10 + LightType, 'Light', { LightType, OuterAngle: 60 }),
    );
    const { model } = await loadScene(
      [node(2), lens, node(4), node(5), ...lamps],
      [
        [3, 2],
        [11, 4],
        [12, 5],
      ],
    );
    const [camera, sun, spot] = [Camera, DirectionalLight, SpotLight].map(
      (type) => model.findAll((found) => found instanceof type)[0],
    );
    expect([camera, sun].map((found) => rounded(found.worldMatrix().slice(8, 11)))).toEqual([
      [-1, 0, 0],
      [0, 1, 0],
    ]);
    expect([rounded(model.camera('Model2').fov), spot.outerAngle]).toEqual([90, 30]);
  });
});

describe('FBX materials', () => {
  const materialOf = async (values, options?) =>
    (
      await loadScene(
        [square(1), node(2), object('Material', 3, '', values)],
        [
          [1, 2],
          [3, 2],
        ],
        options,
      )
    ).material;

  test('Phong is sRGB, with its factors', async () => {
    const material = await materialOf({
      DiffuseColor: [1, 0.5, 0],
      DiffuseFactor: 0.5,
      ShininessExponent: 70,
      TransparentColor: [1, 1, 1],
      TransparencyFactor: 0.25,
    });
    expect(material).toBeInstanceOf(PhongMaterial);
    expect([rounded(material.diffuseColor), material.shininess, material.alpha]).toEqual([[0.5, 0.107, 0], 70, 0.75]);
  });

  test.each([
    [
      'Blender (stable FBX IO) - 4.2.0 - 5.12.4',
      { DiffuseColor: [0.5, 0.25, 0], Shininess: 49, ReflectionFactor: 0.75 },
    ],
    ['', { 'Maya|base': 0.5, 'Maya|baseColor': [1, 0.5, 0], 'Maya|specularRoughness': 0.3, 'Maya|metalness': 0.75 }],
    ['', { 'Maya|base_color': [0.5, 0.25, 0], 'Maya|roughness': 0.3, 'Maya|metallic': 0.75 }],
    [
      '',
      Object.fromEntries(
        Object.entries({ base_color: [0.5, 0.25, 0], roughness: 0.7, roughness_inv: 1, metalness: 0.75 }).map(
          ([name, value]) => [`3dsMax|Parameters|${name}`, value],
        ),
      ),
    ],
  ])('physical material %# has its settings', async (creator, values) => {
    const material = await materialOf(values, { creator });
    expect(material).toBeInstanceOf(Material);
    expect(rounded([...material.baseColor.slice(0, 3), material.roughness, material.metallic])).toEqual([
      0.5, 0.25, 0, 0.3, 0.75,
    ]);
  });

  test('textures are embedded or beside the file, placed, and on the UVs that they name', async () => {
    const [red, green] = await Promise.all([pngOf(1, 1, [255, 0, 0, 255]), pngOf(1, 1, [0, 255, 0, 255])]);
    const sets = ['a', 'b', 'c'].map((name, index) =>
      layer('UV', 'AllSame', { Name: name, UV: doubles(index, 0) }, BigInt(index)),
    );
    const named = (path) => ['RelativeFilename', [path]];
    const objects = [
      ...[
        square(1, ...sets),
        node(2),
        object('Material', 3, ''),
        object('Video', 5, 'Clip', {}, named('red.png'), ['Content', [red]]),
      ],
      object('Texture', 4, '', { Scaling: [2, 3, 1], Translation: [0.25, 0.5, 0], WrapModeU: 1 }, named('red.png')),
      object('Texture', 6, '', { UVSet: 'c' }, named('C:\\art\\green.png')),
      object('Texture', 7, '', {}, named('lost.png')),
    ];
    const records = recordsOf(objects, [
      [1, 2],
      [3, 2],
      [5, 4],
      [4, 3, 'DiffuseColor'],
      [6, 3, 'EmissiveColor'],
      [7, 3, 'Bump'],
    ]);
    for (const file of [binaryFbx(records), text(records)]) {
      const { mesh, material, warnings } = await load(file, { 'green.png': green });
      const { diffuseMap, emissiveMap } = material;
      expect([diffuseMap, emissiveMap].map(({ image, uvSet }) => [...image.read(), uvSet])).toEqual([
        [255, 0, 0, 255, 0],
        [0, 255, 0, 255, 1],
      ]);
      expect([diffuseMap.scale, diffuseMap.offset, diffuseMap.wrapU, atCorners(mesh, 'uvs1')[0]]).toEqual([
        [2, 3],
        [0.25, -2.5],
        'clamp',
        [2, 1],
      ]);
      expect(warnings).toEqual([expect.stringContaining('lost.png')]);
    }
  });
});

describe('FBX takes', () => {
  const played = async (animation, times, read) => {
    const { model } = await loadScene([square(1), node(2), ...animation.objects], [[1, 2], ...animation.links]);
    return times.map((time) => {
      model.animations[0].apply(time);
      return read(model.find('Model2'), model.animations[0]);
    });
  };
  const keys = [
    [1, 0],
    [3, 8],
  ];

  test.each([
    ['linear', 4, [0, 0, 0, 0], [0, 2, 4, 8]],
    ['stepped', 2, [0, 0, 0, 0], [0, 0, 0, 8]],
    ['stepped ahead', 0x102, [0, 0, 0, 0], [0, 8, 8, 8]],
    ['cubic with flat tangents', 0x408, [0, 0, 0, 0], [0, 1.25, 4, 8]],
    // The parabola 2 (t - 1)².
    ['cubic with slopes', 0x408, [0, 8, 0, 0], [0, 0.5, 2, 8]],
  ])('%s keys keep the times of the file', async (_, flags, numbers, expected) => {
    const samples = await played(
      take(2, 'Lcl Translation', 'd|Y', keys, flags, numbers),
      [1, 1.5, 2, 3],
      (group, clip) => [group.position[1], clip.start],
    );
    expect(rounded(samples)).toEqual(expected.map((value) => [value, 1]));
  });

  test('a whole turn between two keys is not taken the short way', async () => {
    const axes = await played(
      take(2, 'Lcl Rotation', 'd|Z', [
        [0, 0],
        [4, 360],
      ]),
      [1, 2, 3],
      (group) => group.matrix.slice(0, 2),
    );
    expect(rounded(axes)).toEqual([
      [0, 1],
      [-1, 0],
      [0, -1],
    ]);
  });

  test('visibility switches at its keys', async () => {
    const blink = take(
      2,
      'Visibility',
      'd|Visibility',
      [
        [0, 1],
        [1, 0],
        [2, 1],
      ],
      2,
    );
    expect(await played(blink, [0.99, 1, 1.99, 2], (group) => group.visible)).toEqual([true, false, false, true]);
  });

  test('info gives the length of a take, not the time at which it ends', async () => {
    const { objects, links } = take(2, 'Lcl Translation', 'd|X', [
      [3, 0],
      [4, 1],
    ]);
    const { animations } = await inspectModel(binaryFbx(recordsOf([node(2), ...objects], links)));
    expect(animations.map(({ duration }) => duration)).toEqual([1]);
  });

  test.each([
    ['Maya', [], [13, 5]],
    [
      'Maya',
      [
        [2, 6],
        [3, 6],
      ],
      [10, 5],
    ],
    ['3ds Max', [], [10, 5]],
  ])('a skin from %s, with the parents %j, whose node has moved by 3, is at %j', async (creator, parents, corner) => {
    const at = (x) => [doubles(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, 0, 1)];
    const weights = [
      ['Indexes', [integers(0, 1, 2, 3)]],
      ['Weights', [doubles(1, 1, 1, 1)]],
    ];
    const { model } = await loadScene(
      [
        square(1),
        node(2, { 'Lcl Translation': [13, 0, 0] }),
        node(3, { 'Lcl Translation': [4, 5, 0] }),
        object('Deformer', 4, 'Skin'),
        object('Deformer', 5, 'Cluster', {}, ...weights, ['Transform', at(6)], ['TransformLink', at(4)]),
        node(6),
      ],
      [[1, 2], [4, 1], [5, 4], [3, 5], ...parents],
      { creator },
    );
    expect(rounded([model.bounds.min, model.bounds.max])).toEqual([
      [...corner, 0],
      [corner[0] + 1, 6, 0],
    ]);
  });

  test('a vertex without a bone follows its node, and a blend shape turns the normals', async () => {
    const normals = layer('Normal', 'AllSame', { Normals: doubles(0, 0, 1) });
    const identity = doubles(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
    const cluster = object(
      'Deformer',
      5,
      'Cluster',
      {},
      ['Indexes', [integers(2, 3)]],
      ['Weights', [doubles(1, 1)]],
      ['Transform', [identity]],
    );
    const skinned = await loadScene(
      [
        square(1),
        node(2, { 'Lcl Translation': [0, -2, 0] }),
        node(3, { 'Lcl Translation': [0, 5, 0] }),
        object('Deformer', 4, 'Skin'),
        cluster,
      ],
      [
        [1, 2],
        [4, 1],
        [5, 4],
        [3, 5],
      ],
    );
    expect([skinned.model.bounds.min[1], skinned.model.bounds.max[1]]).toEqual([-2, 6]);
    const shape = object(
      'Geometry',
      6,
      'Shape',
      {},
      ['Indexes', [integers(2, 3)]],
      ['Vertices', [doubles(0, -1, 1, 0, -1, 1)]],
    );
    const { mesh } = await loadScene(
      [
        square(1, normals),
        node(2),
        object('Deformer', 4, 'BlendShape'),
        object('Deformer', 5, 'BlendShapeChannel', { DeformPercent: 100 }),
        shape,
      ],
      [
        [1, 2],
        [4, 1],
        [5, 4],
        [6, 5],
      ],
    );
    expect(rounded(atCorners(mesh, 'normals'))).toEqual(Array(6).fill([0, -1, 0]));
  });
});
