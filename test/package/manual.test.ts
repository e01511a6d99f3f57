import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, runNode } from '../support/command.js';
import { sampleFiles } from '../support/samples.js';

const files = await sampleFiles();
const filesIn = (folder, ending) =>
  readdirSync(project(folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => join(folder, name));

const programs = [...filesIn('.', 'README.md'), ...filesIn('docs', '.md')].flatMap((page) => {
  const text = readFileSync(project(page), 'utf8');
  return Array.from(text.matchAll(/^( *)```(?:js|javascript)\r?\n(.*?)^\1```/gms), (match) => [
    `${page}:${text.slice(0, match.index).split('\n').length}`,
    match[2],
  ]);
});

it('finds the programs in the manual', () => {
  expect(programs.length).toBeGreaterThan(10);
});

it.each(programs)('%s runs as it stands', (_, program) => {
  const cwd = folderWith({ ...files, 'program.mjs': program, 'node_modules/.keep': '' });
  symlinkSync(project(), join(cwd, 'node_modules/ninua'), 'junction');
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
