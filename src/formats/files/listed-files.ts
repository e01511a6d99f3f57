/** Side files among a known set of paths, such as an archive's. */
import type { Budget } from '../../budget.js';
import { NinuaError } from '../../errors.js';
import {
  ambiguous,
  candidatePaths,
  explainMissing,
  groupByName,
  lastPartOf,
  looseName,
  packagePathOf,
  type SideFiles,
  withoutDetours,
} from './side-files.js';

/** `model` is the model's own path among `paths`, and `missing` what to say of a file that is not there. */
export function listedFiles(
  paths: readonly string[],
  model: string,
  read: (path: string) => Promise<Uint8Array>,
  missing: string,
  budget?: Budget,
): SideFiles {
  const byName = groupByName(paths, lastPartOf);
  // The model's folder, then each one above it.
  const folders = ['', ...Array.from(model.matchAll(/\//g), ({ index }) => model.slice(0, index + 1))].reverse();
  const find = (reference: string): string => {
    const candidates = candidatePaths(reference);
    const namesakes = byName.get(looseName(lastPartOf(candidates[0]))) ?? [];
    const inPackage = packagePathOf(reference)?.path;
    const searches = (namesakes.length + 1) * (folders.length + candidates.length) * 3;
    budget?.spend('searched elements', searches * (model.length + reference.length));
    const tried = [
      ...(inPackage === undefined ? [] : folders.map((folder) => folder + inPackage)),
      ...candidates.map((path) => folders[0] + path),
      // As written, from the top.
      candidates[0].replace(/^\//, ''),
    ].map(withoutDetours);
    const tests = [
      ...tried.flatMap((path) => [
        (other: string) => other === path,
        (other: string) => looseName(other) === looseName(path),
      ]),
      ...folders.map((folder) => (other: string) => other.startsWith(folder)),
    ];
    for (const test of tests) {
      const found = namesakes.filter(test);
      if (found.length > 1) throw ambiguous(found);
      if (found.length === 1) return found[0];
    }
    return explainMissing(new NinuaError('FILE_NOT_FOUND', missing), reference);
  };
  return { read: async (reference) => read(find(reference)) };
}
