import { messageOf } from '../errors.js';
import { heapArray } from '../runtime/heap.js';
import { addMemoryPressure } from '../runtime/memory-pressure.js';
import type { Task } from '../runtime/task.js';
import type { Size } from './size.js';
import { writeTexels } from './write-texels.js';

export interface EncodedImage extends Size {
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
const WRONG_SIZE = 'its size differs from its header';

/** Whether a decoder on this thread has grown to hold all of one. */
let heldLargeImage = false;

/** One bad image does not fail the others. */
export const decodeTask: Task<readonly EncodedImage[], DecodeOutcome> = {
  name: 'decode',
  // Decoders are held weakly, and are now idle.
  finish() {
    if (heldLargeImage) setTimeout(addMemoryPressure);
    heldLargeImage = false;
  },
  async run(images, item) {
    const { source, length, texels, width, height } = images[item];
    const bytes = heapArray(Uint8Array, source, length).slice();
    // A worker that only draws never loads the codecs.
    const codec = (await import('./codecs/image-formats.js')).codecFor(bytes);
    const decode = await codec.load(bytes);
    let problem: string | undefined;
    let rowsLeft = height;
    try {
      decode(bytes, {
        take(band, top) {
          rowsLeft -= band.height;
          if (band.width !== width || rowsLeft < 0 || band.pixels.length !== width * band.height * 4)
            throw new Error(WRONG_SIZE);
          heldLargeImage ||= width * band.height >= LARGE_IMAGE;
          writeTexels(texels, band, top, height);
        },
        warn(text) {
          problem = `the ${codec.name} image is damaged (${text})`;
        },
      });
      if (rowsLeft > 0) throw new Error(WRONG_SIZE);
      return { decoded: true, problem };
    } catch (error) {
      return { decoded: false, problem: `the ${codec.name} image cannot be decoded (${messageOf(error)})` };
    }
  },
};
