import { NinuaError } from '../errors.js';
import { nameOf } from '../formats/files/source.js';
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
import { type Flag, flagsOf } from './flags.js';
import { withInterrupts } from './interrupts.js';
import { isSafeHere } from './own-thread.js';
import { printEntry } from './print-entry.js';
import { modelNamed, STANDARD_INPUT } from './standard-input.js';
import { showProgress } from './terminal.js';
import { QUEUE_FLAG } from './worker-command.js';

function renderOne(
  model: string | File,
  options: RenderModelOptions,
  how: Omit<RunOptions, 'staysHere'>,
): Promise<RunResult> {
  return runJob({ source: model, settings: jobSettings(options) }, { ...how, staysHere: isSafeHere(model) });
}

async function toStandardOutput(model: string | File, options: RenderModelOptions, hooks: Hooks): Promise<void> {
  if (process.stdout.isTTY) refuseStandardOutput('that is a terminal; redirect it to a file or a pipe');
  const outputs: Output[] = [];
  const { warnings, timings } = await renderOne(model, { ...options, output: undefined }, { ...hooks, outputs });
  if (outputs.length > 1) refuseStandardOutput(`this job makes ${outputs.length} files`);
  printEntry({ model: nameOf(model), files: [], warnings, timings });
  process.stdout.write(outputs[0].bytes);
}

function refuseStandardOutput(why: string): never {
  throw new NinuaError('INVALID_ARGUMENT', `-o - writes one picture to standard output, but ${why}`);
}

async function renderSingle(model: string | File, options: RenderModelOptions, signal: AbortSignal): Promise<number> {
  const onProgress = ({ stage, done, total }: Progress): void => {
    if (stage === (options.trace ? 'trace' : 'render') && total > 1) showProgress(done, total, nameOf(model));
  };
  const [{ output }, hooks] = [options, { signal, onProgress }];
  let status = 0;
  if (output === '-') {
    await toStandardOutput(model, options, hooks);
  } else if (output !== undefined && !/[\\/]$/.test(output) && (await kindOf(output)) !== 'folder') {
    printEntry({
      model: nameOf(model),
      ...(await Drafts.use((drafts) => renderOne(model, options, { ...hooks, drafts }))),
    });
  } else {
    const onModel = (entry: BatchEntry): void => {
      printEntry(entry);
      if (entry.error) status = 1;
    };
    const items = typeof model === 'string' ? namedItems([model]) : [{ source: model, stem: STANDARD_INPUT }];
    await runBatch({ items, count: 1, mayStayHere: isSafeHere(model) }, options, {
      ...hooks,
      onModel,
    });
  }
  return status;
}

const BATCH_FLAGS: readonly Flag[] = [
  { name: 'list', value: 'FILE', help: 'the models, one path on a line, or - for standard input' },
  { name: 'resume', help: 'skip models whose files are complete for the same input and flags' },
  { name: 'report', value: 'FILE.jsonl', help: 'write a line for each model: its files, warnings or error' },
  { name: 'redis', value: 'URL', help: 'have the models drawn by ninua worker, through this Redis' },
  QUEUE_FLAG,
];

export const renderCommand: Command = {
  usage: 'ninua render MODEL... [flags]',
  summary: 'Draw a picture of each model. Without -o, it is NAME.render.png in the current folder.',
  flags: [...flagsOf(JOB_OPTIONS), ...BATCH_FLAGS],
  examples: [
    'ninua render helmet.glb -o helmet.png',
    'ninua render helmet.glb --size 1920x1080 --orbit -30,75 --env room.hdr --skybox',
    'ninua render bracket.glb --sheet --ortho --style edges --background white',
    'ninua render chair.glb --turntable 36 --ground --size 512 -o chair.gif',
    'ninua render fox.glb --animation Walk -o walk.gif',
    'ninua render vase.glb --trace 128 --env room.hdr --ground',
    'cat part.stl | ninua render - -o - > part.png',
    'ninua render models/*.glb --size 256 -o thumbnails',
    'ninua render --list models.txt --size 512 -o out --resume --report out.jsonl',
  ],
  needsModel: ({ list }) => list === undefined,
  async run(models, options) {
    if (models.length === 1 && !BATCH_FLAGS.some(({ name }) => name in options)) {
      const model = await modelNamed(models[0]);
      return withInterrupts((signal) => renderSingle(model, options, signal));
    }
    if (models.includes('-'))
      throw new NinuaError('INVALID_ARGUMENT', 'a model from standard input must be the only one, and not in a batch');
    return withInterrupts(async (signal) => (await import('./render-batch.js')).renderBatch(models, options, signal));
  },
};
