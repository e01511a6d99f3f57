/** Reads the marker segments of a JPEG file (ITU-T T.81, annex B). Like libjpeg, it makes what it can of a damaged one. */
import { dataViewOf, hasSignature } from '../../bytes.js';
import type { Size } from '../size.js';
import { type HuffmanCode, readCodes, typicalCodes } from './huffman.js';
import { MOST_MCU_BLOCKS } from './records.js';

export interface Component {
  readonly id: number;
  /** Its blocks in one MCU. */
  readonly across: number;
  readonly down: number;
  readonly table: number;
  /** In zigzag order, as they were defined at its first scan. */
  steps?: readonly number[];
}

export interface Scan {
  readonly parts: readonly { component: Component; dc: HuffmanCode | undefined; ac: HuffmanCode | undefined }[];
  /** The band of coefficients, in zigzag order. */
  readonly first: number;
  readonly last: number;
  readonly shift: number;
  readonly refines: boolean;
  readonly restartInterval: number;
  /** Without stuffed bytes and restart markers. */
  readonly data: Uint8Array;
  /** Where each restart interval ends in `data`. */
  readonly ends: readonly number[];
}

interface Frame extends Size {
  readonly isProgressive: boolean;
  readonly components: readonly Component[];
}

export type ColorSpace = 'grey' | 'RGB' | 'YCbCr' | 'CMYK' | 'YCCK';

export interface JpegFile extends Frame {
  readonly colorSpace: ColorSpace;
  readonly scans: readonly Scan[];
  /** What kept further scans from being read. */
  readonly damage: string | undefined;
}

const [SOF0, SOF2, DHT, DAC, SOF15, RST0, SOI] = [0xc0, 0xc2, 0xc4, 0xcc, 0xcf, 0xd0, 0xd8];
const [EOI, SOS, DQT, DRI, APP0, APP14] = [0xd9, 0xda, 0xdb, 0xdd, 0xe0, 0xee];
/** Encoders write about ten, and each takes memory for its tables. */
const MOST_SCANS = 1000;
export const CUT_SHORT = 'its data is cut short';

function expect(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new Error(fault);
}

function readFrame(marker: number, segment: Uint8Array): Frame {
  expect(marker <= SOF2, 'lossless, hierarchical and arithmetic coding are not supported');
  const [header, count] = [dataViewOf(segment), segment[5]];
  expect(segment.length >= 6 + 3 * count, 'its frame header is too short');
  expect(segment[0] === 8, `samples of ${segment[0]} bits are not supported`);
  expect([1, 3, 4].includes(count), `${count} components are not supported`);
  const components = Array.from({ length: count }, (_, index): Component => {
    const [id, sampling, table] = segment.subarray(6 + 3 * index, 9 + 3 * index);
    const [across, down] = count === 1 ? [1, 1] : [sampling >> 4, sampling & 15];
    return { id, across, down, table };
  });
  for (const axis of ['across', 'down'] as const) {
    const factors = components.map((component) => component[axis]);
    const most = Math.max(...factors);
    expect(most <= 4 && factors.every((factor) => most % factor === 0), 'its sampling factors are not supported');
  }
  return { width: header.getUint16(3), height: header.getUint16(1), isProgressive: marker === SOF2, components };
}

function readSteps(segment: Uint8Array, tables: number[][]): void {
  for (let at = 0; at < segment.length; ) {
    const [kind, start] = [segment[at], at + 1];
    const isWide = kind > 15;
    at = start + (isWide ? 128 : 64);
    expect(at <= segment.length, 'a quantisation table is too short');
    tables[kind & 15] = Array.from({ length: 64 }, (_, index) =>
      isWide ? 256 * segment[start + 2 * index] + segment[start + 2 * index + 1] : segment[start + index],
    );
  }
}

const isRestart = (marker: number): boolean => (marker & ~7) === RST0;

/** Closes up a scan's data in place, and finds the marker that ends it. */
function unstuff(bytes: Uint8Array, start: number): Pick<Scan, 'data' | 'ends'> & { next: number } {
  const ends: number[] = [];
  for (let [from, to, isKept] = [start, start, true]; ; ) {
    const found = bytes.indexOf(0xff, from);
    const at = found < 0 ? bytes.length : found;
    let after = at + 1;
    while (bytes[after] === 0xff) after++;
    const marker = bytes[after] ?? EOI;
    if (isKept) {
      const end = marker === 0 ? at + 1 : at;
      bytes.copyWithin(to, from, end);
      to += end - from;
    }
    from = after + 1;
    if (marker === 0) continue;
    if (marker >= SOF0 && !isRestart(marker))
      return { data: bytes.subarray(start, to), ends: [...ends, to - start], next: at };
    // Restart markers count round from 0 to 7. One a little ahead shows that intervals were lost; one behind is a stray.
    const ahead = (marker - ends.length) & 7;
    isKept = isRestart(marker) && ahead < 6;
    if (isKept) for (let lost = ahead < 3 ? ahead : 0; lost >= 0; lost--) ends.push(to - start);
  }
}

