import { SaxesParser } from 'saxes';
import type { Budget } from '../../budget.js';
import { NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import { decodeUri, inSlices, invalidFile, type LoadContext, quoted, TEXT_SLICE } from '../load-context.js';
import { valueList } from '../number-list.js';
import { utf8Of } from '../text-encoding.js';
import { TextScanner } from '../text-scanner.js';

/** Faults against XML's rules that exporters commit, and that leave no doubt about what is meant. */
const HARMLESS =
  /undefined entity|disallowed character\.|XML declaration must be at the start|text data outside|duplicate attribute|malformed comment/;

export class XmlElement {
  readonly children: XmlElement[] = [];
  text = '';
  /** Pays for each search and reading, since references can lead to one element any number of times. */
  budget: Budget | undefined;

  constructor(
    /** Without any namespace prefix. */
    readonly tag: string,
    readonly attributes: Readonly<Record<string, string | undefined>>,
    readonly parent: XmlElement | undefined,
    private readonly line: number,
  ) {
    this.budget = parent?.budget;
    this.budget?.spend('elements');
  }

  /** What to call the node that is made of it. */
  get name(): string {
    return this.attributes.name ?? this.attributes.id ?? '';
  }

  /** An attribute with any namespace prefix, or none. */
  attribute(name: string): string | undefined {
    const names = Object.keys(this.attributes);
    this.budget?.spend('searched elements', names.length);
    return this.attributes[names.find((each) => each.endsWith(`:${name}`)) ?? name];
  }

  /** Follows the first child with each tag in turn. */
  child(...tags: string[]): XmlElement | undefined {
    return tags.reduce<XmlElement | undefined>((at, tag) => at?.all(tag)[0], this);
  }

  all(tag: string): XmlElement[] {
    this.budget?.spend('searched elements', this.children.length + 1);
    return this.children.filter((child) => child.tag === tag);
  }

  /** Itself and everything below it, nearest first. */
  descendants(): XmlElement[] {
    const found: XmlElement[] = [this];
    for (const element of found) for (const child of element.children) found.push(child);
    this.budget?.spend('references', found.length);
    return found;
  }

  /** Its text as numbers, of which there must be at least `fewest`. */
  numbers(fewest = 0): Float64Array {
    this.budget?.spend('lists of numbers', this.text.length);
    const [text, list] = [new TextScanner(new TextEncoder().encode(this.text), this.line), valueList()];
    while (text.nextWord()) text.append(list, 1);
    if (list.length < fewest) throw this.error(`has ${list.length} numbers, but needs ${fewest}`);
    return list.values;
  }

  /** A child's number, if it has a finite one. */
  number(...tags: string[]): number | undefined {
    const value = this.child(...tags)?.numbers()[0];
    return Number.isFinite(value) ? value : undefined;
  }

  count(attribute: string, usual: number): number {
    const value = Number(this.attributes[attribute] ?? usual);
    if (Number.isInteger(value) && value >= 0) return value;
    throw this.error(`has ${quoted(this.attributes[attribute] ?? '')} as its ${attribute}, which is not a count`);
  }

  describe(problem: string): string {
    return `line ${this.line}: <${this.tag.slice(0, 100)}> ${problem}`;
  }

  error(problem: string): NinuaError {
    return invalidFile(this.describe(problem));
  }
}

export class XmlDocument {
  /** By tag and id, because exporters give one id to things of different kinds. */
  private readonly byId = new Map<string, XmlElement>();

  constructor(readonly root: XmlElement) {
    for (const element of root.descendants().reverse()) {
      const { id } = element.attributes;
      if (id !== undefined) this.byId.set(`${element.tag} ${id}`, element);
    }
  }

  /** The element of one kind that a reference such as `#duck` names. Other documents are never opened. */
  find(tag: string, reference: string | undefined): XmlElement | undefined {
    const id = reference?.trim().replace(/^#/, '');
    this.root.budget?.spend('names', id?.length);
    return id === undefined ? undefined : (this.byId.get(`${tag} ${id}`) ?? this.byId.get(`${tag} ${decodeUri(id)}`));
  }

  /** Like `find` with one of `from`'s attributes, for what the file makes no sense without. */
  need(tag: string, from: XmlElement, attribute: string): XmlElement {
    const found = this.find(tag, from.attributes[attribute]);
    if (found) return found;
    throw from.error(`refers to the ${tag} ${quoted(from.attributes[attribute] ?? '')}, which is not in the file`);
  }
}

/** Builds elements from UTF-8 in pieces. No entity is ever expanded but XML's own five and character numbers. */
export class XmlParser {
  /** The innermost element that is open. */
  current: XmlElement;
  /** How many tags, comments and the like have ended. */
  markups = 0;
  private readonly top = new XmlElement('', {}, undefined, 1);
  private readonly parser = new SaxesParser();
  private readonly decoder = new TextDecoder();

  constructor(budget: Budget) {
    const { parser, top } = this;
    top.budget = budget;
    this.current = top;
    let depth = 0;
    parser.on('opentag', ({ name, attributes }) => {
      checkLimit('nesting', ++depth, 'the depth of its XML elements');
      const element = new XmlElement(name.slice(name.indexOf(':') + 1), attributes, this.current, parser.line);
      this.current.children.push(element);
      this.current = element;
      this.markups++;
    });
    parser.on('closetag', () => {
      depth--;
      this.current = this.current.parent ?? top;
      this.markups++;
    });
    parser.on('text', (text) => {
      if (this.current.children.length === 0) this.current.text += text;
    });
    parser.on('cdata', (text) => {
      this.current.text += text.replaceAll('&amp;', '&');
      this.markups++;
    });
    parser.on('error', ({ message }) => {
      if (!HARMLESS.test(message))
        throw invalidFile(
          `line ${parser.line}: the XML is broken or cut short: ${quoted(message.replace(/^\d+:\d+: /, ''))}`,
        );
    });
  }

  /** Makes `markups` count comments and declarations too. */
  countComments(): this {
    for (const event of ['comment', 'processinginstruction', 'xmldecl', 'doctype'] as const)
      this.parser.on(event, () => void this.markups++);
    return this;
  }

  /** A piece must not end within an entity. `line` is where it starts, if some of the text was left out. */
  write(bytes: Uint8Array, line = this.parser.line): void {
    this.parser.line = line;
    // Exporters write names with their ampersands unescaped.
    const text = this.decoder.decode(bytes, { stream: true }).replace(/&(?!#?\w{1,32};)/g, '&amp;');
    try {
      this.parser.write(text);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new NinuaError('LIMIT_EXCEEDED', `line ${this.parser.line}: an element holds more text than a string can`);
    }
  }

  /** Returns the root. */
  close(): XmlElement {
    this.parser.close();
    return this.top.children[0] ?? this.top;
  }
}

/** Nothing outside the file is read. */
export async function parseXml(file: Uint8Array, context: LoadContext): Promise<XmlDocument> {
  const [bytes, parser] = [utf8Of(file), new XmlParser(context.budget)];
  await inSlices(context, bytes.length, TEXT_SLICE, (from, to) => {
    let end = to;
    while (end < Math.min(bytes.length, to + TEXT_SLICE) && bytes[end] > 32) end++;
    parser.write(bytes.subarray(from, end));
    return end;
  });
  return new XmlDocument(parser.close());
}
