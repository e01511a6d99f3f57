import { NinuaError } from '../../errors.js';
import { quoted } from '../load-context.js';

/** Where a model's textures, buffers and material files may come from. */
export interface SideFiles {
  /** `reference` is a name as the model gives it, with any percent-encoding already undone. */
  read(reference: string): Promise<Uint8Array>;
}

export function forbidden(problem: string): NinuaError {
  return new NinuaError('FILE_FORBIDDEN', problem);
}

export function ambiguous(paths: readonly string[]): NinuaError {
  const examples = paths.slice(0, 2).map(quoted).join(' and ');
  const problem = `it is not where the model says, and ${paths.length} files have its name, such as ${examples}`;
  return new NinuaError('FILE_NOT_FOUND', problem);
}

/** Older Windows programs write names in the code page of the author's country, which nothing in the file tells. */
export function explainMissing(error: unknown, reference: string): never {
  if (!(error instanceof NinuaError && error.code === 'FILE_NOT_FOUND' && reference.includes('\ufffd'))) throw error;
  throw new NinuaError(error.code, `${error.message}; its name is not UTF-8, so save the file that names it as UTF-8`);
}

/** Tries a second reading of a name. If that fails too, the error is the first one's. */
export function readEither(files: SideFiles, first: string, second: string): Promise<Uint8Array> {
  return files
    .read(first)
    .catch((error) =>
      second === first ? Promise.reject(error) : files.read(second).catch(() => Promise.reject(error)),
    );
}

export function isUrl(reference: string): boolean {
  return /^(?!(?:file|model|package):)[a-z][a-z0-9+.-]+:\/\//i.test(reference);
}

/** What Gazebo's `model://name/path` and ROS's `package://name/path` name. */
export function packagePathOf(reference: string): { name: string; path: string } | undefined {
  const [, name, path] = /^(?:model|package):\/\/([^/\\]+)[/\\]+(.*)/is.exec(reference) ?? [];
  return name === undefined ? undefined : { name, path: path.replaceAll('\\', '/') };
}

export function lastPartOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Takes out each `.`, and each `..` with the folder before it. */
export function withoutDetours(path: string): string {
  const kept: string[] = [];
  for (const part of path.split('/')) {
    if (part === '..' && kept.length > 0 && !['', '..'].includes(kept[kept.length - 1])) kept.pop();
    else if (part !== '.' && (part !== '' || kept.length === 0)) kept.push(part);
  }
  return kept.join('/');
}

/** Only a few of a long path's endings are worth trying. */
const LONGEST_ENDING = 4;

/**
 * The relative paths that a reference may mean, best first: the path as written, whichever its separators, then
 * its last few parts, which is what is left of a path on the author's disk, then its name in a `textures` folder.
 */
export function candidatePaths(reference: string): string[] {
  const path = withoutDetours(
    reference.replace(/^(?:file:(?:\/\/)?(?:\/(?=[a-z]:))?|(?:model|package):\/\/)/i, '').replaceAll('\\', '/'),
  );
  const parts = path.split('/').filter((part) => part !== '' && part !== '..' && !/^[a-z]:$/i.test(part));
  const endings = parts.slice(-LONGEST_ENDING).map((_, index, last) => last.slice(index).join('/'));
  return [...new Set([path, ...endings, ...parts.slice(-1).map((name) => `textures/${name}`)])];
}

export function isAbsoluteReference(path: string): boolean {
  return /^(?:\/|(?:[a-z]|file|model|package):)/i.test(path);
}

/** Equal for names that Windows or macOS would take to be the same. */
export function looseName(name: string): string {
  return name.normalize('NFC').toLowerCase();
}

/** Paths by their file's loose name. */
export function groupByName(paths: readonly string[], nameOf: (path: string) => string): Map<string, string[]> {
  const groups = new Map<string, string[]>();
  for (const path of paths) {
    const name = looseName(nameOf(path));
    if (!groups.get(name)?.push(path)) groups.set(name, [path]);
  }
  return groups;
}

export type Bytes = Uint8Array | ArrayBuffer;
/** Supplies a side file by its name, with forward slashes, or nothing if there is no such file. */
export type Resolver = (name: string) => Bytes | null | undefined | Promise<Bytes | null | undefined>;

export function asUint8Array(bytes: ArrayBuffer | ArrayBufferView): Uint8Array {
  return ArrayBuffer.isView(bytes)
    ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
    : new Uint8Array(bytes);
}

/** A resolver is never asked for an absolute path or one that climbs, so joining its argument to a folder is safe. */
export function resolvedFiles(resolve: Resolver | undefined): SideFiles {
  return {
    async read(reference) {
      if (!resolve)
        throw new NinuaError(
          'FILE_NOT_FOUND',
          'a model given as bytes reads side files only through the resolve option',
        );
      let cause: unknown;
      for (const path of candidatePaths(reference)) {
        if (isUrl(path) || isAbsoluteReference(path) || path.split('/').includes('..')) continue;
        try {
          const bytes = await resolve(path);
          if (bytes) return asUint8Array(bytes);
        } catch (error) {
          cause ??= error;
        }
      }
      throw new NinuaError(
        'FILE_NOT_FOUND',
        `resolve did not supply it${cause instanceof Error ? ` (${cause.message})` : ''}`,
        { cause },
      );
    },
  };
}
