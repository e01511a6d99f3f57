import { zipSync } from 'fflate';
import { limits } from 'ninua';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ridgedTorus } from '../../bench/support/mesh-files.js';
import { binaryUsd } from '../../bench/support/usd-file.js';
import { areaVectors, atCorners, load, pngOf, rounded } from '../support/models.js';

const usda = (body, metadata = '') => `#usda 1.0\n(metersPerUnit = 1\n${metadata})\n${body}\n`;
const moved = (x, name = 'xformOp:translate') =>
  `double3 ${name} = (${x}, 0, 0)\nuniform token[] xformOpOrder = ["${name}"]\n`;
const boxOf = ({ bounds }) => bounds && [rounded(bounds.min), rounded(bounds.max)];
/** Two triangles over the unit square. */
const square = (more = '', name = 'Square') => `def Mesh "${name}" {
  int[] faceVertexCounts = [3, 3]
  int[] faceVertexIndices = [0, 1, 2, 0, 2, 3]
  point3f[] points = [(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]
  ${more}
}`;

describe('the forms of USD', () => {
  const plain = usda(square());
  const forms = {
    text: plain,
    'text with a byte order mark, CRLF, comments and other quotes': `\ufeff${plain.replace('(1, 0, 0),', '( 1.0,0,0e0 ) , # one\n /* ) */').replace('"Square"', `'Square' ("""a "note" )"""; customData = { dictionary a = { string b = "}" } })`).replaceAll('\n', '\r\n')}`,
    'a package': zipSync(
      { 'scenes/a.usda': Buffer.from(usda('', 'subLayers = [@../b.usda@]')), 'b.usda': Buffer.from(plain) },
      { level: 0 },
    ),
    'a download': zipSync({ 'a.usda': Buffer.from(plain), 'readme.txt': Buffer.from('Hello') }),
  };
  test.each(Object.keys(forms))('%s is told by its content', async (form) => {
    const { model, warnings } = await load(forms[form]);
    expect([model.format, warnings, boxOf(model)]).toEqual([
      'usd',
      [],
      [
        [0, 0, 0],
        [1, 1, 0],
      ],
    ]);
  });

  test('a binary file gives the numbers that were written, and its bytes stay as they are', async () => {
    const torus = ridgedTorus(800);
    const file = binaryUsd(torus);
    const { mesh } = await load(file);
    const corners = torus.faces.flat();
    expect(atCorners(mesh, 'positions')).toEqual(corners.map((vertex) => torus.positions[vertex].map(Math.fround)));
    expect(rounded(atCorners(mesh, 'uvs'))).toEqual(
      rounded(corners.map((vertex) => [torus.uvs[vertex][0], 1 - torus.uvs[vertex][1]])),
    );
    expect(file.equals(binaryUsd(torus))).toBe(true);
    await expect(load(file.subarray(0, -100))).rejects.toThrow(/byte \d+: .*cut short/);
  });

  test('a broken file names the place and the cause', async () => {
    await expect(load(plain.replace('(1, 1, 0)', '(1, x, 0)'))).rejects.toThrow(
      /line 7: expected a number, but found "x,"/,
    );
    await expect(load(plain.slice(0, -3))).rejects.toThrow(/line \d+: .*cut short/);
    expect((await load(plain.replace('2, 3]', '2, 9]'))).warnings).toEqual([
      '"/Square" is left out: it names point 9, but has 4',
    ]);
  });

  test('the unit is a centimetre and Y is up, unless the layer says otherwise', async () => {
    expect(boxOf((await load(`#usda 1.0\n${square()}`)).model)[1]).toEqual([0.01, 0.01, 0]);
    expect(boxOf((await load(usda(square(), 'upAxis = "Z"'))).model)).toEqual([
      [0, 0, -1],
      [1, 0, 0],
    ]);
  });
});

