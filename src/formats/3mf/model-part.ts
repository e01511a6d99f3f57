/** One XML part of a 3MF package, parsed as it is unpacked. */
import { concatenate } from '../../bytes.js';
import { located } from '../../errors.js';
import type { Archive } from '../archives/archive.js';
import { type LoadContext, quoted } from '../load-context.js';
import { transcoderFor } from '../text-encoding.js';
import { Byte, TextScanner } from '../text-scanner.js';
import { type XmlElement, XmlParser } from '../xml/xml.js';
import { ROW_KINDS, Rows } from './rows.js';

/** Longer than any prefix and name of a row. */
const LONGEST_NAME = 64;

export class ModelPart {
  /** The `<model>` element, without its rows. */
  readonly root: XmlElement;
  /** Apart, because some programs give an object and a material the same id. */
  private readonly objects = new Map<number, XmlElement>();
  private readonly resources = new Map<number, XmlElement>();

  constructor(
    readonly path: string,
    parser: XmlParser,
    private readonly rows: ReadonlyMap<XmlElement, Rows>,
  ) {
    this.root = parser.close();
    if (this.root.tag !== 'model') throw this.root.error('is not the root of a 3MF model');
    for (const each of this.root.all('resources').flatMap(({ children }) => children))
      if (each.attributes.id)
        (each.tag === 'object' ? this.objects : this.resources).set(Number(each.attributes.id), each);
  }

  object(id: string | undefined): XmlElement | undefined {
    return this.objects.get(Number(id));
  }

  /** Anything but an object. */
  resource(id: string | number | undefined): XmlElement | undefined {
    return this.resources.get(Number(id));
  }

  rowsOf(parent: XmlElement | undefined): Rows | undefined {
    return parent && this.rows.get(parent);
  }
}

/** Gives the rows of a text to their columns, and all the rest to an XML parser, a tag at a time. */
class PartParser {
  readonly xml: XmlParser;
  readonly rows = new Map<XmlElement, Rows>();
  private line = 1;
  /** Whether the parser is within a comment or a tag, where nothing is a row. */
  private isInMarkup = false;

  constructor(private readonly context: LoadContext) {
    this.xml = new XmlParser(context.budget).countComments();
  }

  /** `bytes` must not end within a row. */
  write(bytes: Uint8Array): void {
    const { xml } = this;
    const text = new TextScanner(bytes, this.line);
    while (text.at < bytes.length) {
      if (!this.isInMarkup && this.readRows(text)) continue;
      const isText = !this.isInMarkup && bytes[text.at] !== Byte.less;
      const last = isText ? bytes.indexOf(Byte.less, text.at) - 1 : bytes.indexOf(Byte.greater, text.at);
      const [end, { markups }] = [last < 0 ? bytes.length : last + 1, xml];
      this.context.budget.spend('references');
      xml.write(bytes.subarray(text.at, end), text.line());
      this.isInMarkup = !isText && xml.markups === markups;
      text.at = end;
    }
    this.line = text.line();
  }

  /** Reads as many rows as follow each other. False if there is none. */
  private readRows(text: TextScanner): boolean {
    const { bytes } = text;
    const { current } = this.xml;
    if (!Object.hasOwn(ROW_KINDS, current.tag)) return false;
    if (!text.skipBlanks()) return true;
    const kind = ROW_KINDS[current.tag];
    const start = /^<(?:[\w.-]+:)?(\w+)(?=[\s/>])/.exec(
      String.fromCharCode(...bytes.subarray(text.at, text.at + LONGEST_NAME)),
    );
    if (start?.[1] !== kind.tag) return false;
    const opening = bytes.subarray(text.at, text.at + start[0].length);
    const rows = this.rows.get(current) ?? new Rows(kind, this.context.budget);
    this.rows.set(current, rows);
    const before = rows.count;
    let isEmpty: boolean;
    do {
      text.at += opening.length;
      rows.read(text);
      isEmpty = bytes[text.at] === Byte.slash;
      text.at += isEmpty ? 2 : 1;
    } while (isEmpty && text.skipBlanks() && opensWith(bytes, text.at, opening));
    this.context.budget.spend('rows', rows.count - before);
    // The parser will meet its end tag.
    if (!isEmpty) this.xml.write(concatenate([opening, Uint8Array.of(Byte.greater)]), text.line());
    return true;
  }
}

function opensWith(bytes: Uint8Array, at: number, opening: Uint8Array): boolean {
  for (let index = 0; index < opening.length; index++) if (bytes[at + index] !== opening[index]) return false;
  return bytes[at + opening.length] <= Byte.space;
}

export async function readPart(archive: Archive, path: string, context: LoadContext): Promise<ModelPart> {
  try {
    const [parser, total] = [new PartParser(context), archive.sizeOf(path)];
    const pending: Uint8Array[] = [];
    let done = 0;
    let transcode: ReturnType<typeof transcoderFor> | undefined;
    for await (const stored of archive.stream(path)) {
      transcode ??= transcoderFor(stored);
      const piece = transcode(stored);
      // No attribute may hold a "<", so every tag before the last one is whole. Joining also makes a copy to write on.
      const cut = piece.lastIndexOf(Byte.less);
      if (cut >= 0) parser.write(concatenate([...pending.splice(0), piece.subarray(0, cut)]));
      pending.push(piece.subarray(Math.max(cut, 0)));
      done += stored.length;
      await context.checkpoint({ stage: 'parse', done, total });
    }
    parser.write(concatenate(pending));
    return new ModelPart(path, parser.xml, parser.rows);
  } catch (error) {
    throw located(error, quoted(path));
  }
}
