/** Local files, with errors that say what went wrong in plain words. */
import type { Stats } from 'node:fs';
import { mkdir, readFile, realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, sep } from 'node:path';
import { messageOf, NinuaError } from '../errors.js';
import { checkLimit } from '../limits.js';

export { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
export { fileURLToPath } from 'node:url';

const REASONS: Record<string, string> = {
  ENOENT: 'no such file or folder',
  ENOTDIR: 'part of the path is not a folder',
  EEXIST: 'part of the path is not a folder',
  EISDIR: 'it is a folder',
  EACCES: 'permission denied',
  EPERM: 'permission denied',
  EROFS: 'the file system is read-only',
  ENOSPC: 'the disk is full',
  ELOOP: 'its links form a loop',
  ENAMETOOLONG: 'the name is too long',
};

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

function reasonOf(error: unknown): string {
  return REASONS[codeOf(error)] ?? messageOf(error);
}

export function unreadable(cause: unknown): NinuaError {
  if (cause instanceof NinuaError) return cause;
  return new NinuaError(codeOf(cause) === 'ENOENT' ? 'FILE_NOT_FOUND' : 'FILE_UNREADABLE', reasonOf(cause), { cause });
}

export function unwritable(path: string, cause: unknown): NinuaError {
  return new NinuaError('FILE_UNWRITABLE', `cannot write ${path}: ${reasonOf(cause)}`, { cause });
}

export async function makeFolder(path: string): Promise<void> {
  await mkdir(path, { recursive: true }).catch((cause) => Promise.reject(unwritable(path, cause)));
}

/** A file as it was when it was read. */
export interface FileIdentity {
  readonly path: string;
  /** Left out, like the rest, if the file was looked for and was not there. */
  readonly inode?: string;
  readonly size?: number;
  readonly modified?: number;
}

/** The same for every name and link of one file. */
export function inodeOf({ dev, ino }: Stats): string {
  return `${dev}:${ino}`;
}

/** Links are not resolved. */
export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== '..' && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** Undefined if nothing is there. */
export function realPathOf(path: string): Promise<string | undefined> {
  return realpath(path).catch(() => undefined);
}

export async function kindOf(path: string): Promise<'file' | 'folder' | 'other' | undefined> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats) return undefined;
  return stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : 'other';
}

/** Reads a file or a pipe, and notes it in `filesRead`. */
export async function readLocalFile(path: string, filesRead: Set<FileIdentity>): Promise<Uint8Array> {
  try {
    const stats = await stat(path);
    if (stats.isCharacterDevice() || stats.isBlockDevice()) throw new Error('it is a device');
    checkLimit('fileBytes', stats.size, "the file's size");
    filesRead.add({ path, inode: inodeOf(stats), size: stats.size, modified: stats.mtimeMs });
    const bytes = await readFile(path);
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  } catch (cause) {
    throw unreadable(cause);
  }
}
