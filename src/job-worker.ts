/** A job thread, whose other side is `jobs/job-thread.ts`. It has one job at a time, so `limits` are that job's. */
import { type MessagePort, parentPort } from 'node:worker_threads';
import {
  type Calls,
  type Order,
  type Outcome,
  outcomeOf,
  settle,
  type ToCaller,
  type ToJob,
  trimmed,
  unpackRequest,
  unpackSource,
  type Work,
} from './jobs/job-messages.js';
import { memoryUsage } from './jobs/memory-usage.js';
import { type Caller, type JobResult, performJob } from './jobs/perform-job.js';
import { closeSession } from './jobs/session.js';
import { limits } from './limits.js';
import { untilAborted } from './runtime/abort.js';
import { heapUsage } from './runtime/block.js';
import { heapSize } from './runtime/heap.js';
import { inspectModel } from './studio/inspect-model.js';

function render(
  { request, hasProgress, hasResolve }: Work & { kind: 'render' },
  port: MessagePort,
): Promise<JobResult> {
  const controller = new AbortController();
  const { signal } = controller;
  const replies = new Map<number, (outcome: Outcome<never>) => void>();
  let lastId = 0;
  port.on('message', (message: ToJob) => {
    if (message === 'abort') return controller.abort();
    replies.get(message.id)?.(message.outcome as Outcome<never>);
    replies.delete(message.id);
  });
  const tell = <Kind extends keyof Calls>(kind: Kind, ...values: Parameters<Calls[Kind]>): void =>
    port.postMessage({ kind, values } satisfies ToCaller);
  const ask = <Kind extends keyof Calls>(kind: Kind, ...values: Parameters<Calls[Kind]>): Promise<never> => {
    port.postMessage({ kind, values, id: ++lastId } satisfies ToCaller);
    return untilAborted(new Promise<Outcome<never>>((reply) => replies.set(lastId, reply)).then(settle), signal);
  };
  const caller: Caller = {
    signal,
    resolve: hasResolve ? (name) => ask('resolve', name) : undefined,
    onProgress: hasProgress ? (progress) => tell('progress', progress) : undefined,
    onFile: (file) => ask('file', { ...file, bytes: trimmed(file.bytes) }),
  };
  tell('begin');
  return performJob(unpackRequest(request), caller, {
    reserve: (bytes) => ask('reserve', bytes, heapUsage().bytes),
    stall: (change) => tell('stall', change),
  });
}

/** The last job's, which stays open in case the next is of the same batch. */
let session: string | undefined;

parentPort?.on('message', async ({ work, port, limits: given }: Order) => {
  Object.assign(limits, given);
  const next = work.kind === 'render' ? work.request.session : undefined;
  if (session !== undefined && session !== next) closeSession(session);
  session = next;
  const outcome = await outcomeOf<unknown>(() => {
    if (work.kind === 'render') return render(work, port);
    return work.kind === 'inspect' ? inspectModel(unpackSource(work.source), work.options) : undefined;
  });
  const { heapTotal, arrayBuffers } = process.memoryUsage();
  const footprint = heapSize() + heapTotal + arrayBuffers;
  port.postMessage({ kind: 'end', outcome, usage: memoryUsage(), footprint } satisfies ToCaller);
});
