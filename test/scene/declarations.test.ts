import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith, runNode } from '../support/command.js';

it('has declarations that a strict project without DOM types can use', () => {
  const compilerOptions = {
    strict: true,
    exactOptionalPropertyTypes: true,
    skipLibCheck: false,
    noEmit: true,
    module: 'nodenext',
    target: 'es2022',
    lib: ['es2022'],
    types: ['node'],
    typeRoots: [project('node_modules/@types')],
  };
  const folder = folderWith({
    'package.json': '{ "type": "module" }',
    'tsconfig.json': JSON.stringify({ compilerOptions, files: ['consumer.ts'] }),
    'consumer.ts': readFileSync(project('test/scene/consumer.ts')),
    'node_modules/ninua/package.json': readFileSync(project('package.json')),
  });
  for (const flags of [
    ['--outDir', join(folder, 'node_modules/ninua/dist/types')],
    ['-p', folder],
  ]) {
    const { stdout, status } = runNode([project('node_modules/typescript/bin/tsc'), ...flags]);
    expect([stdout, status]).toEqual(['', 0]);
  }
});
