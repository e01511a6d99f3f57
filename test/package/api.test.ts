import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as ninua from 'ninua';
import { expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, runNode } from '../support/command.js';

it('has an API reference that is current, and names every export', () => {
  const path = join(folderWith(), 'api.md');
  expect(runNode([project('scripts/api-docs.mjs'), path])).toMatchObject({ status: 0, stderr: '' });
  const page = readFileSync(project('docs/api.md'), 'utf8');
  expect(page === readFileSync(path, 'utf8'), 'docs/api.md is out of date: run `npm run docs:api`').toBe(true);
  expect(Object.keys(ninua).filter((name) => !page.includes(`\n### ${name}\n`))).toEqual([]);
});
