import { Byte, POWERS_OF_TEN, TextScanner } from './text-scanner.js';

const isDigit = (byte: number): boolean => (byte - Byte.zero) >>> 0 < 10;

/** For text in which punctuation follows a number or a name with no space, so that a comma is never a decimal mark. */
export class TokenScanner extends TextScanner {
  /** Passes over `byte` if it is at the cursor. */
  takeByte(byte: number): boolean {
    const isThere = this.bytes[this.at] === byte;
    if (isThere) this.at++;
    return isThere;
  }

  /** The text from the cursor for as long as its bytes are marked in `allowed`, which `byteSet` makes. */
  span(allowed: Uint8Array): string {
    const { bytes, at: start } = this;
    let at = start;
    while (at < bytes.length && allowed[bytes[at]] === 1) at++;
    this.at = at;
    return this.textFrom(start);
  }

  /** The number at the cursor, as C writes one. If there is none, it is NaN and the cursor stays. */
  literal(): number {
    const { bytes, at: start } = this;
    const end = bytes.length;
    const sign = this.peek();
    const first = sign === Byte.minus || sign === Byte.plus ? start + 1 : start;
    let at = first;
    let value = 0;
    let point = -1;
    for (; at < end; at++) {
      const byte = bytes[at];
      if (isDigit(byte)) value = value * 10 + (byte - Byte.zero);
      else if (byte === Byte.dot && point < 0) point = at;
      else break;
    }
    if (at - first === Number(point >= 0)) return Number.NaN;
    let power = point < 0 ? 0 : point + 1 - at;
    if (at + 1 < end && (bytes[at] | Byte.space) === Byte.e) {
      const direction = bytes[at + 1];
      const digits = at + (direction === Byte.minus || direction === Byte.plus ? 2 : 1);
      let exponent = 0;
      for (let next = digits; isDigit(bytes[next]); at = ++next) exponent = exponent * 10 + (bytes[next] - Byte.zero);
      power += direction === Byte.minus ? -exponent : exponent;
    }
    this.at = at;
    if (!(power >= -22 && power <= 22)) return Number(this.textFrom(start));
    const size = power < 0 ? value / POWERS_OF_TEN[-power] : value * POWERS_OF_TEN[power];
    return sign === Byte.minus ? -size : size;
  }
}

/** Marks the bytes that, as characters, match. */
export function byteSet(pattern: RegExp): Uint8Array {
  return new Uint8Array(256).map((_, byte) => Number(pattern.test(String.fromCharCode(byte))));
}
