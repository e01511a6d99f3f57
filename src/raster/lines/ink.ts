/**
 * How much of each pixel the lines cover, from the distance to the nearest. So a line has one width in every direction, and
 * is no darker where several coincide.
 */
import { over, wordsOf } from '../../image/compositing.js';
import type { Bitmap, Size } from '../../image/size.js';
import { type Color, packRgba, toBytes } from '../../math/color.js';

/** A dash and the gap after it, in line widths. */
const [DASH, GAP] = [6, 3];

export class Ink {
  isEmpty = true;
  private readonly coverage: Uint8Array;

  constructor(
    private readonly size: Size,
    private readonly antialias: boolean,
  ) {
    this.coverage = new Uint8Array(size.width * size.height);
  }

  /** A line with round ends. `strength` is out of 255. */
  line(x0: number, y0: number, x1: number, y1: number, width: number, strength: number, isDashed: boolean): void {
    const { coverage, size, antialias } = this;
    const dx = x1 - x0;
    const dy = y1 - y0;
    const overSquare = 1 / (dx * dx + dy * dy || 1);
    const reach = width / 2 + 0.5;
    // Dashes are fixed to the picture, along the nearest of four directions. So they run on from one short line into the
    // next, and lines that coincide do not fill each other's gaps.
    const alongX = Math.abs(dx) > 0.414 * Math.abs(dy) ? 1 : 0;
    const alongY = Math.abs(dy) > 0.414 * Math.abs(dx) ? (alongX && dx * dy < 0 ? -1 : 1) : 0;
    const unit = Math.max(width, 1) * (alongX && alongY ? Math.SQRT2 : 1);

    const lastRow = Math.min(size.height - 1, Math.floor(Math.max(y0, y1) + reach - 0.5));
    for (let row = Math.max(0, Math.ceil(Math.min(y0, y1) - reach - 0.5)); row <= lastRow; row++) {
      const y = row + 0.5 - y0;
      const from = dy === 0 ? 0 : dx * share((y - reach) / dy);
      const to = dy === 0 ? dx : dx * share((y + reach) / dy);
      const last = Math.min(size.width - 1, Math.floor(x0 + Math.max(from, to) + reach - 0.5));
      for (let column = Math.max(0, Math.ceil(x0 + Math.min(from, to) - reach - 0.5)); column <= last; column++) {
        const x = column + 0.5 - x0;
        const t = share((x * dx + y * dy) * overSquare);
        const distance = Math.sqrt((x - t * dx) * (x - t * dx) + (y - t * dy) * (y - t * dy));
        let covered = share(Math.min(reach - distance, width));
        if (isDashed) {
          const place = ((column + 0.5) * alongX + (row + 0.5) * alongY) / unit / (DASH + GAP);
          covered *= share((DASH / 2 - Math.abs(place - Math.round(place)) * (DASH + GAP)) * unit + 0.5);
        }
        const value = antialias ? (covered * strength + 0.5) | 0 : covered > 0.5 ? strength : 0;
        if (value <= coverage[row * size.width + column]) continue;
        coverage[row * size.width + column] = value;
        this.isEmpty = false;
      }
    }
  }

  layOver(pixels: Bitmap['pixels'], lineColor: Color): void {
    const [picture, color] = [{ ...this.size, pixels }, toBytes(lineColor)];
    const [{ coverage }, words, rgb] = [this, wordsOf(picture), packRgba(color) & 0xffffff];
    for (let at = 0; at < coverage.length; at++)
      if (coverage[at] > 0) words[at] = over(rgb | (Math.round((coverage[at] * color[3]) / 255) << 24), words[at]);
  }
}

function share(value: number): number {
  return value > 0 ? Math.min(value, 1) : 0;
}
