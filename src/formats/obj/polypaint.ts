import type { NumberList } from '../number-list.js';
import { Byte, keywordOf, type TextScanner } from '../text-scanner.js';

const MRGB = keywordOf('mrgb');

/** ZBrush writes vertex colours as comments, after the vertices: `#MRGB`, then a mask and a colour in hex for each. */
export class Polypaint {
  /** By the number of vertices that came before them, of which they are the last. */
  private readonly blocks = new Map<number, string[]>();

  /** The scanner is on the first sign of a comment. */
  read(text: TextScanner, vertices: number): void {
    text.at++;
    if (text.peek() !== Byte.capitalM || !text.take(MRGB)) return;
    const digits = text.word();
    if (digits.length % 8 !== 0 || /[^\da-f]/i.test(digits)) return;
    const lines = this.blocks.get(vertices) ?? [];
    lines.push(digits);
    this.blocks.set(vertices, lines);
  }

  /** Adds sRGB colours from 0 to 1, three numbers to a vertex, and NaN for a vertex that has none. */
  addTo(colors: NumberList<Float64Array>): void {
    for (const [vertices, lines] of this.blocks) {
      const first = vertices - lines.reduce((sum, { length }) => sum + length / 8, 0);
      if (first * 3 < colors.length) continue;
      colors.padTo(first * 3, Number.NaN);
      for (const line of lines) {
        for (let at = 0; at < line.length; at += 8) {
          const color = Number.parseInt(line.slice(at + 2, at + 8), 16);
          for (let shift = 16; shift >= 0; shift -= 8) colors.push(((color >> shift) & 255) / 255);
        }
      }
    }
  }
}
