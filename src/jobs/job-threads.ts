/** The pool of job threads. A job takes an idle one or starts another, and the system shares the cores among them. */
import { asUint8Array } from '../formats/files/side-files.js';
import { nameOf, type Source } from '../formats/files/source.js';
import type { ModelOptions } from '../formats/model-options.js';
import { limits } from '../limits.js';
import { heapsThatFit } from '../runtime/platform.js';
import type { ModelInfo } from '../studio/inspect-model.js';
import { withLimits } from '../studio/job-limits.js';
import { type Calls, packRequest, packSource, trimmed } from './job-messages.js';
import { type Assignment, JobThread } from './job-thread.js';
import type { Caller, JobRequest, JobResult } from './perform-job.js';
import { type Place, TurnQueue } from './turns.js';

/** After this long without work a thread ends, unless it is the only one and is small. */
const IDLE_MILLISECONDS = 10_000;
const SMALL_BYTES = 128 << 20;
/** A thread that has grown this large ends with its job, beside which starting another takes no time. */
const LARGE_BYTES = 768 << 20;

const turns = new TurnQueue(() => Math.min(limits.concurrentJobs, heapsThatFit()));
/** With the timers that end them. The one that worked last, and so is the most ready, is last. */
const idle = new Map<JobThread, NodeJS.Timeout>();

function wake(thread: JobThread): JobThread {
  clearTimeout(idle.get(thread));
  idle.delete(thread);
  return thread;
}

function rest(thread: JobThread): void {
  const retire = (): void => {
    if (idle.size > 1 || thread.footprint > SMALL_BYTES) wake(thread).end();
  };
  if (!thread.isAlive || thread.footprint > LARGE_BYTES) thread.end();
  else idle.set(thread, setTimeout(retire, IDLE_MILLISECONDS).unref());
}

function takeThread(): JobThread {
  for (const thread of [...idle.keys()].reverse()) if (wake(thread).isAlive) return thread;
  return new JobThread();
}

/** Has threads ready for `jobs` jobs. Call it early to hide their start-up. */
export function startJobThreads(jobs: number): void {
  for (let count = idle.size; count < Math.min(jobs, heapsThatFit()); count++) rest(new JobThread());
}

/** Does a job on a thread of its own when its turn comes. `onBegin` may put another place in the stead of its own. */
export function performOnJobThread(
  request: JobRequest,
  { signal, onProgress, resolve, onFile }: Caller,
  onBegin: (place: Place) => Place,
): Promise<JobResult> {
  const own = request.settings.limits;
  return new Promise((finish, reject) => {
    const work = async (given: Place): Promise<void> => {
      let place = given;
      const calls: Calls = {
        begin() {
          place = onBegin(given);
        },
        progress: (progress) => onProgress?.(progress),
        async resolve(name) {
          const bytes = await resolve?.(name);
          return bytes ? trimmed(asUint8Array(bytes)) : undefined;
        },
        file: onFile,
        reserve: (bytes, held) => place.reserve(bytes, held),
        stall: (change) => place.stall(change),
      };
      const packed = await withLimits(own, () => packRequest(request));
      const work = { kind: 'render', request: packed, hasProgress: !!onProgress, hasResolve: !!resolve } as const;
      // The turn lasts until the thread is free, or aborted jobs could take any number of threads.
      await assign(takeThread(), { work, name: nameOf(request.source), limits: own, calls, signal }, finish, reject);
    };
    turns.take(signal, work).catch(reject);
  });
}

/** Resolves when the thread is back in the pool. */
async function assign<T>(
  thread: JobThread,
  assignment: Assignment,
  finish: (result: T) => void,
  reject: (reason: unknown) => void,
): Promise<void> {
  try {
    thread.perform<T>(assignment).then(finish, reject);
  } finally {
    await thread.free;
    rest(thread);
  }
}

export async function inspectOnJobThread(model: Source, options: ModelOptions): Promise<ModelInfo> {
  const work = { kind: 'inspect', source: await packSource(model), options } as const;
  return new Promise((finish, reject) =>
    assign(takeThread(), { work, name: nameOf(model) }, finish, reject).catch(reject),
  );
}

/** Frees a session on the idle threads. A busy one has done so at the start of its job. */
export async function closeSessionOnJobThreads(key: string): Promise<void> {
  const ignore = (): void => {};
  const holders = [...idle.keys()].filter(({ session, isAlive }) => isAlive && session === key);
  await Promise.all(holders.map((thread) => assign(wake(thread), { work: { kind: 'closeSession' } }, ignore, ignore)));
}
