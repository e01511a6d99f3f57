/** The submitter's side of a queue: adds jobs, and follows them. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Queue } from 'bullmq';
import { flag } from '../../checks.js';
import { messageOf, NinuaError } from '../../errors.js';
import { untilAborted } from '../../runtime/abort.js';
import type { BatchEntry } from '../batches/batch.js';
import { checkList, type ListOptions, type ModelList } from '../batches/render-list.js';
import { type Connection, connect, type QueueAddress } from './connection.js';
import { entryOf, JOB_DEFAULTS, type StoredJob, type Submission, submissionsWith } from './queued-job.js';
import { Spool } from './spool.js';

export interface QueueHooks {
  /** Stops following. The jobs stay on the queue. */
  signal?: AbortSignal | undefined;
  /** Called as models are put on the queue, with their number so far. */
  onQueued?: ((count: number) => void) | undefined;
  /** Called once for each model, when it is found finished. Its files are given from the workers' output folder. */
  onModel?: ((entry: BatchEntry) => void) | undefined;
}

const CHUNK = 500;
/** Jobs are asked after up to this far past the last that a worker has started. */
const LOOK_AHEAD = 16;
const MOST_WATCHED = 20_000;
const RETRY_MILLISECONDS = 500;

/** Milliseconds between questions: short for a few jobs, and never so short that asking keeps anything busy. */
const pauseFor = (jobs: number): number => Math.min(30 + 20 * jobs, 500 + jobs);

const isSame = (job: StoredJob, { data }: Submission): boolean =>
  JSON.stringify({ ...job.data, model: '' }) === JSON.stringify({ ...data, model: '' });

async function* chunksOf<T>(items: Iterable<T> | AsyncIterable<T>): AsyncGenerator<T[]> {
  let chunk: T[] = [];
  for await (const item of items) {
    if (chunk.push(item) < CHUNK) continue;
    yield chunk;
    chunk = [];
  }
  if (chunk.length > 0) yield chunk;
}

/**
 * A BullMQ queue of jobs, which `ninua worker` or `startWorker` do. Models are paths from the workers' root, and
 * `output` is a folder within their output folder.
 *
 * @example
 * const queue = await RenderQueue.open({ redis: 'redis://127.0.0.1' });
 * const { files, error } = await queue.render('uploads/17.glb', { size: '256' });
 * await queue.close();
 */
export class RenderQueue {
  private constructor(
    private readonly connection: Connection,
    private readonly queue: Queue<StoredJob>,
    private readonly onNotice: QueueAddress['onNotice'],
  ) {}

  static async open(address: QueueAddress): Promise<RenderQueue> {
    const connection = await connect(address);
    const options = { connection: connection.redis, defaultJobOptions: JOB_DEFAULTS };
    const queue = new connection.bullMq.Queue<StoredJob>(connection.queue, options).on('error', connection.onError);
    return new RenderQueue(connection, queue, address.onNotice);
  }

  /** Puts a model on the queue, unless it is waiting or being drawn already, and does not wait for it. */
  async add(model: string, options: Omit<ListOptions, 'resume'> = {}): Promise<void> {
    const submission = submissionsWith(options)(model);
    const [job] = await this.find([submission]);
    if (job && !job.finishedOn && !isSame(job, submission))
      throw new NinuaError('QUEUE_FAILED', `${model}: a job with other options is still to write the same files`);
    await this.submit([submission], true);
  }

  /** Like `add`, but waits until the model is finished. If it fails, the entry holds the error. */
  async render(
    model: string,
    options: Omit<ListOptions, 'resume'> = {},
    { signal }: Pick<QueueHooks, 'signal'> = {},
  ): Promise<BatchEntry> {
    const submission = submissionsWith(options)(model);
    const entries: BatchEntry[] = [];
    await untilAborted(this.submit([submission], true), signal);
    await this.follow(
      async function* () {
        yield submission;
      },
      { signal, onModel: (entry) => entries.push(entry) },
    );
    return entries[0];
  }

