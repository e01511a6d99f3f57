import type { Budget } from '../../budget.js';
import { reject, text } from '../../checks.js';
import { NinuaError } from '../../errors.js';
import { nodeOf, type StoredAttribute, setting } from '../graph/attributes.js';
import { Body } from '../graph/body.js';
import { copyGraph } from '../graph/copy.js';
import { endWithDependents, Owned, release, startCounting, stopCounting } from '../graph/owned.js';
import { checkOptionNames, declareAttributes, type Schema } from '../graph/schema.js';
import { addSummary } from '../graph/summary.js';

/** Stands in for the parent of a scene, and of a copy that is still being built. */
export const NO_PARENT: unique symbol = Symbol('no parent');
const NO_BODY: unique symbol = Symbol('no body');

/** A constructor's edge is `provisional`: the first slot of that parent to receive the node takes it over. */
export type Edge = 'provisional' | 'lasting';

export interface NodeOptions {
  name?: string;
}

/**
 * Anything in a scene. A node has any number of parents, and is destroyed when it loses the last.
 *
 * @example
 * const library = new Scene();
 * const steel = new Material(library, { metallic: 1 });
 * bolt.material = steel;  // steel.parents is now [library, bolt]
 * library.destroy();      // steel lives on, for the bolt
 */
export abstract class Node extends Owned {
  /** @internal */
  declare readonly schema: Schema;
  /** @internal */
  declare body: Body | undefined;
  /** @internal The nodes that it owns outside any slot, in the order that they came. */
  declare dependents: Map<Node, Edge> | undefined;
  /** @internal Called when it is destroyed, to end its tweens. */
  declare onEnd: (() => void) | undefined;
  /** @internal The account of the file that it was made from, which new nodes take from their parent. */
  declare budget: Budget | undefined;
  /** Set only when it is destroyed: what to tell someone who still uses it. */
  declare private obituary: string | undefined;

  /** Any label. `find` searches by it. */
  declare name: string;

  constructor(parent: Node | typeof NO_PARENT, options: object | typeof NO_BODY = {}) {
    super();
    this.body = undefined;
    this.dependents = undefined;
    if (parent !== NO_PARENT) checkNode(parent, `the parent of a ${this.schema.className}`).checkAccepts(this);
    if (options !== NO_BODY && (typeof options !== 'object' || !options))
      reject(`the options of a ${this.schema.className}`, 'an object', options);
    if (parent !== NO_PARENT && parent.budget) {
      parent.budget.spend(this.schema.hasBody ? 'arrays and materials' : 'nodes');
      this.budget = parent.budget;
    }
    startCounting(this);
    if (options === NO_BODY) return;
    if (this.schema.hasBody) this.useBody(new Body());
    try {
      this.configure(options);
      if (parent !== NO_PARENT) parent.adopt(this, 'provisional');
    } catch (error) {
      this.destroy();
      throw error;
    }
  }

  /** @internal Applies a constructor's options. `others` names those that a subclass has taken out of them. */
  protected configure(options: object, others: readonly string[] = []): void {
    for (const name of checkOptionNames(this.schema, options, others))
      Reflect.set(this, name, Reflect.get(options, name));
  }

  get destroyed(): boolean {
    return this.obituary !== undefined;
  }

  /** Every node that owns this one: through `add`, a constructor or a slot, and the instances that share such a slot. */
  get parents(): Node[] {
    this.assertAlive();
    const owners = this.liveOwners().flatMap((owner) => (owner instanceof Body ? owner.liveOwners() : owner));
    this.budget?.spend('listed values', owners.length * 2);
    return [...new Set(owners as Node[])];
  }

  /** Becomes a parent of `node`, and returns it. Adding a node twice is the same as once. */
  add<T extends Node>(node: T): T {
    this.assertAlive();
    this.checkAccepts(checkNode(node, 'the node to add'));
    this.adopt(node, 'lasting');
    return node;
  }

  /** Stops being a parent of `node`, emptying any slot that it fills. If that was its last parent, it is destroyed. */
  remove(node: Node): void {
    this.assertAlive();
    const owners = this.edgesTo(checkNode(node, 'the node to remove'));
    for (const owner of owners) owner.disown(node);
    for (const owner of owners) release(owner, node, 'it was removed from its last parent');
  }

  /** Moves from one parent to another, without a moment in which it has neither. */
  reparent(from: Node, to: Node): void {
    this.assertAlive();
    checkNode(from, 'the old parent').edgesTo(this);
    checkNode(to, 'the new parent').add(this);
    // Two instances of one list are a single owner.
    const sameOwner = from === to || (from.body === to.body && to.body?.holds(this) && !to.dependents?.has(this));
    if (!sameOwner) from.remove(this);
  }

  /** Leaves all parents and ends, along with everything that has no other parent. Doing it twice is harmless. */
  destroy(): void {
    if (this.destroyed) return;
    for (const owner of this.liveOwners()) {
      owner.disown(this);
      this.loseOwner(owner);
    }
    endWithDependents(this, 'destroy() was called on it');
  }

  /** A clone that nothing done to this node afterwards affects, nor the other way round. */
  copy(parent: Node): this {
    return this.copyTo(parent, 'full');
  }

