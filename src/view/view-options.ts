import { callback, flag, oneOf, orNull, positive } from '../checks.js';
import { checkAgainst, type OptionTable, subset } from '../frame/option-table.js';
import { PICTURE_OPTIONS, type PictureOptions, type SHARED_PICTURE_OPTIONS } from '../frame/picture-options.js';
import type { Framebuffer } from '../image/framebuffer.js';
import { nodeList, type Object3D } from '../scene/nodes/object-3d.js';

/**
 * Improves a still picture for as long as it likes. `show` puts the frame on the canvas, `signal` aborts at the next
 * change, and `options` are those of the view that `trace` takes too.
 */
export type Refine = (
  frame: Framebuffer,
  job: { signal: AbortSignal; show(): void; options: Pick<PictureOptions, keyof typeof SHARED_PICTURE_OPTIONS> },
) => Promise<unknown>;

export interface ViewOptions extends PictureOptions {
  /** Pixels to a CSS pixel. The default, null, follows the screen. */
  pixelRatio?: number | null;
  /** When frames may be coarser, to keep to thirty a second: while the `'camera'` moves, on any `'change'`, or `'never'`. */
  lowerResolution?: 'camera' | 'change' | 'never';
  /** Shows triangles, frame time and memory over the canvas. */
  statistics?: boolean;
  /** With `'cooperative'`, the default, the wheel and a finger scroll the page until the user has clicked or tapped the view. */
  gestures?: 'cooperative' | 'greedy';
  /** The meshes, or groups of them, that pointer events can hit. The default, null, is all that the camera sees. */
  pickable?: readonly Object3D[] | null;
  /** Fills each frame, in place of `render`. */
  draw?: ((frame: Framebuffer, options: PictureOptions) => Promise<unknown>) | null;
  /** Runs once the view is still and sharp, as a path tracer would. */
  refine?: Refine | null;
}

/** Changing one of these needs no new picture. */
export const OPTIONS_BESIDE_PICTURE = {
  lowerResolution: { check: oneOf('camera', 'change', 'never') },
  statistics: { check: flag },
  gestures: { check: oneOf('cooperative', 'greedy') },
  pickable: { check: orNull(nodeList) },
} as const;

const VIEW_OPTIONS = {
  ...PICTURE_OPTIONS,
  ...OPTIONS_BESIDE_PICTURE,
  pixelRatio: { check: orNull(positive) },
  draw: { check: orNull(callback<NonNullable<ViewOptions['draw']>>) },
  refine: { check: orNull(callback<Refine>) },
} as const satisfies OptionTable<ViewOptions>;

/** An option given as undefined goes back to its default. */
export function mergeOptions(old: ViewOptions, changes: ViewOptions): ViewOptions {
  checkAgainst(changes, VIEW_OPTIONS);
  const pickable = old.pickable?.filter((node) => !node.destroyed);
  return Object.freeze(checkAgainst({ ...old, pickable, ...changes }, VIEW_OPTIONS));
}

export function pictureOptionsOf(options: ViewOptions): PictureOptions {
  return subset(options, PICTURE_OPTIONS);
}
