import { inspectModel, loadModel, Mesh, memoryUsage, renderModel } from 'ninua';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import { asGlb, asText, TRIANGLE, texturedTriangle, triangle } from '../support/gltf.ts';
import { difference, pictureOf, testScene } from '../support/pictures.ts';

const meshesOf = (model) => model.findAll((node) => node instanceof Mesh);
const load = (file, options?) => loadModel(testScene(), asGlb(file), options);
const primitiveOf = (json) => json.meshes[0].primitives[0];

describe('containers', () => {
  it.each([
    ['embedded', (text) => text],
    ['with a byte-order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}\r\n\r\n`],
  ])('a .gltf %s gives the picture of its .glb', async (_, change) => {
    expect((await pictureOf(Buffer.from(change(asText(triangle()))))).pixels).toEqual(
      (await pictureOf(asGlb(triangle()))).pixels,
    );
  });

  it('bytes may lie anywhere in a larger buffer', async () => {
    const glb = asGlb(triangle());
    expect((await inspectModel(Buffer.concat([Buffer.alloc(3), glb]).subarray(3))).bounds).toEqual({
      min: [0, 0, 0],
      max: [1, 1, 0],
    });
  });

  it('every truncation is an error that leaves nothing behind', async () => {
    const before = memoryUsage();
    for (const file of [asGlb(triangle()), Buffer.from(asText(triangle()))]) {
      for (let length = 0; length < file.length; length++) {
        await expect(inspectModel(file.subarray(0, length))).rejects.toMatchObject({ name: 'NinuaError' });
      }
    }
    expect(memoryUsage()).toEqual(before);
  });
});

describe('faults are named by their place', () => {
  it.each([
    [
      (json) => Object.assign(primitiveOf(json), { material: 4 }),
      'meshes[0].primitives[0].material is 4, which is out of range',
    ],
    [
      (json, accessor) => Object.assign(primitiveOf(json), { indices: accessor(Uint8Array.of(0, 1, 3)) }),
      'index 3, which is out of range for its 3 vertices',
    ],
    [
      (json, accessor) =>
        Object.assign(primitiveOf(json).attributes, { POSITION: accessor(TRIANGLE, 'VEC3', { count: 1e9 }) }),
      'accessors[3] has 1000000000 elements',
    ],
    [
      (json, accessor) => Object.assign(primitiveOf(json).attributes, { NORMAL: accessor([0, 0, 1], 'VEC3') }),
      'NORMAL has 1 elements, but POSITION has 3',
    ],
    [
      (json) => Object.assign(json, { scenes: [{ nodes: [0] }], nodes: [{ children: [1] }, { children: [0] }] }),
      'nodes[0] is its own ancestor',
    ],
    [(json) => Object.assign(json.nodes[0], { scale: 'big' }), 'nodes[0].scale must be 3 numbers'],
    [(json) => Object.assign(json, { extensionsRequired: ['ACME_magic'] }), 'requires the glTF extension "ACME_magic"'],
    [(json) => Object.assign(json, { asset: { version: '1.0' } }), 'glTF 1.0 is not supported'],
  ])('%#', async (change, message) => {
    await expect(load(triangle(change))).rejects.toThrow(message);
  });

  it('an unknown optional extension is a warning, and an error when strict', async () => {
    const file = asGlb(triangle((json) => Object.assign(json, { extensionsUsed: ['ACME_magic'] })));
    expect((await renderModel(file, { size: '8' })).warnings).toEqual([expect.stringContaining('ACME_magic')]);
    await expect(renderModel(file, { strict: true })).rejects.toMatchObject({ code: 'STRICT_WARNING' });
  });
});

describe('primitives', () => {
  it.each([
    [0, 'points', [4, 3, 2, 1, 0]],
    [1, 'lines', [4, 3, 2, 1]],
    [2, 'lines', [4, 3, 3, 2, 2, 1, 1, 0, 0, 4]],
    [3, 'lines', [4, 3, 3, 2, 2, 1, 1, 0]],
    [4, 'triangles', [4, 3, 2]],
    [5, 'triangles', [4, 3, 2, 3, 1, 2, 2, 1, 0]],
    [6, 'triangles', [3, 2, 4, 2, 1, 4, 1, 0, 4]],
  ])('mode %i becomes a list of %s', async (mode, expectedMode, indices) => {
    const file = triangle((json, accessor) => {
      json.meshes[0].primitives = [
        {
          mode,
          attributes: { POSITION: accessor(new Float32Array(15), 'VEC3') },
          indices: accessor(Uint8Array.of(4, 3, 2, 1, 0)),
        },
      ];
    });
    const [mesh] = meshesOf(await load(file));
    expect([mesh.mode, [...mesh.indices.read()]]).toEqual([expectedMode, indices]);
  });

  it('scales normalized integers', async () => {
    const stored = Int8Array.of(-128, 0, 0, 127, -127, 0, 0, 127, 0);
    const file = triangle((json, accessor) =>
      Object.assign(primitiveOf(json).attributes, { POSITION: accessor(stored, 'VEC3', { normalized: true }) }),
    );
    expect([...meshesOf(await load(file))[0].positions.read()]).toEqual([-1, 0, 0, 1, -1, 0, 0, 1, 0]);
  });

  it('makes GPU instances real ones, placed under their node', async () => {
    const file = triangle((json, accessor) => {
      const attributes = {
        TRANSLATION: accessor([0, 0, 0, 5, 0, 0], 'VEC3'),
        SCALE: accessor([1, 1, 1, 2, 2, 2], 'VEC3'),
        _COLOR_0: accessor([1, 0, 0, 1, 0, 0.5, 1, 0.25], 'VEC4'),
      };
      json.nodes = [{ mesh: 0, scale: [10, 10, 10], extensions: { EXT_mesh_gpu_instancing: { attributes } } }];
    });
    const model = await load(file);
    const [first, second] = meshesOf(model);
    expect([first.positions === second.positions, model.bounds.max]).toEqual([true, [70, 20, 0]]);
    expect([first.instanceColor, second.instanceColor]).toEqual([
      [1, 0, 0, 1],
      [0, 0.5, 1, 0.25],
    ]);
  });
});

describe('images', () => {
  const flat = sharp({ create: { width: 8, height: 8, channels: 3, background: '#808080' } });
  const colorOf = async (bytes) => {
    const { pixels } = await pictureOf(asGlb(texturedTriangle(`data:image/png;base64,${bytes.toString('base64')}`)), {
      view: 'front',
      size: '16',
      strict: true,
    });
    return [...pixels.subarray((11 * 16 + 4) * 4).subarray(0, 4)];
  };

  it.each([
    ['PNG', () => flat.clone().png()],
    ['grey PNG', () => flat.clone().toColourspace('b-w').png()],
    ['grey PNG with alpha', () => flat.clone().ensureAlpha().toColourspace('b-w').png()],
    ['palette PNG', () => flat.clone().png({ palette: true, colours: 2 })],
    ['16-bit interlaced PNG', () => flat.clone().toColourspace('rgb16').png({ progressive: true })],
    ['JPEG', () => flat.clone().jpeg()],
    ['progressive grey JPEG', () => flat.clone().toColourspace('b-w').jpeg({ progressive: true })],
    ['AVIF', () => flat.clone().avif({ lossless: true, effort: 0 })],
    ['WebP', () => flat.clone().webp({ lossless: true })],
  ])('%s is known by its content', async (_, encode) => {
    expect(await colorOf(await encode().toBuffer())).toEqual([128, 128, 128, 255]);
  });

  it('a broken one is a warning, and the model still renders', async () => {
    const png = await flat.clone().png().toBuffer();
    for (const bytes of [
      png.subarray(0, png.length - 25),
      Buffer.from('hello'),
      Buffer.from([0xff, 0xd8, 0xff, 0xe0]),
    ]) {
      const { warnings } = await renderModel(
        asGlb(texturedTriangle('bad.png')),
        { size: '8' },
        { resolve: () => bytes },
      );
      expect(warnings).toEqual([expect.stringContaining('texture "bad.png"')]);
    }
  });
});

describe('choices', () => {
  const file = triangle((json) => {
    json.materials.push({ name: 'night' });
    primitiveOf(json).extensions = { KHR_materials_variants: { mappings: [{ material: 1, variants: [1] }] } };
    json.extensions = { KHR_materials_variants: { variants: [{ name: 'Day' }, { name: 'Night' }] } };
    json.cameras = [
      { type: 'orthographic', orthographic: { xmag: 0.5, ymag: 0.5, znear: 0, zfar: 9 } },
      { name: 'Far', type: 'perspective', perspective: { yfov: Math.PI / 2, znear: 0.1 } },
    ];
    json.nodes.push(
      { mesh: 0, translation: [7, 0, 0] },
      { camera: 1, translation: [0, 0, 2] },
      { name: 'Plan', camera: 0, translation: [0.5, 0.5, 1] },
    );
    Object.assign(json, {
      scene: 1,
      scenes: [
        { name: 'Moved', nodes: [1] },
        { name: 'Main', nodes: [0, 2, 3] },
      ],
    });
  });

  it('are listed', async () => {
    expect(await inspectModel(asGlb(file))).toMatchObject({
      scenes: ['Moved', 'Main'],
      variants: ['Day', 'Night'],
      cameras: ['Plan', 'Far'],
    });
  });

  it.each([
    [undefined, 0],
    ['Moved', 7],
    ['moved', 7],
    [0, 7],
    ['1', 0],
  ])('scene %j', async (scene, left) => {
    expect((await load(file, { scene })).bounds.min[0]).toBe(left);
  });

  it.each([
    [undefined, ''],
    ['Day', ''],
    ['Night', 'night'],
  ])('variant %j', async (variant, name) => {
    expect(meshesOf(await load(file, { variant }))[0].material.name).toBe(name);
  });

  it.each([
    ['Plan', 1 / 2],
    [0, 1 / 2],
    ['Far', 1 / 32],
  ])('camera %j', async (camera, share) => {
    const { pixels } = await pictureOf(asGlb(file), { camera });
    expect(pixels.reduce((sum, value, at) => sum + (at % 4 === 3 ? value : 0), 0) / 255 / 128 ** 2).toBeCloseTo(
      share,
      2,
    );
  });

  it('that do not exist are errors that list those that do', async () => {
    await expect(load(file, { variant: 'Dusk' })).rejects.toThrow(
      'there is no variant "Dusk"; the model has 0 "Day", 1 "Night"',
    );
    await expect(renderModel(asGlb(file), { animation: 'Walk' })).rejects.toThrow('the model has none');
  });
});

it('turns specular-glossiness into the same surface as its metal-roughness twin', async () => {
  const withMaterial = (material) =>
    pictureOf(asGlb(triangle((json) => Object.assign(json, { materials: [material] }))));
  const older = { diffuseFactor: [0.6, 0.2, 0.1, 1], specularFactor: [0.04, 0.04, 0.04], glossinessFactor: 0.7 };
  const [a, b] = await Promise.all([
    withMaterial({ extensions: { KHR_materials_pbrSpecularGlossiness: older } }),
    withMaterial({
      pbrMetallicRoughness: { baseColorFactor: older.diffuseFactor, metallicFactor: 0, roughnessFactor: 0.3 },
    }),
  ]);
  expect(difference(a, b).largest).toBeLessThanOrEqual(1);
});
