import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { memoryUsage, renderModel } from 'ninua';
import { readList, renderList } from 'ninua/batch';
import { describe, expect, it, onTestFinished } from 'vitest';
import { filesUnder, linesIn, readReport, startNinua, tinyModel } from '../../bench/support/farm.js';
import { forEachInOrder } from '../../src/jobs/batches/in-order.ts';
import { mirrored } from '../../src/jobs/batches/mirror.ts';
import { folderWith, ninua } from '../support/command.js';
import { sampleFiles } from '../support/samples.js';

const visible = (folder) => Object.keys(filesUnder(folder)).filter((path) => !path.startsWith('.ninua'));

describe('a list', () => {
  const utf16 = Buffer.from('\ufeffa/é 1.obj\r\nb.obj\r\n', 'utf16le');
  it.each([
    ['a BOM, CRLF and blank lines', '\ufeffa/é 1.obj\r\n\r\nb.obj\r\n\r\n'],
    ['CR, spaces and comments', '# models\r  a/é 1.obj \t\r#old.obj\rb.obj'],
    ['quotes and backslashes', `"a\\é 1.obj"\n'b.obj'\n`],
    ['empty columns', 'a/é 1.obj,,\nb.obj;\n,,\n'],
    ['NULs', 'a/é 1.obj\0b.obj\0'],
    ['UTF-16', utf16],
    ['big-endian UTF-16', Buffer.from(utf16).swap16()],
  ])('may have %s', async (_, list) => {
    const models = [];
    for await (const model of readList(join(folderWith({ list }), 'list'))) models.push(model);
    expect(models).toEqual(['a/é 1.obj', 'b.obj']);
  });

  it('gives different paths different names, none of which climbs', () => {
    const name = fc.constantFrom('a', '..', '_', '__', '___', '____', '.ninua', '__.ninua');
    const path = fc.tuple(fc.constantFrom('', '/'), fc.array(name, { minLength: 1, maxLength: 2 }));
    const paths = new Set(fc.sample(path, 3000).map(([root, names]) => root + names.join('/')));
    const names = [...paths].map(mirrored);
    expect(new Set(names).size).toBe(paths.size);
    expect(names.filter((each) => /^\/|^\.ninua|(?:^|\/)\.\.(?:\/|$)/.test(each))).toEqual([]);
  });

  it('is mirrored under -o, with a line of the report for each model', async () => {
    const model = tinyModel(1);
    const folder = folderWith({ 'in/a/x.obj': model, 'in/b/x.obj': tinyModel(2), 'in/#1.obj': model, 'up.obj': model });
    const [cwd, absolute] = [join(folder, 'in'), join(folder, 'up.obj')];
    mkdirSync(join(cwd, 'out'));
    symlinkSync('../a', join(cwd, 'out/b'));
    const command = startNinua(['render', '--list', '-', '--size=8', '-o', 'out', '--report', 'r.jsonl'], { cwd });
    command.child.stdin.end(`./a/x.obj\ngone.obj\nb/x.obj\n#1.obj\n../up.obj\n${absolute}\n`);
    expect(await command.exit).toBe(1);
    const drawn = (name, stem = name) => ({ version: 1, model: name, outputs: [`${stem}.render.png`], warnings: [] });
    const failed = (name, code) => ({
      ...drawn(name),
      outputs: [],
      error: { code, message: expect.stringContaining(name) },
    });
    expect(readReport(join(cwd, 'r.jsonl'))).toEqual([
      drawn('./a/x.obj', 'a/x.obj'),
      failed('gone.obj', 'FILE_NOT_FOUND'),
      failed('b/x.obj', 'FILE_UNWRITABLE'),
      drawn('#1.obj'),
      drawn('../up.obj', '__/up.obj'),
      drawn(absolute, `_${absolute}`),
    ]);
    const { bytes } = await renderModel(absolute, { size: '8' });
    expect(readFileSync(join(cwd, 'out/__/up.obj.render.png'))).toEqual(Buffer.from(bytes));
    expect([readdirSync(join(cwd, 'a')), readdirSync(folder)]).toEqual([['x.obj'], ['in', 'up.obj']]);
  });

  it('may name a model twice', async () => {
    const folder = folderWith({ 'a.obj': tinyModel(1) });
    const errors = [];
    const options = { output: folder, size: '8', turntable: 5, threads: 2 };
    await renderList(Array(6).fill(join(folder, 'a.obj')), options, { onModel: ({ error }) => errors.push(error) });
    expect(errors).toEqual(Array(6).fill(undefined));
  });

  it.each([
    ['--list gone.txt', 'gone.txt: no such file'],
    ['--list list.txt a.obj', 'not both'],
    ['--list list.txt --report list.txt', 'would replace'],
    ['--list list.txt -o a.png --report r.jsonl', 'must be a folder'],
  ])('refuses %s, and changes nothing', (args, message) => {
    const folder = folderWith({ 'list.txt': 'a.obj\n', 'r.jsonl': 'old' });
    const before = filesUnder(folder);
    expect(linesIn(ninua(['render', ...args.split(' ')], folder).stderr)).toEqual([expect.stringContaining(message)]);
    expect(filesUnder(folder)).toEqual(before);
  });

  it('is read only a little ahead of its slowest model', async () => {
    let [read, readBeforeFirst, next] = [0, 0, 0];
    function* numbers() {
      for (; read < 20_000; read++) yield read;
    }
    const work = (number) =>
      number === 0 ? new Promise((resume) => setImmediate(resume, 0)) : Promise.resolve(number);
    await forEachInOrder(numbers(), 3, work, (number) => {
      readBeforeFirst ||= read;
      if (number === next) next++;
    });
    expect([readBeforeFirst > 100, readBeforeFirst < 5000, next]).toEqual([true, true, 20_000]);
  });
});

