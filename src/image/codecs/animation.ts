import type { Bitmap } from '../size.js';

/** A looping animation, built one frame at a time so that only the compressed frames are kept. */
export interface AnimationWriter {
  add(frame: Bitmap): void | Promise<void>;
  finish(): Uint8Array<ArrayBuffer>;
}

/** In milliseconds, for a format that counts in steps of `tick` of them. Rounding the running time keeps the total right. */
export function frameDuration(frame: number, framesPerSecond: number, tick: number): number {
  const startOf = (number: number): number => Math.round(((1000 / tick) * number) / framesPerSecond) * tick;
  return startOf(frame + 1) - startOf(frame);
}
