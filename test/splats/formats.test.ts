import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { unzipSync, zipSync } from 'fflate';
import { inspectModel, renderModel, Splats } from 'ninua';
import { expect, test } from 'vitest';
import { words } from '../../bench/support/glb.js';
import { project } from '../../bench/support/places.js';
import { splatHeader, splatProperties } from '../../bench/support/splat-files.js';
import { folderWith, ninua } from '../support/command.js';
import { asGlb, buildGltf } from '../support/gltf.js';
import { load, rounded } from '../support/models.js';
import { corpus, describeWithShared } from '../support/needs.js';
import { difference, pictureOf } from '../support/pictures.js';

/** `splats.ply` is `splatTorus(40, 3, 1)`. PlayCanvas's splat-transform 2.7.1 made the others of it, but for `.splat`. */
const seed = (extension) => readFileSync(project(`test/fixtures/seeds/splats.${extension}`));
const splatsOf = async (...given) => {
  const { model, warnings } = await load(...given);
  return { model, warnings, splats: model.findAll((node) => node instanceof Splats)[0] };
};
const valuesOf = (splats) =>
  ['positions', 'scales', 'rotations', 'colors'].map((name) => rounded([...splats[name].read()]));
const withoutHarmonics = (ply) => Buffer.from(ply.toString('latin1').replaceAll('f_rest_', 'unused_'), 'latin1');
const plyOf = (row) => `${splatHeader(1, Object.keys(row), 'ascii')}${Object.values(row).join(' ')}\n`;
const ROW = {
  x: 1,
  y: 2,
  z: 3,
  f_dc_0: 0,
  f_dc_1: Math.sqrt(Math.PI),
  f_dc_2: 0,
  opacity: 0,
  scale_0: 0,
  scale_1: Math.LN2,
  scale_2: 0,
  rot_0: 4,
  rot_1: 1,
  rot_2: 2,
  rot_3: 3,
};

/** The largest difference over two views. `turn` is added to the first model's. */
async function differenceOf(a, b, turn = 0) {
  let largest = 0;
  for (const orbit of [
    [30, 60],
    [200, 110],
  ])
    largest = Math.max(
      largest,
      difference(await pictureOf(a, { orbit: [orbit[0] + turn, orbit[1]] }), await pictureOf(b, { orbit })).rms,
    );
  return largest;
}

test.each([
  ['compressed.ply', 'ply', 1],
  ['spz', 'spz', 2],
  // The 40 splats share a smaller palette of harmonics.
  ['sog', 'sog', 3],
  // That program stands a scan up about Z, so it faces the other way.
  ['glb', 'gltf', 0.1, 180],
])(
  '%s from another program is known by its bytes, and gives the picture of its source',
  async (extension, format, most, turn = 0) => {
    expect(await inspectModel(seed(extension))).toMatchObject({ format, splats: 40, points: 0, warnings: [] });
    expect(await differenceOf(seed(extension), seed('ply'), turn)).toBeLessThan(most);
  },
);

test('.splat gives that picture without its harmonics', async () => {
  expect(await differenceOf(seed('splat'), withoutHarmonics(seed('ply')))).toBeLessThan(1);
  expect(await differenceOf(seed('splat'), seed('ply'))).toBeGreaterThan(2);
});

test('a PLY file holds logarithms, logits and w first, and is Y down unless told otherwise', async () => {
  const { splats } = await splatsOf(plyOf(ROW));
  expect(valuesOf(splats)).toEqual([
    [1, 2, 3],
    [1, 2, 1],
    [1, 2, 3, 4],
    [0.5, 1, 0.5, 0.5],
  ]);
  const centres = { y: [1, 2, 3], '-y': [1, -2, -3], z: [1, 3, -2], '-z': [1, -3, 2], x: [-2, 1, 3], '-x': [2, -1, 3] };
  const centreOf = ({ min, max }) => rounded(min.map((low, axis) => (low + max[axis]) / 2));
  expect(centreOf(splats.worldBounds())).toEqual(centres['-y']);
  for (const [up, centre] of Object.entries(centres))
    expect(centreOf((await load(plyOf(ROW), {}, { up })).model.bounds)).toEqual(centre);
  const { stdout } = ninua(['info', 'a.ply', '--up', '-z', '--json'], folderWith({ 'a.ply': plyOf(ROW) }));
  expect(centreOf(JSON.parse(stdout).bounds)).toEqual(centres['-z']);
});

