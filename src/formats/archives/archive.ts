import { NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import { listedFiles } from '../files/listed-files.js';
import { looseName, type SideFiles, withoutDetours } from '../files/side-files.js';
import type { Unpacker } from './unpacker.js';
import { type ZipEntry, zipEntries } from './zip.js';

/** Folders, and what macOS adds to the archives that it makes. */
const NOT_A_FILE = /(?:^|\/)(?:$|__MACOSX\/|\._[^/]*$|\.DS_Store$)/i;

const tidy = (path: string): string => withoutDetours(path).replace(/^\//, '');

/** The files of a zip archive. None is unpacked until it is read. A path may have any letter case and a leading slash. */
export class Archive {
  private readonly entries = new Map<string, ZipEntry>();
  private readonly byLooseName = new Map<string, ZipEntry>();
  /** In the archive's order, with forward slashes. */
  readonly paths: string[] = [];

  constructor(
    bytes: Uint8Array,
    private readonly unpacker: Unpacker,
  ) {
    this.mount('', bytes);
  }

  /** Adds the files of a zip archive as those of a folder, whose name ends in a slash. */
  mount(folder: string, bytes: Uint8Array): void {
    const entries = zipEntries(bytes).filter(({ path }) => !NOT_A_FILE.test(path));
    const total = entries.reduce((sum, { size }) => sum + size, 0);
    checkLimit('unpackedBytes', total, "the size of the archive's contents");
    for (const entry of entries) {
      const path = folder + tidy(entry.path);
      // A file that was added again replaces the first. Names that are not UTF-8 only read alike, so both are listed.
      if (!this.entries.has(path) || path.includes('\ufffd')) this.paths.push(path);
      this.entries.set(path, entry);
      this.byLooseName.set(looseName(path), entry);
    }
  }

  has(path: string): boolean {
    return this.find(path) !== undefined;
  }

  /** In bytes, unpacked. */
  sizeOf(path: string): number {
    return this.need(path).size;
  }

  /** Whether a file is in the archive as it is, without compression. */
  isStored(path: string): boolean {
    return !Array.isArray(this.need(path).contents());
  }

  async read(path: string): Promise<Uint8Array> {
    return this.unpacker.read(this.need(path));
  }

  /** A file in pieces of up to a megabyte, so that it is never in memory whole. */
  stream(path: string): AsyncIterable<Uint8Array> {
    return this.unpacker.stream(this.need(path));
  }

  /** The side files of the model at `path`. They all come from the archive. */
  filesBeside(path: string): SideFiles {
    return listedFiles(this.paths, path, (found) => this.read(found), 'it is not in the archive', this.unpacker.budget);
  }

  private find(path: string): ZipEntry | undefined {
    return this.entries.get(tidy(path)) ?? this.byLooseName.get(looseName(tidy(path)));
  }

  private need(path: string): ZipEntry {
    const entry = this.find(path);
    if (!entry) throw new NinuaError('FILE_NOT_FOUND', 'it is not in the archive');
    return entry;
  }
}
