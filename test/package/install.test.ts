import { execFileSync } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { renderModel } from 'ninua';
import { publint } from 'publint';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, runNode } from '../support/command.js';
import { describeIf } from '../support/needs.js';
import { PATIENCE } from '../support/patience.js';
import { sampleFiles } from '../support/samples.js';

const nodes = process.env.NINUA_NODES?.split(delimiter).filter(Boolean) ?? [];
const run = (program, args, cwd, env = process.env) =>
  execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe', timeout: PATIENCE });

let [source, tarball] = ['', ''];

// Packing builds, so it is done in a copy: other tests are using dist/.
beforeAll(() => {
  source = mkdtempSync(join(tmpdir(), 'ninua-'));
  const filter = (path) => !['.git', 'node_modules', 'dist', 'out'].includes(relative(project(), path));
  cpSync(project(), source, { recursive: true, filter });
  run('git', ['init', '--quiet'], source);
  run('git', ['add', '.'], source);
  run(
    'git',
    ['-c', 'user.name=test', '-c', 'user.email=test@localhost', 'commit', '--no-gpg-sign', '-qm', 'Copy'],
    source,
  );
  symlinkSync(project('node_modules'), join(source, 'node_modules'), 'junction');
  run('npm', ['pack'], source);
  tarball = join(
    source,
    readdirSync(source).find((name) => name.endsWith('.tgz')),
  );
});
afterAll(() => rmSync(source, { recursive: true, force: true }));

it('passes publint', async () => {
  const { messages } = await publint({
    pack: { tarball: new Uint8Array(readFileSync(tarball)).buffer },
    level: 'warning',
  });
  expect(messages).toEqual([]);
});

/** Node's add-ons and their recipe, and the first bytes of ELF, Mach-O and Windows programs. */
const isNative = (path) =>
  /\.(?:node|gyp)$/.test(path) ||
  /^(?:7f454c46|c[ef]faedfe|cafebabe|4d5a9000)$/.test(readFileSync(path).toString('hex', 0, 4));

it('has no run-time dependency with an install script or a native binary', () => {
  const { packages } = JSON.parse(readFileSync(project('package-lock.json'), 'utf8'));
  const folders = Object.keys(packages).filter((path) => path && !packages[path].dev);
  expect(folders).toEqual(
    expect.arrayContaining(Object.keys(packages[''].dependencies).map((name) => `node_modules/${name}`)),
  );
  for (const folder of ['', ...folders]) {
    const { scripts = {}, os, cpu } = JSON.parse(readFileSync(project(folder, 'package.json'), 'utf8'));
    const natives = readdirSync(folder ? project(folder) : join(source, 'dist'), {
      recursive: true,
      withFileTypes: true,
    })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name))
      .filter(isNative);
    const hooks = Object.keys(scripts).filter((name) => /^(?:pre|post)?install$/.test(name));
    expect({ folder, natives, hooks, os, cpu }).toEqual({ folder, natives: [], hooks: [] });
  }
});

const PROGRAM = `import { renderModel } from 'ninua';
await renderModel('model.glb', { size: '128', env: 'room.hdr', output: process.argv[2] });`;

it('works without three.js, and with it runs a strict TypeScript program that draws its scenes', async () => {
  const compilerOptions = {
    ...{ strict: true, exactOptionalPropertyTypes: true, skipLibCheck: false },
    ...{ module: 'nodenext', target: 'es2022', types: ['node'] },
  };
  const folder = folderWith({
    ...(await sampleFiles()),
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['consumer.ts'] }),
    'consumer.ts': readFileSync(project('test/three/consumer.ts')),
    'program.mjs': PROGRAM,
  });
  const install = (...names) =>
    run('npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', ...names], folder);
  install(tarball);
  expect(readdirSync(join(folder, 'node_modules'))).not.toContain('three');
  run(process.execPath, ['program.mjs', 'plain.png'], folder);

  const versionOf = (name) => JSON.parse(readFileSync(project('node_modules', name, 'package.json'), 'utf8')).version;
  install(...['three', '@types/three', '@types/node'].map((name) => `${name}@${versionOf(name)}`));
  expect(runNode([project('node_modules/typescript/bin/tsc')], { cwd: folder })).toMatchObject({
    stdout: '',
    status: 0,
  });
  expect(run(process.execPath, ['consumer.js', 'three.png'], folder)).toBe('1 true\n');
  const { channels } = await sharp(join(folder, 'three.png')).stats();
  // Brown wood on white.
  expect([channels[2].max, channels[2].min < 150]).toEqual([255, true]);
});

describeIf(nodes.length > 0, 'NINUA_NODES, a list of node binaries like PATH')('installed elsewhere', () => {
  it.each([
    ['a tarball', () => tarball],
    ['a git URL', () => `git+${pathToFileURL(source)}`],
  ])('from %s, draws the same picture on each Node, by command and by library', async (_, specifier) => {
    const folder = folderWith({ ...(await sampleFiles()), 'package.json': '{}', 'program.mjs': PROGRAM });
    run('npm', ['install', '--no-audit', '--no-fund', '--prefer-offline', specifier()], folder);
    const { bytes } = await renderModel(join(folder, 'model.glb'), { size: '128', env: join(folder, 'room.hdr') });
    const majors = nodes.map((node, index) => {
      const env = { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };
      const [byCommand, byLibrary] = [`command-${index}.png`, `library-${index}.png`];
      const flags = ['--size', '128', '--env', 'room.hdr', '-o', byCommand];
      run(join(folder, 'node_modules/.bin/ninua'), ['render', 'model.glb', ...flags], folder, env);
      run(node, ['program.mjs', byLibrary], folder);
      for (const name of [byCommand, byLibrary])
        expect(readFileSync(join(folder, name)).equals(bytes), `${name} by ${node}`).toBe(true);
      return Number.parseInt(run(node, ['--version'], folder).slice(1), 10);
    });
    expect(majors).toEqual(expect.arrayContaining([20, 22, 24]));
  });
});
