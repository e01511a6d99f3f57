/** Turns a job from the queue into one that a worker may do. Whoever can reach Redis may have written it. */
import { join, resolve } from 'node:path';
import { describe, reject, text } from '../../checks.js';
import { NinuaError } from '../../errors.js';
import { type LimitName, limits } from '../../limits.js';
import { isInside, realPathOf } from '../../runtime/file-system.js';
import { installation } from '../../runtime/installation.js';
import { checkJobLimits } from '../../studio/job-limits.js';
import { type JobSettings, jobSettings } from '../../studio/job-settings.js';
import { outputOf } from '../batches/batch.js';
import { mirrored } from '../batches/mirror.js';
import { PATH_OPTIONS } from '../batches/resume-records.js';
import { checkFolder, JOB_VERSION, type QueuedJob } from './queued-job.js';

/** What a worker decides for itself. The folders have their links resolved. */
export interface WorkerRules {
  readonly root: string;
  readonly output: string;
  readonly threads: number | undefined;
  readonly timeout: number | undefined;
}

/** Undefined if this ninua can do the job. */
export function versionMismatch(job: QueuedJob): NinuaError | undefined {
  const { version } = installation();
  if (job?.version === JOB_VERSION && job.ninua === version) return undefined;
  const problem = `the job is for ninua ${describe(job?.ninua)}, and the worker's ${version} could draw other pixels`;
  return new NinuaError('UNSUPPORTED', `${job?.model}: ${problem}`);
}

async function confined(root: string, given: string): Promise<string> {
  const path = resolve(root, given);
  // Nothing outside is even looked at, so the outcome tells nothing of what is there.
  if (isInside(root, path) && isInside(root, (await realPathOf(path)) ?? path)) return path;
  throw new NinuaError('FILE_FORBIDDEN', `${given}: it is outside the worker's root`);
}

export async function admit(
  job: QueuedJob,
  rules: WorkerRules,
): Promise<{ source: string; folder: string; settings: JobSettings }> {
  if (typeof job.options !== 'object' || !job.options) reject('options', 'an object', job.options);
  const source = await confined(rules.root, text(job.model, 'the model'));
  const folder = join(rules.output, checkFolder(job.folder));
  const options: Record<string, unknown> = { ...job.options, output: undefined, threads: rules.threads };
  // A job may lower the worker's limits, but not raise them.
  const asked = Object.entries(checkJobLimits(job.options.limits ?? {}, 'limits'));
  options.limits = Object.fromEntries(asked.filter(([name, value]) => value < limits[name as LimitName]));
  const settings = jobSettings(options);
  for (const [name, value] of Object.entries(settings))
    if (typeof value === 'string' && PATH_OPTIONS.includes(name))
      Object.assign(settings, { [name]: await confined(rules.root, value) });
  const timeout = rules.timeout ? Math.min(rules.timeout, settings.timeout ?? Infinity) : settings.timeout;
  return {
    source,
    folder,
    settings: { ...settings, timeout, output: outputOf(folder, mirrored(job.model), settings) },
  };
}
