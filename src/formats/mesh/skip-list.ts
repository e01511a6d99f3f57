import { mix } from '../../math/weld.js';

const LEVELS = 12;

/** A place in a `SkipList`, with its neighbours on each of its levels. */
export interface Entry<T> {
  readonly value: T;
  readonly before: Entry<T>[];
  readonly after: (Entry<T> | undefined)[];
}

/** A linked list in an order of the caller's, which can be searched in logarithmic time. After Pugh (1990). */
export class SkipList<T> {
  /** Comes before all others. */
  readonly head: Entry<T>;
  private made = 0;

  constructor(first: T) {
    this.head = { value: first, before: [], after: new Array(LEVELS).fill(undefined) };
  }

  /** The last entry that passes the test, or else the head. Those that pass must come first. */
  findLast(test: (value: T) => boolean): Entry<T> {
    let found = this.head;
    for (let level = LEVELS - 1; level >= 0; level--)
      for (let next = found.after[level]; next && test(next.value); next = found.after[level]) found = next;
    return found;
  }

  insertAfter(place: Entry<T>, value: T): Entry<T> {
    const entry: Entry<T> = { value, before: [], after: [] };
    // A quarter of each level's entries are on the next.
    const levels = Math.min(LEVELS, 1 + (Math.clz32(mix(mix(++this.made))) >> 1));
    for (let level = 0, before = place; level < levels; level++) {
      while (before.after.length <= level) before = before.before[level - 1];
      const after = before.after[level];
      entry.before.push(before);
      entry.after.push(after);
      before.after[level] = entry;
      if (after) after.before[level] = entry;
    }
    return entry;
  }

  remove({ before, after }: Entry<T>): void {
    after.forEach((next, level) => {
      before[level].after[level] = next;
      if (next) next.before[level] = before[level];
    });
  }
}
