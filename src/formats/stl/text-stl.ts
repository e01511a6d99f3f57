import { checkLimit } from '../../limits.js';
import { gather } from '../../math/gather.js';
import { inSlices, type LoadContext, TEXT_SLICE } from '../load-context.js';
import { triangleCount, triangulate } from '../mesh/triangulate.js';
import { sequence } from '../mesh/vertices.js';
import { indexList, type NumberList, valueList } from '../number-list.js';
import { Byte, type Keyword, keywordOf, TextScanner } from '../text-scanner.js';
import type { Solid } from './solid.js';

const [SOLID, FACET, NORMAL, OUTER, LOOP, VERTEX, COLOR] = 'solid facet normal outer loop vertex color'
  .split(' ')
  .map(keywordOf);
const [END_SOLID, END_FACET, END_LOOP] = ['endsolid', 'endfacet', 'endloop'].map(keywordOf);

/** About the fewest that real files take for a facet. Room that is not used costs no memory. */
const FACET_BYTES = 128;

class TextStl {
  /** Each with the range of its corners, once polygons are triangles. */
  readonly solids: { name: string; start: number; end: number }[] = [];
  readonly positions: NumberList<Float64Array>;
  readonly sizes = indexList();
  /** Whether the last solid still lacks its `endsolid`. */
  isOpen = false;
  corners = 0;

  constructor(
    readonly text: TextScanner,
    private readonly context: LoadContext,
  ) {
    this.positions = valueList(Math.ceil(text.bytes.length / FACET_BYTES) * 9);
  }

  readUpTo(end: number): number {
    const { text } = this;
    while (text.at < end && text.nextWord()) {
      if (text.take(FACET)) this.readFacet();
      else if (text.take(SOLID)) this.open(this.readName());
      else if (text.take(COLOR)) text.skipLine();
      else if (this.takeEnd(END_SOLID, SOLID)) {
        this.readName();
        this.isOpen = false;
      } else if (!this.skipTrailer()) throw text.expected('"facet", "solid" or "endsolid"');
    }
    return text.at;
  }

  /** Passes over whatever follows the last solid, unless there are facets in it. */
  private skipTrailer(): boolean {
    const { text } = this;
    const rest = text.bytes.subarray(text.at);
    if (
      this.isOpen ||
      this.solids.length === 0 ||
      rest.length > TEXT_SLICE ||
      /vertex/i.test(new TextDecoder().decode(rest))
    )
      return false;
    this.context.warn(`what follows its last solid, from line ${text.line()}, is ignored`);
    text.at = text.bytes.length;
    return true;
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
    this.skipToLoop();
    let size = 0;
    for (; text.take(VERTEX); size++) text.append(positions, 3);
    if (size < 3) throw text.expected('"vertex"');
    if (!this.takeEnd(END_LOOP, LOOP)) throw text.expected('"endloop"');
    if (!this.takeEnd(END_FACET, FACET)) throw text.expected('"endfacet"');
    this.sizes.push(size);
    this.corners += triangleCount(size) * 3;
    this.solids[this.solids.length - 1].end = this.corners;
  }

  /** The normal's value is not used, and is often not even numbers. */
  private skipToLoop(): void {
    const { text } = this;
    text.take(NORMAL);
    const start = text.at;
    text.skipTo(Byte.o);
    if (text.take(OUTER) && text.take(LOOP)) return;
    // That letter was in a comment, or the facet is broken.
    text.at = start;
    for (let words = 0; words < 3 && !text.take(OUTER); words++) text.skipWord();
    text.take(OUTER);
    if (!text.take(LOOP)) throw text.expected('"outer loop"');
  }

  /** Some programs write "end loop" for "endloop". */
  private takeEnd(whole: Keyword, rest: Keyword): boolean {
    const { text } = this;
    if (text.take(whole)) return true;
    const start = text.at;
    if (text.word().toLowerCase() === 'end' && text.take(rest)) return true;
    text.at = start;
    return false;
  }
}

export async function readTextStl(bytes: Uint8Array, context: LoadContext): Promise<Solid[]> {
  const file = new TextStl(new TextScanner(bytes), context);
  await inSlices(context, bytes.length, TEXT_SLICE, (_, to) => file.readUpTo(to));
  const { text, isOpen, solids, corners, positions, sizes } = file;
  if (isOpen || solids.length === 0) throw text.expected(isOpen ? '"endsolid"' : '"solid"');
  checkLimit('triangles', corners / 3, 'the number of triangles');
  let { values } = positions;
  const order =
    corners > sizes.length * 3 &&
    (await triangulate(values, sequence(values.length / 3), { sizes: sizes.values }, context.budget));
  if (order) values = gather(values, 3, order, Float64Array);
  return solids
    .filter(({ start, end }) => end > start)
    .map(({ name, start, end }) => ({ name, positions: values.subarray(start * 3, end * 3) }));
}
