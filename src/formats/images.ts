import { located, NinuaError } from '../errors.js';
import type { Effort } from '../image/codecs/decoding-effort.js';
import { codecFor, readImageHeader } from '../image/codecs/image-formats.js';
import { decodeTask, type EncodedImage } from '../image/decode-task.js';
import { checkImageSize, type Size } from '../image/size.js';
import { allocateTexels } from '../image/texels.js';
import { tally } from '../limits.js';
import { Block, withScope } from '../runtime/block.js';
import { runTask } from '../runtime/pool.js';
import { imageOf } from '../scene/nodes/materials/image.js';
import type { Texture } from '../scene/nodes/materials/texture.js';
import { type LoadContext, quoted } from './load-context.js';

/** An image that some textures are waiting for. */
export interface ImageRequest {
  /** Names it in warnings. */
  readonly name: string;
  readonly textures: readonly Texture[];
  read(): Promise<Uint8Array>;
}

interface ImageFile extends Size, Effort {
  readonly request: ImageRequest;
  readonly bytes: Uint8Array;
}

/** Enough to keep all threads busy, while few files are open or in the heap at once. */
const IMAGES_PER_THREAD = 16;
/** The same for any number of threads, so that the budget sees the same order. */
const READ_TOGETHER = 32;
/** RGBA, and a third as much again for the smaller levels. */
const BYTES_PER_PIXEL = 16 / 3;

const labelOf = ({ name }: ImageRequest): string => `texture ${quoted(name)}`;

/** Decodes images on all threads, and gives each to its textures. One that is missing or broken is a warning. */
export async function loadImages(requests: readonly ImageRequest[], context: LoadContext): Promise<void> {
  if (requests.length === 0) return;
  const [step, total] = [IMAGES_PER_THREAD * context.threads, requests.length];
  const files = await readAll(requests, context);
  const threads = payFor(files, context);
  // The slowest first, so that no thread is left with a long one at the end.
  files.sort((a, b) => b.bytes.length - a.bytes.length);
  while (files.length > 0) {
    const [done, some] = [total - files.length, files.splice(0, step)];
    const pixels = some.reduce((sum, { width, height }) => sum + width * height, 0);
    await context.checkpoint({ stage: 'textures', done, total }, Math.ceil(pixels * BYTES_PER_PIXEL));
    await decode(some, { ...context, threads });
  }
  await context.checkpoint({ stage: 'textures', done: total, total });
}

/** Every header is checked against the limits before any image is decoded. */
async function readAll(requests: readonly ImageRequest[], context: LoadContext): Promise<ImageFile[]> {
  const addPixels = tally('imagePixels', "the number of pixels in the model's textures");
  const addBytes = tally('fileBytes', "the size of the model's image files");
  const files: ImageFile[] = [];
  context.budget.spend('images', requests.length);
  for (let first = 0; first < requests.length; first += READ_TOGETHER) {
    const some = requests.slice(first, first + READ_TOGETHER);
    const outcomes = await Promise.allSettled(some.map((request) => request.read()));
    context.signal?.throwIfAborted();
    outcomes.forEach((outcome, index) => {
      const request = some[index];
      try {
        if (outcome.status === 'rejected') throw outcome.reason;
        const header = readImageHeader(outcome.value);
        const { width, height } = header;
        checkImageSize(width, height);
        addPixels(width * height, 'this one');
        addBytes(outcome.value.length, 'this one');
        context.budget.spend('image bytes', outcome.value.length);
        files.push({ request, bytes: outcome.value, ...header });
      } catch (error) {
        if (!(error instanceof NinuaError) || error.code === 'LIMIT_EXCEEDED') throw located(error, labelOf(request));
        context.warn(`${labelOf(request)}: ${error.message}`);
      }
    });
  }
  return files;
}

/** Returns how many threads the budget has room for, since each holds one decoded image apart from the heap. */
function payFor(files: readonly ImageFile[], { budget, threads }: LoadContext): number {
  let largest = 1;
  for (const { width, height, work, copies, setUp = 0 } of files) {
    budget.spend('texels', width * height);
    budget.spend('decoding', width * height * work + setUp);
    largest = Math.max(largest, width * height * copies);
  }
  budget.expect('decoded texels', largest);
  return Math.min(threads, Math.floor(budget.affordable('decoded texels') / largest));
}

function decode(files: readonly ImageFile[], context: LoadContext): Promise<void> {
  return withScope(async (scope) => {
    const blocks = files.map((file) => scope.own(allocateTexels(file).block));
    const images = files.map(({ bytes, width, height }, index): EncodedImage => {
      const source = scope.own(Block.from(bytes)).address;
      return { width, height, source, length: bytes.length, texels: blocks[index].address };
    });
    const outcomes = await runTask(decodeTask, images, images.length, context.threads, context.signal);
    files.forEach(({ request, bytes, width, height }, index) => {
      const { decoded, problem } = outcomes[index];
      if (problem) context.warn(`${labelOf(request)}: ${problem}`);
      if (!decoded) return;
      const image = imageOf(context.staging, { width, height, block: blocks[index].share() }, request.name);
      const isLinear = codecFor(bytes).isLinear?.(bytes);
      for (const texture of request.textures) {
        texture.image = image;
        if (isLinear && texture.type === 'auto') texture.type = 'data';
      }
    });
  });
}
