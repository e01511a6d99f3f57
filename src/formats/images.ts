import { NinuaError } from '../errors.js';
import { imageSizeOf } from '../image/codecs/image-formats.js';
import { type DecodeJob, decodeTask } from '../image/decode-task.js';
import { checkImageSize } from '../image/size.js';
import { allocateTexels, type Texels } from '../image/texels.js';
import { Block, withHoldings } from '../runtime/block.js';
import { runTask } from '../runtime/pool.js';
import { imageOf } from '../scene/image.js';
import type { Texture } from '../scene/texture.js';
import { type LoadContext, quoted } from './load-context.js';

/** An image that some textures are waiting for. */
export interface ImageRequest {
  /** Names it in warnings. */
  readonly name: string;
  readonly textures: readonly Texture[];
  read(): Promise<Uint8Array>;
}

/** Enough to keep all threads busy, while few files are open or in memory at once. */
const IMAGES_PER_THREAD = 16;

/** Decodes images on all threads, and gives each to its textures. One that is missing or broken is a warning. */
export async function loadImages(requests: readonly ImageRequest[], context: LoadContext): Promise<void> {
  const step = IMAGES_PER_THREAD * context.threads;
  for (let done = 0; done < requests.length; done += step) {
    await context.checkpoint({ stage: 'textures', done, total: requests.length });
    await loadSome(requests.slice(done, done + step), context);
  }
  if (requests.length > 0)
    await context.checkpoint({ stage: 'textures', done: requests.length, total: requests.length });
}

function loadSome(requests: readonly ImageRequest[], context: LoadContext): Promise<void> {
  return withHoldings(async (holdings) => {
    const warn = ({ name }: ImageRequest, problem: string): void => context.warn(`texture ${quoted(name)}: ${problem}`);
    const files = await Promise.allSettled(requests.map((request) => request.read()));
    const pending: { request: ImageRequest; texels: Texels; job: DecodeJob }[] = [];
    files.forEach((file, index) => {
      const request = requests[index];
      try {
        if (file.status === 'rejected') throw file.reason;
        const size = imageSizeOf(file.value);
        checkImageSize(size.width, size.height);
        const texels = allocateTexels(size);
        holdings.own(texels.block);
        const source = holdings.own(Block.from(file.value)).address;
        pending.push({
          request,
          texels,
          job: { ...size, source, length: file.value.length, texels: texels.block.address },
        });
      } catch (error) {
        if (!(error instanceof NinuaError) || error.code === 'OUT_OF_MEMORY') throw error;
        if (error.code === 'LIMIT_EXCEEDED')
          throw new NinuaError(error.code, `texture ${quoted(request.name)}: ${error.message}`);
        warn(request, error.message);
      }
    });

    // The slowest first, so that no thread is left with a long one at the end.
    pending.sort((a, b) => b.job.length - a.job.length);
    const outcomes = await runTask(
      decodeTask,
      pending.map(({ job }) => job),
      pending.length,
      context.threads,
    );
    pending.forEach(({ request, texels }, index) => {
      const { decoded, problem } = outcomes[index];
      if (problem) warn(request, problem);
      if (!decoded) return;
      const image = imageOf(context.staging, { ...texels, block: texels.block.share() }, request.name);
      for (const texture of request.textures) texture.image = image;
    });
  });
}
