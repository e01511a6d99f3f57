import { messageOf } from '../errors.js';
import { heapArray } from '../runtime/heap.js';
import { collectGarbageSoon } from '../runtime/platform.js';
import type { Task } from '../runtime/task.js';
import { codecFor } from './codecs/image-formats.js';
import type { Size } from './size.js';
import { writeTexels } from './write-texels.js';

export interface DecodeJob extends Size {
  /** The file's bytes in the heap. */
  readonly source: number;
  readonly length: number;
  readonly texels: number;
}

export interface DecodeOutcome {
  readonly decoded: boolean;
  readonly problem: string | undefined;
}

const LARGE_IMAGE = 2048 * 2048;

/** One bad image does not fail the others. */
export const decodeTask: Task<readonly DecodeJob[], DecodeOutcome> = {
  name: 'decode',
  // A decoder's memory is freed only by a collection, and nothing tells the collector how much that is.
  finish(jobs) {
    if (jobs.some(({ width, height }) => width * height >= LARGE_IMAGE)) collectGarbageSoon();
  },
  async run(jobs, item) {
    const { source, length, texels, width, height } = jobs[item];
    const bytes = heapArray(Uint8Array, source, length).slice();
    const codec = codecFor(bytes);
    let problem: string | undefined;
    try {
      await codec.decode(bytes, {
        take(bitmap) {
          const fits =
            bitmap.width === width && bitmap.height === height && bitmap.pixels.length === width * height * 4;
          if (!fits) throw new Error('its size differs from its header');
          writeTexels(texels, bitmap);
        },
        warn(text) {
          problem = `the ${codec.name} image is damaged (${text})`;
        },
      });
      return { decoded: true, problem };
    } catch (error) {
      return { decoded: false, problem: `the ${codec.name} image cannot be decoded (${messageOf(error)})` };
    }
  },
};
