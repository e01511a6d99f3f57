/** Reading and writing local files, with errors that say what went wrong in plain words. */
import type { Stats } from 'node:fs';
import { mkdir, readdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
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

/** The same for every name and link of one file. */
export type FileIdentity = string;

function identityOf({ dev, ino }: Stats): FileIdentity {
  return `${dev}:${ino}`;
}

/** Undefined if nothing is there. */
export function realPathOf(path: string): Promise<string | undefined> {
  return realpath(path).catch(() => undefined);
}

export function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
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
    filesRead.add(identityOf(stats));
    const bytes = await readFile(path);
    return new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.length);
  } catch (cause) {
    if (cause instanceof NinuaError) throw cause;
    throw new NinuaError(codeOf(cause) === 'ENOENT' ? 'FILE_NOT_FOUND' : 'FILE_UNREADABLE', reasonOf(cause), { cause });
  }
}

let drafts = 0;

/** Writes every file under a draft name first, so that a failure or an abort leaves nothing new and destroys nothing old. */
export async function writeLocalFiles(
  files: readonly { name: string; bytes: Uint8Array }[],
  filesRead: ReadonlySet<FileIdentity>,
  signal?: AbortSignal,
): Promise<void> {
  const moves: { name: string; draft: string; target: string }[] = [];
  let current = '';
  try {
    for (const { name, bytes } of files) {
      current = name;
      const existing = await stat(name).catch(() => undefined);
      if (existing && filesRead.has(identityOf(existing))) throw new Error('this job reads that file');
      // Renaming over a device or a pipe would replace it.
      if (existing && !existing.isFile()) {
        await writeFile(name, bytes, { signal });
        continue;
      }
      const target = (await realPathOf(name)) ?? name;
      const draft = join(
        dirname(target),
        `.${basename(target).slice(0, 40)}.${process.pid}.${Date.now()}.${drafts++}.tmp`,
      );
      await mkdir(dirname(target), { recursive: true });
      moves.push({ name, draft, target });
      await writeFile(draft, bytes, { flag: 'wx', mode: existing?.mode, signal });
    }
    signal?.throwIfAborted();
    for (const { name, draft, target } of moves) {
      current = name;
      await rename(draft, target);
    }
  } catch (cause) {
    await Promise.allSettled(moves.map(({ draft }) => rm(draft, { force: true })));
    signal?.throwIfAborted();
    throw new NinuaError('FILE_UNWRITABLE', `cannot write ${current}: ${reasonOf(cause)}`, { cause });
  }
}
