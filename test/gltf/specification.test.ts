/** Corners of the specification and its extensions, each against the value that the text gives. */
import { Camera, Light, renderModel } from 'ninua';
import { describe, expect, test } from 'vitest';
import { asGlb, asText, TRIANGLE, texturedTriangle, triangle } from '../support/gltf.ts';
import { atCorners, load, pngOf, rounded } from '../support/models.ts';
import { difference, pictureOf, toByte } from '../support/pictures.ts';

const FRONT = { eye: [0.3, 0.3, 1], target: [0.3, 0.3, 0], size: '17x17' };
const middleOf = async (file, options = {}, hooks = {}) => {
  const { pixels } = await pictureOf(asGlb(file), { ...FRONT, ...options }, hooks);
  return [...pixels.subarray((8 * 17 + 8) * 4, (8 * 17 + 9) * 4)];
};
const redAndBlue = await pngOf(2, 1, [255, 0, 0, 255, 0, 0, 255, 255]);
const [RED, BLUE] = [
  [255, 0, 0, 255],
  [0, 0, 255, 255],
];
const dataUri = (bytes) => `data:;base64,${bytes.toString('base64')}`;
const primitiveOf = (json) => json.meshes[0].primitives[0];
const withTexture = (json) =>
  Object.assign(json, { textures: [{ source: 0 }], images: [{ uri: dataUri(redAndBlue) }] });
const everywhere = (...values) => [...values, ...values, ...values];

