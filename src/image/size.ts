import { positiveCount } from '../checks.js';
import { checkLimit } from '../limits.js';

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** RGBA bytes with straight alpha, top row first. */
export interface Bitmap extends Size {
  readonly pixels: Uint8Array | Uint8ClampedArray;
}

export function checkImageSize(width: number, height: number): void {
  checkLimit('imageSide', positiveCount(width, 'width'), "the image's width");
  checkLimit('imageSide', positiveCount(height, 'height'), "the image's height");
  checkLimit('imagePixels', width * height, "the image's number of pixels");
}

export function checkFrames({ width, height }: Size, frames: number): void {
  checkLimit('frames', frames, 'the number of frames');
  checkLimit('outputPixels', width * height * frames, 'the number of pixels in all frames');
}

export function checkPictureSize(width: number, height: number): void {
  checkLimit('pictureSide', positiveCount(width, 'width'), "the picture's width");
  checkLimit('pictureSide', positiveCount(height, 'height'), "the picture's height");
  checkLimit('picturePixels', width * height, "the picture's number of pixels");
}