/** What the segments so far have defined. */
interface Tables {
  readonly steps: number[][];
  readonly codes: HuffmanCode[];
  restartInterval: number;
}

function readScanHeader(segment: Uint8Array, frame: Frame, tables: Tables): Omit<Scan, 'data' | 'ends'> {
  const [count, { steps, codes, restartInterval }] = [segment[0], tables];
  expect(count > 0 && segment.length === 2 * count + 4, 'a scan header has the wrong length');
  const [first, last, bits] = frame.isProgressive ? segment.subarray(-3) : [0, 63, 0];
  const [refines, shift] = [bits > 15, bits & 15];
  const isBand = first === 0 ? last === 0 : count === 1 && first <= last && last < 64;
  expect(!frame.isProgressive || (isBand && shift < 14), 'a scan has an impossible band');
  // Some encoders give all components one id.
  const unused = new Set(frame.components);
  const parts = Array.from({ length: count }, (_, index) => {
    const [id, chosen] = segment.subarray(1 + 2 * index, 3 + 2 * index);
    const component = [...unused].find((each) => each.id === id);
    expect(component, 'a scan is of an unknown component');
    unused.delete(component);
    component.steps ??= steps[component.table];
    const [hasDc, hasAc] = [first === 0 && !refines, last > 0];
    const [dc, ac] = [hasDc ? codes[chosen >> 4] : undefined, hasAc ? codes[16 + (chosen & 15)] : undefined];
    expect(component.steps && (dc || !hasDc) && (ac || !hasAc), 'a table is missing');
    expect(dc?.isValid !== false && ac?.isValid !== false, 'a Huffman table is impossible');
    return { component, dc, ac };
  });
  const blocks = parts.reduce((sum, { component }) => sum + component.across * component.down, 0);
  expect(count === 1 || blocks <= MOST_MCU_BLOCKS, 'its sampling factors are too large');
  return { parts, first, last, shift, refines, restartInterval };
}

/** The standard leaves this to JFIF's segment and Adobe's. */
function colorSpaceOf({ components }: Frame, isJfif: boolean, adobeTransform: number | undefined): ColorSpace {
  if (components.length === 1) return 'grey';
  if (components.length === 4) return adobeTransform ? 'YCCK' : 'CMYK';
  const isNamedRgb = String.fromCharCode(...components.map(({ id }) => id)) === 'RGB';
  return !isJfif && (adobeTransform === undefined ? isNamedRgb : adobeTransform === 0) ? 'RGB' : 'YCbCr';
}

/** Overwrites `bytes`. A fault before the first scan is an error, and a later one ends the file. */
export function readJpeg(bytes: Uint8Array): JpegFile {
  const tables: Tables = { steps: [], codes: typicalCodes(), restartInterval: 0 };
  const scans: Scan[] = [];
  let frame: Frame | undefined;
  let [isJfif, adobeTransform, damage] = [false, undefined as number | undefined, undefined as string | undefined];
  const isComplete = (): boolean => !!frame && !frame.isProgressive && frame.components.every(({ steps }) => steps);
  try {
    for (let at = 2; !isComplete(); ) {
      expect(at + 1 < bytes.length, CUT_SHORT);
      const marker = bytes[at + 1];
      // Whatever lies between segments is passed over.
      if (bytes[at++] !== 0xff || marker < SOF0 || marker === 0xff || marker === SOI || isRestart(marker)) continue;
      if (marker === EOI) {
        expect(
          frame?.components.every(({ steps }) => steps),
          CUT_SHORT,
        );
        break;
      }
      const end = at + 1 + 256 * bytes[at + 1] + bytes[at + 2];
      expect(end <= bytes.length, CUT_SHORT);
      const segment = bytes.subarray(at + 3, end);
      at = end;
      if (marker === DHT) readCodes(segment, tables.codes);
      else if (marker === DQT) readSteps(segment, tables.steps);
      else if (marker === DRI) tables.restartInterval = 256 * segment[0] + segment[1] || 0;
      else if (marker === APP0) isJfif ||= hasSignature(segment, 'JFIF\0');
      else if (marker === APP14 && hasSignature(segment, 'Adobe')) adobeTransform = segment[11];
      else if (marker <= SOF15 && marker !== DAC) {
        expect(!frame, 'it has two frame headers');
        frame = readFrame(marker, segment);
      } else if (marker === SOS) {
        expect(frame, 'a scan comes before the frame header');
        expect(scans.length < MOST_SCANS, `it has more than ${MOST_SCANS} scans`);
        const [header, { data, ends, next }] = [readScanHeader(segment, frame, tables), unstuff(bytes, at)];
        scans.push({ ...header, data, ends });
        at = next;
      }
    }
  } catch (error) {
    if (scans.length === 0) throw error;
    damage = (error as Error).message;
  }
  return { ...(frame as Frame), colorSpace: colorSpaceOf(frame as Frame, isJfif, adobeTransform), scans, damage };
}