describe('KHR_animation_pointer', () => {
  /** Channels run from 0 to 2 seconds. */
  const animated = (channels, change = (_json, _accessor) => {}) =>
    triangle((json, accessor) => {
      change(json, accessor);
      json.extensionsRequired = ['KHR_animation_pointer'];
      const input = accessor([0, 2]);
      const samplers = channels.map(([, type, values, interpolation]) => ({
        input,
        output: accessor(values, type),
        interpolation,
      }));
      const targetOf = (pointer) => ({ path: 'pointer', extensions: { KHR_animation_pointer: { pointer } } });
      json.animations = [
        { samplers, channels: channels.map(([pointer], sampler) => ({ sampler, target: targetOf(pointer) })) },
      ];
    });
  const halfway = async (file, options = {}) => {
    const loaded = await load(asGlb(file), {}, options);
    loaded.model.animation(0).apply(1);
    return { ...loaded, first: (type) => loaded.model.findAll((node) => node instanceof type)[0] };
  };

  test.each([
    ['pbrMetallicRoughness/baseColorFactor', 'VEC4', [1, 0, 0, 1, 0, 0, 1, 0], 'baseColor', [0.5, 0, 0.5, 0.5]],
    ['pbrMetallicRoughness/roughnessFactor', 'SCALAR', [0, 1.001], 'roughness', 0.5],
    ['emissiveFactor', 'VEC3', [0, 0, 0, 1, 0, 0], 'emissive', [0.5, 0, 0]],
    ['normalTexture/scale', 'SCALAR', [0, 4], 'normalScale', 2],
    ['extensions/KHR_materials_anisotropy/anisotropyRotation', 'SCALAR', [0, Math.PI], 'anisotropyRotation', 90],
    [
      'extensions/KHR_materials_iridescence/iridescenceThicknessMaximum',
      'SCALAR',
      [0, 600],
      'iridescenceThickness',
      [100, 300],
    ],
    ['extensions/KHR_materials_pbrSpecularGlossiness/glossinessFactor', 'SCALAR', [0, 0.5], 'roughness', 0.75],
  ])("animates a material's %s", async (path, type, values, attribute, expected) => {
    const { material, warnings } = await halfway(animated([[`/materials/0/${path}`, type, values]]));
    expect([rounded(material[attribute]), warnings]).toEqual([expected, []]);
  });

  test('moves one use of a texture, and leaves the others', async () => {
    const pointer = '/materials/0/emissiveTexture/extensions/KHR_texture_transform';
    const channels = [
      [`${pointer}/offset`, 'VEC2', [0, 0, 1, 2]],
      [`${pointer}/rotation`, 'SCALAR', [0, 0, Math.PI, 0, Math.PI / 2, 0], 'CUBICSPLINE'],
    ];
    const { material } = await halfway(
      animated(channels, (json) => {
        withTexture(json).materials[0] = { emissiveTexture: { index: 0 }, occlusionTexture: { index: 0 } };
      }),
    );
    const { emissiveMap, occlusionMap } = material;
    // Halfway, a Hermite curve is at the mean plus an eighth of the span times the difference of its slopes.
    expect(rounded([emissiveMap.offset, emissiveMap.rotation, occlusionMap.offset])).toEqual([
      [0.5, 1],
      45 + 45,
      [0, 0],
    ]);
  });

  test('animates visibility and a single weight', async () => {
    const channels = [
      ['/nodes/0/extensions/KHR_node_visibility/visible', 'SCALAR', Uint8Array.of(0, 1), 'STEP'],
      ['/nodes/0/weights/1', 'SCALAR', [0, 1]],
    ];
    const { mesh } = await halfway(
      animated(channels, (json, accessor) => {
        primitiveOf(json).targets = [0, 1].map(() => ({ POSITION: accessor(TRIANGLE, 'VEC3') }));
      }),
    );
    expect([mesh.parents[0].visible, mesh.morphWeights]).toEqual([false, [0, 0.5]]);
  });

  test('animates cameras and lights, in the units of a normalized model', async () => {
    const channels = [
      ['/cameras/0/orthographic/ymag', 'SCALAR', [2, 6]],
      ['/cameras/0/orthographic/xmag', 'SCALAR', [4, 12]],
      ['/extensions/KHR_lights_punctual/lights/0/intensity', 'SCALAR', [0, 32]],
      ['/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle', 'SCALAR', [0, Math.PI / 2]],
    ];
    const file = animated(channels, (json) => {
      json.nodes = [
        { mesh: 0, scale: [4, 4, 4] },
        { camera: 0, extensions: { KHR_lights_punctual: { light: 0 } } },
      ];
      json.cameras = [{ type: 'orthographic', orthographic: { xmag: 1, ymag: 1, znear: 0, zfar: 9 } }];
      json.extensions = { KHR_lights_punctual: { lights: [{ type: 'spot', spot: {} }] } };
    });
    const { first } = await halfway(file, { normalize: true });
    const [camera, light] = [first(Camera), first(Light)];
    expect(rounded([camera.height, camera.aspect, light.intensity, light.outerAngle])).toEqual([2, 2, 1, 45]);
  });

  test('a malformed pointer loses only its animation', async () => {
    const { warnings } = await halfway(animated([[7, 'SCALAR', [0, 1]]]));
    expect(warnings).toEqual([expect.stringContaining('animations[0] is left out')]);
  });

  test('names a pointer that it cannot follow', async () => {
    const { warnings } = await halfway(animated([['/nodes/0/extras/mood', 'SCALAR', [0, 1]]]));
    expect(warnings).toEqual([expect.stringContaining('"/nodes/0/extras/mood" cannot be animated')]);
  });
});

