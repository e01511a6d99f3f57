import { reject } from '../../../checks.js';
import { type NodeClass, nodeOf, type StoredAttribute } from '../../graph/attributes.js';
import type { Identified, Identifier } from '../identified.js';
import { type Edge, Node, type NodeOptions } from '../node.js';

export interface MultiOptions<Item> extends NodeOptions {
  items?: readonly Item[];
}

/** An ordered list that owns its items. `add`, or making an item with the list as its parent, appends it. */
export abstract class Multi<Item extends Identified> extends Node {
  declare items: readonly Item[];

  constructor(parent: Node, options?: MultiOptions<Item>) {
    super(parent, options);
  }

  get length(): number {
    return this.items.length;
  }

  /** The first item with this identifier. */
  get(identifier: Identifier): Item | null {
    return this.items.find((item) => item.identifier === identifier) ?? null;
  }

  [Symbol.iterator](): Iterator<Item> {
    return this.items[Symbol.iterator]();
  }

  /** @internal Appends in place, so that building a long list takes linear time. */
  protected override adopt(node: Node, edge: Edge): void {
    const list = this.schema.attributes.get('items') as ListAttribute;
    if (!(node instanceof list.itemClass)) {
      super.adopt(node, edge);
      return;
    }
    const { deep } = this;
    if (deep.holds(node)) return;
    this.refuseCycle(deep, node);
    if (!deep.values.has(list)) deep.set(list, new Set());
    deep.get(list).add(node);
    deep.hold(node);
    deep.changed();
  }
}

interface ListAttribute extends StoredAttribute<Set<Node>> {
  readonly itemClass: NodeClass<Node>;
}

/** @internal The `items` attribute of a list that holds one class. */
export function itemsOf(description: string, itemClass: NodeClass<Node>): ListAttribute {
  const check = nodeOf(description, itemClass);
  return {
    column: 'deep',
    initial: new Set(),
    itemClass,
    accept: (value, name) =>
      Array.isArray(value)
        ? new Set(value.map((item) => check(item, `each of ${name}`)))
        : reject(name, 'an array', value),
    present: (stored) => Object.freeze([...stored]),
    owned: (stored) => stored,
    without(stored, node) {
      stored.delete(node);
      return stored;
    },
    copy: (stored, copyOf) => new Set([...stored].map(copyOf)),
  };
}