test('2D Gaussians are discs, and a plain cloud stays a cloud', async () => {
  const { scale_2: _, ...disc } = ROW;
  expect(valuesOf((await splatsOf(plyOf(disc))).splats)[1]).toEqual([1, 2, 0]);
  expect(await inspectModel(Buffer.from(plyOf({ x: 1, y: 2, z: 3, opacity: 1, scale_0: 1 })))).toMatchObject({
    points: 1,
    splats: 0,
  });
});

test('a SOG loads from a folder, its meta.json, or a zip of the folder', async () => {
  const files = unzipSync(seed('sog'));
  const [folder, expected] = [folderWith(files), await inspectModel(seed('sog'))];
  for (const source of [folder, join(folder, 'meta.json'), zipSync({ scan: files })])
    expect(await inspectModel(source)).toEqual(expected);
  await expect(load(Buffer.from(files['meta.json']))).rejects.toThrow(/means_l\.webp/);
});

test('version 1 of SOG has ranges in place of codebooks', async () => {
  const files = unzipSync(seed('sog'));
  const { means, quats, scales, sh0 } = JSON.parse(Buffer.from(files['meta.json']).toString());
  const ramp = (low, high) => Array.from({ length: 256 }, (_, byte) => low + ((high - low) * byte) / 255);
  const ranged = ({ files }, low, high) => ({ files, mins: Array(4).fill(low), maxs: Array(4).fill(high) });
  const [first, second] = await Promise.all(
    [
      { means: { ...means, shape: [40, 3] }, quats, scales: ranged(scales, -4, -1), sh0: ranged(sh0, -2, 2) },
      {
        version: 2,
        count: 40,
        means,
        quats,
        scales: { ...scales, codebook: ramp(-4, -1) },
        sh0: { ...sh0, codebook: ramp(-2, 2) },
      },
    ].map(async (meta) => valuesOf((await splatsOf(JSON.stringify(meta), files)).splats)),
  );
  expect(first.slice(0, 3)).toEqual(second.slice(0, 3));
  const logitOf = (byteShare) => -2 + 4 * byteShare;
  expect(first[3].slice(0, 3)).toEqual(second[3].slice(0, 3));
  expect(first[3][3]).toBeCloseTo(1 / (1 + Math.exp(-logitOf(second[3][3]))), 3);
});

/** One splat at (1, -2, 0.5), with 8 bits of fraction. */
const spzOf = (version, rotation, { degree = 0, flags = 0, after = [] } = {}) =>
  Buffer.concat([
    Buffer.from('NGSP'),
    words(version, 1),
    Buffer.of(
      degree,
      8,
      flags,
      0,
      ...[0, 1, 0, 0, 0xfe, 0xff, 0x80, 0, 0],
      51,
      ...[255, 0, 255],
      ...[160, 160, 176],
      ...rotation,
    ),
    Buffer.alloc(3 * degree * (degree + 2), 192),
    words(...after),
  ]);

test('SPZ 2 and 3 decode as their specification says', async () => {
  const [second, third] = [
    await splatsOf(gzipSync(spzOf(2, [204, 51, 153]))),
    await splatsOf(gzipSync(spzOf(3, words(2 ** 30 + 511 * 2 ** 20 + 512 + 511 / 7)))),
  ];
  expect(valuesOf(second.splats).slice(0, 3)).toEqual(
    rounded([
      [1, -2, 0.5],
      [1, 1, Math.E],
      [0.6, -0.6, 0.2, Math.sqrt(0.24)],
    ]),
  );
  const bright = 0.5 / 0.15 / Math.sqrt(4 * Math.PI);
  expect(valuesOf(third.splats).slice(2)).toEqual(
    rounded([
      [Math.SQRT1_2, Math.sqrt(0.5 - 0.5 / 49), 0, -Math.SQRT1_2 / 7],
      [0.5 + bright, 0.5 - bright, 0.5 + bright, 0.2],
    ]),
  );
  expect(third.model.placement.up).toBe('y');

  const { model, splats, warnings } = await splatsOf(
    spzOf(3, words(0), { degree: 4, flags: 2, after: [7, 4, 0, 0xadbe0003, 4, 6] }),
  );
  expect([model.placement.up, [...splats.harmonics.read()], warnings]).toEqual([
    '-y',
    Array(45).fill(0.5),
    [expect.stringMatching(/above degree 3/)],
  ]);
});

