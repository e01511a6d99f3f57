/** Side files on disk, and the folders that they may come from. */
import { NinuaError } from '../../errors.js';
import {
  dirname,
  isAbsolute,
  isInside,
  join,
  kindOf,
  readLocalFile,
  realPathOf,
  relative,
  resolve,
} from '../../runtime/file-system.js';
import { quoted } from '../load-context.js';
import { FolderSearch } from './folder-search.js';
import type { Access } from './location.js';
import {
  ambiguous,
  candidatePaths,
  forbidden,
  isUrl,
  lastPartOf,
  packagePathOf,
  type SideFiles,
} from './side-files.js';

/** What marks the top folder of a Gazebo model and of a ROS package. */
const PACKAGE_MARKS = ['model.config', 'package.xml'];
const DEEPEST_IN_PACKAGE = 3;
/** Only images are looked for by name: another model's `scene.bin` would be read as this one's. */
const IMAGE_NAME = /\.(?:png|jpe?g|webp|avif|ktx2|bmp|tga|tiff?|dds|gif)$/i;

async function packageAround(start: string): Promise<string[]> {
  for (let [folder, up] = [start, 0]; up <= DEEPEST_IN_PACKAGE; folder = dirname(folder), up++)
    for (const mark of PACKAGE_MARKS) if ((await kindOf(join(folder, mark))) === 'file') return [folder];
  return [];
}

/** The nearest folder that holds both the model and the file. If that is the whole disk, the file's own. */
function rootFor(modelFolder: string, file: string): string {
  let root = modelFolder;
  while (!isInside(root, file) && dirname(root) !== root) root = dirname(root);
  return dirname(root) === root ? dirname(file) : root;
}

/** `root` must have its links resolved. */
export function folderFiles(model: string, { root, boundary, filesRead }: Access): SideFiles {
  const search = new FolderSearch();
  const findFolders = async () => {
    // A model that is a link has two folders: the file's and the link's.
    const target = dirname((await realPathOf(model)) ?? resolve(model));
    const own = [...new Set([target, (await realPathOf(dirname(model))) ?? target])];
    const packages = (await Promise.all(own.map(packageAround))).flat();
    const allowed = [...new Set([...own, ...packages, ...(root === undefined ? [] : [root])])];
    return { own, packages, allowed: allowed.filter((folder) => !boundary || isInside(boundary, folder)) };
  };
  let folders: ReturnType<typeof findFolders> | undefined;

  return {
    async read(reference) {
      if (isUrl(reference)) throw forbidden('a local model never causes a network request');
      folders ??= findFolders();
      const { own, packages, allowed } = await folders;
      const [candidates, named] = [candidatePaths(reference), packagePathOf(reference)];
      const name = lastPartOf(candidates[0]);
      const paths = [
        // Packages stand side by side, each under its name, unless this one's folder was renamed.
        ...packages.flatMap((top) =>
          named ? [resolve(top, '..', named.name, named.path), join(top, named.path)] : [],
        ),
        ...candidates.flatMap((path) => own.map((folder) => resolve(folder, path))),
        ...packages.map((top) => join(top, 'materials', 'textures', name)),
      ];
      let outside: string | undefined;
      const allowedFile = async (path: string): Promise<string | undefined> => {
        const base = allowed.find((folder) => isInside(folder, path));
        // Nothing outside is even looked at, so the outcome tells nothing of what is there.
        const real = base === undefined ? path : ((await realPathOf(path)) ?? (await search.inAnyCase(base, path)));
        if (real === undefined) return void filesRead.add({ path });
        if (allowed.some((folder) => isInside(folder, real))) return (await kindOf(real)) === 'file' ? real : undefined;
        outside ??= real;
        return undefined;
      };
      for (const path of paths) {
        const file = await allowedFile(path);
        if (file) return readLocalFile(file, filesRead);
      }
      for (const folder of IMAGE_NAME.test(name) ? allowed : []) {
        const found = await search.named(folder, name);
        if (found.length > 1) throw ambiguous(found.map((path) => relative(dirname(folder), path)));
        const file = found.length === 1 && (await allowedFile(found[0]));
        if (file) return readLocalFile(file, filesRead);
      }
      if (outside === undefined) throw new NinuaError('FILE_NOT_FOUND', 'no such file');
      const wider = rootFor(own[0], outside);
      const typed = isAbsolute(model) ? wider : relative('.', wider) || '.';
      throw forbidden(`it is outside the model's folder; to allow it, set the root option: --root ${quoted(typed)}`);
    },
  };
}
