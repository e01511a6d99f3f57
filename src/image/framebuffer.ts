import { between, checkOptions, finite, flag, nonNegative, oneOf } from '../checks.js';
import { byteColor, packRgba, type Rgba, unpackRgba } from '../math/color.js';
import { over, tint, wordsOf } from './compositing.js';
import { type EncodeOptions, encodeImage, type ImageFormat } from './encode.js';
import { traceLine } from './line.js';
import { type FillRule, PolygonFiller } from './polygon.js';
import { checkPictureSize } from './size.js';
import { arcPoints, bezierPoints, type Contour, fillSmoothly, strokeOutline } from './smooth-paths.js';
import type { TextOptions, TextSize } from './text/text.js';

/** sRGB bytes, with or without alpha, a number such as `0x2194ce`, or a CSS string. */
export type DrawColor = ArrayLike<number> | string | number;

export interface FillOptions {
  /** The default is `'nonzero'`. */
  rule?: FillRule;
  /** Paints each pixel by how much of it is covered. */
  antialias?: boolean;
}

export interface StrokeOptions {
  /** In pixels. Ends and joints are round. */
  width?: number;
  /** Paints each pixel by how much of it is covered. */
  antialias?: boolean;
}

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

  /** @internal */
  get [Symbol.toStringTag](): string {
    return 'Framebuffer';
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

  /** A curve from the path's end to `x`, `y`, with one control point. */
  quadraticCurveTo(controlX: number, controlY: number, x: number, y: number): this {
    return this.curveTo([controlX, controlY, x, y]);
  }

  /** A curve from the path's end to `x`, `y`, with two control points. */
  bezierCurveTo(x1: number, y1: number, x2: number, y2: number, x: number, y: number): this {
    return this.curveTo([x1, y1, x2, y2, x, y]);
  }

  /** Adds a part of a circle, joined to the path's end. Angles are degrees from +x towards +y. */
  arc(x: number, y: number, radius: number, from = 0, to = 360): this {
    return this.linesTo(arcPoints(x, y, nonNegative(radius, 'radius'), finite(from, 'from'), finite(to, 'to')));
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

  /**
   * Draws the path. Without options it is one pixel wide, from the pixel that each point is in to that of the next,
   * both included.
   */
  stroke(options?: StrokeOptions): this {
    const style =
      options === undefined ? undefined : checkOptions(options, { width: between(0, 1e6), antialias: flag });
    if (style?.antialias || style?.width !== undefined)
      return this.fillContours(strokeOutline(this.path(), style.width ?? 1), { antialias: style.antialias ?? false });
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

  /** Fills the path, closing each contour. Without `antialias`, it takes the pixels whose centres are inside. */
  fill(rule: FillRule | FillOptions = 'nonzero'): this {
    if (typeof rule === 'object')
      return this.fillContours(this.path(), checkOptions(rule, { rule: fillRule, antialias: flag }));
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

  /**
   * Draws anti-aliased text in the colour that is set at the call. It is asynchronous because the font loads on demand.
   *
   * @example
   * await frame.fillText('Ø 12 ±0.1', 100, 40, { size: 20, align: 'center' });
   */
  async fillText(text: string, x: number, y: number, options: TextOptions = {}): Promise<void> {
    const { ink } = this;
    const { textContours, textStyle } = await import('./text/text.js');
    const contours = textContours(text, finite(x, 'x'), finite(y, 'y'), await textStyle(options), this.flipped);
    const later = this.ink;
    this.ink = ink;
    this.fillContours(contours, { antialias: true }).ink = later;
  }

  /** The room that `fillText` takes with the same options. */
  async measureText(text: string, options: TextOptions = {}): Promise<TextSize> {
    const { textSize, textStyle } = await import('./text/text.js');
    return textSize(text, await textStyle(options));
  }

  /** @internal Leaves the path alone. */
  fillContours(contours: readonly Contour[], { rule = 'nonzero', antialias }: FillOptions): this {
    const { words, ink } = this;
    if (antialias) {
      fillSmoothly(contours, rule, this, (row, start, end, coverage) => {
        const faded = (ink & 0xffffff) | (Math.round((ink >>> 24) * coverage) << 24);
        tint(words, this.rowStart(row) + start, this.rowStart(row) + end, faded);
      });
    } else {
      filler.beginWith(contours, this.height);
      filler.fill(rule, this.width, this.paintSpan);
    }
    return this;
  }

  /** The bytes of an image file. JPEG has no alpha, so it is laid over `background`, white by default. */
  encode(format: ImageFormat | 'jpg' = 'png', options?: EncodeOptions): Promise<Uint8Array<ArrayBuffer>> {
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

  private curveTo(controls: number[]): this {
    for (const value of controls) finite(value, 'each coordinate');
    if (this.pointsUsed === 0) this.lineTo(controls[0], controls[1]);
    return this.linesTo(bezierPoints([...this.points.slice(this.pointsUsed - 2, this.pointsUsed), ...controls]));
  }

  private linesTo(points: Contour): this {
    for (let at = 0; at < points.length; at += 2) this.lineTo(points[at], points[at + 1]);
    return this;
  }

  private path(): Contour[] {
    const starts = this.contours.slice(0, this.contoursUsed);
    return starts.map((start, contour) => this.points.slice(start, this.contourEnd(contour)));
  }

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
