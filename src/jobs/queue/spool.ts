/** A list of paths in a temporary file, so that it can be read again without being held in memory. */
import { randomUUID } from 'node:crypto';
import { type FileHandle, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { unwritable } from '../../runtime/file-system.js';

export class Spool {
  /** Where each chunk lies in the file, and how many paths it has. */
  private readonly chunks: { position: number; length: number; count: number }[] = [];
  private size = 0;

  private constructor(private readonly file: FileHandle) {}

  /** The file loses its name at once, so nothing is left however the program ends. */
  static async open(): Promise<Spool> {
    const path = join(tmpdir(), `ninua-${randomUUID()}`);
    const file = await open(path, 'wx+', 0o600).catch((cause) => Promise.reject(unwritable(path, cause)));
    await rm(path);
    return new Spool(file);
  }

  async add(paths: readonly string[]): Promise<void> {
    const bytes = Buffer.from(JSON.stringify(paths));
    await this.file.appendFile(bytes).catch((cause) => Promise.reject(unwritable('a temporary file', cause)));
    this.chunks.push({ position: this.size, length: bytes.length, count: paths.length });
    this.size += bytes.length;
  }

  async *from(first: number): AsyncGenerator<string> {
    let before = 0;
    for (const { position, length, count } of this.chunks) {
      if (before + count > first) {
        const { buffer } = await this.file.read(Buffer.alloc(length), 0, length, position);
        yield* JSON.parse(buffer.toString()).slice(Math.max(0, first - before));
      }
      before += count;
    }
  }

  close(): Promise<void> {
    return this.file.close();
  }
}
