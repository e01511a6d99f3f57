/** The text form, `.usda`. */
import { checkLimit } from '../../../limits.js';
import { type LoadContext, TEXT_SLICE } from '../../load-context.js';
import { utf8Of } from '../../text-encoding.js';
import { Byte } from '../../text-scanner.js';
import { absolutePath, childPath } from '../paths.js';
import { ListEdit, type ListItem, Spec, variantKey } from './spec.js';
import { ValueScanner } from './text-values.js';

/** In the order of their numbers in the binary form. */
const SPECIFIERS = ['def', 'over', 'class'];
const EDITS = ['add', 'prepend', 'append', 'delete', 'reorder'] as const;
type Edit = (typeof EDITS)[number] | 'explicit';
const QUALIFIERS = ['custom', 'uniform', 'varying', 'config'];
/** Lists that the two forms name differently. */
const PATH_LISTS = new Map([
  ['inherits', 'inheritPaths'],
  ['specializes', 'specializes'],
]);
const PLAIN_LISTS = new Map([
  ['variantSets', 'variantSetNames'],
  ['apiSchemas', 'apiSchemas'],
  ['inactiveIds', 'inactiveIds'],
]);

/** What is between two braces: a prim's or a variant's contents, or the variants of a set. */
interface Block {
  readonly spec: Spec;
  readonly path: string;
  readonly variantSet?: string;
}

function edit(spec: Spec, field: string, kind: Edit, items: ListItem[]): void {
  const known = spec.field(field);
  const list = known instanceof ListEdit ? known : new ListEdit();
  list[kind] = items;
  spec.fields.set(field, list);
}

class LayerScanner extends ValueScanner {
  /** Reads one statement of a block, and returns any block that it opens. */
  statement({ spec, path, variantSet }: Block): Block | undefined {
    if (variantSet !== undefined)
      return this.open(spec.member('children', variantKey(variantSet, this.string())), path);
    const [kind, word] = this.editAndName();
    if (SPECIFIERS.includes(word)) {
      const type = this.isQuoted ? '' : this.name();
      const name = this.string();
      const prim = spec.member('children', name);
      prim.fields.set('specifier', SPECIFIERS.indexOf(word));
      if (type) prim.fields.set('typeName', type);
      return this.open(prim, childPath(path, name));
    }
    if (word === 'variantSet') {
      const name = this.string();
      this.need('=');
      this.need('{');
      return { spec, path, variantSet: name };
    }
    if (kind === 'reorder' && this.takeSign('=')) this.value();
    else this.property(spec, path, kind, word);
    return undefined;
  }

  /** Reads what is in parentheses, if they are next. */
  metadata(spec: Spec, path: string): void {
    if (!this.takeSign('(')) return;
    while (!this.takeSign(')')) {
      if (this.isQuoted) this.string();
      else if (!this.takeSign(';')) this.metadatum(spec, path);
    }
  }

  private metadatum(spec: Spec, path: string): void {
    const [kind, name] = this.editAndName();
    this.need('=');
    const [paths, plain] = [PATH_LISTS.get(name), PLAIN_LISTS.get(name)];
    if (paths) edit(spec, paths, kind, this.paths(path));
    else if (plain)
      edit(
        spec,
        plain,
        kind,
        this.list(() => (this.isQuoted ? this.string() : Number(this.value()))),
      );
    else if (name === 'references' || name === 'payload')
      edit(
        spec,
        name,
        kind,
        this.list(() => this.reference()),
      );
    else if (name === 'subLayers')
      spec.fields.set(
        name,
        this.list(() => this.reference()),
      );
    else if (name === 'variants') spec.fields.set('variantSelection', this.selections());
    else spec.fields.set(name, this.value());
  }

  private selections(): Map<string, string> {
    const selections = new Map<string, string>();
    this.need('{');
    while (!this.takeSign('}')) {
      this.name();
      const set = this.isQuoted ? this.string() : this.name();
      this.need('=');
      selections.set(set, this.string());
      this.takeSign(';');
    }
    return selections;
  }

  private property(prim: Spec, path: string, kind: Edit, first: string): void {
    let type = first;
    while (QUALIFIERS.includes(type)) type = this.name();
    if (this.takeSign('[')) this.need(']');
    const [name, suffix] = this.name().split('.');
    const spec = prim.member('properties', name);
    if (type !== 'rel') spec.fields.set('typeName', type);
    if (this.takeSign('=')) {
      if (type === 'rel') edit(spec, 'targetPaths', kind, this.paths(path));
      else if (suffix === 'connect') edit(spec, 'connectionPaths', kind, this.paths(path));
      else if (suffix === 'timeSamples') spec.fields.set(suffix, this.timeSamples(type));
      else spec.fields.set(suffix ?? 'default', this.value(type));
    }
    this.metadata(spec, path);
  }

  private open(spec: Spec, path: string): Block {
    this.metadata(spec, path);
    this.need('{');
    return { spec, path };
  }

  private editAndName(): [Edit, string] {
    const word = this.name();
    const kind = EDITS.find((name) => name === word);
    return kind ? [kind, this.name()] : ['explicit', word];
  }

  private paths(anchor: string): string[] {
    return this.list(() => absolutePath(this.string(), anchor));
  }
}

export async function parseTextLayer(file: Uint8Array, context: LoadContext): Promise<Spec> {
  const scanner = new LayerScanner(utf8Of(file));
  const root = new Spec();
  scanner.skipBlanks();
  if (!scanner.takeByte(Byte.hash) || scanner.word() !== 'usda') throw scanner.error('it does not start with "#usda"');
  scanner.skipLine();
  scanner.metadata(root, '/');
  const open: Block[] = [{ spec: root, path: '/' }];
  for (let sliceEnd = TEXT_SLICE; open.length > 1 || scanner.next(); ) {
    if (open.length > 1 && scanner.takeSign('}')) open.pop();
    else if (!scanner.takeSign(';')) {
      context.budget.spend('elements');
      const block = scanner.statement(open[open.length - 1]);
      if (block) checkLimit('nesting', open.push(block), 'the depth of its prims');
      context.budget.spend('names', block?.path.length ?? 0);
    }
    if (scanner.at < sliceEnd) continue;
    sliceEnd = scanner.at + TEXT_SLICE;
    await context.checkpoint({ stage: 'parse', done: scanner.at, total: scanner.bytes.length });
  }
  return root;
}
