import { unknownOption } from '../../checks.js';
import { NinuaError } from '../../errors.js';
import type { Node } from '../nodes/node.js';
import type { Attribute, NodeClass, StoredAttribute } from './attributes.js';

/** A superficial attribute. Its default sits on the prototype under `key`, so a node pays only for what is set. */
export interface Superficial {
  readonly attribute: StoredAttribute;
  readonly key: symbol;
}

/** All that a class and its ancestors declared. */
export interface Schema {
  readonly className: string;
  readonly attributes: ReadonlyMap<string, Attribute>;
  readonly superficial: readonly Superficial[];
  readonly hasBody: boolean;
  /** Names from other engines, each with what to use here. Assigning one would otherwise do nothing, in silence. */
  readonly mistakes: Record<string, string>;
}

export type Storage = Record<symbol, unknown>;

/** Declares a class's attributes, once, and makes their accessors. Constructor options apply in this order. */
export function declareAttributes(type: NodeClass<Node>, className: string, declared: Record<string, Attribute>): void {
  const inherited: Schema | undefined = type.prototype.schema;
  const superficial = [...(inherited?.superficial ?? [])];
  for (const [name, attribute] of Object.entries(declared)) {
    const key = Symbol(name);
    if (attribute.column === 'superficial') {
      type.prototype[key] = attribute.initial;
      superficial.push({ attribute, key });
    }
    Object.defineProperty(type.prototype, name, accessor(name, attribute, key));
  }
  const attributes = new Map([...(inherited?.attributes ?? []), ...Object.entries(declared)]);
  const hasBody = [...attributes.values()].some(({ column }) => column === 'deep');
  type.prototype.schema = {
    className,
    attributes,
    superficial,
    hasBody,
    mistakes: { ...inherited?.mistakes },
  } satisfies Schema;
  type.prototype[Symbol.toStringTag] = className;
}

/** Call it after `declareAttributes`. */
export function declareMistakes(type: NodeClass<Node>, advice: Schema['mistakes']): void {
  Object.assign(type.prototype.schema.mistakes, advice);
  for (const name in advice)
    Object.defineProperty(type.prototype, name, {
      set(this: Node): void {
        throw mistake(this.schema, name);
      },
    });
}

function mistake({ className, mistakes }: Schema, name: string): NinuaError {
  return new NinuaError('INVALID_ARGUMENT', `a ${className} has no ${name}; use ${mistakes[name]}`);
}

function accessor(name: string, attribute: Attribute, key: symbol): PropertyDescriptor {
  return {
    get(this: Node): unknown {
      this.assertAlive();
      if (attribute.column === 'view') return attribute.get(this);
      const stored = attribute.column === 'deep' ? this.deep.get(attribute) : (this as unknown as Storage)[key];
      return attribute.present ? attribute.present(stored, this) : stored;
    },
    set(this: Node, value: unknown): void {
      this.assertAlive();
      if (attribute.column === 'view') {
        attribute.set(this, value, name);
        return;
      }
      const stored = attribute.accept ? attribute.accept(value, name, this) : value;
      if (Array.isArray(stored)) this.budget?.spend('listed values', stored.length);
      if (attribute.column === 'deep') {
        this.setDeep(attribute, stored);
      } else {
        (this as unknown as Storage)[key] = stored;
        this.changed();
      }
    },
  };
}

/** Returns the attributes that `options` set, in the order that they apply. An error lists `others` as options too. */
export function checkOptionNames(schema: Schema, options: object, others: readonly string[]): string[] {
  const given = Object.keys(options);
  if (given.length === 0) return given;
  const known = [...schema.attributes]
    .filter(([, attribute]) => attribute.column === 'view' || attribute.accept)
    .map(([name]) => name);
  const unknown = given.find((name) => !known.includes(name));
  if (unknown !== undefined)
    throw Object.hasOwn(schema.mistakes, unknown)
      ? mistake(schema, unknown)
      : unknownOption(unknown, [...others, ...known]);
  return known.filter((name) => Reflect.get(options, name) !== undefined);
}
