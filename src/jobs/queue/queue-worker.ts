/** The worker's side of a queue: takes jobs, and draws them on job threads, so that its locks are always renewed. */
import { realpath, stat } from 'node:fs/promises';
import { relative, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { between, callback, checkOptions, reject, text } from '../../checks.js';
import { type ErrorCode, NinuaError } from '../../errors.js';
import { kindOf, makeFolder } from '../../runtime/file-system.js';
import { checkThreads } from '../../runtime/pool.js';
import { JOB_OPTIONS } from '../../studio/job-options.js';
import { asNinuaError, type BatchEntry, shareThreads, type Written } from '../batches/batch.js';
import { recordingWriter } from '../batches/resume-records.js';
import { connect, type QueueAddress } from './connection.js';
import { MOST_TRIES, type QueuedJob, reasonFor, type StoredJob } from './queued-job.js';
import { admit, versionMismatch, type WorkerRules } from './untrusted-job.js';

export interface WorkerOptions extends QueueAddress {
  /** The folder that models and all their files come from. */
  root: string;
  /** The folder that all files are written under. */
  output: string;
  /** For all its jobs together. */
  threads?: number | undefined;
  /** The most seconds that a job may take, whatever it asks for. */
  timeout?: number | undefined;
  /** Seconds of silence after which a worker is taken for dead, and its jobs go to others. The default is 30. */
  stall?: number | undefined;
  /** Called after each attempt at a model. */
  onModel?: ((entry: BatchEntry) => void) | undefined;
}

export interface QueueWorker {
  /** Takes no more jobs, and resolves when the current ones are finished. */
  close(): Promise<void>;
}

/** Another try, or another machine, may do better. Anything else is the fault of the file or the options. */
const PASSING: readonly ErrorCode[] = [
  'WORKER_FAILED',
  'OUT_OF_MEMORY',
  'FILE_UNREADABLE',
  'FILE_UNWRITABLE',
  'BROKEN_INSTALLATION',
];
/** A worker that cannot do jobs fails them slowly, or it would use up the tries of the whole queue. */
const PAUSE_MILLISECONDS = 500;

async function draw(job: QueuedJob, rules: WorkerRules): Promise<Written> {
  const { source, folder, settings } = await admit(job, rules);
  // Jobs share an environment for as long as its file stays the same.
  const env = typeof settings.env === 'string' && (await stat(settings.env).catch(() => undefined));
  const session = env ? JSON.stringify([settings.env, env.size, env.mtimeMs]) : undefined;
  // A job may be taken again after its files were written, if its worker died or Redis was away.
  const write = recordingWriter({ folder, root: rules.output, resume: true, listed: job.model });
  const { files, warnings, timings, skipped } = await write(
    { source, settings, session, boundary: rules.root },
    { staysHere: false },
  );
  const fromOutput = files.map((file) => relative(rules.output, file).replaceAll(sep, '/'));
  return { files: fromOutput, warnings, ...(timings && { timings }), ...(skipped && { skipped }) };
}

/** Messages go to other machines, where this one's folders mean nothing. */
function withRelativePaths({ code, message }: NinuaError, { root, output }: WorkerRules): NinuaError {
  const folders = [root, output].filter((folder) => !folder.endsWith(sep)).sort((a, b) => b.length - a.length);
  return new NinuaError(
    code,
    folders.reduce((told, folder) => told.replaceAll(folder + sep, ''), message),
  );
}

/**
 * Does the jobs of a queue until it is closed. It reads nothing outside `root`, writes nothing outside `output`, and
 * keeps this process's `limits`, whatever a job asks for.
 *
 * @example
 * const worker = await startWorker({ redis: 'redis://127.0.0.1', root: '/data/models', output: '/data/out' });
 * process.once('SIGTERM', () => worker.close());
 */
export async function startWorker({ redis: address, queue: name, ...options }: WorkerOptions): Promise<QueueWorker> {
  const {
    root,
    output,
    threads,
    timeout,
    stall = 30,
    onModel,
    onNotice,
  } = checkOptions(options, {
    root: text,
    output: text,
    threads: checkThreads,
    timeout: JOB_OPTIONS.timeout.check,
    stall: between(0.1, 86_400),
    onModel: callback<(entry: BatchEntry) => void>,
    onNotice: callback<(message: string) => void>,
  });
  if (root === undefined || (await kindOf(root)) !== 'folder') reject('root', 'a folder', root);
  if (!output) reject('output', 'a folder', output);
  await makeFolder(output);
  const share = shareThreads(threads);
  const rules = { root: await realpath(root), output: await realpath(output), threads: share.threads, timeout };
  const { bullMq, redis, queue, onError } = await connect({ redis: address, queue: name, onNotice });

  const attempt = async ({ data }: StoredJob): Promise<Written> => {
    const [model, mismatch] = [String(data?.model), versionMismatch(data)];
    let written: Written;
    try {
      if (mismatch) throw mismatch;
      written = await draw(data, rules);
    } catch (thrown) {
      const error = withRelativePaths(asNinuaError(thrown, model), rules);
      onModel?.({ model, files: [], warnings: [], error });
      if (!mismatch && !PASSING.includes(error.code)) throw new bullMq.UnrecoverableError(reasonFor(error));
      await sleep(PAUSE_MILLISECONDS);
      throw new Error(reasonFor(error));
    }
    onModel?.({ model, ...written });
    return written;
  };

  // A job that has lost a worker may have killed it. It is done alone, so that it takes no other's tries with it.
  const running = new Set<StoredJob>();
  const take = async (job: StoredJob, token?: string): Promise<Written> => {
    const isAlone = [job, ...running].some(({ stalledCounter }) => stalledCounter > 0);
    worker.concurrency = isAlone ? 1 : share.atOnce;
    if (isAlone && running.size > 0) {
      await job.moveToWait(token);
      throw new bullMq.WaitingError();
    }
    running.add(job);
    return attempt(job).finally(() => running.delete(job));
  };
  const worker = new bullMq.Worker<QueuedJob, Written>(queue, take, {
    connection: redis,
    concurrency: share.atOnce,
    lockDuration: Math.ceil(stall * 1000),
    stalledInterval: Math.ceil(stall * 500),
    maxStalledCount: MOST_TRIES - 1,
  }).on('error', onError);
  return {
    async close() {
      await worker.close();
      redis.disconnect();
    },
  };
}
