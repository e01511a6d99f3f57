/** The upward half of the graph. Owners hold what they own strongly; what is owned knows its owners only weakly. */

import type { Budget } from '../../budget.js';

/** A weak handle on a node or body: the only thing that upward links, references and the finalizer hold. */
export class Link<T extends Owned = Owned> extends WeakRef<T> {
  /** True from a node's creation until it is destroyed or collected. */
  counted = false;
}

class Owners extends Set<Link> {
  sweptAt = collections;
}

let liveNodes = 0;
let collections = 0;

/** The collector destroys nothing: it only stops counting a node that nobody can reach. Heap blocks free themselves. */
const droppedNodes = new FinalizationRegistry<Link>((link) => {
  if (link.counted) collections++;
  stopCounting(link);
});

export function startCounting(node: Owned): void {
  node.link.counted = true;
  liveNodes++;
  droppedNodes.register(node, node.link);
}

export function stopCounting(link: Link): void {
  if (link.counted) liveNodes--;
  link.counted = false;
}

export function liveNodeCount(): number {
  return liveNodes;
}

/** The clock moves only when someone notes the time, so many changes between two frames climb the graph once. */
let clock = 1;

/** Returns a time that no stamp so far is after, and that the stamp of every later change is after. */
export function noteTime(): number {
  return clock++;
}

/** A node or a body: something with owners, which ends when it loses the last. */
export abstract class Owned {
  /** @internal */
  declare readonly link: Link<this>;
  /** @internal When this or anything below it last changed. */
  declare stamp: number;
  /** @internal When its own attributes last changed. */
  declare ownStamp: number;
  /** Most things have one owner, and a set costs more than all the rest of an instance. */
  declare private owners: Link | Owners | undefined;

  // Field initializers are several times slower than assignments once many classes run them.
  constructor() {
    this.link = new Link(this);
    this.stamp = clock;
    this.ownStamp = clock;
    this.owners = undefined;
  }

  /** @internal What it owns. */
  abstract held(): Iterable<Owned>;
  /** @internal Lets go of a node that is being destroyed or removed, leaving a defined state. */
  abstract disown(node: Owned): void;
  /** @internal Frees what it has apart from other nodes. */
  abstract end(reason: string): void;

  /** @internal */
  liveOwners(): Owned[] {
    const links = this.owners instanceof Owners ? this.owners : [this.owners];
    const found: Owned[] = [];
    for (const link of links) {
      const owner = link?.deref();
      if (owner) found.push(owner);
    }
    return found;
  }

  /** @internal */
  gainOwner({ link }: Owned): void {
    if (this.owners instanceof Owners) this.sweep(this.owners).add(link);
    else this.owners = this.owners ? new Owners([this.owners, link]) : link;
  }

  /** @internal Returns whether that was the last. */
  loseOwner({ link }: Owned): boolean {
    const { owners } = this;
    if (owners instanceof Owners) {
      owners.delete(link);
      const remaining = this.sweep(owners);
      if (remaining.size !== 1) return remaining.size === 0;
      [this.owners] = remaining;
      return !this.owners?.deref();
    }
    if (owners === link) this.owners = undefined;
    return !this.owners;
  }

  /** Forgets collected owners, at most once for each collection. */
  private sweep(owners: Owners): Owners {
    if (owners.sweptAt === collections) return owners;
    owners.sweptAt = collections;
    for (const link of owners) if (!link.deref()) owners.delete(link);
    return owners;
  }

  /** @internal Records a change of its own, and stamps everything above. */
  changed(): void {
    this.ownStamp = clock;
    this.changedBelow();
  }

  /** @internal */
  changedBelow(): void {
    if (this.stamp === clock) return;
    this.stamp = clock;
    const pending: Owned[] = [this];
    for (let next = pending.pop(); next; next = pending.pop()) {
      for (const owner of next.liveOwners()) {
        if (owner.stamp !== clock) pending.push(owner);
        owner.stamp = clock;
      }
    }
  }

  /**
   * @internal Whether this is `other` or somewhere below it. Searching from both ends in step costs only as much as
   * the shorter search, so a chain is built in linear time from either end.
   */
  isWithin(other: Owned, budget?: Budget): boolean {
    const [up, down] = [reachable(this, (next) => next.liveOwners()), reachable(other, (next) => next.held())];
    for (;;) {
      budget?.spend('references');
      const below = down.next();
      if (below.done || below.value === this) return !below.done;
      const above = up.next();
      if (above.done || above.value === other) return !above.done;
    }
  }
}

function* reachable(first: Owned, neighbours: (from: Owned) => Iterable<Owned>): Generator<Owned> {
  yield first;
  const seen = new Set([first]);
  for (const from of seen) {
    for (const next of neighbours(from)) {
      seen.add(next);
      yield next;
    }
  }
}

/** Ends `first`, then all that it alone kept alive. It is a loop, because graphs can be deeper than the stack. */
export function endWithDependents(first: Owned, reason: string): void {
  const pending = [first];
  for (let next = pending.pop(); next; next = pending.pop()) {
    for (const held of next.held()) if (held.loseOwner(next)) pending.push(held);
    next.end(next === first ? reason : 'its last parent was destroyed');
  }
}

export function release(owner: Owned, owned: Owned, reason: string): void {
  if (owned.loseOwner(owner)) endWithDependents(owned, reason);
}