describe('vertex attributes', () => {
  test.each([
    ['VEC3', 'VEC3'],
    ['VEC4', 'VEC3'],
    ['VEC4', 'VEC4'],
    ['VEC3', 'VEC4'],
  ])('a %s colour is morphed by a %s target, and kept from 0 to 1', async (base, target) => {
    const file = triangle((json, accessor) => {
      const of = (type, values) => accessor(everywhere(...values.slice(0, Number(type[3]))), type);
      primitiveOf(json).attributes.COLOR_0 = of(base, [1, 0, 0.5, 1]);
      primitiveOf(json).targets = [{}, { COLOR_0: of(target, [-4, 0.5, 4, 0]) }];
      json.meshes[0].weights = [1, 0.5];
      json.materials[0].pbrMetallicRoughness = { baseColorFactor: [1, 1, 0.5, 1] };
    });
    expect(await middleOf(file)).toEqual([0, Math.round(toByte(0.25)), Math.round(toByte(0.5)), 255]);
  });

  test.each([0, 1, 5])('a texture reads TEXCOORD_%i, which a target moves', async (texCoord) => {
    const shown = (weight) =>
      middleOf(
        triangle((json, accessor) => {
          withTexture(json).materials[0].pbrMetallicRoughness = { baseColorTexture: { index: 0, texCoord } };
          primitiveOf(json).attributes[`TEXCOORD_${texCoord}`] = accessor(everywhere(0.25, 0.5), 'VEC2');
          primitiveOf(json).targets = [{ [`TEXCOORD_${texCoord}`]: accessor(everywhere(1, 0), 'VEC2') }];
          json.meshes[0].weights = [weight];
        }),
      );
    expect([await shown(0), await shown(0.5)]).toEqual([RED, BLUE]);
  });

  test('a material reads any two UV sets, and names a texture that needs a third', async () => {
    const { mesh, material, warnings } = await load(
      asGlb(
        triangle((json, accessor) => {
          for (const set of [0, 2, 3])
            primitiveOf(json).attributes[`TEXCOORD_${set}`] = accessor(everywhere(set, 0), 'VEC2');
          const [baseColorTexture, normalTexture, emissiveTexture] = [3, 0, 2].map((texCoord) => ({
            index: 0,
            texCoord,
          }));
          withTexture(json).materials[0] = {
            pbrMetallicRoughness: { baseColorTexture },
            normalTexture,
            emissiveTexture,
          };
        }),
      ),
    );
    const setOf = ({ uvSet }) => atCorners(mesh, ['uvs', 'uvs1'][uvSet])[0][0];
    expect([setOf(material.baseColorMap), setOf(material.normalMap)]).toEqual([3, 0]);
    expect(warnings).toEqual([expect.stringContaining('materials[0].emissiveTexture is left out')]);
  });

  test('points without normals show their base colour plus their emission, unless their material is unlit', async () => {
    const shown = (extensions) =>
      middleOf(
        triangle((json) => {
          primitiveOf(json).mode = 0;
          json.materials[0] = {
            pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1] },
            emissiveFactor: [0, 0, 1],
            extensions,
          };
        }),
        { eye: [0, 0, 1], target: [0, 0, 0], pointSize: 6 },
      );
    expect([await shown({}), await shown({ KHR_materials_unlit: {} })]).toEqual([[255, 0, 255, 255], RED]);
  });
});

describe('images and URIs', () => {
  test("an extension's image wins, and the fallback is read only if that is lost", async () => {
    const file = texturedTriangle('plain.png');
    file.json.images.push({ uri: 'better.webp' });
    file.json.textures[0].extensions = { EXT_texture_webp: { source: 1 } };
    const pathWith = async (files) => {
      const { material, warnings } = await load(asGlb(file), files);
      return [material.baseColorMap.path, material.baseColorMap.image.width, warnings.length];
    };
    expect(await pathWith({ 'better.webp': redAndBlue })).toEqual(['better.webp', 2, 0]);
    expect(await pathWith({ 'plain.png': redAndBlue })).toEqual(['plain.png', 2, 1]);
  });

  test.each([
    ['a%20b.png?v=1#top', 'a b.png'],
    ['a%231.png', 'a#1.png'],
    ['a#1.png', 'a#1.png'],
  ])('%s names %s', async (uri, name) => {
    expect((await load(asGlb(texturedTriangle(uri)), { [name]: redAndBlue })).warnings).toEqual([]);
  });

  test('a data URI may be percent-encoded, with or without base64', async () => {
    const file = triangle();
    const escaped = [...file.binary].map((byte) => `%${byte.toString(16).padStart(2, '0')}`).join('');
    const base64 = [...file.binary.toString('base64')].map((letter) => (letter === 'A' ? '%41' : letter)).join('');
    for (const uri of [`data:application/octet-stream,${escaped.replaceAll('%3f', '?')}`, `data:;base64,${base64}`])
      expect(atCorners((await load(asText(file, uri))).mesh, 'positions').flat()).toEqual(TRIANGLE);
  });
});

