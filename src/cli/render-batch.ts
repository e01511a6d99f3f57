/** `ninua render` for several models or a list, on this machine or through a queue. */
import { statSync } from 'node:fs';
import { NinuaError } from '../errors.js';
import { type BatchEntry, runBatch } from '../jobs/batches/batch.js';
import { readList } from '../jobs/batches/list-file.js';
import { keepingRecords, type ListOptions, renderList } from '../jobs/batches/render-list.js';
import { namedItems } from '../jobs/batches/render-models.js';
import { RenderQueue } from '../jobs/queue/render-queue.js';
import { inodeOf, kindOf } from '../runtime/file-system.js';
import { BatchProgress } from './batch-progress.js';
import { printEntry } from './print-entry.js';
import { ReportFile } from './report-file.js';
import { complain, showProgress } from './terminal.js';

export interface BatchFlags extends ListOptions {
  list?: string;
  report?: string;
  redis?: string;
  queue?: string;
}

function checkFlags(models: string[], { list, report, redis, queue, output }: BatchFlags): void {
  const refuse = (problem: string): never => {
    throw new NinuaError('INVALID_ARGUMENT', problem);
  };
  if (list !== undefined && models.length > 0) refuse('give models or --list, not both');
  if (queue !== undefined && redis === undefined) refuse('--queue needs --redis');
  if (output === '-') refuse('-o - writes one picture to standard output, but this is a batch');
  const inodeAt = (path: string): string | undefined => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? inodeOf(stats) : undefined;
  };
  const replaced = report && inodeAt(report);
  const inputs = list === undefined ? models : [list === '-' ? '/dev/stdin' : list];
  if (replaced && inputs.some((path) => inodeAt(path) === replaced)) refuse('--report would replace a file to be read');
}

/** Reads the list a second time, while its first models are drawn. A pipe can be read only once. */
async function countModels(list: string): Promise<number | undefined> {
  if (list === '-' || (await kindOf(list)) !== 'file') return undefined;
  let count = 0;
  for await (const _ of readList(list)) count++;
  return count;
}

export async function renderBatch(models: string[], flags: BatchFlags, signal: AbortSignal): Promise<number> {
  checkFlags(models, flags);
  const { list, report: reportPath, redis, queue: name, resume, ...options } = flags;
  const report = reportPath === undefined ? undefined : new ReportFile(reportPath, options.output ?? '.');
  const progress = new BatchProgress(list === undefined ? models.length : undefined);
  const onModel = (entry: BatchEntry): void => {
    report?.add(resume ? entry : { ...entry, skipped: undefined });
    // A long list's paths would only race past.
    printEntry(list !== undefined && process.stdout.isTTY ? { ...entry, files: [] } : entry);
    progress.count(entry.error !== undefined);
  };
  if (redis !== undefined) {
    const onQueued = (count: number): void => {
      progress.total = count;
      showProgress(0, count, 'queued');
    };
    const queue = await RenderQueue.open({ redis, queue: name, onNotice: complain });
    await queue
      .renderList(list === undefined ? models : readList(list), { ...options, resume }, { signal, onQueued, onModel })
      .finally(() => queue.close());
  } else if (list !== undefined) {
    if (process.stderr.isTTY)
      countModels(list).then(
        (count) => (progress.total = count),
        () => {},
      );
    await renderList(readList(list), { ...options, resume }, { signal, onModel });
  } else {
    const plan = { items: namedItems(models), count: models.length, mayStayHere: false };
    await runBatch({ ...plan, ...(resume && keepingRecords(true)) }, options, { signal, onModel });
  }
  report?.finish();
  if (progress.done === 0) complain(`warning: ${list}: it lists no model`);
  if (list !== undefined && progress.failed > 0) complain(`${progress.failed} of ${progress.done} models failed`);
  return progress.failed > 0 ? 1 : 0;
}
