/** The job thread, whose other side is `jobs/job-thread.ts`. */
import { parentPort } from 'node:worker_threads';
import {
  type NewJob,
  type Outcome,
  outcomeOf,
  type PackedRequest,
  settle,
  type ToCaller,
  type ToJob,
  trimmed,
  unpackRequest,
} from './jobs/job-messages.js';
import { memoryUsage } from './jobs/memory-usage.js';
import { type Caller, performJob } from './jobs/perform-job.js';
import { limits } from './limits.js';
import { untilAborted } from './runtime/abort.js';

/** Stands for the caller at the other end of the job's channel. */
function callerOf({ port, hasProgress, hasResolve }: NewJob): Caller {
  const controller = new AbortController();
  const { signal } = controller;
  const replies: ((outcome: Outcome<never>) => void)[] = [];
  port.on('message', (message: ToJob) =>
    message === 'abort' ? controller.abort() : replies[message.id](message.outcome as Outcome<never>),
  );
  const ask = <T>(question: { kind: 'begin' } | { kind: 'resolve'; name: string }): Promise<T> => {
    port.postMessage({ ...question, id: replies.length } satisfies ToCaller);
    return untilAborted(new Promise<Outcome<T>>((reply) => replies.push(reply)).then(settle), signal);
  };
  return {
    signal,
    begin: () => ask<PackedRequest>({ kind: 'begin' }).then(unpackRequest),
    resolve: hasResolve ? (name) => ask<Uint8Array | undefined>({ kind: 'resolve', name }) : undefined,
    onProgress: hasProgress
      ? (progress) => port.postMessage({ kind: 'progress', progress } satisfies ToCaller)
      : undefined,
  };
}

parentPort?.on('message', async (job: NewJob) => {
  Object.assign(limits, job.limits);
  const outcome = await outcomeOf(async () => {
    const result = await performJob(callerOf(job));
    return { ...result, outputs: result.outputs.map(({ name, bytes }) => ({ name, bytes: trimmed(bytes) })) };
  });
  job.port.postMessage({ kind: 'end', outcome, usage: memoryUsage() } satisfies ToCaller);
});
