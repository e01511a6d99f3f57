import { callback, flag, oneOf, orNull, positive } from '../checks.js';
import { checkAgainst, type OptionTable, subset } from '../frame/option-table.js';
import { PICTURE_OPTIONS, type PictureOptions } from '../frame/picture-options.js';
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

const VIEW_OPTIONS = {
  ...PICTURE_OPTIONS,
  pixelRatio: { check: orNull(positive) },
  lowerResolution: { check: oneOf('camera', 'change', 'never') },
  statistics: { check: flag },
  draw: { check: orNull(callback<NonNullable<ViewOptions['draw']>>) },
  refine: { check: orNull(callback<Refine>) },
} as const satisfies OptionTable<ViewOptions>;

/** An option given as undefined goes back to its default. */
export function mergeOptions(old: ViewOptions, changes: ViewOptions): ViewOptions {
  checkAgainst(changes, VIEW_OPTIONS);
  return Object.freeze(checkAgainst({ ...old, ...changes }, VIEW_OPTIONS));
}

export function pictureOptionsOf(options: ViewOptions): PictureOptions {
  return subset(options, PICTURE_OPTIONS);
}
