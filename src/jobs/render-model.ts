/** `renderModel`: chooses the thread for a job, keeps its timeout, and writes its files. */
import { checkOptions } from '../checks.js';
import { located } from '../errors.js';
import { checkSource, nameOf, type Source } from '../formats/files/source.js';
import { HOOK_CHECKS, type Hooks } from '../formats/loading.js';
import { writeLocalFiles } from '../runtime/file-system.js';
import type { RenderModelOptions } from '../studio/job-options.js';
import { jobSettings } from '../studio/job-settings.js';
import type { Output } from '../studio/pass-files.js';
import { deadlineFor } from './deadline.js';
import { performOnJobThread } from './job-thread.js';
import { type Caller, type JobRequest, performJob, type Session } from './perform-job.js';
import { stopwatch, type Timings } from './timings.js';

export interface RenderModelResult {
  /** The picture's file: the GIF of an animation, or else its first frame. */
  readonly bytes: Uint8Array;
  readonly warnings: string[];
  /** Every file of the job, starting with the one in `bytes`. */
  readonly outputs: Output[];
  /** Where the time went, if the `timings` option asked. */
  readonly timings?: Timings;
}

let callerIsIdle = false;

/** Lets jobs run on the calling thread. A program that has nothing else to do saves starting the job thread. */
export function lendThisThread(): void {
  callerIsIdle = true;
}

/** Does a job whose options have been checked, within its timeout, and writes its files. */
export async function runJob(request: JobRequest, hooks: Hooks, session?: Session): Promise<RenderModelResult> {
  const { timeout, threads, timings, output } = request.settings;
  const name = nameOf(request.source);
  const watch = timings ? stopwatch(hooks.onProgress) : undefined;
  const onProgress = watch?.onProgress ?? hooks.onProgress;
  const deadline = deadlineFor(name, timeout, hooks.signal);
  const begin = async (): Promise<JobRequest> => {
    deadline.start();
    return request;
  };
  const caller: Caller = { ...hooks, onProgress, signal: deadline.signal, begin };
  // Only a job on another thread can be stopped whatever it is doing, so one with a timeout always goes there.
  const staysHere = !timeout && (callerIsIdle || threads === 1 || session);
  const working = staysHere ? performJob(caller, session) : performOnJobThread(caller);
  const { outputs, warnings, filesRead } = await working.finally(deadline.end);
  if (output !== undefined) {
    const total = outputs.length;
    onProgress?.({ stage: 'write', done: 0, total });
    await writeLocalFiles(outputs, new Set([...filesRead, ...(session?.filesRead ?? [])]), hooks.signal).catch(
      (error) => Promise.reject(located(error, name)),
    );
    onProgress?.({ stage: 'write', done: total, total });
  }
  return { bytes: outputs[0].bytes, warnings, outputs, ...(watch && { timings: watch.timings }) };
}

/**
 * Model in, picture out: loads a file, frames it, lights it and encodes the result. In Node the work is done on other
 * threads unless `threads` is 1, and concurrent calls take turns.
 *
 * @example
 * const { bytes, warnings } = await renderModel('helmet.glb', { width: 800, height: 600 });
 */
export async function renderModel(
  source: Source,
  options: RenderModelOptions = {},
  hooks: Hooks = {},
): Promise<RenderModelResult> {
  checkSource(source, 'the model');
  return runJob({ source, settings: jobSettings(options) }, checkOptions(hooks, HOOK_CHECKS));
}
