import { flatten } from '../compositing.js';
import { type AnimationWriter, frameDuration } from './animation.js';
import { reduceColors } from './palette.js';

/** A looping GIF. What is transparent lies over white. */
export async function createGif(framesPerSecond: number): Promise<AnimationWriter> {
  const { GIFEncoder } = await import('gifenc');
  const encoder = GIFEncoder();
  let count = 0;
  return {
    add(frame) {
      const { palette, indices } = reduceColors(flatten(frame, [255, 255, 255, 255]));
      encoder.writeFrame(indices, frame.width, frame.height, {
        palette,
        delay: frameDuration(count, framesPerSecond, 10),
      });
      count++;
    },
    finish() {
      encoder.finish();
      return encoder.bytes();
    },
  };
}
