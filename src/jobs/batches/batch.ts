/** Many models with one set of options, into one folder, several at one time. */
import { callback, checkOptions, reject } from '../../checks.js';
import { messageOf, NinuaError } from '../../errors.js';
import { nameOf, type Source } from '../../formats/files/source.js';
import { HOOK_CHECKS, type Hooks } from '../../formats/loading.js';
import { limits } from '../../limits.js';
import { onAbort } from '../../runtime/abort.js';
import { join, kindOf } from '../../runtime/file-system.js';
import { threadCount } from '../../runtime/pool.js';
import { withLimits } from '../../studio/job-limits.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { extensionOf, formatNamedBy, jobSettings } from '../../studio/job-settings.js';
import { Drafts } from '../drafts.js';
import { closeSessionOnJobThreads, startJobThreads } from '../job-threads.js';
import type { JobRequest } from '../perform-job.js';
import { type RunOptions, type RunResult, runJob } from '../run-job.js';
import { closeSession, openSession } from '../session.js';
import type { Timings } from '../timings.js';
import { forEachInOrder } from './in-order.js';

/** How one model of a batch went. */
export interface BatchEntry {
  readonly model: Source;
  /** The paths that were written. */
  readonly files: string[];
  readonly warnings: string[];
  readonly error?: NinuaError;
  readonly timings?: Timings;
  /** Set if its files were complete already. */
  readonly skipped?: true | undefined;
}

export interface BatchHooks extends Hooks {
  /** Called as each model is finished, in the order that they were given. */
  onModel?: ((entry: BatchEntry) => void) | undefined;
}

export interface BatchItem {
  readonly source: Source;
  /** Its files' names begin with this path, within the output folder. */
  readonly stem: string;
}

export type Written = Pick<RunResult, 'files' | 'warnings' | 'timings'> & { readonly skipped?: true };
/** Does a job and writes its files. */
export type JobWriter = (request: JobRequest, options: Omit<RunOptions, 'drafts'>) => Promise<Written>;

export interface BatchPlan {
  readonly items: Iterable<BatchItem> | AsyncIterable<BatchItem>;
  /** If it is known. */
  readonly count?: number;
  /** Whether a batch that draws one model at a time may do so on the calling thread. */
  readonly mayStayHere: boolean;
  /** Called with the output folder, when the options have been checked. */
  writerFor?(folder: string): Promise<JobWriter>;
}

const writeJob: JobWriter = (request, options) => Drafts.use((drafts) => runJob(request, { ...options, drafts }));

export const outputOf = (folder: string, stem: string, settings: JobRequest['settings']): string =>
  join(folder, `${stem}.render${extensionOf(settings)}`);

/** A model may also fail through a fault of ours, which must not stop the others. */
export function asNinuaError(error: unknown, source: Source): NinuaError {
  if (error instanceof NinuaError) return error;
  return new NinuaError('WORKER_FAILED', `${nameOf(source)}: the job failed: ${messageOf(error)}`, { cause: error });
}

/**
 * How many models to work on at one time, and the threads for each. One model's reading and encoding leave cores idle,
 * which the others' drawing fills. So each gets all cores, unless a number of threads was asked for.
 */
export function shareThreads(asked: number | undefined, models = Infinity): { atOnce: number; threads?: number } {
  const atOnce = Math.max(1, Math.min(threadCount(asked), Math.floor(limits.concurrentJobs), models));
  return { atOnce, threads: asked && Math.ceil(asked / atOnce) };
}

let batches = 0;

export async function runBatch(plan: BatchPlan, options: RenderModelOptions, hooks: BatchHooks): Promise<void> {
  const { output: folder = '.', ...rest } = options;
  const common = jobSettings(rest);
  const checks = { ...HOOK_CHECKS, onModel: callback<(entry: BatchEntry) => void> };
  const { onModel, onProgress, resolve, signal: given } = checkOptions(hooks, checks);
  const kind = await kindOf(folder);
  if (kind ? kind !== 'folder' : formatNamedBy(folder) && !/[\\/]$/.test(folder))
    reject('the output of several models', 'a folder', folder);

  const { atOnce, threads } = shareThreads(common.threads, plan.count);
  const settings = { ...common, threads };

  // An error in one of the caller's hooks ends the batch.
  const controller = new AbortController();
  const { signal } = controller;
  const guarded = <T>(hook: ((value: T) => void) | undefined) =>
    hook &&
    ((value: T): void => {
      try {
        hook(value);
      } catch (error) {
        controller.abort(error);
      }
    });
  const jobOptions = { signal, resolve, onProgress: guarded(onProgress), staysHere: atOnce === 1 && plan.mayStayHere };

  const session = `batch ${++batches}`;
  const stopListening = onAbort(given, () => controller.abort(given?.reason));
  try {
    if (common.env && !jobOptions.staysHere) startJobThreads(atOnce);
    // A bad environment fails the batch once, not each of its models.
    await withLimits(common.limits, () => openSession(session, common.env, signal));
    const write = (await plan.writerFor?.(folder)) ?? writeJob;
    const draw = async ({ source: model, stem }: BatchItem, onDrawn: () => void): Promise<BatchEntry> => {
      try {
        signal.throwIfAborted();
        const request = { source: model, settings: { ...settings, output: outputOf(folder, stem, settings) }, session };
        const { files, warnings, timings, skipped } = await write(request, { ...jobOptions, onDrawn });
        return { model, files, warnings, ...(timings && { timings }), ...(skipped && { skipped }) };
      } catch (error) {
        signal.throwIfAborted();
        return { model, files: [], warnings: [], error: asNinuaError(error, model) };
      }
    };
    await forEachInOrder(plan.items, atOnce, draw, guarded(onModel) ?? (() => {}));
    signal.throwIfAborted();
  } finally {
    stopListening();
    closeSession(session);
    await closeSessionOnJobThreads(session);
  }
}
