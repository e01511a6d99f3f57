import { finite, oneOf } from '../checks.js';
import { byteColor, packRgba, type Rgba, unpackRgba } from '../math/color.js';
import { over, tint, wordsOf } from './compositing.js';
import { type EncodeOptions, encodeImage, type ImageFormat } from './encode.js';
import { traceLine } from './line.js';
import { type FillRule, PolygonFiller } from './polygon.js';
import { checkPictureSize } from './size.js';

/** sRGB bytes, with or without alpha, or a CSS string. */
export type DrawColor = ArrayLike<number> | string;

const WHITE: Rgba = [255, 255, 255, 255];
/** Below this length, a loop is quicker than a call to `fill`. */
const SHORT_SPAN = 24;
const fillRule = oneOf('nonzero', 'evenodd');
const filler = new PolygonFiller();

/**
 * A picture to render into and draw on. It starts white, and needs no disposing.
 * Pixel `(x, y)` is the square from there to `(x + 1, y + 1)`, and everything drawn is clipped to the picture.
 *
 * @example
 * const frame = new Framebuffer(200, 100);
 * frame.color = 'tomato';
 * frame.moveTo(10, 90).lineTo(100, 10).lineTo(190, 90).fill();
 * await writeFile('triangle.png', await frame.encode('png'));
 */
export class Framebuffer {
  /** True puts the origin of drawing coordinates at the bottom left. `pixels` is top row first either way. */
  flipped = false;
  private bitmap!: { width: number; height: number; pixels: Uint8ClampedArray<ArrayBuffer> };
  private words!: Int32Array;
  private ink = packRgba([0, 0, 0, 255]) | 0;
  /** The path's x and y coordinates, and where in them each contour starts. */
  private readonly points: number[] = [];
  private readonly contours: number[] = [];
  private pointsUsed = 0;
  private contoursUsed = 0;

  constructor(width: number, height: number) {
    this.resize(width, height);
  }

  get width(): number {
    return this.bitmap.width;
  }
  get height(): number {
    return this.bitmap.height;
  }
  /** RGBA bytes, top row first, straight alpha: what `new ImageData(pixels, width)` takes. */
  get pixels(): Uint8ClampedArray<ArrayBuffer> {
    return this.bitmap.pixels;
  }

  /** The drawing colour, black at first. `stroke` and `fill` lay a translucent one over what is there. */
  get color(): Rgba {
    return unpackRgba(this.ink);
  }
  set color(value: DrawColor) {
    this.ink = pack(value);
  }

  /** Gives it new, white pixels. */
  resize(width: number, height: number): this {
    checkPictureSize(width, height);
    this.bitmap = { width, height, pixels: new Uint8ClampedArray(width * height * 4) };
    this.words = wordsOf(this.bitmap);
    return this.reset();
  }

  /** Sets every pixel. */
  reset(color: DrawColor = WHITE): this {
    this.words.fill(pack(color));
    return this;
  }

  /** Replaces one pixel, alpha included. */
  setPixel(x: number, y: number, color?: DrawColor): this {
    const [index, word] = [this.indexOf(x, y), color === undefined ? this.ink : pack(color)];
    if (index >= 0) this.words[index] = word;
    return this;
  }

  /** Outside the picture it is transparent black, as on a canvas. */
  getPixel(x: number, y: number): Rgba {
    const index = this.indexOf(x, y);
    return unpackRgba(index < 0 ? 0 : this.words[index]);
  }

  /** Three bytes to a pixel, top row first, with alpha left out. */
  toRGB(): Uint8Array<ArrayBuffer> {
    const { pixels } = this;
    const rgb = new Uint8Array((pixels.length / 4) * 3);
    for (let from = 0, to = 0; from < pixels.length; from += 4, to += 3) {
      rgb[to] = pixels[from];
      rgb[to + 1] = pixels[from + 1];
      rgb[to + 2] = pixels[from + 2];
    }
    return rgb;
  }