describe('resuming', () => {
  it('draws again just what has changed', async () => {
    const folder = folderWith({
      'a.obj': `mtllib a.mtl\nusemtl paint\n${tinyModel(1)}`,
      'b.obj': tinyModel(2),
      'room.hdr': (await sampleFiles())['room.hdr'],
    });
    const [at, before] = [(name) => join(folder, name), memoryUsage()];
    const drawn = async (more = {}) => {
      const names = [];
      const options = { output: at('out'), size: '8', pass: 'depth', env: at('room.hdr'), resume: true, ...more };
      const onModel = ({ model, files, skipped }) => {
        expect(files.length > 1 && files.every(existsSync)).toBe(true);
        if (!skipped) names.push(model.at(-5));
      };
      await renderList([at('a.obj'), at('b.obj')], options, { onModel });
      return names.join('');
    };
    const output = (name) => at(`out/_${folder}/${name}`);
    expect([await drawn({ resume: false }), await drawn(), await drawn({ size: [8, 8], timeout: 999 })]).toEqual([
      'ab',
      '',
      '',
    ]);
    const changes = [
      [() => writeFileSync(at('a.mtl'), 'newmtl paint\nKd 1 0 0\n'), 'a'],
      [() => writeFileSync(at('a.mtl'), 'newmtl paint\nKd 0.5 0 0\n'), 'a'],
      [() => writeFileSync(at('b.obj'), tinyModel(3)), 'b'],
      [() => rmSync(output('b.obj.render.depth.npy')), 'b'],
      [() => truncateSync(output('a.obj.render.png'), 10), 'a'],
      [() => writeFileSync(at('room.hdr'), '\0', { flag: 'a' }), 'ab'],
    ];
    for (const [change, expected] of changes) {
      change();
      expect([await drawn(), await drawn()]).toEqual([expected, '']);
    }
    expect([await drawn({ fov: 20 }), await drawn(), await drawn({ resume: false })]).toEqual(['ab', 'ab', 'ab']);
    expect(memoryUsage()).toEqual(before);
  });

  it('ends with the files of an unbroken run, whenever it was killed', async () => {
    const models = Array.from({ length: 30 }, (_, number) => `${number}.obj`);
    const cwd = folderWith({
      ...Object.fromEntries(models.map((name, at) => [name, tinyModel(at)])),
      list: models.join('\n'),
    });
    const render = (output) =>
      startNinua(['render', '--list=list', '--size=8', '--turntable=9', '--resume', '-o', output], { cwd });
    await render('whole').exit;
    for (const lines of [1, 60, 120]) {
      const command = render('broken');
      onTestFinished(() => command.stop());
      await command.until((stdout) => linesIn(stdout).length >= lines);
      await command.stop();
    }
    expect(await render('broken').exit).toBe(0);
    expect(filesUnder(join(cwd, 'broken'))).toEqual(filesUnder(join(cwd, 'whole')));
  });

  it('works for models on the command line, which keep their usual names', () => {
    const cwd = folderWith({ 'a/x.obj': tinyModel(1), 'b/x.obj': tinyModel(2) });
    const skipped = (...models) => {
      ninua(['render', ...models, '--size=8', '-o', 'out', '--resume', '--report', 'r.jsonl'], cwd);
      return readReport(join(cwd, 'r.jsonl')).map((line) => line.skipped);
    };
    expect([skipped('a/x.obj'), skipped('a/x.obj', 'b/x.obj'), skipped('b/x.obj')]).toEqual([
      [undefined],
      [true, undefined],
      [undefined],
    ]);
    expect(visible(join(cwd, 'out'))).toEqual(['x-2.render.png', 'x.render.png']);
  });
});

it('writes frames while later ones are drawn', async () => {
  const [folder, controller] = [folderWith({ 'a.obj': tinyModel(1) }), new AbortController()];
  const options = { size: '8', turntable: 99_999, output: join(folder, 'new/a.png') };
  const job = renderModel(join(folder, 'a.obj'), options, { signal: controller.signal });
  await expect.poll(() => readdirSync(folder).length).toBeGreaterThan(3);
  controller.abort('enough');
  await expect(job).rejects.toBe('enough');
  expect(readdirSync(folder)).toEqual(['a.obj']);
});