const gltfOf = (extension, without) =>
  asGlb(
    buildGltf((accessor) => {
      const own = {
        ROTATION: accessor(Int8Array.of(0, 0, 0, 127), 'VEC4', { normalized: true }),
        SCALE: accessor([1, 2, 3], 'VEC3'),
        OPACITY: accessor(Uint8Array.of(51), 'SCALAR', { normalized: true }),
        SH_DEGREE_0_COEF_0: accessor([0, 0, 0], 'VEC3'),
      };
      const named = Object.entries(own).flatMap(([name, index]) =>
        name === without ? [] : [[`KHR_gaussian_splatting:${name}`, index]],
      );
      const attributes = { POSITION: accessor([4, 5, 6], 'VEC3'), ...Object.fromEntries(named) };
      return {
        extensionsRequired: ['KHR_gaussian_splatting'],
        nodes: [{ mesh: 0 }, { mesh: 0, translation: [9, 0, 0] }],
        meshes: [{ primitives: [{ mode: 0, attributes, extensions: { KHR_gaussian_splatting: extension } }] }],
      };
    }),
  );

test('glTF splats may be quantised, linear and instanced, and fall back to points with a warning', async () => {
  const bytes = gltfOf({ kernel: 'ellipse', colorSpace: 'lin_rec709_display' });
  const { splats } = await splatsOf(bytes);
  expect([splats.colorSpace, ...valuesOf(splats)]).toEqual([
    'linear',
    [4, 5, 6],
    [1, 2, 3],
    [0, 0, 0, 1],
    [0.5, 0.5, 0.5, 0.2],
  ]);
  expect(await inspectModel(bytes)).toMatchObject({ splats: 2, warnings: [] });
  for (const [file, cause] of [
    [gltfOf({ kernel: 'box' }), /kernel "box"/],
    [gltfOf({}, 'SCALE'), /no KHR_gaussian_splatting:SCALE/],
  ])
    expect(await inspectModel(file)).toMatchObject({ splats: 0, points: 2, warnings: [expect.stringMatching(cause)] });
});

test.each([
  ['a.ply', seed('ply').subarray(0, -9), /ends before the 40 "vertex" elements/],
  ['a.ply', plyOf({ ...ROW, f_rest_0: 0 }), /1 f_rest properties/],
  ['a.ply', plyOf(ROW).replace('rot_3', 'other'), /its splats no rot_3/],
  ['a.ply', plyOf({ ...ROW, opacity: -30 }), /its splats are all clear/],
  ['a.splat', seed('splat').subarray(0, -1), /ends inside a splat/],
  ['a.spz', seed('spz').subarray(0, -20), /ends before the end of its stream 5/],
  ['a.spz', spzOf(5, []), /version 5/],
  ['a.spz', spzOf(3, []), /ends before its last splat/],
  ['a.sog', zipSync({ ...unzipSync(seed('sog')), 'quats.webp': Buffer.from('nothing') }), /"quats\.webp"/],
])('a broken %s names its fault (%#)', async (name, bytes, message) => {
  await expect(renderModel(join(folderWith({ [name]: bytes }), name), { size: '16' })).rejects.toThrow(message);
});

test('a file is refused for too many splats, or for huge ones that cover the picture too often', async () => {
  await expect(renderModel(seed('spz'), { limits: { splats: 39 } })).rejects.toThrow(/"splats" limit/);
  const names = splatProperties(0);
  const row = Float32Array.from(names, (name) => ({ opacity: -4, rot_0: 1 })[name] ?? 0);
  const heap = Buffer.concat([Buffer.from(splatHeader(25_000, names)), ...Array(25_000).fill(Buffer.from(row.buffer))]);
  await expect(renderModel(heap, { size: '512', orbit: [0, 90, 1] })).rejects.toThrow(
    /pixels under splats, it needs too much work/,
  );
});

describeWithShared('real scans', () => {
  test.each([
    ['playbot-8k', 'playbot-8k.ply', 0.1],
    ['playbot-8k.compressed.ply', 'playbot-8k.ply', 1.5],
    ['playbot-8k.spz', 'playbot-8k.ply', 1.5],
    ['st-peter.spz', 'st-peter.sog', 2],
  ])('%s gives the picture of %s', async (a, b, most) => {
    expect(await differenceOf(corpus('splat', a), corpus('splat', b))).toBeLessThan(most);
  });

  test('playbot-8k.splat gives that of the PLY file without harmonics', async () => {
    const plain = withoutHarmonics(readFileSync(corpus('splat/playbot-8k.ply')));
    expect(await differenceOf(corpus('splat/playbot-8k.splat'), plain)).toBeLessThan(1.5);
  });
});
