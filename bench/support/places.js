import { existsSync, mkdirSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const project = (...parts) => join(fileURLToPath(new URL('../..', import.meta.url)), ...parts);
export const shared = (...parts) => project('../shared', ...parts);
export const corpus = (...parts) => shared('corpus', ...parts);

/** A path under out/, which git ignores. Its folder is made. */
export function output(...parts) {
  const path = project('out', ...parts);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}

export function findProgram(name) {
  return (process.env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

export function needProgram(name) {
  const path = findProgram(name);
  if (!path) throw new Error(`${name} is not on the PATH; docs/performance.md lists what the benchmarks need`);
  return path;
}
