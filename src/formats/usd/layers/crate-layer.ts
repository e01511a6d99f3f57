/** The binary form, `.usdc`, which is called a crate: tables of tokens, fields, paths and specs, and then values. */
import { dataViewOf } from '../../../bytes.js';
import { NinuaError } from '../../../errors.js';
import { checkLimit } from '../../../limits.js';
import type { LoadContext } from '../../load-context.js';
import { childPath } from '../paths.js';
import { CrateCursor } from './crate-bytes.js';
import { CrateValues } from './crate-values.js';
import { isNumbers, isVariantKey, Spec } from './spec.js';

/** The first version, from 2017, whose tables are compressed. */
const OLDEST_VERSION = 4;

const decoder = new TextDecoder();

/** A path, with the spec that it names. Paths that are only pointed at have none, so it is made when it is asked for. */
interface PathNode {
  readonly path: string;
  readonly parent: PathNode | undefined;
  readonly kind: 'children' | 'properties';
  readonly name: string;
  readonly depth: number;
  spec?: Spec;
}

/** A tree in depth-first order. A jump is -2 for a last leaf, -1 with only a child, 0 with only a sibling, or else leads to the sibling. */
function readPaths(cursor: CrateCursor, tokens: readonly string[]): Map<number, PathNode> {
  cursor.long();
  const count = cursor.long();
  const [numbers, names, jumps] = [0, 1, 2].map(() => cursor.integers(count));
  cursor.budget.spend('elements', count);
  const nodes = new Map<number, PathNode>();
  const parents = new Map<number, PathNode | undefined>();
  for (let index = 0; index < count; index++) {
    const parent = parents.get(index);
    if (index > 0 && !parent) throw cursor.error(`path ${index} is not in its tree of paths`);
    const name = tokens[Math.abs(names[index])] ?? '';
    const kind = names[index] < 0 ? 'properties' : 'children';
    let path = parent?.path ?? '/';
    if (parent && !isVariantKey(name)) path = kind === 'children' ? childPath(path, name) : `${path}.${name}`;
    const node: PathNode = { path, parent, kind, name, depth: (parent?.depth ?? 0) + 1 };
    checkLimit('nesting', node.depth, 'the depth of its prims');
    cursor.budget.spend('names', path.length);
    nodes.set(numbers[index], node);
    const jump = jumps[index];
    if (jump > 0 || jump === -1) parents.set(index + 1, node);
    if (jump >= 0) parents.set(index + Math.max(jump, 1), parent);
  }
  return nodes;
}

/** The tree of paths is in no particular order. */
function orderChildren(spec: Spec): void {
  const { children } = spec;
  const order = spec.field('primChildren');
  if (!children || !Array.isArray(order)) return;
  spec.children = new Map([
    ...order.flatMap((name) => (children.has(name) ? [[name, children.get(name) as Spec] as const] : [])),
    ...children,
  ]);
}

export async function parseCrateLayer(bytes: Uint8Array, context: LoadContext): Promise<Spec> {
  const file = new CrateCursor(bytes, 8, context.budget);
  const [major, minor] = file.slice(8);
  if (major > 0 || minor < OLDEST_VERSION)
    throw new NinuaError(
      'UNSUPPORTED',
      `byte 8: it is binary USD of version ${major}.${minor}; convert it to text with usdcat`,
    );
  const contents = file.from(file.long());
  const starts = new Map(
    contents.list(() => [decoder.decode(contents.slice(16)).split('\0')[0], [contents.long(), contents.long()][0]]),
  );
  const section = (name: string): CrateCursor => {
    const start = starts.get(name);
    if (start === undefined) throw contents.error(`it has no ${name} section`);
    return file.from(start);
  };

  const values = new CrateValues(file, minor);
  const tokens = section('TOKENS');
  tokens.long();
  const text = tokens.unpacked(tokens.long());
  context.budget.spend('contents', text.length);
  values.tokens = decoder.decode(text).split('\0');
  const strings = section('STRINGS');
  values.strings = strings.list(() => values.tokens[strings.word()] ?? '');
  const fields = section('FIELDS');
  const fieldNames = fields.integers(fields.long());
  const stored = dataViewOf(fields.unpacked(fieldNames.length * 8));
  if (stored.byteLength < fieldNames.length * 8) throw fields.error('it has fewer values than fields');
  const sets = section('FIELDSETS');
  const fieldSets = sets.integers(sets.long());
  const nodes = readPaths(section('PATHS'), values.tokens);
  values.paths = Array.from({ length: nodes.size + 1 }, (_, number) => nodes.get(number)?.path ?? '');
  await context.checkpoint({ stage: 'parse', done: 1, total: 2 });

  const specs = section('SPECS');
  const count = specs.long();
  const [paths, firstFields] = [0, 1].map(() => specs.integers(count));
  const firstFieldOf = new Map(Array.from(paths, (path, index) => [path, firstFields[index]]));
  const root = new Spec();
  for (const [number, node] of nodes) {
    const first = firstFieldOf.get(number);
    if (first === undefined) continue;
    const spec = node.parent ? node.parent.spec?.member(node.kind, node.name) : root;
    if (!spec) continue;
    node.spec = spec;
    // Each set of fields ends in -1.
    for (let at = first; fieldSets[at] >= 0; at++) {
      const field = fieldSets[at];
      if (field >= fieldNames.length) throw sets.error(`it names field ${field}, but there are ${fieldNames.length}`);
      context.budget.spend('references');
      spec.fields.set(values.tokens[fieldNames[field]], () =>
        values.get(stored.getUint32(field * 8, true), stored.getUint32(field * 8 + 4, true)),
      );
    }
  }
  for (const { spec } of nodes.values()) if (spec) orderChildren(spec);

  const [assets, offsets] = [root.field('subLayers'), root.field('subLayerOffsets')];
  const numbers = isNumbers(offsets) ? offsets : [];
  if (Array.isArray(assets))
    root.fields.set(
      'subLayers',
      assets.map((asset, index) => ({
        asset: String(asset),
        path: '',
        offset: numbers[index * 2] ?? 0,
        scale: numbers[index * 2 + 1] ?? 1,
      })),
    );
  return root;
}
