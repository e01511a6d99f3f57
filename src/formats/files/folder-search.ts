/** Finds files that are not quite where a model says. Each folder is listed once. */
import type { Dirent } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, join, realPathOf, relative, sep } from '../../runtime/file-system.js';
import { groupByName, looseName } from './side-files.js';

/** A tree with more files and folders than this is no model's own, such as a home folder, and is not searched. */
const MOST_SEARCHED = 20_000;

export class FolderSearch {
  private readonly listings = new Map<string, Promise<Dirent[]>>();
  private readonly trees = new Map<string, Promise<Map<string, string[]>>>();

  /** Follows a path down from `base`, letting each name differ in letter case. Its links are resolved. */
  async inAnyCase(base: string, path: string): Promise<string | undefined> {
    let found = base;
    for (const part of relative(base, path).split(sep)) {
      const names = (await this.list(found)).map(({ name }) => name);
      const match = names.includes(part) ? part : names.sort().find((other) => looseName(other) === looseName(part));
      if (match === undefined) return undefined;
      found = join(found, match);
    }
    return realPathOf(found);
  }

  /** The files under a folder that have a name, in any letter case. */
  async named(folder: string, name: string): Promise<string[]> {
    const tree = this.trees.get(folder) ?? this.filesUnder(folder).then((paths) => groupByName(paths, basename));
    this.trees.set(folder, tree);
    return (await tree).get(looseName(name)) ?? [];
  }

  /** Hidden folders and links to folders are not entered. */
  private async filesUnder(top: string): Promise<string[]> {
    const [folders, files]: string[][] = [[top], []];
    for (const folder of folders) {
      for (const entry of await this.list(folder))
        if (!entry.name.startsWith('.')) (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
      if (folders.length + files.length > MOST_SEARCHED) return [];
    }
    return files.sort();
  }

  private list(folder: string): Promise<Dirent[]> {
    const listing = this.listings.get(folder) ?? readdir(folder, { withFileTypes: true }).catch(() => []);
    this.listings.set(folder, listing);
    return listing;
  }
}