describe('versions', () => {
  const withAsset = (asset) => load(asGlb(triangle((json) => Object.assign(json, { asset }))));

  test('a later minor version loads, unless its minVersion is later too', async () => {
    expect((await withAsset({ version: '2.3', minVersion: '2.0' })).meshes).toHaveLength(1);
    await expect(withAsset({ version: '2.3', minVersion: '2.1' })).rejects.toThrow('minVersion is "2.1"');
  });

  test.each([
    ['a number for a version', '{"asset":{"version":1}}'],
    ['no asset', '{"accessors":{"a":{}},"meshes":{"m":{}}}'],
    ['the binary form', Buffer.from(Uint32Array.of(0x46546c67, 1, 20, 0, 0).buffer)],
  ])('glTF 1.0 with %s is named as such', async (_, file) => {
    await expect(load(file)).rejects.toThrow('glTF 1.0 is not supported');
  });
});

describe('a skin', () => {
  const skinned = (meshNode, joint = {}, rig = {}) =>
    asGlb(
      triangle((json, accessor) => {
        primitiveOf(json).attributes.JOINTS_0 = accessor(Uint8Array.from(everywhere(1, 0, 0, 0)), 'VEC4');
        primitiveOf(json).attributes.WEIGHTS_0 = accessor(everywhere(1, 0, 0, 0), 'VEC4');
        json.nodes = [
          { mesh: 0, skin: 0, ...meshNode },
          { children: [2], ...rig },
          { scale: [0.3, 0.3, 0.3], ...joint },
        ];
        json.skins = [{ joints: [1, 2] }];
      }),
    );

  test.each([
    ['its node is far away', { translation: [1e9, 0, 1e9] }, {}],
    ['its node has no size', { scale: [0, 0, 0], translation: [1, 2, 3] }, {}],
    ['its node is mirrored', { scale: [-1, 1, 1] }, {}],
    ['its joint is far from the root joint', {}, { translation: [5e6, 0, 5e6] }],
  ])('looks the same when %s', async (_, meshNode, joint) => {
    for (const options of [{}, { trace: 1 }]) {
      const [ours, plain] = [await pictureOf(skinned(meshNode, joint), options), await pictureOf(skinned({}), options)];
      expect(difference(ours, plain).rms).toBeLessThan(0.3);
    }
  });

  test('keeps its front under a mirrored rig, and gives its normals in the space of its mesh', async () => {
    await renderModel(skinned({}, {}, { scale: [-1, 1, 1] }), { view: 'front', size: '16' });
    const { mesh } = await load(skinned({}, { rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2] }));
    mesh.normals = everywhere(0, 0, 1);
    expect(rounded(mesh.cornerNormals())).toEqual(everywhere(1, 0, 0));
  });
});

describe("a file's camera", () => {
  const filmed = (camera) =>
    asGlb(
      triangle((json) => {
        json.nodes = [
          { mesh: 0, scale: [40, 40, 40] },
          { camera: 0, translation: [0, 0, 50] },
          { translation: [9, 9, 20], extensions: { KHR_lights_punctual: { light: 0 } } },
        ];
        json.materials[0] = { pbrMetallicRoughness: { metallicFactor: 0, baseColorFactor: [0.2, 0.2, 0.2, 1] } };
        json.extensions = { KHR_lights_punctual: { lights: [{ type: 'point', intensity: 2000, range: 40 }] } };
        json.cameras = [camera];
      }),
    );
  const CAMERAS = [
    { type: 'perspective', perspective: { yfov: 2 * Math.atan(0.5), aspectRatio: 2, znear: 10, zfar: 90 } },
    { type: 'orthographic', orthographic: { xmag: 50, ymag: 25, znear: 10, zfar: 90 } },
  ];

  test.each(CAMERAS)('$type: shows its whole view in a picture of any shape', async (camera) => {
    const { model } = await load(filmed(camera));
    const cornerIn = (width, height) => rounded(model.camera(0).project([50, 25, 0], { width, height }).slice(0, 2));
    expect([cornerIn(200, 100), cornerIn(100, 100), cornerIn(400, 100)]).toEqual([
      [200, 0],
      [100, 25],
      [300, 0],
    ]);
  });

  test.each(CAMERAS)('$type: gives the same picture of a normalized model', async (camera) => {
    const [plain, small] = await Promise.all(
      [{}, { normalize: true, center: true }].map((options) => pictureOf(filmed(camera), { camera: 0, ...options })),
    );
    expect(difference(plain, small).largest).toBeLessThan(2);
  });
});
