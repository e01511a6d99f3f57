/** A frame together with its data passes, which sheets and trimming move as one. */

import { PASS_NAMES } from '../frame/data-passes.js';
import type { Viewpoint } from '../frame/projection.js';
import { Framebuffer } from '../image/framebuffer.js';
import type { Size } from '../image/size.js';
import { type Color, toBytes } from '../math/color.js';
import type { RenderResult } from '../raster/render.js';

export interface Picture extends RenderResult {
  readonly frame: Framebuffer;
  /** The cameras that it was drawn with, each with its principal point where that is in the whole picture. */
  readonly views: Viewpoint[];
  /** The linear light of a traced picture. */
  radiance?: Float32Array;
}

type Values = Uint8ClampedArray | Uint8Array | Float32Array | Uint32Array;

export function blankPicture({ width, height }: Size, background: Color = [0, 0, 0, 0]): Picture {
  const frame = new Framebuffer(width, height);
  frame.reset(toBytes(background));
  return { frame, views: [], visible: false };
}

/** Copies what fits of `from` into `to`, with its top left corner at `left` and `top`. */
export function paste(from: Picture, to: Picture, left: number, top: number): void {
  const [source, target] = [from.frame, to.frame];
  const [start, end] = [Math.max(0, -left), Math.min(source.width, target.width - left)];
  const perPixelOf = (values: Values): number => values.length / (source.width * source.height);
  const copyRows = (values: Values, into: Values): void => {
    const perPixel = perPixelOf(values);
    for (let y = Math.max(0, -top); y < Math.min(source.height, target.height - top); y++) {
      const row = values.subarray((y * source.width + start) * perPixel, (y * source.width + end) * perPixel);
      into.set(row, ((y + top) * target.width + left + start) * perPixel);
    }
  };
  copyRows(source.pixels, target.pixels);
  for (const view of from.views) {
    const principalPoint = [view.principalPoint[0] + left, view.principalPoint[1] + top] as const;
    to.views.push({ ...view, principalPoint, width: target.width, height: target.height });
  }
  to.visible ||= from.visible;
  if (from.ids) to.ids = new Map([...(to.ids ?? []), ...from.ids]);
  for (const name of [...PASS_NAMES, 'radiance'] as const) {
    const values = from[name];
    if (!values) continue;
    const length = perPixelOf(values) * target.width * target.height;
    const joined = to[name] ?? new (values.constructor as Float32ArrayConstructor)(length);
    copyRows(values, joined);
    Object.assign(to, { [name]: joined });
  }
}
