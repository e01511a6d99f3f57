import { reject } from '../../checks.js';
import { NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import {
  dirname,
  type FileIdentity,
  fileURLToPath,
  kindOf,
  readLocalFile,
  realPathOf,
  resolve,
} from '../../runtime/file-system.js';
import { folderFiles } from './folder-files.js';
import { asUint8Array, type Bytes, type Resolver, resolvedFiles, type SideFiles } from './side-files.js';
import { download, urlFiles } from './url-files.js';

/** A path, a `file:`, `http:` or `https:` URL object, or the bytes themselves. A string is always a path. */
export type Source = string | URL | Bytes;

export interface Access {
  readonly root?: string | undefined;
  readonly resolve?: Resolver | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Gathers the local files that are read. */
  readonly filesRead: Set<FileIdentity>;
}

/** How messages name a source. An address's credentials and query may be secret, so they are left out. */
export function nameOf(source: Source): string {
  if (source instanceof URL)
    return source.protocol === 'file:' ? fileURLToPath(source) : source.origin + source.pathname;
  return typeof source === 'string' ? source : 'the given bytes';
}

/** Undefined unless the source is a local file. */
function pathOf(source: Source): string | undefined {
  return typeof source === 'string' || (source instanceof URL && source.protocol === 'file:')
    ? nameOf(source)
    : undefined;
}

export function checkSource(source: unknown, name: string): Source {
  const isUrl = source instanceof URL && ['file:', 'http:', 'https:'].includes(source.protocol);
  const valid = isUrl || typeof source === 'string' || source instanceof ArrayBuffer || ArrayBuffer.isView(source);
  return valid ? (source as Source) : reject(name, 'a path, a file, http or https URL, or bytes', source);
}

export async function readSource(source: Source, { signal, filesRead }: Access): Promise<Uint8Array> {
  const path = pathOf(source);
  let bytes: Uint8Array;
  if (path !== undefined) bytes = await readLocalFile(path, filesRead);
  else if (source instanceof URL) bytes = await download(source, signal, ({ protocol }) => /^https?:$/.test(protocol));
  else bytes = asUint8Array(source as Bytes);
  checkLimit('fileBytes', bytes.length, "the file's size");
  if (bytes.length === 0) throw new NinuaError('INVALID_FILE', 'the file is empty');
  return bytes;
}

/** A resolver, if there is one, is the only way to side files. */
export async function sideFilesOf(
  source: Source,
  { root, resolve: resolver, signal, filesRead }: Access,
): Promise<SideFiles> {
  const path = pathOf(source);
  if (resolver || (path === undefined && !(source instanceof URL))) return resolvedFiles(resolver);
  if (path === undefined) return urlFiles(source as URL, signal);
  if (root !== undefined && (await kindOf(root)) !== 'folder') reject('root', 'a folder', root);
  return folderFiles(dirname((await realPathOf(path)) ?? resolve(path)), root && (await realPathOf(root)), filesRead);
}
