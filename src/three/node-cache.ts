/** Keeps the ninua nodes that stand for three.js objects, follows their changes, and frees those that fall out of use. */
import { EventDispatcher } from 'three';
import { Node } from '../index.js';

type Value = Node | { destroy(): void };
type Disposable = EventDispatcher<{ dispose: object }> & { source?: object };
/** Values of a node's attributes, by name. */
export type Settings<T> = { [Name in keyof T]?: unknown };

interface Entry {
  value: Value;
  /** What the value was made from. */
  state: unknown;
  /** The last frame that asked for it. */
  used: number;
}

/** Compares arrays and plain objects by what they hold, and all else by identity. */
export function same(a: unknown, b: unknown): boolean {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || !a || !b) return false;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let index = 0; index < a.length; index++) if (!same(a[index], b[index])) return false;
    return true;
  }
  return a.constructor === Object && same(Object.entries(a), Object.entries(b));
}

/** Sets only what differs from the last time, because ninua redoes work for whatever is set. */
export function assignChanged<T extends Node>(node: T, settings: Settings<T>, last: Settings<T> | undefined): void {
  for (const name in settings) if (!last || !same(settings[name], last[name])) Reflect.set(node, name, settings[name]);
}

/** Made apart from the cache, so that a geometry which outlives its renderer does not keep the renderer's memory. */
function disposeListener(cache: WeakRef<NodeCache>): (event: { target: Disposable }) => void {
  return function listener({ target }) {
    const alive = cache.deref();
    if (alive) alive.expire(target);
    else target.removeEventListener('dispose', listener);
  };
}

export class NodeCache {
  private frame = 0;
  private readonly owners = new Map<object, Map<string, Entry>>();
  private readonly onDispose = disposeListener(new WeakRef(this));

  /** Nodes are made under `parent`. One that is freed lives on for as long as another node holds it. */
  constructor(readonly parent: Node) {}

  private find(owner: object, key: string): Entry | undefined {
    return this.owners.get(owner)?.get(key);
  }

  private store(owner: object, key: string, value: Value, state: unknown): void {
    let entries = this.owners.get(owner);
    if (!entries) {
      entries = new Map();
      this.owners.set(owner, entries);
      if (owner instanceof EventDispatcher) (owner as Disposable).addEventListener('dispose', this.onDispose);
    }
    const old = entries.get(key)?.value;
    entries.set(key, { value, state, used: this.frame });
    if (old && old !== value) this.release(old);
  }

  /** A value that is made again whenever `version` differs. `make` may bring the old one up to date instead. */
  versioned<T extends Value>(owner: object, key: string, version: unknown, make: (old: T | undefined) => T): T {
    const entry = this.find(owner, key);
    if (entry && same(entry.state, version)) {
      entry.used = this.frame;
      return entry.value as T;
    }
    const value = make(entry?.value as T | undefined);
    this.store(owner, key, value, version);
    return value;
  }

  /** A node whose attributes follow `settingsOf`, which is called once a frame and always gives the same names. */
  following<T extends Node>(
    owner: object,
    key: string,
    make: (parent: Node) => T,
    settingsOf: () => Settings<NoInfer<T>>,
  ): T {
    let entry = this.find(owner, key);
    if (entry?.used === this.frame && entry.state) return entry.value as T;
    const settings = settingsOf();
    if (!entry) {
      this.store(owner, key, make(this.parent), undefined);
      entry = this.find(owner, key) as Entry;
    }
    const last = entry.state as Settings<T> | undefined;
    // If a value is refused, all are set again next time.
    entry.state = undefined;
    assignChanged(entry.value as T, settings, last);
    entry.state = settings;
    entry.used = this.frame;
    return entry.value as T;
  }

  /** As in three.js, what is disposed of is read afresh if it is used again. Otherwise the next sweep frees it. */
  expire(owner: Disposable): void {
    for (const entry of this.owners.get(owner)?.values() ?? [])
      Object.assign(entry, { state: undefined, used: -Infinity });
    // Other textures may share the image, and then use it again before the sweep.
    for (const entry of this.owners.get(owner.source ?? {})?.values() ?? []) entry.used = -Infinity;
  }

  /** How many of the owners pass a test. */
  count(test: (owner: object) => boolean): number {
    return [...this.owners].filter(([owner, entries]) => test(owner) && [...entries.values()][0].used >= 0).length;
  }

  /** Returns the frame's number. */
  beginFrame(): number {
    return ++this.frame;
  }

  /** Frees what none of the last `frames` frames has used. */
  sweep(frames: number): void {
    for (const [owner, entries] of this.owners) {
      for (const [key, { value, used }] of entries) {
        if (used > this.frame - frames) continue;
        entries.delete(key);
        this.release(value);
      }
      if (entries.size > 0) continue;
      this.owners.delete(owner);
      if (owner instanceof EventDispatcher) (owner as Disposable).removeEventListener('dispose', this.onDispose);
    }
  }

  private release(value: Value): void {
    if (value instanceof Node) this.parent.remove(value);
    else value.destroy();
  }
}