  /**
   * Puts a list of any length on the queue, and follows it to its end. Models that the queue has already are not added
   * again, even if they are finished; with `resume`, workers check those against their files and try failures again.
   */
  async renderList(models: ModelList, options: ListOptions = {}, hooks: QueueHooks = {}): Promise<void> {
    checkList(models);
    const { resume = false, ...rest } = options;
    const submissionOf = submissionsWith(rest);
    const spool = await Spool.open();
    try {
      let [count, finished] = [0, 0];
      for await (const chunk of chunksOf(models)) {
        finished += await untilAborted(this.submit(chunk.map(submissionOf), flag(resume, 'resume')), hooks.signal);
        await spool.add(chunk);
        count += chunk.length;
        hooks.onQueued?.(count);
      }
      if (finished > 0)
        this.onNotice?.(`${finished} of the models were finished before; resume has workers check them for changes`);
      if (count > finished && (await this.queue.getWorkersCount().catch(() => 1)) === 0)
        this.onNotice?.('no worker is connected yet; start some with ninua worker');
      await this.follow(async function* (first) {
        for await (const model of spool.from(first)) yield submissionOf(model);
      }, hooks);
    } finally {
      await spool.close();
    }
  }

  /** Jobs stay on the queue. */
  async close(): Promise<void> {
    await this.queue.close();
    this.connection.redis.disconnect();
  }

  /** Tries again while Redis is coming back, and fails if it refuses, as when it is full. */
  private async ask<T>(command: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await command();
      } catch (error) {
        if (this.connection.redis.status === 'end' || !/^LOADING|ECONN|EPIPE|is closed/.test(messageOf(error)))
          throw new NinuaError('QUEUE_FAILED', `Redis refused: ${messageOf(error)}`);
        await sleep(RETRY_MILLISECONDS);
      }
    }
  }

  private find(submissions: readonly Submission[]): Promise<(StoredJob | undefined)[]> {
    return this.ask(() => Promise.all(submissions.map(({ id }) => this.queue.getJob(id))));
  }

  /** Finished jobs are replaced if their options differ, or with `again`. Returns how many are left as they were. */
  private async submit(submissions: readonly Submission[], again: boolean): Promise<number> {
    const found = await this.find(submissions);
    const stale = submissions.filter((each, at) => found[at]?.finishedOn && (again || !isSame(found[at], each)));
    await this.ask(() => Promise.all(stale.map(({ id }) => this.queue.remove(id))));
    const fresh = [...submissions.filter((_, at) => !found[at]), ...stale];
    await this.ask(() =>
      this.queue.addBulk(fresh.map(({ id, data }) => ({ name: 'render', data, opts: { jobId: id } }))),
    );
    return found.filter((job) => job?.finishedOn).length - stale.length;
  }

  /**
   * Asks after the jobs that workers have reached. Unlike events, answers cannot be missed while Redis is away.
   * `from` gives the list again, from any place in it.
   */
  private async follow(from: (first: number) => AsyncGenerator<Submission>, hooks: QueueHooks): Promise<void> {
    const { signal, onModel } = hooks;
    const unseen = from(0);
    let [watched, seen, wanted]: [Submission[], number, number] = [[], 0, LOOK_AHEAD];
    for (;;) {
      for (; wanted > 0 && watched.length < MOST_WATCHED; wanted--, seen++) {
        const { value, done } = await unseen.next();
        if (done) break;
        watched.push(value);
      }
      if (watched.length === 0) return;
      const found = await untilAborted(this.find(watched), signal);
      const unstarted = found.length - 1 - found.findLastIndex((job) => job?.processedOn);
      const [lost, left]: Submission[][] = [[], []];
      for (const [at, job] of found.entries()) {
        const submission = watched[at];
        if (job?.finishedOn && isSame(job, submission)) onModel?.({ ...entryOf(job), model: submission.data.model });
        else left.push(submission);
        if (!job || (job.finishedOn && !isSame(job, submission))) lost.push(submission);
      }
      if (lost.length > 0) await untilAborted(this.submit(lost, false), signal);
      // A Redis that has come back without its data has lost the rest of the list too.
      if (!found.at(-1))
        for await (const chunk of chunksOf(from(seen))) await untilAborted(this.submit(chunk, false), signal);
      const isBehind = unstarted === 0 && left.length < watched.length;
      wanted = isBehind ? Math.min(CHUNK, 2 * watched.length) : LOOK_AHEAD - unstarted;
      watched = left;
      if (!isBehind) await untilAborted(sleep(pauseFor(watched.length)), signal);
    }
  }
}
