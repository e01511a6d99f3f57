/** `renderList`: a batch of any length, whose outputs mirror the listed paths, and which can resume. */
import { flag, reject, text } from '../../checks.js';
import { makeFolder } from '../../runtime/file-system.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { type BatchHooks, type BatchItem, type BatchPlan, type JobWriter, runBatch } from './batch.js';
import { mirrored } from './mirror.js';
import { recordingWriter } from './resume-records.js';

export type ModelList = Iterable<string> | AsyncIterable<string>;

export interface ListOptions extends RenderModelOptions {
  /** Skips the models whose files are complete, for the same input, options and version of ninua. */
  resume?: boolean;
}

export function checkList(models: ModelList): void {
  if (typeof models !== 'object' || !(Symbol.iterator in Object(models) || Symbol.asyncIterator in Object(models)))
    reject('models', 'a list of paths', models);
}

async function* itemsOf(models: ModelList): AsyncGenerator<BatchItem> {
  for await (const source of models) yield { source, stem: mirrored(text(source, 'each model')) };
}

/** The part of a plan that keeps resume records. */
export function keepingRecords(resume: boolean): Pick<BatchPlan, 'writerFor'> {
  return {
    async writerFor(folder): Promise<JobWriter> {
      await makeFolder(folder);
      return recordingWriter({ folder, root: folder, resume });
    },
  };
}

/**
 * Renders a list of paths of any length into the folder `output`: `a/chair.glb` becomes `a/chair.glb.render.png`.
 * Nothing is kept in memory, so `onModel` is the way to learn how each went. A model that fails does not stop the rest.
 *
 * @example
 * await renderList(readList('models.txt'), { output: 'out', size: '512', resume: true }, { onModel: console.log });
 */
export async function renderList(models: ModelList, options: ListOptions = {}, hooks: BatchHooks = {}): Promise<void> {
  checkList(models);
  const { resume = false, ...rest } = options;
  // Only files can be checked for changes.
  if (rest.env !== undefined) text(rest.env, 'env');
  if (hooks.resolve) reject('resolve', 'left out of a list', hooks.resolve);
  const plan = { items: itemsOf(models), mayStayHere: false, ...keepingRecords(flag(resume, 'resume')) };
  await runBatch(plan, rest, hooks);
}
