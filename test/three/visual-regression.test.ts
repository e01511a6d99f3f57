import { cpSync, existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, runNode } from '../support/command.js';

it('passes as it stands, and fails with a picture of the difference for one step of colour', () => {
  const cwd = folderWith({ 'node_modules/.keep': '' });
  cpSync(project('examples/visual-regression'), cwd, {
    recursive: true,
    filter: (path) => !/regression.(?:node_modules|out)$/.test(path),
  });
  symlinkSync(project(), join(cwd, 'node_modules/ninua'), 'junction');
  for (const name of ['three', 'vitest', 'jest-image-snapshot'])
    symlinkSync(project('node_modules', name), join(cwd, 'node_modules', name), 'junction');
  const test = () => {
    const { status, stderr } = runNode(['node_modules/vitest/vitest.mjs', 'run'], { cwd });
    return { status, stderr, diff: existsSync(join(cwd, 'out/knot-diff.png')) };
  };
  expect(existsSync(join(cwd, 'snapshots/knot.png'))).toBe(true);
  expect(test()).toEqual({ status: 0, stderr: '', diff: false });

  const scene = join(cwd, 'scene.js');
  writeFileSync(scene, readFileSync(scene, 'utf8').replace("'tomato'", '0xff6348'));
  expect(test()).toEqual({ status: 1, stderr: expect.stringContaining('different from snapshot'), diff: true });
});
