import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { zipSync } from 'fflate';
import { inspectModel, loadModel, memoryUsage, NinuaError } from 'ninua';
import { describe, expect, test } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith } from '../support/command.js';
import { areaOf, binaryStlOf, bytesOf, collada, load, objOf, prism } from '../support/models.js';
import { difference, pictureOf, testScene } from '../support/pictures.js';

const fixture = (path) => readFileSync(project('test/fixtures/formats', path));
const MTL = 'newmtl Größe\nKd 0.8 0.2 0.1\nNs 50\nd 0.9\nmap_Kd -s 2 2 Ziegel ü.png\n';
const TILES = fixture('obj-texture-backslash/plain.png');
const TEXTS = {
  obj: `mtllib Tür.mtl\no Tür\nusemtl Größe\n${fixture('obj-texture-backslash/clean.obj')
    .toString()
    .replace(/^(mtllib|usemtl).*\n/gm, '')}l 1 2 3\np 4\n`,
  stl: fixture('stl-multi-solid/input.stl').toString().replace('solid ', 'solid Tür '),
  ply: fixture('obj-vertex-colours/clean.ply').toString(),
  dae: fixture('dae-polylist/input.dae').toString().replace('<node ', '<node name="Tür" '),
};
const resolver = (mtl) => (name) => ({ 'Tür.mtl': bytesOf(mtl), 'Ziegel ü.png': TILES })[name];

const COMMENTS = {
  obj: (text) => `${'# f 1 2 ü\n'.repeat(600)}${text.replace(/\n/g, ' # note\n#v\n')}`,
  stl: (text) => text.replace(/\n/g, '\n# note\n'),
  ply: (text) => text.replace(/^(element|end_header)/gm, 'comment ü end_header\nobj_info element x 1\n$1'),
  dae: (text) => text.replace(/>\n/g, '><!-- <ü> & -->\n').replace('<p>', '<p><!-- 1 -->'),
};
const CHANGES = {
  CRLF: (text) => text.replace(/\n/g, '\r\n'),
  CR: (text) => text.replace(/\n/g, '\r'),
  'a byte-order mark': (text) => `\ufeff${text}`,
  'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
  tabs: (text) => text.replace(/(?<!Ziegel) /g, '\t'),
  'blank lines and indents': (text) => `\n${text.replace(/\n/g, ' \n\n\t\n  ')}`,
  'no last newline': (text) => text.trimEnd(),
  comments: (text, kind) => COMMENTS[kind](text),
};

describe.each(Object.keys(TEXTS))('%s', (kind) => {
  test.each(Object.keys(CHANGES))('is the same with %s', async (name) => {
    const [clean, changed] = [(text) => text, (text) => CHANGES[name](text, kind)].map((change) => ({
      bytes: bytesOf(change(TEXTS[kind])),
      hooks: { resolve: resolver(kind === 'obj' ? change(MTL) : '') },
    }));
    expect(await inspectModel(changed.bytes, changed.hooks)).toEqual({
      ...(await inspectModel(clean.bytes, clean.hooks)),
      warnings: [],
    });
    expect(
      difference(await pictureOf(changed.bytes, {}, changed.hooks), await pictureOf(clean.bytes, {}, clean.hooks))
        .largest,
    ).toBe(0);
  });

  test('in UTF-16 with no byte order mark is refused with the cause', async () => {
    const path = join(folderWith({ [`a.${kind}`]: Buffer.from(TEXTS[kind], 'utf16le') }), `a.${kind}`);
    await expect(inspectModel(path)).rejects.toThrow(/save it as UTF-8/);
  });
});

const BYTES = {
  ...Object.fromEntries(Object.entries(TEXTS).map(([kind, text]) => [kind, bytesOf(text)])),
  'binary stl': fixture('stl-binary-solid-header/input.stl'),
  'binary ply': fixture('ply-big-endian/input.ply'),
  zae: Buffer.from(zipSync({ 'a.dae': bytesOf(collada()) }, { mtime: '2020-01-01' })),
  mtl: bytesOf(MTL),
};

/** Loads a file, checks that it ends in a model or a clear error and leaves nothing behind, and returns any error. */
async function attempt(scene, kind, bytes) {
  const before = memoryUsage();
  const loading =
    kind === 'mtl'
      ? loadModel(scene, BYTES.obj, { resolve: resolver(bytes) })
      : loadModel(scene, bytes, { resolve: resolver(MTL) });
  const error = await loading.then(
    (model) => model.destroy(),
    (thrown) => thrown,
  );
  if (
    error &&
    !(error instanceof NinuaError && ['INVALID_FILE', 'UNKNOWN_FORMAT', 'LIMIT_EXCEEDED'].includes(error.code))
  )
    throw error;
  expect(memoryUsage()).toEqual(before);
  return error;
}

