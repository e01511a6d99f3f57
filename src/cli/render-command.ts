import { NinuaError } from '../errors.js';
import type { Progress } from '../formats/load-context.js';
import type { Hooks } from '../formats/loading.js';
import { type BatchEntry, renderModels } from '../jobs/batch.js';
import { lendThisThread, renderModel } from '../jobs/render-model.js';
import { kindOf } from '../runtime/file-system.js';
import { JOB_OPTIONS, type RenderModelOptions } from '../studio/job-options.js';
import type { Command } from './command.js';
import { flagsOf } from './flags.js';
import { withInterrupts } from './interrupts.js';
import { complain, say, showProgress } from './terminal.js';

function report({ model, files, warnings, error, timings }: BatchEntry): void {
  const stages = Object.entries(timings ?? {}).map(([stage, time]) => `${stage} ${time.toFixed(0)} ms`);
  if (timings) complain(`${model}: ${stages.join(', ')}; ${performance.now().toFixed(0)} ms since the program began`);
  for (const warning of warnings) complain(`warning: ${model}: ${warning}`);
  if (error) complain(error.message);
  for (const file of files) say(file);
}

async function toStandardOutput(models: string[], options: RenderModelOptions, hooks: Hooks): Promise<void> {
  const refuse = (why: string): never => {
    throw new NinuaError('INVALID_ARGUMENT', `-o - writes one picture to standard output, but ${why}`);
  };
  if (models.length > 1) refuse('there are several models');
  if (process.stdout.isTTY) refuse('that is a terminal; redirect it to a file or a pipe');
  const { bytes, warnings, outputs, timings } = await renderModel(models[0], { ...options, output: undefined }, hooks);
  if (outputs.length > 1) refuse(`this job makes ${outputs.length} files`);
  report({ model: models[0], files: [], warnings, timings });
  process.stdout.write(bytes);
}

async function renderAll(models: string[], options: RenderModelOptions, hooks: Hooks): Promise<number> {
  const { output } = options;
  if (output === '-') {
    await toStandardOutput(models, options, hooks);
    return 0;
  }
  if (models.length === 1 && output !== undefined && !/[\\/]$/.test(output) && (await kindOf(output)) !== 'folder') {
    const { outputs, warnings, timings } = await renderModel(models[0], options, hooks);
    report({ model: models[0], files: outputs.map(({ name }) => name), warnings, timings });
    return 0;
  }
  let done = 0;
  const advance = (): void => {
    if (models.length > 1 && done < models.length) showProgress(done, models.length, models[done++]);
  };
  advance();
  const onModel = (entry: BatchEntry): void => {
    report(entry);
    advance();
  };
  return (await renderModels(models, options, { ...hooks, onModel })).some(({ error }) => error) ? 1 : 0;
}

export const renderCommand: Command = {
  usage: 'ninua render MODEL... [flags]',
  summary: 'Draw a picture of each model. Without -o, it is NAME.render.png in the current folder.',
  flags: flagsOf(JOB_OPTIONS),
  examples: [
    'ninua render helmet.glb -o helmet.png',
    'ninua render helmet.glb --size 1920x1080 --orbit -30,75 --env room.hdr --skybox',
    'ninua render bracket.glb --sheet --ortho --style edges --background white',
    'ninua render chair.glb --turntable 36 --ground --size 512 -o chair.gif',
    'ninua render fox.glb --animation Walk -o walk.gif',
    'ninua render vase.glb --trace 128 --env room.hdr --ground',
    'ninua render models/*.glb --size 256 -o thumbnails',
  ],
  async run(models, options: RenderModelOptions) {
    const onProgress = ({ stage, done, total }: Progress): void => {
      if (models.length === 1 && stage === (options.trace ? 'trace' : 'render') && total > 1)
        showProgress(done, total, models[0]);
    };
    lendThisThread();
    return withInterrupts(onProgress, (hooks) => renderAll(models, options, hooks));
  },
};
