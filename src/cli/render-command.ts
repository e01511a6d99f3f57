import { NinuaError } from '../errors.js';
import type { Progress } from '../formats/load-context.js';
import type { Hooks } from '../formats/loading.js';
import { type BatchEntry, renderModels } from '../jobs/batch.js';
import { lendThisThread, renderModel } from '../jobs/render-model.js';
import { kindOf } from '../runtime/file-system.js';
import type { RenderModelOptions } from '../studio/job-options.js';
import { type Command, MODEL_FLAGS } from './command.js';
import { color, type Flag, number, numberList, word, words } from './flags.js';
import { withInterrupts } from './interrupts.js';
import { complain, say, showProgress } from './terminal.js';

const FLAGS: readonly Flag[] = [
  {
    name: 'output',
    short: 'o',
    value: 'OUT',
    help: 'a .png, .jpg, .webp, .gif or .hdr file, a folder, or - for standard output',
  },
  {
    name: 'format',
    value: 'FORMAT',
    help: 'png, jpeg, webp, gif or hdr, where OUT does not say',
    parse: (text) => word(text).replace('jpg', 'jpeg'),
  },
  { name: 'quality', value: 'Q', help: 'JPEG and WebP quality, 1 to 100 (90)', parse: number },
  { name: 'size', value: 'WxH', help: 'in pixels (1024x1024)' },
  { name: 'eye', value: 'x,y,z', help: "the camera's position (a fitted three-quarter view)", parse: numberList },
  { name: 'target', value: 'x,y,z', help: "the point that it looks at (the model's middle)", parse: numberList },
  {
    name: 'orbit',
    value: 'theta,phi[,radius]',
    help: 'degrees round from +Z and down from +Y, and distance',
    parse: numberList,
  },
  {
    name: 'view',
    value: 'NAME',
    help: 'front, back, left, right, top, bottom or iso; a list for a sheet',
    parse: words,
  },
  { name: 'fov', value: 'DEG', help: 'vertical field of view (45)', parse: number },
  { name: 'ortho', help: 'orthographic projection' },
  { name: 'sheet', help: 'several views in one picture (top, iso, front, right)' },
  { name: 'turntable', value: 'N', help: 'one turn in N frames: numbered files, or a GIF', parse: number },
  { name: 'camera', value: 'NAME|INDEX', help: "one of the file's own cameras" },
  { name: 'animation', value: 'NAME|INDEX', help: 'play a clip, to numbered files or a GIF' },
  { name: 'time', value: 'SECONDS', help: 'show only this moment of the clip', parse: number },
  { name: 'fps', value: 'N', help: 'frames a second, of a clip and in a GIF (25)', parse: number },
  { name: 'env', value: 'FILE.hdr', help: 'light from a Radiance panorama (a neutral studio)' },
  { name: 'skybox', help: 'show the environment behind the model' },

  { name: 'background', value: 'COLOR', help: 'a CSS colour (transparent)', parse: color },
  { name: 'tone', value: 'neutral|aces|linear', help: 'tone mapping (neutral)', parse: word },
  { name: 'exposure', value: 'E', help: 'multiply all light (1)', parse: number },
  { name: 'shadows', help: "shadows from the model's lights, or from an added key light" },
  { name: 'ground', help: 'a soft contact shadow under the model' },
  {
    name: 'fog',
    value: 'DENSITY|near,far',
    help: 'exponential or linear fog',
    parse(text, flag) {
      const values = numberList(text, flag);
      return values.length === 1 ? values[0] : values;
    },
  },
  { name: 'style', value: 'STYLE', help: 'shaded, wireframe, hidden-line or edges (shaded)', parse: word },
  { name: 'line-color', value: 'COLOR', help: "the colour of a style's lines", parse: color },
  { name: 'line-width', value: 'PIXELS', help: 'the width of lines (1.5)', parse: number },
  { name: 'point-size', value: 'PIXELS', help: 'the size of points (3, or more for a sparse cloud)', parse: number },
  { name: 'pass', value: 'depth,normal,id', help: 'also write OUT.depth.npy and so on, each with a PNG', parse: words },
  { name: 'samples', value: '1|4', help: 'samples to a pixel (4)', parse: number },
  { name: 'trace', value: 'SAMPLES', help: 'path-trace, with this many samples to a pixel', parse: number },
  { name: 'bounces', value: 'N', help: 'how often traced light may bounce (12)', parse: number },
  { name: 'seconds', value: 'S', help: 'stop tracing each picture after about this long', parse: number },
  { name: 'no-denoise', help: "leave a traced picture's noise in" },
  { name: 'aperture', value: 'METRES', help: "the lens's diameter, for traced depth of field (0)", parse: number },
  { name: 'focus', value: 'METRES', help: 'the depth that is sharp (the middle of the picture)', parse: number },
  { name: 'threads', value: 'N', help: 'threads (the cores available, up to 16)', parse: number },
  { name: 'timeout', value: 'SECONDS', help: 'give up on a model after this long', parse: number },
  { name: 'timings', help: "print where each job's time went" },
  ...MODEL_FLAGS,
];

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
  flags: FLAGS,
  examples: [
    'ninua render helmet.glb -o helmet.png',
    'ninua render helmet.glb --size 1920x1080 --orbit -30,75 --env room.hdr --skybox',
    'ninua render bracket.glb --sheet --ortho --style edges --background white',
    'ninua render chair.glb --turntable 36 --ground --size 512 -o chair.gif',
    'ninua render fox.glb --animation Walk -o walk.gif',
    'ninua render vase.glb --trace 128 --env room.hdr --ground',
    'ninua render models/*.glb --size 256 -o thumbnails',
  ],
  async run(models, { noDenoise, ...given }: RenderModelOptions & { noDenoise?: boolean }) {
    const options: RenderModelOptions = noDenoise ? { ...given, denoise: false } : given;
    const onProgress = ({ stage, done, total }: Progress): void => {
      if (models.length === 1 && stage === (options.trace ? 'trace' : 'render') && total > 1)
        showProgress(done, total, models[0]);
    };
    lendThisThread();
    return withInterrupts(onProgress, (hooks) => renderAll(models, options, hooks));
  },
};