describe.each(Object.keys(BYTES))('a broken %s', (kind) => {
  const whole = BYTES[kind];

  test('is a model or an error that names the place, at every truncation', async () => {
    const scene = testScene();
    // Nothing marks the end of an OBJ or MTL, nor of the last word of a text.
    const tellable = ['obj', 'mtl'].includes(kind) ? 0 : kind.match(/binary|zae/) ? whole.length : whole.length - 30;
    const firstSolidEnds = kind === 'stl' ? whole.indexOf('endsolid') : -99;
    for (let length = 1; length < whole.length; length++) {
      const error = await attempt(scene, kind, whole.subarray(0, length));
      if (error?.code === 'INVALID_FILE') expect(error.message).toMatch(/(line|byte) \d+/);
      if (length < tellable && Math.abs(length - firstSolidEnds - 15) > 15)
        expect(error, `cut at ${length}`).toBeDefined();
    }
  });

  test('is a model or an error under mutation', async () => {
    const scene = testScene();
    const replacement = fc.oneof(
      fc.uint8Array({ maxLength: 4 }),
      fc
        .constantFrom('-1', '0', '1e999', 'nan', '4294967295', '99999999999', '\n', ' ', '/', '\\\n', '<', '"', '.5')
        .map(bytesOf),
    );
    await fc.assert(
      fc.asyncProperty(
        fc.array(fc.tuple(fc.noBias(fc.nat(whole.length)), fc.boolean(), replacement), { minLength: 1, maxLength: 3 }),
        async (edits) => {
          const mutated = edits.reduce(
            (bytes, [at, overwrites, put]) =>
              Buffer.concat([bytes.subarray(0, at), put, bytes.subarray(overwrites ? at + put.length : at)]),
            whole,
          );
          await attempt(scene, kind, mutated);
        },
      ),
      { numRuns: 300 },
    );
  });
});

test('a binary STL with a count that cannot fit is refused with both counts', async () => {
  const folder = folderWith({ 'a.stl': binaryStlOf([[]], { count: 4_000_000_000 }) });
  await expect(inspectModel(join(folder, 'a.stl'))).rejects.toThrow(
    /byte 134: the file ends after 1 triangles, but its header gives 4000000000/,
  );
});

test('a binary STL that is cut short is known by its first normal', async () => {
  const bytes = binaryStlOf([[], []], { normal: [0.6, 0, 0.8] }).subarray(0, 150);
  await expect(load(bytes)).rejects.toThrow(/byte 150: the file ends after 1 triangles/);
});

test('a load reports its progress, and can be aborted at any report', async () => {
  const [scene, bytes] = [testScene(), bytesOf(`${TEXTS.obj}${'# padding\n'.repeat(300_000)}`)];
  const reports = [];
  (await loadModel(scene, bytes, { resolve: resolver(MTL), onProgress: (report) => reports.push(report) })).destroy();
  expect([...new Set(reports.map(({ stage }) => stage))]).toEqual(['read', 'parse', 'materials', 'textures', 'build']);
  expect(reports.findLast(({ stage }) => stage === 'parse')).toMatchObject({ done: bytes.length, total: bytes.length });
  const before = memoryUsage();
  for (let left of reports.keys()) {
    const control = new AbortController();
    const onProgress = () => left-- === 0 && control.abort(new Error('stop'));
    await expect(
      loadModel(scene, bytes, { resolve: resolver(MTL), signal: control.signal, onProgress }),
    ).rejects.toThrow('stop');
    expect([memoryUsage(), scene.children]).toEqual([before, []]);
  }
});

describe('large parts', () => {
  test('a polygon of 100,000 corners', async () => {
    const { positions, faces } = prism(100_000);
    expect(areaOf((await load(objOf({ positions, faces: faces.slice(-1) }))).mesh)).toBeCloseTo(Math.PI, 3);
  });

  test('a concave one: a band with a keyhole, whose two rims share the ends of the cut', async () => {
    const rim = (radius) =>
      prism(50_000)
        .positions.slice(0, 50_000)
        .map(([x, y]) => [x * radius, y * radius, 0]);
    const around = [...Array(50_000).keys(), 0];
    const faces = [[...around, ...around.toReversed().map((at) => at + 50_000)]];
    expect(areaOf((await load(objOf({ positions: [...rim(2), ...rim(1)], faces }))).mesh)).toBeCloseTo(3 * Math.PI, 3);
  });

  test('a scribble is refused', async () => {
    const { positions } = prism(30_011);
    const faces = [Array.from({ length: 30_011 }, (_, at) => (at * at * 7) % 30_011)];
    const scattered = positions.map(([x], at) => [x, positions[(at * 9973) % 30_011][1], 0]);
    await expect(load(objOf({ positions: scattered, faces }))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  test('a name and a material for each face', async () => {
    const faces = Array.from({ length: 5000 }, (_, at) => `g ${at}\nusemtl ${at}\nf 1 2 3\n`);
    const info = await inspectModel(bytesOf(`v 0 0 0\nv 1 0 0\nv 0 1 0\n${faces.join('')}`));
    expect(info).toMatchObject({ meshes: 5000, materials: 5000, vertices: 15_000 });
  });
});
