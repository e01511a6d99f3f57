import { type Channel, MISSING } from '../mesh/raw-mesh.js';
import { indexList, valueList } from '../number-list.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';

/** Those of a matrix's tangents. */
const MOST_FIELDS = 32;

/** A `<source>` of numbers, seen through its accessor. */
export class Source {
  readonly count: number;
  /** Where each of an entry's numbers is within it. */
  readonly fields: number[];
  private readonly offset: number;
  private readonly stride: number;

  constructor(
    accessor: XmlElement,
    private readonly values: Float64Array,
  ) {
    const params = accessor.all('param');
    this.offset = accessor.count('offset', 0);
    this.stride = accessor.count('stride', Math.max(1, params.length)) || 1;
    // A parameter without a name is skipped, unless none has one.
    const named = params.flatMap(({ attributes }, at) => (attributes.name && at < this.stride ? at : []));
    this.fields = named.length > 1 ? named : Array.from({ length: Math.min(this.stride, MOST_FIELDS) }, (_, at) => at);
    // Stated counts are often wrong, so the numbers that are there decide.
    this.count = Math.max(
      0,
      Math.floor((values.length - this.offset - 1 - this.fields[this.fields.length - 1]) / this.stride) + 1,
    );
  }

  get(entry: number, field: number, fallback = 0): number {
    return field < this.fields.length ? this.values[this.offset + entry * this.stride + this.fields[field]] : fallback;
  }
}

export const inputOf = (parent: XmlElement | undefined, semantic: string): XmlElement | undefined =>
  parent?.all('input').find(({ attributes }) => attributes.semantic === semantic);

/** The words of the source that an `<input>` names. */
export function namesOf(input: XmlElement | undefined, document: XmlDocument): string[] {
  const list = document
    .find('source', input?.attributes.source)
    ?.children.find(({ tag }) => /^(?:Name|IDREF|SIDREF)_array$/.test(tag));
  return list?.text.match(/\S+/g) ?? [];
}

/** Reads each source, and each array, once. */
export class Sources {
  private readonly sources = new Map<XmlElement, Source>();
  private readonly arrays = new Map<XmlElement, Float64Array>();

  constructor(private readonly document: XmlDocument) {}

  /** Undefined if the `<input>` names nothing. */
  of(input: XmlElement | undefined): Source | undefined {
    const element = this.document.find('source', input?.attributes.source);
    if (!element) return undefined;
    const known = this.sources.get(element);
    if (known) return known;
    const accessor = element.child('technique_common', 'accessor');
    const array =
      this.document.find('float_array', accessor?.attributes.source) ??
      element.child('float_array') ??
      element.child('int_array');
    if (!accessor || !array) throw element.error('has no accessor or no numbers');
    const values = this.arrays.get(array) ?? array.numbers();
    this.arrays.set(array, values);
    const source = new Source(accessor, values);
    this.sources.set(element, source);
    return source;
  }
}

/** One channel of a mesh: the entries that its corners use, from however many sources. */
export class Pool {
  readonly values = valueList();
  /** For each corner. */
  readonly indices = indexList();
  /** Each entry's number in its source. */
  readonly entries = indexList();
  private readonly numbers = new Map<Source, number[]>();

  constructor(readonly size: number) {}

  /** Gives a corner an entry, or returns false if the source has none such. Corners passed over get none. */
  add(corner: number, source: Source, entry: number): boolean {
    if (entry >>> 0 !== entry || entry >= source.count) return false;
    let numbers = this.numbers.get(source);
    if (!numbers) {
      // A sparse array, as many small meshes may share one large source.
      numbers = [];
      this.numbers.set(source, numbers);
    }
    if (numbers[entry] === undefined) {
      numbers[entry] = this.entries.length;
      this.entries.push(entry);
      for (let field = 0; field < this.size; field++) this.values.push(source.get(entry, field, Number(field === 3)));
    }
    this.indices.padTo(corner, MISSING);
    this.indices.push(numbers[entry]);
    return true;
  }

  channel(corners: number): Channel | undefined {
    if (this.indices.length === 0) return undefined;
    this.indices.padTo(corners, MISSING);
    return { values: this.values.values, size: this.size, indices: this.indices.values };
  }
}
