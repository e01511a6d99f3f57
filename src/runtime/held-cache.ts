import type { ResourceScope } from './block.js';

/** A least-recently-used cache. It makes room by dropping the oldest entry, but never what some frame still holds. */
export class HeldCache<T> {
  /** In the order of their last use. */
  private readonly entries = new Map<string, { readonly value: T; holders: number }>();

  constructor(
    private readonly capacity: number,
    private readonly onDrop: (value: T) => void = () => {},
  ) {}

  /** The value under `key`. It stays in the cache at least until `scope` is released. */
  hold(key: string, scope: ResourceScope, build: () => T): T {
    const entry = this.entries.get(key) ?? this.add(build);
    this.entries.delete(key);
    this.entries.set(key, entry);
    entry.holders++;
    scope.own({ release: () => entry.holders-- });
    return entry.value;
  }

  private add(build: () => T): { value: T; holders: number } {
    for (const [key, { value, holders }] of this.entries) {
      if (this.entries.size < this.capacity) break;
      if (holders > 0) continue;
      this.entries.delete(key);
      this.onDrop(value);
    }
    return { value: build(), holders: 0 };
  }
}
