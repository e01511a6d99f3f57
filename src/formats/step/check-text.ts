/** What is refused before Open CASCADE sees it. */
import { NinuaError } from '../../errors.js';
import { invalidFile, quoted, TEXT_SLICE } from '../load-context.js';

/** The square of a number from here up overflows, and then surfaces are subdivided without end. */
const HUGE = /[\d.][ed]\+?(?:1[5-9]\d|[2-9]\d\d|[1-9]\d{3,})(?=[,;)])/gi;
/** A point of STEP, or a line of IGES's parameters. */
const HAS_COORDINATES = /CARTESIAN_POINT|P[ \d]{7}\s*$/;
const LONGEST_LINE = 200;

export function checkText(bytes: Uint8Array): void {
  const textOf = (start: number, length: number): string =>
    new TextDecoder().decode(bytes.subarray(start, start + length));
  if (/FILE_SCHEMA\s*\(\s*\(\s*'IFC/i.test(textOf(0, 4096)))
    throw new NinuaError('UNSUPPORTED', "it is IFC, which has only STEP's syntax; convert it to glTF");
  for (let start = 0; start < bytes.length; start += TEXT_SLICE) {
    const text = textOf(start, TEXT_SLICE + LONGEST_LINE);
    for (const { index } of text.matchAll(HUGE)) {
      const before = text
        .slice(Math.max(0, index - LONGEST_LINE), index)
        .split('\n')
        .pop();
      const line = before + text.slice(index, index + LONGEST_LINE).split('\n', 1)[0];
      if (HAS_COORDINATES.test(line)) throw invalidFile(`a coordinate is too large in ${quoted(line.trim())}`);
    }
  }
}
