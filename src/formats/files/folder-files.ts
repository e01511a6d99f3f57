import { NinuaError } from '../../errors.js';
import {
  type FileIdentity,
  isAbsolute,
  join,
  kindOf,
  namesIn,
  readLocalFile,
  realPathOf,
  relative,
  resolve,
  sep,
} from '../../runtime/file-system.js';
import { candidatePaths, forbidden, isUrl, looseName, type SideFiles } from './side-files.js';

function isInside(root: string, path: string): boolean {
  const route = relative(root, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Side files on disk. `folder` is the model's own; it and `root` must have their links resolved. */
export function folderFiles(folder: string, root: string | undefined, filesRead: Set<FileIdentity>): SideFiles {
  const roots = root === undefined ? [folder] : [folder, root];
  const listings = new Map<string, Promise<string[]>>();

  /** Follows a path down from a root, letting each name differ in letter case. */
  const findLoosely = async (base: string, path: string): Promise<string | undefined> => {
    let found = base;
    for (const name of relative(base, path).split(sep)) {
      const listing = listings.get(found) ?? namesIn(found);
      listings.set(found, listing);
      const names = await listing;
      const match = names.includes(name)
        ? name
        : names.toSorted().find((other) => looseName(other) === looseName(name));
      if (match === undefined) return undefined;
      found = join(found, match);
    }
    return realPathOf(found);
  };

  return {
    async read(reference) {
      if (isUrl(reference)) throw forbidden('a local model never causes a network request');
      let pointsOutside = false;
      for (const candidate of candidatePaths(reference)) {
        const path = resolve(folder, candidate);
        const base = roots.find((allowed) => isInside(allowed, path));
        // Nothing outside is even looked at, so the outcome tells nothing of what is there.
        const real = base === undefined ? path : ((await realPathOf(path)) ?? (await findLoosely(base, path)));
        if (real === undefined) continue;
        if (!roots.some((allowed) => isInside(allowed, real))) pointsOutside = true;
        else if ((await kindOf(real)) === 'file') return readLocalFile(real, filesRead);
      }
      if (pointsOutside)
        throw forbidden("it is outside the model's folder; the root option (--root) can allow a wider one");
      throw new NinuaError('FILE_NOT_FOUND', 'no such file');
    },
  };
}
