/** Runs one job: chooses its thread, keeps its timeout, and writes its files. */
import { located } from '../errors.js';
import type { Hooks } from '../formats/loading.js';
import type { Output } from '../studio/pass-files.js';
import { deadlineFor } from './deadline.js';
import type { Drafts } from './drafts.js';
import { performOnJobThread } from './job-threads.js';
import {
  type Caller,
  type JobRequest,
  type JobResult,
  type JobSource,
  jobName,
  performJob,
  turnsHere,
} from './perform-job.js';
import { SceneSnapshot } from './scene-snapshot.js';
import { stopwatch, type Timings } from './timings.js';

export interface RunOptions extends Hooks {
  /** The job would rather be on the calling thread than on a job thread. */
  readonly staysHere: boolean;
  /** Takes the files, if they are to be written. */
  readonly drafts?: Drafts | undefined;
  /** Takes them too, if they are to stay in memory. */
  readonly outputs?: Output[];
  /** Called when only writing is left. */
  onDrawn?(): void;
}

export interface RunResult extends JobResult {
  /** The names of the job's files, starting with its picture. */
  readonly files: string[];
  readonly timings?: Timings;
}

export async function runJob(request: JobRequest<JobSource>, options: RunOptions): Promise<RunResult> {
  const { timeout, timings, animated, limits: ownLimits } = request.settings;
  const { drafts, outputs, resolve } = options;
  const { source } = request;
  const name = jobName(source);
  const watch = timings ? stopwatch(options.onProgress) : undefined;
  const onProgress = watch?.onProgress ?? options.onProgress;
  const { signal, start, end } = deadlineFor(name, timeout, options.signal);
  const files: string[] = [];
  const onFile = async (file: Output): Promise<void> => {
    files.push(file.name);
    outputs?.push(file);
    await drafts?.add(file);
  };
  const caller: Caller = { signal, resolve, onProgress, onFile };
  // Only a job with a thread to itself can be stopped whatever it is doing, or have limits of its own.
  const working =
    source instanceof SceneSnapshot || (options.staysHere && !timeout && !ownLimits)
      ? turnsHere.take(signal, (place) => performJob(request, caller, start(place)))
      : performOnJobThread({ ...request, source }, caller, start);
  const result = await working.finally(end);
  options.onDrawn?.();

  if (drafts) {
    const total = files.length;
    onProgress?.({ stage: 'write', done: 0, total });
    await drafts.commit(result.filesRead, options.signal).catch((error) => Promise.reject(located(error, name)));
    onProgress?.({ stage: 'write', done: total, total });
  }
  // An animation is the last file to be made.
  if (animated) for (const list of [files, outputs ?? []] as unknown[][]) list.unshift(...list.splice(-1));
  return { ...result, files, ...(watch && { timings: watch.timings }) };
}
