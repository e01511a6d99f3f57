/** Gathers one view's lines and texts, keeps the texts clear of the part and of each other, and paints them. */
import { over, wordsOf } from '../../image/compositing.js';
import { Framebuffer } from '../../image/framebuffer.js';
import type { Size } from '../../image/size.js';
import { type Contour, strokeOutline } from '../../image/smooth-paths.js';
import { textContours, textSize } from '../../image/text/text.js';
import { sinCos } from '../../math/elementary.js';
import type { Vector2 } from '../../math/vector.js';

export const moved = ([x, y]: Vector2, [dx, dy]: Vector2, by: number): Vector2 => [x + dx * by, y + dy * by];
export const dot2 = (a: Vector2, b: Vector2): number => a[0] * b[0] + a[1] * b[1];
export const length2 = (a: Vector2): number => Math.sqrt(dot2(a, a));

/** How marks stand out from what is behind them. */
export interface Palette {
  readonly ink: string;
  readonly axes: readonly string[];
  /** Puts white round each mark, for when the background is not known. */
  readonly halo?: boolean;
}

/** A text takes up a row of these. */
interface Disc {
  readonly centre: Vector2;
  readonly radius: number;
}

interface TextLook {
  readonly size?: number;
  readonly rotation?: number;
  readonly color?: string;
}

export class Marks {
  private readonly lineWidth: number;
  private readonly shapes: { contours: Contour[]; color: string }[] = [];
  /** The room around each mark. */
  private readonly halos: Contour[] = [];
  private readonly taken: Disc[] = [];

  /** `em` is the size of text, by which all else is measured. `mask` is not 0 where the part shows. */
  constructor(
    readonly size: Size,
    readonly em: number,
    readonly palette: Palette,
    private readonly mask: Uint8Array,
  ) {
    this.lineWidth = Math.max(1, Math.round(em / 16));
  }

  /** Whether the part is within a pixel of this one. */
  touchesPart(x: number, y: number): boolean {
    const { width, height } = this.size;
    for (let row = Math.max(0, Math.floor(y) - 1); row <= Math.min(height - 1, y + 1); row++)
      for (let column = Math.max(0, Math.floor(x) - 1); column <= Math.min(width - 1, x + 1); column++)
        if (this.mask[row * width + column]) return true;
    return false;
  }

  line(from: Vector2, to: Vector2, color = this.palette.ink): void {
    const width = this.lineWidth;
    // Level and upright lines are moved onto whole pixels, to be sharp.
    const sharp = (point: Vector2): number[] =>
      point.map((value, axis) =>
        Math.abs(from[axis] - to[axis]) < 0.01 ? Math.round(from[axis] - width / 2) + width / 2 : value,
      );
    const line = [[...sharp(from), ...sharp(to)]];
    this.shapes.push({ contours: strokeOutline(line, width), color });
    this.halos.push(...strokeOutline(line, width + 2));
  }

  /** `direction` has a length of 1. */
  arrowhead(tip: Vector2, direction: Vector2, length: number, color = this.palette.ink): void {
    const [base, across]: Vector2[] = [moved(tip, direction, -length), [-direction[1], direction[0]]];
    const corners = [...tip, ...moved(base, across, length / 4), ...moved(base, across, -length / 4)];
    this.shapes.push({ contours: [corners], color });
    this.halos.push(...strokeOutline([[...corners, ...tip]], 2));
  }

  /** Centres a text on the first of `places` where it is free. With none, it is left out. */
  text(
    words: string,
    places: readonly Vector2[],
    { size: wanted = this.em, rotation = 0, color }: TextLook = {},
  ): void {
    const [{ width, height }, [sin, cos]] = [this.size, sinCos(rotation)];
    const natural = textSize(words, { size: wanted }).width;
    const shrink = Math.min(1, ((Math.abs(sin) > 0.7 ? height : width) - this.em) / natural);
    if (!(shrink > 0)) return;
    const [size, radius] = [wanted * shrink, wanted * shrink * 0.45];
    const reach = Math.max(0, (natural * shrink) / 2 - radius / 2);
    const steps = Math.ceil(reach / radius);
    for (const place of places) {
      // It slides in from the picture's sides.
      const [x, y] = [cos, sin].map((along, axis) => {
        const room = Math.abs(along) * reach + radius + 1;
        return Math.min(Math.max(place[axis], room), [width, height][axis] - room);
      });
      const discs = Array.from({ length: 2 * steps + 1 }, (_, step) => ({
        centre: moved([x, y], [cos, sin], (reach * (step - steps)) / (steps || 1)),
        radius,
      }));
      if (!discs.every((disc) => this.isFree(disc))) continue;
      this.taken.push(...discs);
      this.halos.push(...strokeOutline([[...discs[0].centre, ...discs[2 * steps].centre]], 1.25 * size));
      // A baseline on a whole pixel is sharper.
      const baseline = rotation === 0 ? Math.round(y + 0.36 * size) : y;
      const style = { size, rotation, align: 'center', baseline: rotation === 0 ? 'alphabetic' : 'middle' } as const;
      this.shapes.push({ contours: textContours(words, x, baseline, style), color: color ?? this.palette.ink });
      return;
    }
  }

  /** `floor` has the lines of a grid, which gives way to all other marks. */
  paint(frame: Framebuffer, floor: readonly Contour[]): void {
    const [words, layer] = [wordsOf(frame), new Framebuffer(frame.width, frame.height)];
    const [marks, clear] = [wordsOf(layer), [0, 0, 0, 0]];
    const layOn = (): void => {
      for (let at = 0; at < marks.length; at++)
        if (marks[at] !== 0 && !this.mask[at]) words[at] = over(marks[at], words[at]);
    };
    const smoothly = { antialias: true };
    if (floor.length > 0) {
      layer.reset(clear).color = [128, 128, 128, 150];
      layer.fillContours(strokeOutline(floor, this.lineWidth), smoothly);
      for (let at = 0; at < marks.length; at++)
        if (marks[at] !== 0 && this.touchesPart(at % frame.width, Math.floor(at / frame.width))) marks[at] = 0;
      layer.color = 'white';
      layer.fillContours(this.halos, {});
      for (let at = 0; at < marks.length; at++) if (marks[at] === -1) marks[at] = 0;
      layOn();
    }
    layer.reset(clear).color = 'white';
    if (this.palette.halo) layer.fillContours(this.halos, smoothly);
    for (const { contours, color } of this.shapes) {
      layer.color = color;
      layer.fillContours(contours, smoothly);
    }
    layOn();
  }

  private isFree({ centre, radius }: Disc): boolean {
    if (this.taken.some((other) => length2(moved(centre, other.centre, -1)) < radius + other.radius)) return false;
    const offsets = [-0.7 * radius, 0, 0.7 * radius];
    return !offsets.some((x) => offsets.some((y) => this.touchesPart(centre[0] + x, centre[1] + y)));
  }
}