  /** A clone with its own superficial attributes that shares the deep ones with this node, for good. */
  copyInstance(parent: Node): this {
    return this.copyTo(parent, 'instance');
  }

  /** @internal */
  protected copyTo(parent: Node, mode: 'full' | 'instance'): this {
    this.assertAlive();
    checkNode(parent, 'the parent of a copy').checkAccepts(this);
    const copy = copyGraph(this, mode, parent.budget);
    try {
      // New spatial nodes cannot be above their parent, and nothing else may own a spatial node.
      if (copy.isSpatial) parent.attach(copy, 'provisional');
      else parent.adopt(copy, 'provisional');
    } catch (error) {
      copy.destroy();
      throw error;
    }
    return copy;
  }

  /** @internal */
  get isSpatial(): boolean {
    return false;
  }

  /** @internal The body of a class that has one. */
  get deep(): Body {
    return this.body as Body;
  }

  /** @internal How messages name it. */
  get label(): string {
    const { className } = this.schema;
    return this.name ? `${className} ${JSON.stringify(this.name)}` : `an unnamed ${className}`;
  }

  /** @internal */
  assertAlive(): void {
    if (this.obituary !== undefined) throw new NinuaError('NODE_DESTROYED', this.obituary);
  }

  /** @internal A node of the same class with no parent, body or settings. */
  blank(): this {
    return Reflect.construct(Node, [NO_PARENT, NO_BODY], this.constructor);
  }

  /** @internal */
  useBody(body: Body): void {
    this.body = body;
    body.gainOwner(this);
  }

  /** @internal */
  protected checkAccepts(node: Node): void {
    if (node.schema.className === 'Scene') {
      throw new NinuaError('INVALID_ARGUMENT', 'a Scene is a root and cannot have a parent; add its children instead');
    }
    if (node.isSpatial && !this.isSpatial) {
      throw new NinuaError('INVALID_ARGUMENT', `a ${node.schema.className} needs a spatial parent, not ${this.label}`);
    }
  }

  /** @internal Takes a node that a loader made, as if this had been its constructor's parent. */
  takeNew(node: Node): void {
    this.assertAlive();
    this.checkAccepts(node);
    this.adopt(node, 'provisional');
  }

  /** @internal Takes `node` as a dependent. */
  protected adopt(node: Node, edge: Edge): void {
    this.refuseCycle(this, node);
    this.attach(node, edge);
  }

  /** @internal */
  protected refuseCycle(owner: Owned, node: Node): void {
    // Only spatial nodes own spatial nodes, and only as dependents.
    const couldContain = !this.isSpatial || (node.isSpatial && node.dependents);
    if (owner !== node && !(couldContain && owner.isWithin(node, this.budget))) return;
    throw new NinuaError('CYCLE', `${node.label} cannot go under ${this.label}, which is itself or below it`);
  }

  /** @internal Adds an edge that is known to be allowed. */
  attach(node: Node, edge: Edge): void {
    this.dependents ??= new Map();
    const { size } = this.dependents;
    if (this.dependents.set(node, edge).size === size) return;
    node.gainOwner(this);
    this.dependentsChanged(node);
  }

  /** @internal */
  protected dependentsChanged(_node: Node): void {
    this.changedBelow();
  }

  /** @internal */
  setDeep<T>(attribute: StoredAttribute<T>, value: T): void {
    const nodes = [...(attribute.owned?.(value) ?? [])];
    for (const node of nodes) this.refuseCycle(this.deep, node);
    this.deep.set(attribute, value);
    for (const node of nodes) {
      if (this.dependents?.get(node) !== 'provisional') continue;
      this.detach(node);
      node.loseOwner(this);
    }
  }

  private edgesTo(node: Node): Owned[] {
    const owners = [this.dependents?.has(node) && this, this.body?.holds(node) && this.body].filter(Boolean);
    if (owners.length === 0) throw new NinuaError('INVALID_ARGUMENT', `${this.label} is not a parent of ${node.label}`);
    return owners as Owned[];
  }

  /** @internal */
  held(): Iterable<Owned> {
    const dependents = this.dependents?.keys() ?? [];
    return this.body ? [this.body, ...dependents] : dependents;
  }

  /** @internal */
  disown(node: Node): void {
    this.detach(node);
    this.dependentsChanged(node);
  }

  /** A node without dependents keeps no map, which is also how walks know it for a leaf. */
  private detach(node: Node): void {
    this.dependents?.delete(node);
    if (this.dependents?.size === 0) this.dependents = undefined;
  }

  /** @internal */
  end(reason: string): void {
    const advice = reason.startsWith('it')
      ? ' To keep a node, give it another parent first, as in scene.add(node).'
      : '';
    this.obituary = `${this.label} cannot be used: it was destroyed when ${reason}.${advice}`;
    this.body = undefined;
    this.dependents = undefined;
    stopCounting(this.link);
    this.onEnd?.();
  }
}

const checkNode = nodeOf<Node>('a node', Node);

declareAttributes(Node, 'Node', { name: setting('', text) });
addSummary(Node);
