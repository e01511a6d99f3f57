import { checkOptions } from '../checks.js';
import { located, NinuaError } from '../errors.js';
import { checkSource, nameOf, type Source } from '../formats/files/source.js';
import type { Progress } from '../formats/load-context.js';
import { HOOK_CHECKS, type Hooks } from '../formats/loading.js';
import { onAbort } from '../runtime/abort.js';
import { writeLocalFiles } from '../runtime/file-system.js';
import { jobSettings, type RenderModelOptions } from '../studio/job-options.js';
import type { Output } from '../studio/pass-files.js';
import { shootAside } from './job-thread.js';
import { type Caller, type JobRequest, type Session, type Shot, shootHere } from './render-job.js';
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

/** For a program that has nothing else to do, which saves starting the job thread. */
export function lendThisThread(): void {
  callerIsIdle = true;
}

/** Only a job on another thread can be stopped whatever it is doing, so one with a timeout always goes there. */
async function shootInTime(request: JobRequest, hooks: Hooks, session: Session | undefined): Promise<Shot> {
  const { timeout, threads } = request.settings;
  const controller = new AbortController();
  const stopListening = onAbort(hooks.signal, () => controller.abort(hooks.signal?.reason));
  const expire = (): void =>
    controller.abort(
      new NinuaError('TIMEOUT', `${nameOf(request.source)}: the job took longer than its timeout of ${timeout} s`),
    );
  let timer: ReturnType<typeof setTimeout> | undefined;
  const caller: Caller = {
    ...hooks,
    signal: controller.signal,
    async begin() {
      if (timeout) timer ??= setTimeout(expire, timeout * 1000);
      return request;
    },
  };
  try {
    const staysHere = !timeout && (callerIsIdle || threads === 1 || session);
    return await (staysHere ? shootHere(caller, session) : shootAside(caller));
  } finally {
    clearTimeout(timer);
    stopListening();
    // Whatever an abort made the job fail with, its reason is what the caller gets.
    controller.signal.throwIfAborted();
  }
}

/** Does a job whose options have been checked, and writes its files. */
export async function runJob(request: JobRequest, given: Hooks, session?: Session): Promise<RenderModelResult> {
  const watch = request.settings.timings ? stopwatch() : undefined;
  const onProgress = (progress: Progress): void => {
    watch?.note(progress);
    given.onProgress?.(progress);
  };
  const hooks = watch ? { ...given, onProgress } : given;
  const { outputs, warnings, filesRead } = await shootInTime(request, hooks, session);
  if (request.settings.output !== undefined) {
    const total = outputs.length;
    hooks.onProgress?.({ stage: 'write', done: 0, total });
    await writeLocalFiles(outputs, new Set([...filesRead, ...(session?.filesRead ?? [])]), hooks.signal).catch(
      (error) => {
        throw located(error, nameOf(request.source));
      },
    );
    hooks.onProgress?.({ stage: 'write', done: total, total });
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
