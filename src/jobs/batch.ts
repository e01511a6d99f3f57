/** `renderModels`: many models with one set of options, into one folder. */
import { checkOptions, reject } from '../checks.js';
import { NinuaError } from '../errors.js';
import { looseName } from '../formats/files/side-files.js';
import { checkSource, nameOf, type Source } from '../formats/files/source.js';
import { HOOK_CHECKS, type Hooks } from '../formats/loading.js';
import { basename, extname, join, kindOf } from '../runtime/file-system.js';
import type { RenderModelOptions } from '../studio/job-options.js';
import { formatNamedBy, jobSettings } from '../studio/job-settings.js';
import { extensionOf } from '../studio/render-files.js';
import { withSession } from './perform-job.js';
import { runJob } from './render-model.js';
import type { Timings } from './timings.js';

/** How one model of a batch went. */
export interface BatchEntry {
  readonly model: Source;
  /** The paths that were written. */
  readonly files: string[];
  readonly warnings: string[];
  readonly error?: NinuaError;
  readonly timings?: Timings;
}

export interface BatchHooks extends Hooks {
  /** Called as each model is finished. */
  onModel?: ((entry: BatchEntry) => void) | undefined;
}

/** Each model's file name without its extension. Later ones that any file system would confuse get a number. */
function distinctNames(models: readonly Source[]): string[] {
  const names = models.map((model) =>
    typeof model === 'string' || model instanceof URL ? basename(nameOf(model), extname(nameOf(model))) : 'model',
  );
  const natural = new Set(names.map(looseName));
  const lastNumbers = new Map<string, number>();
  return names.map((name) => {
    let number = (lastNumbers.get(looseName(name)) ?? 0) + 1;
    while (number > 1 && natural.has(looseName(`${name}-${number}`))) number++;
    lastNumbers.set(looseName(name), number);
    return number > 1 ? `${name}-${number}` : name;
  });
}

/**
 * Renders models one after another into the folder `output`, the current one by default, each as `NAME.render.png`.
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
  const { output: folder = '.', ...rest } = options;
  const settings = jobSettings(rest);
  const { onModel, ...others } = hooks;
  const jobHooks = checkOptions(others, HOOK_CHECKS);
  const kind = await kindOf(folder);
  if (kind ? kind !== 'folder' : formatNamedBy(folder) && !/[\\/]$/.test(folder))
    reject('the output of several models', 'a folder', folder);
  const names = distinctNames(models.map((model) => checkSource(model, 'each model')));

  return withSession(settings, jobHooks, async (session) => {
    const entries: BatchEntry[] = [];
    for (const [index, model] of models.entries()) {
      const output = join(folder, `${names[index]}.render${extensionOf(settings)}`);
      try {
        const {
          outputs,
          bytes: _,
          ...told
        } = await runJob({ source: model, settings: { ...settings, output } }, jobHooks, session);
        entries.push({ model, files: outputs.map(({ name }) => name), ...told });
      } catch (error) {
        if (!(error instanceof NinuaError)) throw error;
        entries.push({ model, files: [], warnings: [], error });
      }
      onModel?.(entries[index]);
    }
    return entries;
  });
}
