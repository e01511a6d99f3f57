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
  readonly cache: NodeCache;
  /** What it asked for when its settings were last worked out, in any cache. */
  needs: readonly Entry[];
  /** Of what its settings were worked out from, if that is known. */
  revision: unknown;
  /** When its settings were last worked out, and when they last differed. */
  checked: number;
  changed: number;
}

/** Numbers are for keys that are looked up for every object. */
export type Key = string | number;

/** The `needs` of the entry whose settings are being worked out. */
let asked: Entry[] | undefined;
let clock = 0;
const NOTHING: readonly Entry[] = [];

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

/** Sets only what differs from the last time, because ninua redoes work for whatever is set. Returns whether any did. */
export function assignChanged<T extends Node>(node: T, settings: Settings<T>, last: Settings<T> | undefined): boolean {
  let changed = false;
  for (const name in settings) {
    if (last && same(settings[name], last[name])) continue;
    Reflect.set(node, name, settings[name]);
    changed = true;
  }
  return changed;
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
  private readonly owners = new Map<object, Map<Key, Entry>>();
  private readonly onDispose = disposeListener(new WeakRef(this));

  /** Nodes are made under `parent`. One that is freed lives on for as long as another node holds it. */
  constructor(readonly parent: Node) {}

  private find(owner: object, key: Key): Entry | undefined {
    return this.owners.get(owner)?.get(key);
  }

  private store(owner: object, key: Key, value: Value, state: unknown): Entry {
    let entries = this.owners.get(owner);
    if (!entries) {
      entries = new Map();
      this.owners.set(owner, entries);
      if (owner instanceof EventDispatcher) (owner as Disposable).addEventListener('dispose', this.onDispose);
    }
    const old = entries.get(key)?.value;
    const entry = {
      value,
      state,
      used: this.frame,
      cache: this,
      needs: NOTHING,
      revision: undefined,
      checked: 0,
      changed: 0,
    };
    entries.set(key, entry);
    if (old && old !== value) this.release(old);
    return entry;
  }

  /** A value that is made again whenever `version` differs. `make` may bring the old one up to date instead. */
  versioned<T extends Value>(owner: object, key: Key, version: unknown, make: (old: T | undefined) => T): T {
    const entry = this.find(owner, key);
    if (entry && same(entry.state, version)) {
      entry.used = this.frame;
      asked?.push(entry);
      return entry.value as T;
    }
    const value = make(entry?.value as T | undefined);
    const stored = this.store(owner, key, value, version);
    asked?.push(stored);
    return value;
  }

  /**
   * A node whose attributes follow `settingsOf`, which always gives the same names. It is called once a frame, unless a
   * `revision` is given and is the same as the last, and nothing that the node holds has been disposed of.
   */
  following<T extends Node>(
    owner: object,
    key: Key,
    make: (parent: Node) => T,
    settingsOf: () => Settings<NoInfer<T>>,
    revision?: unknown,
  ): T {
    let entry = this.find(owner, key);
    const isCurrent =
      entry?.state &&
      (entry.used === this.frame ||
        (revision !== undefined && same(entry.revision, revision) && NodeCache.keep(entry)));
    if (!entry || !isCurrent) {
      const [outer, needs] = [asked, []];
      let settings: Settings<T>;
      try {
        asked = needs;
        settings = settingsOf();
      } finally {
        asked = outer;
      }
      entry ??= this.store(owner, key, make(this.parent), undefined);
      const last = entry.state as Settings<T> | undefined;
      // If a value is refused, all are set again next time.
      entry.state = undefined;
      entry.checked = ++clock;
      if (assignChanged(entry.value as T, settings, last)) entry.changed = clock;
      Object.assign(entry, { state: settings, used: this.frame, needs, revision });
    }
    asked?.push(entry);
    return entry.value as T;
  }

  /** Marks an entry and all that it needs as used, and returns whether all are still as it left them. */
  private static keep(entry: Entry): boolean {
    const { used, cache, needs, checked } = entry;
    if (used === cache.frame) return true;
    // Another scene may have given a material that they share its own environment.
    if (used < 0 || !needs.every((need) => need.changed <= checked && NodeCache.keep(need))) return false;
    entry.used = cache.frame;
    return true;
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
    const free = (entry: Entry, key: Key, entries: Map<Key, Entry>): void => {
      if (entry.used > this.frame - frames) return;
      entry.used = -Infinity;
      entries.delete(key);
      this.release(entry.value);
    };
    this.owners.forEach((entries, owner) => {
      entries.forEach(free);
      if (entries.size > 0) return;
      this.owners.delete(owner);
      if (owner instanceof EventDispatcher) (owner as Disposable).removeEventListener('dispose', this.onDispose);
    });
  }

  private release(value: Value): void {
    if (value instanceof Node) this.parent.remove(value);
    else value.destroy();
  }
}
