/** The kinds of attribute that a node class declares. Accessors, options, ownership and copying all follow from them. */
import { type Check, reject } from '../../checks.js';
import { brightColor, type Color, linearColor } from '../../math/color.js';
import type { Block } from '../../runtime/block.js';
import type { Node } from '../nodes/node.js';
import type { Link } from './owned.js';

/** Gives a node's copy, or the node itself if it was not copied. */
export type CopyOf = (node: Node) => Node;

/** A value that a node keeps. Stored values are never changed in place, apart from a list's, so copies may share them. */
export interface StoredAttribute<Stored = unknown> {
  /** Superficial values live on the node; deep ones in its body, which instances share. */
  readonly column: 'superficial' | 'deep';
  readonly initial: Stored;
  /** Checks a user's value. Without this, only the class itself sets the attribute. */
  accept?(value: unknown, name: string, node: Node): Stored;
  present?(stored: Stored, node: Node): unknown;
  /** The nodes that a deep value owns, once for each slot that they fill. */
  owned?(stored: Stored): Iterable<Node>;
  without?(stored: Stored, node: Node): Stored;
  copy?(stored: Stored, copyOf: CopyOf): Stored;
  release?(stored: Stored): void;
}

/** Another way to read and write stored attributes. */
export interface ViewAttribute {
  readonly column: 'view';
  get(node: Node): unknown;
  set(node: Node, value: unknown, name: string): void;
}

export type Attribute = StoredAttribute | ViewAttribute;
export type NodeClass<T extends Node> = abstract new (...values: never[]) => T;

function frozen<T>(value: T): T {
  return Array.isArray(value) ? Object.freeze(value) : value;
}

/** A plain superficial value. */
export function setting<T>(initial: T, check: Check<T>): StoredAttribute<T> {
  return { column: 'superficial', initial: frozen(initial), accept: (value, name) => frozen(check(value, name)) };
}

/** A colour. One that a file states is drawn however much it looks like bytes. */
export function colorSetting<T extends Color | null>(initial: T): StoredAttribute<T | Color> {
  const accept = (value: unknown, name: string, { budget }: Node): T | Color =>
    value === null && initial === null
      ? initial
      : frozen((budget?.closed === false ? brightColor : linearColor)(value, name));
  return { column: 'superficial', initial: frozen(initial), accept };
}

/** A plain value that instances share. */
export function sharedSetting<T>(initial: T, check: Check<T>): StoredAttribute<T> {
  return { ...setting(initial, check), column: 'deep' };
}

export function view<N extends Node, T>(
  check: Check<T>,
  get: (node: N) => unknown,
  set: (node: N, value: T) => void,
): ViewAttribute {
  return {
    column: 'view',
    get: (node) => frozen(get(node as N)),
    set: (node, value, name) => set(node as N, check(value, name)),
  };
}

/** Checks for a live node of one of `classes`. */
export function nodeOf<T extends Node>(description: string, ...classes: NodeClass<T>[]): Check<T> {
  return (value, name) => {
    if (!classes.some((type) => value instanceof type)) reject(name, description, value);
    (value as T).assertAlive();
    return value as T;
  };
}

/** A place for one owned node. `accept` may also make that node from plain data, with the holder as its parent. */
export function slot(accept: (value: unknown, name: string, holder: Node) => Node): StoredAttribute<Node | null> {
  return {
    column: 'deep',
    initial: null,
    accept: (value, name, holder) => (value === null ? null : accept(value, name, holder)),
    owned: (stored) => (stored ? [stored] : []),
    without: (stored, node) => (stored === node ? null : stored),
    copy: (stored, copyOf) => stored && copyOf(stored),
  };
}

/** Heavy data in the heap. A full copy shares the storage until either side writes. */
export function contents<T extends { readonly block: Block }>(): StoredAttribute<T | undefined> {
  return {
    column: 'deep',
    initial: undefined,
    copy: (stored) => stored && { ...stored, block: stored.block.share() },
    release: (stored) => stored?.block.release(),
  };
}

function living(links: readonly Link<Node>[]): Node[] {
  return links.map((link) => link.deref()).filter((node): node is Node => node !== undefined && !node.destroyed);
}

/** Nodes that are pointed to but not owned. Destroyed ones drop out. */
export function references(check: Check<Node>): StoredAttribute<readonly Link<Node>[]> {
  return {
    column: 'superficial',
    initial: [],
    accept: (value, name) =>
      Array.isArray(value) ? value.map((item) => check(item, `each of ${name}`).link) : reject(name, 'an array', value),
    present: (stored) => Object.freeze(living(stored)),
    copy: (stored, copyOf) => living(stored).map((node) => copyOf(node).link),
  };
}

export function reference(check: Check<Node>): StoredAttribute<readonly Link<Node>[]> {
  return {
    ...references(check),
    accept: (value, name) => (value === null ? [] : [check(value, name).link]),
    present: (stored) => (stored.length > 0 && living(stored)[0]) || null,
  };
}

/** Like `references`, for a list in which places matter: one that is empty, or whose node is destroyed, is null. */
export function optionalReferences(check: Check<Node>): StoredAttribute<readonly (Link<Node> | null)[]> {
  const nodes = (stored: readonly (Link<Node> | null)[]): (Node | null)[] =>
    stored.map((link) => (link && living([link])[0]) ?? null);
  return {
    column: 'superficial',
    initial: frozen([]),
    accept: (value, name) =>
      Array.isArray(value)
        ? value.map((item) => (item === null ? null : check(item, `each of ${name}`).link))
        : reject(name, 'an array', value),
    present: (stored) => (stored.length > 0 ? Object.freeze(nodes(stored)) : stored),
    copy: (stored, copyOf) => nodes(stored).map((node) => node && copyOf(node).link),
  };
}
