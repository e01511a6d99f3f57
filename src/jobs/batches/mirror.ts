/** Names the outputs of a listed model after its path. */
import { parse, sep } from 'node:path';

/** The folder of resume records, within the output folder. */
export const RECORDS_FOLDER = '.ninua';

/**
 * A relative path that never climbs. The root becomes `_` and `..` becomes `__`, and names that could be taken for
 * those get two more underscores, so that different paths stay different.
 */
export function mirrored(path: string): string {
  const { root } = parse(path);
  const names = path
    .slice(root.length)
    .split(sep === '/' ? '/' : /[\\/]/)
    .filter((name) => name !== '' && name !== '.')
    .map((name) => (name === '..' ? '__' : name.replace(/^(?:_+|_*\.ninua)$/i, '__$&')));
  // On Windows the root holds a drive's letter, or a server and its share.
  return [...(root ? ['_', ...(root.match(/[^\\/:?.][^\\/:]*/g) ?? [])] : []), ...names].join('/') || '__';
}
