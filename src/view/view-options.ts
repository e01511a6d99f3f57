import { type Check, callback, checkOptions, flag, oneOf, orNull, positive } from '../checks.js';
import { PICTURE_CHECKS, type PictureOptions } from '../frame/picture-options.js';
import type { Framebuffer } from '../image/framebuffer.js';

/** Improves a still picture for as long as it likes. `show` puts the frame on the canvas; `signal` aborts at the next change. */
export type Refine = (frame: Framebuffer, job: { signal: AbortSignal; show(): void }) => Promise<unknown>;

export interface ViewOptions extends PictureOptions {
  /** Pixels to a CSS pixel. The default, null, follows the screen. */
  pixelRatio?: number | null;
  /** When frames may be coarser, to keep to thirty a second: while the `'camera'` moves, on any `'change'`, or `'never'`. */
  lowerResolution?: 'camera' | 'change' | 'never';
  /** Shows triangles, frame time and memory over the canvas. */
  statistics?: boolean;
  /** Fills each frame, in place of `render`. */
  draw?: ((frame: Framebuffer, options: PictureOptions) => Promise<unknown>) | null;
  /** Runs once the view is still and sharp, as a path tracer would. */
  refine?: Refine | null;
}

const CHECKS = {
  ...PICTURE_CHECKS,
  pixelRatio: orNull(positive),
  lowerResolution: oneOf('camera', 'change', 'never'),
  statistics: flag,
  draw: orNull(callback as Check<ViewOptions['draw']>),
  refine: orNull(callback as Check<Refine>),
};

/** An option given as undefined goes back to its default. */
export function mergeOptions(old: ViewOptions, changes: ViewOptions): ViewOptions {
  checkOptions(changes, CHECKS);
  return Object.freeze(checkOptions({ ...old, ...changes }, CHECKS));
}

export function pictureOptionsOf(options: ViewOptions): PictureOptions {
  return Object.fromEntries(Object.entries(options).filter(([name]) => name in PICTURE_CHECKS));
}
