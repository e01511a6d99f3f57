/** Crops pictures to their content. */
import { wordsOf } from '../image/compositing.js';
import type { Framebuffer } from '../image/framebuffer.js';
import type { Size } from '../image/size.js';
import { type Color, packRgba, toBytes } from '../math/color.js';
import { blankPicture, type Picture, paste } from './picture.js';

/** The pixels from `left` and `top` up to, but without, `right` and `bottom`. */
export type PixelBox = Record<'left' | 'top' | 'right' | 'bottom', number>;

export const EMPTY_BOX: PixelBox = { left: Infinity, top: Infinity, right: 0, bottom: 0 };

/** Tells a pixel, as one word, from the background. */
export function contentTest(background: Color = [0, 0, 0, 0]): (word: number) => boolean {
  const empty = packRgba(toBytes(background)) | 0;
  return (word) => word >>> 24 !== 0 && (word | 0) !== empty;
}

/** `box`, grown to hold each pixel of `frame` that is not the background. */
export function includeContent(box: PixelBox, frame: Framebuffer, background?: Color): PixelBox {
  const [words, isContent] = [wordsOf(frame), contentTest(background)];
  let { left, top, right, bottom } = box;
  for (let y = 0; y < frame.height; y++) {
    const row = words.subarray(y * frame.width, (y + 1) * frame.width);
    const first = row.findIndex(isContent);
    if (first < 0) continue;
    [left, right] = [Math.min(left, first), Math.max(right, row.findLastIndex(isContent) + 1)];
    [top, bottom] = [Math.min(top, y), Math.max(bottom, y + 1)];
  }
  return { left, top, right, bottom };
}

/** `box` with a border of `margin` percent of the picture's shorter side. Without content, it is the whole picture. */
export function withBorder(box: PixelBox, { width, height }: Size, margin: number): PixelBox {
  if (box.right === 0) return { left: 0, top: 0, right: width, bottom: height };
  const border = Math.round((Math.min(width, height) * margin) / 100);
  return {
    left: Math.max(0, box.left - border),
    top: Math.max(0, box.top - border),
    right: Math.min(width, box.right + border),
    bottom: Math.min(height, box.bottom + border),
  };
}

export function crop(picture: Picture, { left, top, right, bottom }: PixelBox): Picture {
  const cropped = blankPicture({ width: right - left, height: bottom - top });
  paste(picture, cropped, -left, -top);
  return cropped;
}
