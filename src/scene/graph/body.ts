import { Cache } from '../../runtime/cache.js';
import type { Node } from '../nodes/node.js';
import type { StoredAttribute } from './attributes.js';
import { Owned, release } from './owned.js';

const REPLACED = 'it was replaced in, or removed from, its last parent';

/** The deep part of a node. Its owners are the node and all of its instances. */
export class Body extends Owned {
  /** Only the attributes that have been set. */
  readonly values = new Map<StoredAttribute, unknown>();
  /** How many slots each owned node fills. */
  private readonly slotCounts = new Map<Node, number>();
  private derived: Cache | undefined;

  /** Results derived from the deep part, freed with it. */
  get cache(): Cache {
    this.derived ??= new Cache();
    return this.derived;
  }

  get<T>(attribute: StoredAttribute<T>): T {
    return this.values.has(attribute) ? (this.values.get(attribute) as T) : attribute.initial;
  }

  /** Takes the new value's nodes before letting go of the old one's, so that a node in both never lacks an owner. */
  set<T>(attribute: StoredAttribute<T>, value: T): void {
    const old = this.get(attribute);
    this.values.set(attribute, value);
    for (const node of attribute.owned?.(value) ?? []) this.hold(node);
    for (const node of attribute.owned?.(old) ?? []) this.unhold(node);
    attribute.release?.(old);
    this.changed();
  }

  holds(node: Node): boolean {
    return this.slotCounts.has(node);
  }

  hold(node: Node): void {
    const count = this.slotCounts.get(node) ?? 0;
    this.slotCounts.set(node, count + 1);
    if (count === 0) node.gainOwner(this);
  }

  private unhold(node: Node): void {
    const count = (this.slotCounts.get(node) ?? 0) - 1;
    if (count > 0) {
      this.slotCounts.set(node, count);
      return;
    }
    this.slotCounts.delete(node);
    release(this, node, REPLACED);
  }

  held(): Iterable<Node> {
    return this.slotCounts.keys();
  }

  disown(node: Node): void {
    for (const [attribute, value] of this.values) {
      if (attribute.without) this.values.set(attribute, attribute.without(value, node));
    }
    this.slotCounts.delete(node);
    this.derived?.release();
    this.changed();
  }

  end(): void {
    for (const [attribute, value] of this.values) attribute.release?.(value);
    this.values.clear();
    this.slotCounts.clear();
    this.derived?.release();
  }
}
