/** What is stored in Redis for a job, and for its result. */
import { isAbsolute, posix } from 'node:path';
import type { Job, JobsOptions } from 'bullmq';
import { reject, text } from '../../checks.js';
import { type ErrorCode, NinuaError } from '../../errors.js';
import { installation } from '../../runtime/installation.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { jobSettings } from '../../studio/job-settings.js';
import { type BatchEntry, outputOf, type Written } from '../batches/batch.js';
import { mirrored } from '../batches/mirror.js';
import { hashOf, PATH_OPTIONS } from '../batches/resume-records.js';

export const JOB_VERSION = 1;

export interface QueuedJob {
  readonly version: number;
  readonly ninua: string;
  /** From the worker's root. */
  readonly model: string;
  /** From the worker's output folder. */
  readonly folder: string;
  readonly options: RenderModelOptions;
}

/** Its files are given from the worker's output folder. */
export type StoredJob = Job<QueuedJob, Written>;

const WEEK_SECONDS = 7 * 24 * 3600;
/** How often a job may fail for a reason that could pass, and how often it may lose its worker. */
export const MOST_TRIES = 4;

export const JOB_DEFAULTS: JobsOptions = {
  attempts: MOST_TRIES,
  backoff: { type: 'exponential', delay: 500 },
  removeOnComplete: { age: WEEK_SECONDS },
  removeOnFail: { age: WEEK_SECONDS },
  stackTraceLimit: 0,
};

export function checkFolder(folder: unknown): string {
  const path = posix.normalize(text(folder, 'output').replaceAll('\\', '/')).replace(/(.)\/$/, '$1');
  if (isAbsolute(path) || /^(?:\.\.(?:\/|$)|[a-z]:)/i.test(path))
    reject('the output of a queued job', "a relative folder, within the workers' own", folder);
  return path;
}

export interface Submission {
  readonly data: QueuedJob;
  /** Made from the outputs' name. BullMQ adds no second job with an id, so no two jobs write the same files. */
  readonly id: string;
}

/** Checks options once, for any number of models. */
export function submissionsWith({
  output = '.',
  threads,
  ...given
}: RenderModelOptions): (model: string) => Submission {
  const settings = jobSettings(given);
  if (given.env !== undefined) text(given.env, 'env');
  const entries = Object.entries(given).map(([name, value]) => [
    name,
    typeof value === 'string' && PATH_OPTIONS.includes(name) ? value.replaceAll('\\', '/') : value,
  ]);
  const options = JSON.parse(JSON.stringify(Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)))));
  const common = { version: JOB_VERSION, ninua: installation().version, folder: checkFolder(output), options };
  return (model) => ({
    data: { ...common, model },
    id: `m${hashOf(outputOf(common.folder, mirrored(text(model, 'each model')), settings).replaceAll('\\', '/'))}`,
  });
}

/** BullMQ keeps only an error's message. */
export const reasonFor = ({ code, message }: NinuaError): string => `${code}: ${message}`;

/** How a finished job went. */
export function entryOf({ data: { model }, returnvalue, failedReason }: StoredJob): BatchEntry {
  if (returnvalue) return { model, ...returnvalue };
  const [, code = 'WORKER_FAILED', message = `${model}: given up, after its workers kept dying (${failedReason})`] =
    /^([A-Z_]+): (.*)$/s.exec(failedReason) ?? [];
  return { model, files: [], warnings: [], error: new NinuaError(code as ErrorCode, message) };
}
