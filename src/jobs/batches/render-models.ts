/** `renderModels`: a batch whose outputs are named after the models' files. */
import { reject } from '../../checks.js';
import { looseName } from '../../formats/files/side-files.js';
import { checkSource, nameOf, type Source } from '../../formats/files/source.js';
import { basename, extname } from '../../runtime/file-system.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { type BatchEntry, type BatchHooks, type BatchItem, runBatch } from './batch.js';

/** Each model's file name without its extension. Later ones that any file system would confuse get a number. */
export function namedItems(models: readonly Source[]): BatchItem[] {
  const names = models.map((model) =>
    typeof model === 'string' || model instanceof URL ? basename(nameOf(model), extname(nameOf(model))) : 'model',
  );
  const natural = new Set(names.map(looseName));
  const lastNumbers = new Map<string, number>();
  return names.map((name, index) => {
    let number = (lastNumbers.get(looseName(name)) ?? 0) + 1;
    while (number > 1 && natural.has(looseName(`${name}-${number}`))) number++;
    lastNumbers.set(looseName(name), number);
    return { source: models[index], stem: number > 1 ? `${name}-${number}` : name };
  });
}

/**
 * Renders models, several at one time, into the folder `output`, the current one by default, each as `NAME.render.png`.
 * A model that fails does not stop the rest: its entry holds the error.
 *
 * @example
 * const entries = await renderModels(['a.glb', 'b.stl'], { output: 'thumbnails', size: '256x256' });
 */
export async function renderModels(
  models: readonly Source[],
  options: RenderModelOptions = {},
  hooks: BatchHooks = {},
): Promise<BatchEntry[]> {
  if (!Array.isArray(models)) reject('models', 'an array', models);
  const items = namedItems(models.map((model) => checkSource(model, 'each model')));
  const entries: BatchEntry[] = [];
  const onModel = (entry: BatchEntry): void => {
    entries.push(entry);
    hooks.onModel?.(entry);
  };
  const plan = { items, count: items.length, mayStayHere: options.threads === 1 };
  await runBatch(plan, options, { ...hooks, onModel });
  return entries;
}
