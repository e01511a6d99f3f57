/**
 * The caller's side of a job thread, which does one job at a time with a heap and workers of its own. Whatever a file
 * makes it do, the caller's event loop and other jobs run on, and ending the thread gives all its memory back.
 */
import { MessageChannel, type Worker } from 'node:worker_threads';
import { NinuaError } from '../errors.js';
import { limits } from '../limits.js';
import { onAbort } from '../runtime/abort.js';
import { startThread } from '../runtime/platform.js';
import { type Calls, type Order, outcomeOf, settle, type ToCaller, type ToJob, type Work } from './job-messages.js';
import { jobThreadUsage } from './memory-usage.js';

/** A thread that has not let go of an aborted job after this long is ended. */
const GRACE_MILLISECONDS = 1000;

export interface Assignment {
  readonly work: Work;
  /** The model's name, for messages. */
  readonly name?: string;
  readonly limits?: Partial<typeof limits> | undefined;
  readonly calls?: Calls;
  readonly signal?: AbortSignal;
}

export class JobThread {
  isAlive = true;
  /** The bytes that it had taken from the system at the end of its last job. */
  footprint = 0;
  /** The session that it holds open. */
  session: string | undefined;
  /** Resolves when it is ready for more, or dead. After an abort, that is later than the job's rejection. */
  free: Promise<void> = Promise.resolve();
  private readonly worker: Worker = startThread('job-worker.js');
  private onDeath: ((cause: NodeJS.ErrnoException | undefined) => void) | undefined;

  constructor() {
    let cause: Error | undefined;
    this.worker.on('error', (error) => {
      cause = error;
    });
    this.worker.on('exit', () => {
      this.end();
      this.onDeath?.(cause);
    });
    this.worker.unref();
  }

  end(): void {
    this.isAlive = false;
    jobThreadUsage.delete(this);
    this.worker.terminate();
  }

  /** Rejects at once on an abort, or if one of `calls` throws. */
  perform<T>({ work, name, limits: own, calls, signal }: Assignment): Promise<T> {
    const { port1: channel, port2: port } = new MessageChannel();
    this.worker.postMessage({ work, port, limits: { ...limits, ...own } } satisfies Order, [port]);
    this.session = work.kind === 'render' ? work.request.session : undefined;
    let setFree: () => void;
    this.free = new Promise((resolve) => {
      setFree = resolve;
    });
    return new Promise<T>((finish, reject) => {
      let grace: NodeJS.Timeout | undefined;
      const abandon = (reason: unknown): void => {
        reject(reason);
        channel.postMessage('abort' satisfies ToJob);
        grace ??= setTimeout(() => this.end(), GRACE_MILLISECONDS);
      };
      const stopListening = onAbort(signal, () => abandon(signal?.reason));
      const close = (): void => {
        clearTimeout(grace);
        stopListening();
        channel.close();
        this.onDeath = undefined;
        this.worker.unref();
        setFree();
      };
      this.worker.ref();
      this.onDeath = (cause) => {
        reject(deathOf(name, cause));
        close();
      };
      channel.on('message', (message: ToCaller) => {
        if (message.kind === 'end') {
          if (this.isAlive) jobThreadUsage.set(this, message.usage);
          this.footprint = message.footprint;
          close();
          settle(message.outcome).then((value) => finish(value as T), reject);
        } else if (calls && !grace && this.onDeath) {
          const { kind, values, id } = message;
          const call = async (): Promise<unknown> => (calls[kind] as (...values: unknown[]) => unknown)(...values);
          if (id === undefined) call().catch(abandon);
          else outcomeOf(call).then((outcome) => channel.postMessage({ id, outcome } satisfies ToJob));
        }
      });
    });
  }
}

function deathOf(name: string | undefined, cause: NodeJS.ErrnoException | undefined): NinuaError {
  return cause?.code === 'ERR_WORKER_OUT_OF_MEMORY'
    ? new NinuaError(
        'OUT_OF_MEMORY',
        `${name}: the job ran out of JavaScript memory; Node's --max-old-space-size sets how much there is`,
        { cause },
      )
    : new NinuaError('WORKER_FAILED', `${name}: the job's thread died: ${cause?.message ?? 'it exited'}`, { cause });
}
