/** Lets concurrent jobs share the machine: a few work at one time, oldest first, within a budget of memory. */
import type { Turn } from '../formats/loading.js';
import { limits } from '../limits.js';
import { onAbort } from '../runtime/abort.js';

/** A job that has waited this long for a file is passed over. That file may depend on a job behind it. */
const STALL_MILLISECONDS = 1000;

/** A job's place in a queue. Its calls are plain enough to be made from another thread. */
export interface Place {
  /** Resolves when the job may allocate `bytes`, or is aborted. `held` corrects the count of what it holds so far. */
  reserve(bytes: number, held?: number): Promise<void>;
  /** Counts the long waits that the job is in. While there is one, others go by. */
  stall(change: 1 | -1): void;
}

/** What the steps of a job see of its place. */
export function turnAt(place: Place): Turn {
  return {
    async wait(bytes) {
      if (bytes) await place.reserve(bytes);
    },
    async outside(pending) {
      let stalled = false;
      const timer = setTimeout(() => {
        stalled = true;
        place.stall(1);
      }, STALL_MILLISECONDS);
      try {
        return await pending;
      } finally {
        clearTimeout(timer);
        if (stalled) place.stall(-1);
      }
    },
  };
}

interface Entry {
  held: number;
  stalls: number;
  waiting?: { readonly bytes: number; resume(): void } | undefined;
}

/**
 * The budget leaves out the job that holds the most. So that job never waits, which rules out a deadlock, and one
 * large job does not hold up small ones.
 */
export class TurnQueue {
  /** Oldest first. */
  private readonly entries = new Set<Entry>();

  /** `capacity` is how many jobs may work at one time. */
  constructor(private readonly capacity: () => number) {}

  /** Runs `work` when its first turn comes. */
  async take<T>(signal: AbortSignal, work: (place: Place) => Promise<T>): Promise<T> {
    const entry: Entry = { held: 0, stalls: 0 };
    const place: Place = {
      reserve: (bytes, held = entry.held) =>
        new Promise((resume) => {
          if (signal.aborted) return resume();
          Object.assign(entry, { held, waiting: { bytes, resume } });
          this.advance();
        }),
      stall: (change) => {
        entry.stalls += change;
        this.advance();
      },
    };
    this.entries.add(entry);
    const stopListening = onAbort(signal, () => entry.waiting?.resume());
    try {
      await place.reserve(0);
      signal.throwIfAborted();
      return await work(place);
    } finally {
      stopListening();
      this.entries.delete(entry);
      this.advance();
    }
  }

  private advance(): void {
    const [front, capacity] = [[] as Entry[], this.capacity()];
    for (const entry of this.entries) if (entry.stalls === 0 && front.push(entry) >= capacity) break;
    for (const entry of front) {
      if (!entry.waiting) continue;
      const { bytes, resume } = entry.waiting;
      const held = front.map((other) => other.held + (other === entry ? bytes : 0));
      const fits = held.reduce((sum, each) => sum + each) - Math.max(...held) <= limits.heapBudget;
      if (!fits && front.some((other) => other.held > entry.held)) continue;
      entry.held += bytes;
      entry.waiting = undefined;
      resume();
    }
  }
}
