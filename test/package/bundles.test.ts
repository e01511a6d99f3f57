import { cpSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import sharp from 'sharp';
import { describe, expect, it } from 'vitest';
import webpack from 'webpack';
import { project } from '../../bench/support/places.js';
import { folderWith, runNode } from '../support/command.js';
import { flatPng, modelWithImages } from '../support/uploads.js';

const PROGRAM = `import { renderModel } from 'ninua';
  const outcomeOf = (threads) => renderModel('a.glb', { size: '8', threads }).then(({ warnings }) => warnings, (error) => error.message);
  Promise.all([2, 1].map(outcomeOf)).then((outcomes) => console.log(JSON.stringify(outcomes)));`;

const withEsbuild = (format) => (folder, external) => {
  const outfile = join(folder, `out/main.${format === 'esm' ? 'mjs' : 'cjs'}`);
  const options = { entryPoints: [join(folder, 'program.mjs')], bundle: true, platform: 'node', logLevel: 'error' };
  return build({ ...options, format, outfile, external }).then(() => outfile);
};

async function withWebpack(folder, external) {
  const stats = await promisify(webpack)({
    mode: 'none',
    target: 'node',
    entry: join(folder, 'program.mjs'),
    output: { path: join(folder, 'out'), filename: 'main.cjs' },
    externals: external,
    externalsType: 'commonjs',
  });
  expect(stats.toJson({ all: false, errors: true }).errors).toEqual([]);
  return join(folder, 'out/main.cjs');
}

describe.each([
  ['esbuild, as CommonJS', withEsbuild('cjs')],
  ['esbuild, as a module', withEsbuild('esm')],
  ['webpack', withWebpack],
])('a server bundled by %s', (_, bundle) => {
  async function outcomesOf(external) {
    const folder = folderWith({
      'program.mjs': PROGRAM,
      // WebP's decoder is a file of its own.
      'a.glb': modelWithImages([
        await sharp(await flatPng(2))
          .webp()
          .toBuffer(),
      ]),
      'out/worker.js': 'throw new Error("the program\'s own worker was started")',
    });
    const installed = join(folder, 'node_modules/ninua');
    for (const name of ['dist', 'package.json']) cpSync(project(name), join(installed, name), { recursive: true });
    symlinkSync(project('node_modules'), join(installed, 'node_modules'), 'junction');
    const main = await bundle(folder, external);
    // A bundle is deployed without what went into it.
    if (external.length === 0) rmSync(join(folder, 'node_modules'), { recursive: true });
    const { stdout, stderr } = runNode(['--no-warnings', main], { cwd: folder });
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  }

  it('says to mark ninua external', async () => {
    expect(await outcomesOf([])).toEqual(Array(2).fill(expect.stringContaining('mark ninua external')));
  });

  it('works when it is', async () => {
    expect(await outcomesOf(['ninua'])).toEqual([[], []]);
  });
});
