/** What a string or a URL names in Node. */
import { reject } from '../../checks.js';
import { fileURLToPath, join, kindOf, readLocalFile, realPathOf } from '../../runtime/file-system.js';
import { folderFiles } from './folder-files.js';
import type { Location } from './location.js';
import { urlLocation } from './url-files.js';

export const LOCATIONS = 'a path, a file, http or https URL';

/** An unbundled SOG is a folder, which stands for its `meta.json` unless that is a link to somewhere else. */
async function fileAt(path: string): Promise<string> {
  if ((await kindOf(path)) !== 'folder') return path;
  const meta = join(path, 'meta.json');
  return (await realPathOf(meta)) === join((await realPathOf(path)) ?? path, 'meta.json') ? meta : path;
}

/** Undefined for a kind of URL that cannot be read. */
export function locationOf(source: string | URL): Location | undefined {
  if (source instanceof URL && source.protocol !== 'file:') return urlLocation(source);
  const path = source instanceof URL ? fileURLToPath(source) : source;
  return {
    name: path,
    read: async ({ filesRead }) => readLocalFile(await fileAt(path), filesRead),
    async sideFiles({ root, ...access }) {
      if (root !== undefined && (await kindOf(root)) !== 'folder') reject('root', 'a folder', root);
      return folderFiles(await fileAt(path), { ...access, root: root && (await realPathOf(root)) });
    },
  };
}
