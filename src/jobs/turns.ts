/** Lets concurrent jobs share the heap. The oldest always goes on, so they cannot all be waiting for each other. */
import { limits } from '../limits.js';
import { onAbort } from '../runtime/abort.js';
import { heapUsage } from '../runtime/block.js';
import { nextTurn } from '../runtime/platform.js';

/** A job that has waited this long for a file is passed over. That file may depend on a job behind it. */
const STALL_MILLISECONDS = 1000;

/** Oldest first. */
const queue = new Set<Turn>();
/** Bytes that jobs are about to allocate. */
let promised = 0;

/** One job's place in the queue. */
export class Turn {
  private stalls = 0;
  private waiting: { readonly bytes: number; resume(): void } | undefined;

  private constructor(private readonly signal: AbortSignal) {}

  /** Runs `work` when its first turn comes. */
  static async take<T>(signal: AbortSignal, work: (turn: Turn) => Promise<T>): Promise<T> {
    const turn = new Turn(signal);
    queue.add(turn);
    const stopListening = onAbort(signal, () => turn.resume());
    try {
      await turn.wait();
      signal.throwIfAborted();
      return await work(turn);
    } finally {
      stopListening();
      queue.delete(turn);
      Turn.advance();
    }
  }

  /** The jobs that may work if the heap has room. */
  private static front(): Turn[] {
    const front: Turn[] = [];
    for (const turn of queue) if (turn.stalls === 0 && front.push(turn) >= limits.concurrentJobs) break;
    return front;
  }

  private static advance(): void {
    for (const turn of Turn.front()) if (turn.waiting && turn.admit(turn.waiting.bytes)) turn.resume();
  }

  /** Tells whether the job may go on. If so, its bytes count as taken until it has had the time to allocate them. */
  private admit(bytes: number): boolean {
    const place = Turn.front().indexOf(this);
    if (place < 0 || (place > 0 && heapUsage().bytes + promised + bytes > limits.heapBudget)) return false;
    if (bytes === 0) return true;
    promised += bytes;
    nextTurn().then(() => {
      promised -= bytes;
      Turn.advance();
    });
    return true;
  }

  private resume(): void {
    this.waiting?.resume();
    this.waiting = undefined;
  }

  /** Resolves when the job may go on and allocate `bytes`, or is aborted. */
  async wait(bytes = 0): Promise<void> {
    if (this.signal.aborted || this.admit(bytes)) return;
    await new Promise<void>((resume) => {
      this.waiting = { bytes, resume };
    });
  }

  /** Waits for something outside the engine, and lets others by if it takes long. */
  async outside<T>(pending: Promise<T>): Promise<T> {
    let stalled = false;
    const timer = setTimeout(() => {
      stalled = true;
      this.stalls++;
      Turn.advance();
    }, STALL_MILLISECONDS);
    try {
      return await pending;
    } finally {
      clearTimeout(timer);
      if (stalled && --this.stalls === 0) Turn.advance();
    }
  }
}
