import type { Budget } from '../budget.js';
import { NinuaError, withoutSecrets } from '../errors.js';
import type { Node } from '../scene/nodes/node.js';
import type { Archive } from './archives/archive.js';
import type { SideFiles } from './files/side-files.js';
import type { ModelOptions } from './model-options.js';

/** How far a job has got within one of its stages. */
export interface Progress {
  readonly stage: 'read' | 'parse' | 'materials' | 'textures' | 'build' | 'render' | 'trace' | 'encode' | 'write';
  readonly done: number;
  readonly total: number;
}

/**
 * Reports progress, lets the event loop run if it is due, and throws if the job was aborted. A job that takes turns
 * waits here until the heap has room for the `bytes` that it is about to allocate.
 */
export type Checkpoint = (progress: Progress, bytes?: number) => Promise<void>;

/** What a format's reader works with. */
export interface LoadContext {
  /** The model's own, without its folder. Empty if it has none. */
  readonly fileName: string;
  readonly files: SideFiles;
  /** The file itself, if its format is a zip archive. */
  readonly archive?: Archive;
  /** Owns materials, images and arrays until meshes do. What nothing else owns in the end is freed with it. */
  readonly staging: Node;
  /**
   * Counts nodes, arrays, clips, images, XML and meshes by itself. A reader adds what it unpacks, before it does, and
   * any other work that a file can ask for many times over.
   */
  readonly budget: Budget;
  readonly threads: number;
  readonly choices?: Pick<ModelOptions, 'entry' | 'scene' | 'variant' | 'occtUrl'> & {
    /** The longer side of the picture that it is loaded for, if that is known. */
    readonly pictureSide?: number;
  };
  /** Notes a problem that the model can be shown in spite of. */
  warn(message: string): void;
  readonly signal?: AbortSignal | undefined;
  readonly checkpoint: Checkpoint;
}

/** Bytes of text that take a few milliseconds to read. */
export const TEXT_SLICE = 1 << 20;

/** Works from 0 up to `total` with a checkpoint every `step` or so. `work` returns how far it got. */
export async function inSlices(
  context: LoadContext,
  total: number,
  step: number,
  work: (from: number, to: number) => number,
): Promise<void> {
  for (let done = 0; done < total; ) {
    done = work(done, Math.min(total, done + step));
    await context.checkpoint({ stage: 'parse', done, total });
  }
}

export function invalidFile(problem: string): NinuaError {
  return new NinuaError('INVALID_FILE', problem);
}

/** A name from a file, made safe and short enough for a one-line message. */
export function quoted(name: string): string {
  // A relative address may have a query too.
  const shown = withoutSecrets(name.slice(0, 4096)).replace(/\?[\w%.-]+=.*/s, '');
  return JSON.stringify(shown.length > 200 ? `${shown.slice(0, 200)}…` : shown);
}

/** Undoes percent-encoding. Exporters often leave a lone percent sign as it is, and so does this. */
export function decodeUri(uri: string): string {
  return uri.replace(/(?:%[0-9a-f]{2})+/gi, (escapes) =>
    new TextDecoder().decode(Uint8Array.from(escapes.slice(1).split('%'), (hex) => Number.parseInt(hex, 16))),
  );
}
