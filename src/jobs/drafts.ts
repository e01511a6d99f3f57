/**
 * Writes a job's files as they are made, under draft names, and renames them when all are complete. So a failure or an
 * abort leaves nothing new and destroys nothing old.
 */
import { lstat, mkdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { type FileIdentity, inodeOf, isInside, realPathOf, unwritable } from '../runtime/file-system.js';
import type { Output } from '../studio/pass-files.js';

/** For names that come from a list or a queue, and are not trusted. */
export interface Confinement {
  /** Nothing is written outside this folder, whose links must be resolved. */
  readonly root: string;
  /** A folder for the drafts alone. Removing it also clears up after an attempt that was killed. */
  readonly drafts: string;
}

interface Draft {
  readonly name: string;
  readonly target: string;
  /** That of the file that it replaces. */
  readonly inode: string | undefined;
  /** A path, or the bytes for a device or a pipe, which renaming would replace. */
  readonly contents: string | Uint8Array;
}

const unfinished = new Set<Drafts>();
let beforeFirst: (() => void) | undefined;
let afterLast: (() => void) | undefined;

/** Calls back just before this thread writes its first draft. */
export function onFirstDraft(listener: () => void): void {
  beforeFirst = listener;
}

/** Resolves as soon as this thread has no drafts. */
export function draftsRemoved(): Promise<void> {
  return unfinished.size === 0 ? Promise.resolve() : new Promise((resolve) => (afterLast = resolve));
}

/** The nearest folder at or above `folder` that exists, with its links resolved. */
async function existingAbove(folder: string): Promise<string> {
  return (await realPathOf(folder)) ?? (dirname(folder) === folder ? folder : existingAbove(dirname(folder)));
}

export class Drafts {
  /** Called once, just before the first file gets its name. */
  beforeCommit: (() => void) | undefined;
  private readonly pending: Draft[] = [];
  /** For each folder of outputs, the one that takes their drafts. */
  private readonly folders = new Map<string, string>();
  private writing: Promise<void> = Promise.resolve();

  private constructor(private readonly confinement: Confinement | undefined) {}

  /** Runs `work`, and removes the drafts that it has not committed. */
  static async use<T>(work: (drafts: Drafts) => Promise<T>, confinement?: Confinement): Promise<T> {
    const drafts = new Drafts(confinement);
    try {
      return await work(drafts);
    } finally {
      await drafts.discard();
    }
  }

  /** Files are written one at a time, in order. After a failure, all that follow fail. */
  add(file: Output): Promise<void> {
    beforeFirst?.();
    beforeFirst = undefined;
    unfinished.add(this);
    this.writing = this.writing.then(() =>
      this.write(file).catch((cause) => Promise.reject(unwritable(file.name, cause))),
    );
    return this.writing;
  }

  private async write({ name, bytes }: Output): Promise<void> {
    const follows = !this.confinement;
    const existing = await (follows ? stat : lstat)(name).catch(() => undefined);
    const inode = existing && inodeOf(existing);
    if (existing?.isDirectory()) throw new Error('it is a folder');
    if (follows && existing && !existing.isFile())
      return void this.pending.push({ name, target: name, inode, contents: bytes });
    const target = (follows && existing && (await realPathOf(name))) || name;
    const unique = `${process.pid}.${process.hrtime.bigint().toString(36)}`;
    const draft = join(await this.folderFor(dirname(target)), `.${basename(target).slice(0, 40)}.${unique}.tmp`);
    this.pending.push({ name, target, inode, contents: draft });
    await writeFile(draft, bytes, { flag: 'wx', mode: existing?.isFile() ? existing.mode : undefined });
  }

  /** Missing folders are made only by `commit`, so until then drafts lie above them, on the same file system. */
  private async folderFor(outputs: string): Promise<string> {
    let folder = this.folders.get(outputs);
    if (folder !== undefined) return folder;
    folder = await existingAbove(outputs);
    if (this.confinement) {
      const { root, drafts } = this.confinement;
      if (![folder, await existingAbove(drafts)].every((path) => isInside(root, path)))
        throw new Error('a link leads out of the output folder');
      await mkdir(drafts, { recursive: true });
      folder = drafts;
    }
    this.folders.set(outputs, folder);
    return folder;
  }

  /** Gives the files their names, unless one would replace a file that the job read. */
  async commit(filesRead: Iterable<FileIdentity>, signal?: AbortSignal): Promise<void> {
    await this.writing;
    const inputs = new Set(Array.from(filesRead, ({ inode }) => inode));
    const forEach = async (step: (draft: Draft) => unknown): Promise<void> => {
      for (const draft of this.pending) {
        try {
          await step(draft);
        } catch (cause) {
          signal?.throwIfAborted();
          throw unwritable(draft.name, cause);
        }
      }
    };
    await forEach(({ inode }) => {
      if (inode && inputs.has(inode)) throw new Error('this job reads that file');
    });
    await forEach(({ target, contents }) => typeof contents === 'string' || writeFile(target, contents, { signal }));
    signal?.throwIfAborted();
    this.beforeCommit?.();
    this.beforeCommit = undefined;
    const made = new Set<string>();
    await forEach(async ({ target, contents }) => {
      if (typeof contents !== 'string') return;
      if (!made.has(dirname(target))) await mkdir(dirname(target), { recursive: true });
      made.add(dirname(target));
      await rename(contents, target);
    });
    this.pending.length = 0;
  }

  private async discard(): Promise<void> {
    const { confinement, writing } = this;
    await writing.catch(() => {});
    const paths = this.pending.flatMap(({ contents }) => (typeof contents === 'string' ? [contents] : []));
    if (confinement && this.folders.size > 0) paths.splice(0, paths.length, confinement.drafts);
    await Promise.allSettled(paths.map((path) => rm(path, { force: true, recursive: true })));
    if (unfinished.delete(this) && unfinished.size === 0) afterLast?.();
  }
}
