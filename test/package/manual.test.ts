import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import * as ninua from 'ninua';
import { expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, runNode } from '../support/command.js';
import { sampleFiles } from '../support/samples.js';

const files = await sampleFiles();
const filesIn = (folder, ending) =>
  readdirSync(project(folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

/** The place and text of each sample in a language. The API's page has only signatures. */
const samplesIn = (language) =>
  [...filesIn('.', 'README.md'), ...filesIn('docs', '.md')]
    .filter((page) => !page.endsWith('api.md'))
    .flatMap((page) => {
      const text = readFileSync(project(page), 'utf8');
      return Array.from(
        text.matchAll(new RegExp(`^( *)\`\`\`(?:${language})\\r?\\n(.*?)^\\1\`\`\``, 'gms')),
        (match) => [`${page}:${text.slice(0, match.index).split('\n').length}`, match[2]],
      );
    });
const [programs, typed] = [samplesIn('js|javascript'), samplesIn('ts|typescript')];

/** What the manual's fragments take for granted. */
const CONTEXT = `import type * as ninua from 'ninua';
declare global {
  const scene: ninua.Scene, camera: ninua.Camera, frame: ninua.Framebuffer, view: ninua.View;
  const mesh: ninua.Mesh, other: ninua.Mesh, newPositions: Float32Array, time: number;
  const context: CanvasRenderingContext2D, signal: AbortSignal, redis: string, onModel: ninua.BatchHooks['onModel'];
  let controller: AbortController | undefined;
}`;

it('finds the programs in the manual', () => {
  expect(programs.length).toBeGreaterThan(10);
  expect(typed.length).toBeGreaterThan(8);
});

it('has TypeScript samples that a strict project accepts', () => {
  const imports = `import { ${Object.keys(ninua)} } from 'ninua';`;
  const samples = typed.map(([place, text]) => [
    `${place.replace(/\W/g, '-')}.ts`,
    /^import /m.test(text) ? text : imports + text,
  ]);
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'nodenext',
    target: 'es2022',
    types: ['node'],
    typeRoots: [project('node_modules/@types')],
  };
  const cwd = folderWith({
    ...Object.fromEntries(samples),
    'context.d.ts': CONTEXT,
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions }),
    'node_modules/.keep': '',
  });
  symlinkSync(project(), join(cwd, 'node_modules/ninua'), 'junction');
  const { status, stdout } = runNode([project('node_modules/typescript/bin/tsc')], { cwd });
  expect([stdout, status]).toEqual(['', 0]);
});

it.each(programs)('%s runs as it stands', (_, program) => {
  const cwd = folderWith({ ...files, 'program.mjs': program, 'node_modules/.keep': '' });
  symlinkSync(project(), join(cwd, 'node_modules/ninua'), 'junction');
  symlinkSync(project('node_modules/three'), join(cwd, 'node_modules/three'), 'junction');
  const { status, stderr } = runNode(['program.mjs'], { cwd });
  expect([status, stderr]).toEqual([0, '']);
});

it.each(filesIn('examples', '.js'))('%s runs, and writes under out/', (example) => {
  const cwd = folderWith(files);
  const { status, stderr } = runNode([project(example)], { cwd });
  expect([status, stderr]).toEqual([0, '']);
  expect(readdirSync(cwd).filter((name) => !(name in files))).toEqual(['out']);
  expect(readdirSync(join(cwd, 'out'))).not.toEqual([]);
});
