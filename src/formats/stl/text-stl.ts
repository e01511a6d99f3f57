import { inSlices, type LoadContext, TEXT_SLICE } from '../load-context.js';
import type { RawMesh } from '../mesh/raw-mesh.js';
import { triangleCount } from '../mesh/triangulate.js';
import { indexList } from '../number-list.js';
import { checkIsText, keywordOf, TextScanner } from '../text-scanner.js';
import { FacetCorners } from './facet-corners.js';

const [SOLID, FACET, OUTER, LOOP, VERTEX, END, COLOR] = [
  'solid',
  'facet',
  'outer',
  'loop',
  'vertex',
  'end',
  'color',
].map(keywordOf);
const NORMAL = keywordOf('normal');

export interface Solid {
  readonly name: string;
  /** Its first corner, once polygons are triangles. */
  readonly start: number;
}

class TextStl {
  readonly solids: Solid[] = [];
  readonly corners = new FacetCorners(0, Float64Array);
  readonly sizes = indexList();
  private triangles = 0;
  /** Whether the last solid still lacks its `endsolid`. */
  isOpen = false;

  constructor(readonly text: TextScanner) {}

  readUpTo(end: number): number {
    const { text } = this;
    while (text.at < end && text.nextWord()) {
      if (text.take(FACET)) this.readFacet();
      else if (text.take(SOLID)) this.openSolid();
      else if (text.take(COLOR)) text.skipLine();
      else {
        this.expectEnd(SOLID, '"facet", "solid" or "endsolid"');
        this.skipName();
        this.isOpen = false;
      }
    }
    return text.at;
  }

  private openSolid(): void {
    const { text } = this;
    const start = text.at;
    this.skipName();
    const name = new TextScanner(text.bytes.subarray(start, text.at)).rest();
    this.solids.push({ name, start: this.triangles * 3 });
    this.isOpen = true;
  }

  /** A name reaches to the end of its line, unless the whole file is on one line. */
  private skipName(): void {
    const { text } = this;
    while (text.hasMore()) {
      const start = text.at;
      const endsHere = text.take(FACET) && text.hasMore() && text.take(NORMAL);
      text.at = start;
      if (endsHere) return;
      text.skipWord();
    }
  }

  private readFacet(): void {
    const { text, corners } = this;
    if (this.solids.length === 0) this.solids.push({ name: '', start: 0 });
    this.isOpen = true;
    // The normal is not used, and is often not even numbers.
    for (let words = 0; !(text.nextWord() && text.take(OUTER)); words++) {
      if (words === 4) throw text.expected('"outer loop"');
      text.skipWord();
    }
    if (!(text.nextWord() && text.take(LOOP))) throw text.expected('"outer loop"');
    let size = 0;
    for (; text.nextWord() && text.take(VERTEX); size++) corners.add(text.number(), text.number(), text.number());
    if (size < 3) throw text.expected('"vertex"');
    this.expectEnd(LOOP, '"endloop"');
    this.expectEnd(FACET, '"endfacet"');
    this.sizes.push(size);
    this.triangles += triangleCount(size);
  }

  /** Some programs write "end loop" for "endloop". */
  private expectEnd(keyword: Uint8Array, what: string): void {
    const { text } = this;
    text.nextWord();
    const start = text.at;
    if (text.take(END) && text.hasMore() && text.take(keyword)) return;
    text.at = start;
    throw text.expected(what);
  }
}

export async function readTextStl(
  bytes: Uint8Array,
  context: LoadContext,
): Promise<{ mesh: RawMesh; solids: Solid[] }> {
  checkIsText(bytes);
  const file = new TextStl(new TextScanner(bytes));
  await inSlices(context, bytes.length, TEXT_SLICE, (_, to) => file.readUpTo(to));
  if (file.isOpen || file.solids.length === 0) throw file.text.expected(file.isOpen ? '"endsolid"' : '"solid"');
  return {
    mesh: { mode: 'triangles', ...file.corners.mesh, polygons: { sizes: file.sizes.values } },
    solids: file.solids,
  };
}
