import { inSlices, type LoadContext, TEXT_SLICE } from '../load-context.js';
import { triangleCount } from '../mesh/triangulate.js';
import { indexList, type NumberList, valueList } from '../number-list.js';
import { checkIsText, keywordOf, TextScanner } from '../text-scanner.js';
import type { Facets, Solid } from './read-stl.js';

const [SOLID, FACET, NORMAL, OUTER, LOOP, VERTEX, END, COLOR] = 'solid facet normal outer loop vertex end color'
  .split(' ')
  .map(keywordOf);

/** About the fewest that real files take for a facet. Room that is not used costs no memory. */
const FACET_BYTES = 128;
const NOT_ZERO = /\s[-+]?[0.,]*[1-9][\d.,e+-]*\s/i;

class TextStl {
  readonly solids: Solid[] = [];
  readonly positions: NumberList<Float64Array>;
  readonly sizes = indexList();
  hasNormals = false;
  /** Whether the last solid still lacks its `endsolid`. */
  isOpen = false;
  private corners = 0;

  constructor(readonly text: TextScanner) {
    this.positions = valueList(Math.ceil(text.bytes.length / FACET_BYTES) * 9);
  }

  readUpTo(end: number): number {
    const { text } = this;
    while (text.at < end && text.nextWord()) {
      if (text.take(FACET)) this.readFacet();
      else if (text.take(SOLID)) this.open(this.readName());
      else if (text.take(COLOR)) text.skipLine();
      else {
        this.expectEnd(SOLID, '"facet", "solid" or "endsolid"');
        this.readName();
        this.isOpen = false;
      }
    }
    return text.at;
  }

  private open(name: string): void {
    this.solids.push({ name, start: this.corners, end: this.corners });
    this.isOpen = true;
  }

  /** A name reaches to the end of its line, unless the whole file is on one line. */
  private readName(): string {
    const { text } = this;
    const start = text.at;
    for (; text.hasMore(); text.skipWord()) {
      const word = text.at;
      const endsHere = text.take(FACET) && text.hasMore() && text.take(NORMAL);
      text.at = word;
      if (endsHere) break;
    }
    return new TextScanner(text.bytes.subarray(start, text.at)).rest();
  }

  private readFacet(): void {
    const { text, positions } = this;
    if (!this.isOpen) this.open('');
    // The normal's value is not used, and is often not even numbers.
    const start = text.at;
    for (let words = 0; !text.take(OUTER); words++) {
      if (words === 4) throw text.expected('"outer loop"');
      text.skipWord();
    }
    if (this.corners === 0)
      this.hasNormals = NOT_ZERO.test(
        String.fromCharCode(...text.bytes.subarray(start, Math.min(text.at, start + FACET_BYTES))),
      );
    if (!text.take(LOOP)) throw text.expected('"outer loop"');
    let size = 0;
    for (; text.take(VERTEX); size++) text.append(positions, 3);
    if (size < 3) throw text.expected('"vertex"');
    this.expectEnd(LOOP, '"endloop"');
    this.expectEnd(FACET, '"endfacet"');
    this.sizes.push(size);
    this.corners += triangleCount(size) * 3;
    this.solids[this.solids.length - 1].end = this.corners;
  }

  /** Some programs write "end loop" for "endloop". */
  private expectEnd(keyword: Uint8Array, what: string): void {
    const { text } = this;
    const start = text.at;
    if (text.take(END) && text.take(keyword)) return;
    text.at = start;
    text.nextWord();
    throw text.expected(what);
  }
}

export async function readTextStl(bytes: Uint8Array, context: LoadContext): Promise<Facets> {
  checkIsText(bytes);
  const file = new TextStl(new TextScanner(bytes));
  await inSlices(context, bytes.length, TEXT_SLICE, (_, to) => file.readUpTo(to));
  const { text, isOpen, solids, hasNormals, positions, sizes } = file;
  if (isOpen || solids.length === 0) throw text.expected(isOpen ? '"endsolid"' : '"solid"');
  return { solids, hasNormals, positions: positions.values, polygons: { sizes: sizes.values } };
}
