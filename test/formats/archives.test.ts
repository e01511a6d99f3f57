import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { inspectModel, limits } from 'ninua';
import { describe, expect, onTestFinished, test } from 'vitest';
import { folderWith, ninua } from '../support/command.js';
import { binaryStlOf, bytesOf, collada, load, pngOf } from '../support/models.js';

const OBJ = 'mtllib chair.mtl\nusemtl wood\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n';
const STL = binaryStlOf([[0, 1, 2].map((axis) => [0, 1, 2].map((other) => Number(axis === other)))]);
/** An image that is known by its width. */
const image = (width) => pngOf(width, 1, Array(width * 4).fill(255));
const [ONE, TWO] = [await image(1), await image(2)];
const chair = (folder = '', map = 'wood.png') => ({
  [`${folder}chair.obj`]: OBJ,
  [`${folder}chair.mtl`]: `newmtl wood\nmap_Kd ${map}\n`,
});
const zip = (files, options?) =>
  zipSync(Object.fromEntries(Object.entries(files).map(([name, contents]) => [name, bytesOf(contents)])), options);

describe('a zip archive', () => {
  test.each([
    ['a folder', { ...chair('chair/'), 'chair/wood.png': TWO, 'wood.png': ONE }],
    ['source beside textures', { ...chair('source/', 'C:\\art\\Wood.PNG'), 'textures/wood.png': TWO }],
    ['a zip in source', { 'source/a.zip': zip(chair()), 'textures/wood.png': TWO }],
    ['textures in both zips', { 'source/a.zip': zip({ ...chair(), 'x/wood.png': TWO }), 'textures/wood.png': ONE }],
    ['a zip of textures', { ...chair(), 'maps.zip': zip({ 'wood.png': TWO }) }],
    ['macOS litter', { ...chair(), 'wood.png': TWO, '__MACOSX/._chair.obj': 'x', '._table.obj': 'x', 'a.obj/': '' }],
    ['backslashes', { ...chair('a\\', 'b/wood.png'), 'a\\b\\wood.png': TWO, 'a\\c\\wood.png': ONE }],
    ['a package', { ...chair('p/meshes/', 'model://p/a/wood.png'), 'p/a/wood.png': TWO, 'p/b/wood.png': ONE }],
    ['a gzipped model', { 'chair.obj.gz': gzipSync(OBJ), 'chair.mtl': chair()['chair.mtl'], 'wood.png': TWO }],
  ])('with %s gives the model its texture', async (_, files) => {
    for (const level of [0, 6]) {
      const { material, warnings } = await load(zip(files, { level }));
      expect([material.diffuseMap.image.width, warnings]).toEqual([2, []]);
    }
  });

  test('does not choose between two textures of one name', async () => {
    const { warnings } = await load(zip({ ...chair(), 'a/wood.png': ONE, 'b/wood.png': TWO }));
    expect(warnings).toEqual([expect.stringContaining('"a/wood.png" and "b/wood.png"')]);
  });

  test('reads nothing outside itself', async () => {
    const folder = folderWith({ 'a.zip': zip(chair()), 'wood.png': ONE });
    expect((await inspectModel(join(folder, 'a.zip'))).warnings).toEqual([expect.stringMatching(/not in the archive/)]);
  });

  test('gives the richest format of one name, unless entry picks another', async () => {
    const bytes = zip({ 'stl/Chair.STL': STL, ...chair('obj/'), 'dae/chair.dae': collada() });
    expect((await load(bytes)).model.format).toBe('collada');
    expect((await load(bytes, {}, { entry: 'chair.stl' })).model.format).toBe('stl');
  });

  test('lists its models if a real choice remains', async () => {
    const folder = folderWith({ 'a.zip': zip({ 'low/a.stl': STL, 'high/a.stl': STL, 'b.dae': collada() }) });
    expect(ninua(['info', 'a.zip'], folder).stderr).toMatch(/--entry.*"low\/a.stl", "high\/a.stl", "b.dae"/);
    expect(ninua(['info', 'a.zip', '--entry', 'a.stl'], folder).stderr).toMatch(/several files/);
    expect(JSON.parse(ninua(['info', 'a.zip', '--entry', 'high\\a.stl', '--json'], folder).stdout).triangles).toBe(1);
    await expect(load(STL, {}, { entry: 'a.stl' })).rejects.toThrow(/this is not one/);
  });

  test('says what it holds if that is no model, and names the file that is broken', async () => {
    await expect(load(zip({ 'a.blend': 'x', 'b.txt': 'x' }))).rejects.toThrow(/holds "a.blend", "b.txt"/);
    await expect(load(zip({ 'a/b.obj': 'v 0 0 0\nf 1 2 3\n' }))).rejects.toThrow(/"a\/b.obj": line 2/);
    const { warnings } = await load(zip({ 'a.stl': STL, 'more.zip': 'x' }));
    expect(warnings).toEqual([expect.stringContaining('"more.zip" is left out')]);
  });

  test('is refused if its checksum or size is wrong, or it is encrypted', async () => {
    const changed = (offset, change) => {
      const bytes = Buffer.from(zip({ 'a.stl': STL }));
      const at = bytes.indexOf('PK\x01\x02') + offset;
      return load(bytes.fill(change(bytes[at]), at, at + 1));
    };
    await expect(changed(16, (byte) => byte ^ 1)).rejects.toThrow(/damaged/);
    await expect(changed(24, () => 10)).rejects.toMatchObject({ code: 'INVALID_FILE' });
    await expect(changed(8, (byte) => byte | 1)).rejects.toThrow(/encrypted/);
  });

  test("is read as Python's zipfile writes it, with Zip64 fields and a comment", async () => {
    const folder = folderWith({ 'a.stl': STL });
    const script = `import zipfile
zipfile.ZIP64_LIMIT = zipfile.ZIP_FILECOUNT_LIMIT = 0
with zipfile.ZipFile('a.zip', 'w', zipfile.ZIP_DEFLATED) as archive:
  archive.comment = b'hello'
  archive.writestr('read me', 'hello')
  archive.write('a.stl', 'Tür.stl')`;
    expect(spawnSync('python3', ['-c', script], { cwd: folder }).status).toBe(0);
    expect(await inspectModel(readFileSync(join(folder, 'a.zip')), { entry: 'tür.stl' })).toMatchObject({
      triangles: 1,
    });
  });

  test('may not nest without end', async () => {
    const nested = Array.from({ length: 20 }).reduce((bytes) => gzipSync(zip({ a: bytes })), STL);
    await expect(load(nested)).rejects.toThrow(/nest more than/);
  });
});

describe('a gzipped model', () => {
  test('finds the side files beside it', async () => {
    const { 'chair.obj': model, ...rest } = chair();
    const folder = folderWith({ ...rest, 'chair.obj.gz': gzipSync(model), 'wood.png': ONE });
    expect(await inspectModel(join(folder, 'chair.obj.gz'))).toMatchObject({ format: 'obj', images: 1, warnings: [] });
  });

  test('is refused when it unpacks past the limit, or is cut short', async () => {
    const { unpackedBytes } = limits;
    onTestFinished(() => void Object.assign(limits, { unpackedBytes }));
    limits.unpackedBytes = 100_000;
    await expect(load(gzipSync(OBJ + ' '.repeat(100_000)))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
    await expect(load(gzipSync(OBJ).subarray(0, 40))).rejects.toThrow(/cut short/);
  });
});
