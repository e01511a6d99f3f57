import { NinuaError } from '../errors.js';
import type { Progress } from '../formats/load-context.js';
import type { Hooks } from '../formats/loading.js';
import { type BatchEntry, runBatch } from '../jobs/batches/batch.js';
import { namedItems } from '../jobs/batches/render-models.js';
import { Drafts } from '../jobs/drafts.js';
import { type RunOptions, type RunResult, runJob } from '../jobs/run-job.js';
import { kindOf } from '../runtime/file-system.js';
import { JOB_OPTIONS, type RenderModelOptions } from '../studio/job-options.js';
import { jobSettings } from '../studio/job-settings.js';
import type { Output } from '../studio/pass-files.js';
import type { Command } from './command.js';
import { flagsOf } from './flags.js';
import { withInterrupts } from './interrupts.js';
import { isSafeHere } from './own-thread.js';
import { complain, say, showProgress } from './terminal.js';

function report({ model, files, warnings, error, timings }: BatchEntry): void {
  const stages = Object.entries(timings ?? {}).map(([stage, time]) => `${stage} ${time.toFixed(0)} ms`);
  if (timings) complain(`${model}: ${stages.join(', ')}; ${performance.now().toFixed(0)} ms since the program began`);
  for (const warning of warnings) complain(`warning: ${model}: ${warning}`);
  if (error) complain(error.message);
  for (const file of files) say(file);
}

function renderOne(model: string, options: RenderModelOptions, how: Omit<RunOptions, 'staysHere'>): Promise<RunResult> {
  return runJob({ source: model, settings: jobSettings(options) }, { ...how, staysHere: isSafeHere(model) });
}

async function toStandardOutput(models: string[], options: RenderModelOptions, hooks: Hooks): Promise<void> {
  const refuse = (why: string): never => {
    throw new NinuaError('INVALID_ARGUMENT', `-o - writes one picture to standard output, but ${why}`);
  };
  if (models.length > 1) refuse('there are several models');
  if (process.stdout.isTTY) refuse('that is a terminal; redirect it to a file or a pipe');
  const outputs: Output[] = [];
  const { warnings, timings } = await renderOne(models[0], { ...options, output: undefined }, { ...hooks, outputs });
  if (outputs.length > 1) refuse(`this job makes ${outputs.length} files`);
  report({ model: models[0], files: [], warnings, timings });
  process.stdout.write(outputs[0].bytes);
}

async function renderAll(models: string[], options: RenderModelOptions, hooks: Hooks): Promise<number> {
  const { output } = options;
  if (output === '-') {
    await toStandardOutput(models, options, hooks);
    return 0;
  }
  if (models.length === 1 && output !== undefined && !/[\\/]$/.test(output) && (await kindOf(output)) !== 'folder') {
    report({
      model: models[0],
      ...(await Drafts.use((drafts) => renderOne(models[0], options, { ...hooks, drafts }))),
    });
    return 0;
  }
  let [done, status] = [0, 0];
  const advance = (): void => {
    if (models.length > 1 && done < models.length) showProgress(done, models.length, models[done++]);
  };
  advance();
  const onModel = (entry: BatchEntry): void => {
    report(entry);
    if (entry.error) status = 1;
    advance();
  };
  const plan = {
    items: namedItems(models),
    count: models.length,
    mayStayHere: models.length === 1 && isSafeHere(models[0]),
  };
  await runBatch(plan, options, { ...hooks, onModel });
  return status;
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
    return withInterrupts((signal) => renderAll(models, options, { signal, onProgress }));
  },
};