describe('USD composition', () => {
  const radiusOf = async (body, files = {}, options = {}, metadata = '') => {
    const { model, warnings } = await load(usda(body, metadata), files, options);
    expect(warnings).toEqual([]);
    return rounded(model.bounds.max[1]);
  };
  const ball = (radius, metadata = '', name = 'Ball') =>
    `def Sphere "${name}" (${metadata}) { ${radius ? `double radius = ${radius}` : ''} }`;
  const asset = (body) => usda(body, 'defaultPrim = "Ball"');
  const sizes = 'variantSet "size" = { "small" { double radius = 3 } "Large" { double radius = 30 } }';

  test('each arc is stronger than the next: local, inherits, variants, references, payloads, specializes', async () => {
    const arcs = [
      'inherits = </I>',
      'variantSets = "size"; variants = { string size = "small" }',
      'references = @r.usda@',
      'payload = @p.usda@',
      'specializes = </S>',
    ];
    const files = { 'r.usda': asset(ball(4)), 'p.usda': asset(ball(5)) };
    const classes = 'class "I" { double radius = 2 }\nclass "S" { double radius = 6 }';
    const radii = [await radiusOf(`${classes} ${ball(1.5, arcs.join('\n'))}`, files)];
    for (const first of arcs.keys())
      radii.push(
        await radiusOf(`${classes} def Sphere "Ball" (${arcs.slice(first).reverse().join('\n')}) { ${sizes} }`, files),
      );
    expect(radii).toEqual([1.5, 2, 3, 4, 5, 6]);
  });

  test('earlier sublayers win, and edit the lists of later ones, with paths from their own folder', async () => {
    const files = {
      'a/strong.usda': usda('over "Ball" (delete references = @../two.usda@; append references = @./three.usda@) {}'),
      'weak.usda': usda(ball(0, 'prepend references = @two.usda@')),
      'two.usda': asset(ball(2)),
      'a/three.usda': asset(ball(3)),
    };
    expect(await radiusOf('', files, {}, 'subLayers = [@a/strong.usda@, @weak.usda@]')).toBe(3);
  });

  test('a class of the referencing file changes what inherits it in the referenced one', async () => {
    const files = { 'a.usda': asset(`class "C" { double radius = 2 }\n${ball(4, 'inherits = </C>')}`) };
    expect(await radiusOf('class "C" { double radius = 7 }\ndef "A" (references = @a.usda@) {}', files)).toBe(7);
  });

  test('a reference deep into a file brings what its ancestors there refer to', async () => {
    const files = {
      'a.usda': usda('def "Top" (references = @b.usda@</B>) {}'),
      'b.usda': usda(`def "B" { ${ball(5)} }`),
    };
    expect(await radiusOf('def "A" (references = @a.usda@</Top/Ball>) {}', files)).toBe(5);
  });

  test('the referencing prim selects a variant, and the option overrides it', async () => {
    const files = {
      'a.usda': asset(`def Sphere "Ball" (variantSets = "size"; variants = { string size = "Large" }) { ${sizes} }`),
    };
    const body = 'def "A" (references = @a.usda@; variants = { string size = "small" }) {}';
    const radii = [];
    for (const variant of [undefined, 'Large', 'size=Large', 'large', 1, '0'])
      radii.push(await radiusOf(body, files, { variant }));
    expect(radii).toEqual([3, 30, 30, 30, 30, 3]);
    expect((await load(usda(body), files)).model.variants).toEqual(['small', 'Large']);
    await expect(load(usda(body), files, { variant: 'huge' })).rejects.toThrow(
      /no variant "huge"; the model has 0 "small", 1 "Large"/,
    );
  });

  test('a missing layer and a loop of references are warnings', async () => {
    const files = {
      'a.usda': asset(ball(2, 'references = @b.usda@')),
      'b.usda': asset(ball(3, 'references = @a.usda@')),
    };
    const { model, warnings } = await load(usda('def "A" (references = [@gone.usda@, @a.usda@]) {}'), files);
    expect([boxOf(model)[1][1], warnings]).toEqual([
      2,
      [expect.stringContaining('"gone.usda" is left out'), expect.stringContaining('leads back')],
    ]);
  });

  test('instances share one group, and take no overrides below them', async () => {
    const instance = (x, more = '') =>
      `def Xform "At${x}" (instanceable = true; references = </Kit>) { ${moved(x)} ${more} }`;
    const { model, meshes } = await load(
      usda(`class "Kit" { ${square()} }\n${instance(0, 'over "Square" (active = false) {}')}\n${instance(5)}`),
    );
    expect([meshes.length, meshes[0].paths().length, boxOf(model)]).toEqual([
      1,
      2,
      [
        [0, 0, 0],
        [6, 1, 0],
      ],
    ]);
  });

  test('references that double at every level are refused', async () => {
    const level = (at) =>
      `def "L${at}" { def "a" (references = </L${at + 1}>) {} def "b" (references = </L${at + 1}>) {} }`;
    const file = usda(`${Array.from({ length: 40 }, (_, at) => level(at)).join('\n')} def "L40" {}`);
    const { modelMemory } = limits;
    onTestFinished(() => void Object.assign(limits, { modelMemory }));
    limits.modelMemory = 5e6;
    await expect(load(file)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });
});

describe('USD prims', () => {
  test.each([
    ['constant', [3], '', [3, 3, 3, 3, 3, 3]],
    ['uniform', [1, 2], '', [1, 1, 1, 2, 2, 2]],
    ['vertex', [1, 2, 3, 4], '', [1, 2, 3, 1, 3, 4]],
    ['varying', [1, 2], '0, 1, 1, 0', [1, 2, 2, 1, 2, 1]],
    ['faceVarying', [1, 2, 3, 4, 5, 6], '', [1, 2, 3, 4, 5, 6]],
    ['faceVarying', [1, 2], '1, 1, 0, 0, 1, 0', [2, 2, 1, 1, 2, 1]],
  ])('a %s primvar, case %#, reaches its corners', async (interpolation, values, indices, expected) => {
    const primvar = `texCoord2f[] primvars:st = [${values.map((u) => `(${u}, 0.25)`)}] (interpolation = "${interpolation}")\nint[] primvars:st:indices = [${indices}]`;
    expect(atCorners((await load(usda(square(primvar)))).mesh, 'uvs')).toEqual(expected.map((u) => [u, 0.75]));
  });

  test('a left-handed mesh is turned over, and a hole is not drawn', async () => {
    const { mesh } = await load(usda(square('uniform token orientation = "leftHanded"\nint[] holeIndices = [0]')));
    expect(rounded(areaVectors(mesh))).toEqual([[0, 0, -0.5]]);
  });

  test('only a subdivision surface is smooth across a sharp fold', async () => {
    const normalsOf = async (more) =>
      new Set(
        rounded(atCorners((await load(usda(square(more).replace('(0, 1, 0)', '(0.5, 0.5, 1)')))).mesh, 'normals')).map(
          String,
        ),
      );
    expect([(await normalsOf('')).size, (await normalsOf('uniform token subdivisionScheme = "none"')).size]).toEqual([
      3, 2,
    ]);
  });

  test.each([
    ['Cube', 'double size = 3', [1.5, 1.5, 1.5]],
    ['Cylinder', 'double height = 6', [1, 1, 3]],
    ['Cone', 'uniform token axis = "X"; double height = 6', [3, 1, 1]],
    ['Capsule', 'uniform token axis = "Y"', [0.5, 1, 0.5]],
    ['Plane', 'double width = 4', [2, 1, 0]],
  ])('a %s has its size', async (type, settings, reach) => {
    const { model } = await load(usda(`def ${type} "Shape" { ${settings} }`));
    for (const [axis, value] of model.bounds.max.entries()) expect(value).toBeCloseTo(reach[axis], 2);
  });

  test('operations apply from the last to the first, about a pivot, and may ignore the parents', async () => {
    const operations = `float3 xformOp:translate:pivot = (1, 0, 0); float3 xformOp:rotateXYZ = (90, 0, 90); quatf xformOp:orient = (0, 0, 0, 1)
      uniform token[] xformOpOrder = ["!resetXformStack!", "xformOp:translate:pivot", "xformOp:rotateXYZ", "!invert!xformOp:translate:pivot", "xformOp:orient"]`;
    expect(boxOf((await load(usda(`def Xform "Far" { ${moved(50)} ${square(operations)} }`))).model)).toEqual([
      [1, -2, -1],
      [1, -1, 0],
    ]);
  });

  test('what is invisible, inactive, abstract, a guide or a proxy is not drawn', async () => {
    const far = square(moved(9));
    const hidden = [
      `def "A" { token visibility = "invisible"; ${far} }`,
      `def "B" (active = false) { ${far} }`,
      `over "C" { ${far} }`,
      `class "D" { ${far} }`,
    ];
    const purposes = ['guide', 'proxy'].map(
      (purpose) => `def "${purpose}" { uniform token purpose = "${purpose}"; ${far} }`,
    );
    expect(
      boxOf(
        (await load(usda([...hidden, ...purposes, square('uniform token purpose = "render"')].join('\n')))).model,
      )[1],
    ).toEqual([1, 1, 0]);
  });

  test('a point instancer places its prototypes, and only there', async () => {
    const { model, meshes } = await load(
      usda(`def PointInstancer "P" {
      rel prototypes = <Square>; int[] protoIndices = [0, 0, 0]; int64[] invisibleIds = [2]
      point3f[] positions = [(5, 0, 0), (8, 0, 0), (99, 0, 0)]; float3[] scales = [(1, 1, 1), (1, 3, 1), (1, 1, 1)]
      quath[] orientations = [(1, 0, 0, 0), (0, 1, 0, 0), (1, 0, 0, 0)]
      ${square()} }`),
    );
    expect([meshes.length, boxOf(model)]).toEqual([
      1,
      [
        [5, -3, 0],
        [9, 1, 0],
      ],
    ]);
  });
});

describe('USD materials', () => {
  const material = (
    name,
    inputs,
    more = '',
  ) => `def Material "${name}" { token outputs:surface.connect = <Surface.outputs:surface>
    def Shader "Surface" { uniform token info:id = "UsdPreviewSurface"; ${inputs} } ${more} }`;
  const [red, green] = [
    material('Red', 'color3f inputs:diffuseColor = (1, 0, 0)'),
    material('Green', 'color3f inputs:diffuseColor = (0, 1, 0)'),
  ];

  test.each([
    ['is inherited', 'rel material:binding = </Red>', '', 'Red'],
    ['is overridden below', 'rel material:binding = </Red>', 'rel material:binding = </Green>', 'Green'],
    [
      'may be stronger than those below',
      'rel material:binding = </Red> (bindMaterialAs = "strongerThanDescendants")',
      'rel material:binding = </Green>',
      'Red',
    ],
    ['for previews comes first', 'rel material:binding:preview = </Red>', 'rel material:binding = </Green>', 'Red'],
    [
      'may be to a collection',
      'rel material:binding = </Red>; rel collection:c:includes = <Square>; rel material:binding:collection:c = [<.collection:c>, </Green>]',
      '',
      'Green',
    ],
  ])('a binding %s', async (_, above, own, name) => {
    expect((await load(usda(`${red} ${green} def "Top" { ${above}\n${square(own)} }`))).material.name).toBe(name);
  });

  test('a subset has its own material, and display colours are linear and inherited', async () => {
    const subset = 'def GeomSubset "Part" { int[] indices = [1]; rel material:binding = </Green> }';
    const body = `${red} ${green} ${square(`rel material:binding = </Red>\n${subset}`)} def "Top" { color3f[] primvars:displayColor = [(0.5, 0, 1)]; float[] primvars:displayOpacity = [0.25]; ${square()} }`;
    const { meshes } = await load(usda(body));
    expect(meshes[0].material.items.map(({ name }) => name)).toEqual(['Red', 'Green']);
    expect(meshes[1].material.baseColor).toEqual([0.5, 0, 1, 0.25]);
  });

  test('faces outside the subsets show the display colour', async () => {
    const subset = 'def GeomSubset "Part" { int[] indices = [1]; rel material:binding = </Green> }';
    const { items } = (
      await load(usda(`${green} ${square(`color3f[] primvars:displayColor = [(0, 0, 1)]\n${subset}`)}`))
    ).material;
    expect(items.map(({ baseColor }) => baseColor.slice(0, 3))).toEqual([
      [0, 0, 1],
      [0, 1, 0],
    ]);
  });

  test('a texture has its channel, scale, bias, transform and UVs, through the inputs of its material', async () => {
    const texture = (name, more) =>
      `def Shader "${name}" { uniform token info:id = "UsdUVTexture"; asset inputs:file.connect = </M.inputs:picture>; ${more} }`;
    const network = `asset inputs:picture = @a.png@
      ${texture('Color', 'float4 inputs:scale = (0.5, 1, 1, 1); token inputs:wrapS = "mirror"; float2 inputs:st.connect = <../Turn.outputs:result>')}
      ${texture('Gloss', 'float4 inputs:scale = (-1, -1, -1, 1); float4 inputs:bias = (1, 1, 1, 0)')}
      def Shader "Turn" { uniform token info:id = "UsdTransform2d"; float inputs:rotation = 90; float2 inputs:in.connect = <../Read.outputs:result> }
      def Shader "Read" { uniform token info:id = "UsdPrimvarReader_float2"; string inputs:varname = "other" }`;
    const inputs = `color3f inputs:diffuseColor.connect = <../Color.outputs:rgb>; float inputs:roughness.connect = <../Gloss.outputs:b>
      float inputs:opacity.connect = <../Color.outputs:a>; float inputs:opacityThreshold = 0.4`;
    const mesh = square(
      'rel material:binding = </M>; texCoord2f[] primvars:st = [(0, 0)]; texCoord2f[] primvars:other = [(1, 1)]',
    );
    const { material: made, warnings } = await load(usda(`${material('M', inputs, network)} ${mesh}`), {
      'a.png': await pngOf(1, 1, [10, 20, 55, 200]),
    });
    const { baseColor, baseColorMap, roughnessMap, alphaMode, alphaCutoff } = made;
    expect([
      warnings,
      baseColor.slice(0, 3),
      alphaMode,
      alphaCutoff,
      roughnessMap.image.read()[1],
      roughnessMap.uvSet,
    ]).toEqual([[], [0.5, 1, 1], 'mask', 0.4, 200, 0]);
    expect([baseColorMap.uvSet, baseColorMap.wrapU, baseColorMap.rotation, rounded(baseColorMap.offset)]).toEqual([
      1,
      'mirror',
      90,
      [-1, 1],
    ]);
  });
});

describe('USD time samples', () => {
  const played = async (body, metadata, times, files = {}) => {
    const { model, warnings } = await load(usda(body, metadata), files);
    expect(warnings).toEqual([]);
    return times.map((time) => {
      if (time !== undefined) model.animations[0].apply(time);
      return boxOf(model)?.[1];
    });
  };
  const sliding =
    'double3 xformOp:translate.timeSamples = { 0: (0, 0, 0), 10: (10, 0, 0), }\nuniform token[] xformOpOrder = ["xformOp:translate"]';

  test('a model stands as it is at the start, and a reference shifts and stretches its times', async () => {
    const files = { 'a.usda': usda(square(sliding), 'timeCodesPerSecond = 10') };
    const body = 'def "A" (references = @a.usda@ (offset = 24; scale = 2)) {}';
    expect((await played(body, 'startTimeCode = 36', [undefined, 2, 3], files)).map(([x]) => x)).toEqual([3.5, 6, 11]);
  });

  test('a whole turn between two samples is not taken the short way, and visibility switches', async () => {
    const turning = `float xformOp:rotateZ.timeSamples = { 0: 0, 48: 360 }; uniform token[] xformOpOrder = ["xformOp:rotateZ"]
      token visibility.timeSamples = { 0: "inherited", 30: "invisible" }`;
    expect(await played(square(turning), '', [0.5, 1, 1.25])).toEqual([[0, 1, 0], [0, 0, 0], undefined]);
  });

  test('points move between their samples', async () => {
    const points = (top) => `[(0, 0, 0), (1, 0, 0), (1, ${top}, 0), (0, 1, 0)]`;
    const body = square(`point3f[] points.timeSamples = { 0: ${points(2)}, 24: ${points(4)}, 48: ${points(10)} }`);
    expect((await played(body, '', [undefined, 0.5, 1.5])).map(([, y]) => y)).toEqual([2, 3, 7]);
  });

  test('a skeleton moves a mesh after its blend shapes, whatever the order of their joints', async () => {
    const identity = '((1, 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1))';
    const mesh = square(`rel skel:skeleton = </Root/Bones>; uniform token[] skel:joints = ["a/b"]
      int[] primvars:skel:jointIndices = [0]; float[] primvars:skel:jointWeights = [1]
      uniform token[] skel:blendShapes = ["tall"]; rel skel:blendShapeTargets = <Tall>
      def BlendShape "Tall" { vector3f[] offsets = [(0, 2, 0)]; int[] pointIndices = [2]; vector3f[] inbetweens:half = [(0, 6, 0)] (weight = 0.5) }`);
    const body = `def SkelRoot "Root" { ${mesh}
      def Skeleton "Bones" { uniform token purpose = "guide"; uniform token[] joints = ["a", "a/b"]; rel skel:animationSource = <../Move>
        matrix4d[] bindTransforms = [${identity}, ${identity}]; matrix4d[] restTransforms = [${identity}, ${identity}] }
      def SkelAnimation "Move" { uniform token[] joints = ["a"]; quatf[] rotations = [(1, 0, 0, 0)]; half3[] scales = [(1, 2, 1)]
        float3[] translations.timeSamples = { 0: [(0, 0, 0)], 24: [(0, 0, 4)] }
        uniform token[] blendShapes = ["other", "tall"]; float[] blendShapeWeights.timeSamples = { 0: [1, 0], 24: [0, 1] } } }`;
    expect(await played(body, '', [undefined, 0.5, 1])).toEqual([
      [1, 2, 0],
      [1, 14, 2],
      [1, 6, 4],
    ]);
  });
});