  /** Starts another contour of the path. */
  moveTo(x: number, y: number): this {
    this.lineTo(x, y);
    if (this.pointsUsed > 2) this.contours[this.contoursUsed++] = this.pointsUsed - 2;
    return this;
  }

  /** On an empty path, this is `moveTo`. */
  lineTo(x: number, y: number): this {
    this.points[this.pointsUsed] = finite(x, 'x');
    this.points[this.pointsUsed + 1] = finite(y, 'y');
    if (this.pointsUsed === 0) this.contours[this.contoursUsed++] = 0;
    this.pointsUsed += 2;
    return this;
  }

  /** Joins the contour's end to its start, where the next contour then begins. */
  closePath(): this {
    const start = this.contours[this.contoursUsed - 1];
    if (this.pointsUsed === 0 || this.pointsUsed - start === 2) return this;
    const [x, y] = [this.points[start], this.points[start + 1]];
    return this.lineTo(x, y).moveTo(x, y);
  }

  /** Empties the path, which `stroke` and `fill` leave as it is. */
  clearPath(): this {
    this.pointsUsed = 0;
    this.contoursUsed = 0;
    return this;
  }

  /** Draws the path one pixel wide, from the pixel that each point is in to that of the next, both included. */
  stroke(): this {
    const { points, words, ink, width, height } = this;
    // Segments share their ends and may cross, and a translucent colour must be laid on once.
    const touched = new Set<number>();
    const plot = (index: number): void => {
      if (ink >>> 24 === 255) words[index] = ink;
      else touched.add(index);
    };
    const pixelAt = (at: number): number[] => [Math.floor(points[at]), Math.floor(points[at + 1])];
    for (let contour = 0; contour < this.contoursUsed; contour++) {
      for (let at = this.contours[contour] + 2; at < this.contourEnd(contour); at += 2) {
        traceLine(pixelAt(at - 2), pixelAt(at), [width, height], this.rowStart(0), this.flipped ? -width : width, plot);
      }
    }
    for (const index of touched) words[index] = over(ink, words[index]);
    return this;
  }

  /** Fills the pixels whose centres are inside the path, closing each contour. */
  fill(rule: FillRule = 'nonzero'): this {
    const { points } = this;
    fillRule(rule, 'the fill rule');
    filler.begin(this.pointsUsed / 2, this.height);
    for (let contour = 0; contour < this.contoursUsed; contour++) {
      const end = this.contourEnd(contour);
      for (let at = this.contours[contour], before = end - 2; at < end; before = at, at += 2) {
        filler.addEdge(points[before], points[before + 1], points[at], points[at + 1]);
      }
    }
    filler.fill(rule, this.width, this.paintSpan);
    return this;
  }

  /** The bytes of an image file. JPEG has no alpha, so it is laid over `background`, white by default. */
  encode(format: ImageFormat = 'png', options?: EncodeOptions): Promise<Uint8Array> {
    return encodeImage(this.bitmap, format, options);
  }

  private readonly paintSpan = (row: number, start: number, end: number): void => {
    const { words, ink } = this;
    const first = this.rowStart(row) + start;
    const last = first + end - start;
    if (ink >>> 24 !== 255) tint(words, first, last, ink);
    else if (end - start < SHORT_SPAN) for (let index = first; index < last; index++) words[index] = ink;
    else words.fill(ink, first, last);
  };

  private contourEnd(contour: number): number {
    return contour + 1 < this.contoursUsed ? this.contours[contour + 1] : this.pointsUsed;
  }

  private rowStart(y: number): number {
    return (this.flipped ? this.height - 1 - y : y) * this.width;
  }

  private indexOf(x: number, y: number): number {
    const [column, row] = [Math.floor(finite(x, 'x')), Math.floor(finite(y, 'y'))];
    return column >= 0 && column < this.width && row >= 0 && row < this.height ? this.rowStart(row) + column : -1;
  }
}

function pack(color: DrawColor): number {
  return packRgba(byteColor(color, 'color')) | 0;
}
