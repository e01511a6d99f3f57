/** What `console.log` prints for a node: its class, and the attributes that differ from their defaults. */
import { type InspectOptionsStylized, inspect, isDeepStrictEqual } from 'node:util';
import type { Node } from '../nodes/node.js';
import type { Attribute, NodeClass } from './attributes.js';
import type { Storage } from './schema.js';

/** Of the ways to read a transform, those that are shown, each with its default. */
const TRANSFORM: Record<string, string> = { position: '0,0,0', rotation: '0,0,0', scale: '1,1,1' };

function isSet(node: Node, name: string, attribute: Attribute): boolean {
  if (attribute.column === 'view') return name in TRANSFORM && String(attribute.get(node)) !== TRANSFORM[name];
  const key = node.schema.superficial.find((each) => each.attribute === attribute)?.key;
  const stored = key ? (node as unknown as Storage)[key] : node.deep.get(attribute);
  return name !== 'name' && attribute.accept !== undefined && !isDeepStrictEqual(stored, attribute.initial);
}

function summarize(this: Node, depth: number, options: InspectOptionsStylized): string {
  const { className, attributes } = this.schema;
  if (this.destroyed) return `${className} (destroyed)`;
  const length = 'length' in this && !attributes.has('length') ? `(${this.length})` : '';
  const title = `${className}${length}${this.name && ` ${options.stylize(JSON.stringify(this.name), 'string')}`}`;
  if (depth < 0) return `[${title}]`;
  const entries = [...attributes].flatMap(([name, attribute]) =>
    isSet(this, name, attribute) ? [[name, Reflect.get(this, name)]] : [],
  );
  const children: unknown[] = Reflect.get(this, 'children') ?? [];
  if (children.length > 0) entries.push(['children', children]);
  if (entries.length === 0) return title;
  const brief = { ...options, depth: 1, maxArrayLength: 8, maxStringLength: 60 };
  // Other nodes are only named, which also ends any cycle of references.
  const named = (value: unknown): unknown =>
    Array.isArray(value)
      ? value.map(named)
      : (value as Node | null)?.schema
        ? { [inspect.custom]: () => summarize.call(value as Node, -1, options) }
        : value;
  return `${title} ${inspect(Object.fromEntries(entries.map(([name, value]) => [name, named(value)])), brief)}`;
}

export function addSummary(type: NodeClass<Node>): void {
  type.prototype[inspect.custom] = summarize;
}
