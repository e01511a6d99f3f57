import { checkOptions } from '../checks.js';
import { located, NinuaError } from '../errors.js';
import { checkSource, nameOf, type Source } from '../formats/files/source.js';
import { MODEL_CHECKS, readModel } from '../formats/load-model.js';
import { readEnvironment } from '../formats/load-pictures.js';
import { checkpointFor, HOOK_CHECKS, type Hooks } from '../formats/loading.js';
import type { Model } from '../formats/model.js';
import { createGif } from '../image/codecs/gif.js';
import { encodeRadiance } from '../image/codecs/radiance.js';
import { flatten } from '../image/compositing.js';
import { Framebuffer } from '../image/framebuffer.js';
import { type FileIdentity, writeLocalFiles } from '../runtime/file-system.js';
import { threadCount, workersFor } from '../runtime/pool.js';
import type { Environment } from '../scene/environment.js';
import { Scene } from '../scene/scene.js';
import { whyNothingShows } from './diagnosis.js';
import { drawerFor } from './drawing.js';
import { formatNamedBy, type JobSettings, jobSettings, type RenderModelOptions, subset } from './job-options.js';
import { type Output, passFiles } from './pass-files.js';
import { cellSize, renderSheet } from './sheet.js';
import { Stage } from './stage.js';

export interface RenderModelResult {
  /** The picture's file: the GIF of an animation, or else its first frame. */
  readonly bytes: Uint8Array;
  readonly warnings: string[];
  /** Every file of the job, starting with the one in `bytes`. */
  readonly outputs: Output[];
}

export function extensionOf({ format }: JobSettings): string {
  return format === 'jpeg' ? '.jpg' : `.${format}`;
}

async function shoot(
  scene: Scene,
  model: Model,
  settings: JobSettings,
  hooks: Hooks,
  warnings: string[],
): Promise<Output[]> {
  const { format, quality, output = `render${extensionOf(settings)}` } = settings;
  const stem = formatNamedBy(output) ? output.slice(0, output.lastIndexOf('.')) : output;
  const stage = new Stage(scene, model, settings);
  const size = cellSize(settings, Math.max(1, settings.views.length));
  await stage.dress();
  const cameras = stage.cameras(size);

  const draw = drawerFor(scene, stage, settings, hooks, warnings);
  const frame = new Framebuffer(settings.width, settings.height);
  const gif = format === 'gif' ? await createGif(settings.fps) : undefined;
  const checkpoint = checkpointFor(hooks);
  const outputs: Output[] = [];
  let visible = false;
  for (let index = 0; index < stage.frameCount; index++) {
    await checkpoint({ stage: 'render', done: index, total: stage.frameCount });
    await stage.show(index);
    const result = await renderSheet(draw, cameras, frame, settings.background);
    visible ||= result.visible;
    const digits = Math.max(3, String(stage.frameCount - 1).length);
    const frameStem = stage.frameCount > 1 ? `${stem}-${String(index).padStart(digits, '0')}` : stem;
    const name = frameStem + output.slice(stem.length);
    if (format === 'gif') gif?.add(flatten(frame, [255, 255, 255, 255]));
    else if (format === 'hdr') outputs.push({ name, bytes: encodeRadiance(frame, result.radiance as Float32Array) });
    else outputs.push({ name, bytes: await frame.encode(format, { quality }) });
    outputs.push(...(await passFiles(result, frame, frameStem)));
  }
  if (!visible) {
    throw new NinuaError(
      'NOTHING_VISIBLE',
      `the picture shows nothing of the model: ${await whyNothingShows(scene, cameras[0], stage.bounds, size)}`,
    );
  }
  await checkpoint({ stage: 'render', done: stage.frameCount, total: stage.frameCount });
  return gif ? [{ name: output, bytes: gif.finish() }, ...outputs] : outputs;
}

/** What the jobs of one call share. */
export interface Session {
  readonly environment: Environment | null;
  readonly filesRead: Set<FileIdentity>;
}

/** Loads what all jobs of a call need, runs `work`, and frees it. */
export async function withSession<T>(
  settings: JobSettings,
  hooks: Hooks,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  // Workers take a while to start, which overlaps with reading files.
  workersFor(threadCount(settings.threads));
  const library = new Scene();
  try {
    const filesRead = new Set<FileIdentity>();
    const environment =
      settings.env === undefined
        ? null
        : await readEnvironment(library, settings.env, { signal: hooks.signal, filesRead });
    return await work({ environment, filesRead });
  } finally {
    library.destroy();
  }
}

export async function runJob(
  source: Source,
  settings: JobSettings,
  hooks: Hooks,
  { environment, filesRead }: Session,
): Promise<RenderModelResult> {
  const scene = new Scene({ environment });
  try {
    const model = await readModel(scene, source, { ...subset(settings, MODEL_CHECKS), ...hooks }, filesRead);
    const warnings = [...model.warnings];
    try {
      if (settings.strict && warnings.length > 0) throw new NinuaError('STRICT_WARNING', warnings.join('; '));
      const outputs = await shoot(scene, model, settings, hooks, warnings);
      if (settings.output !== undefined) await writeLocalFiles(outputs, filesRead);
      return { bytes: outputs[0].bytes, warnings, outputs };
    } catch (error) {
      throw located(error, nameOf(source));
    }
  } finally {
    scene.destroy();
  }
}

/**
 * Model in, picture out: loads a file, frames it, lights it and encodes the result.
 *
 * @example
 * const { bytes, warnings } = await renderModel('helmet.glb', { width: 800, height: 600 });
 */
export async function renderModel(
  source: Source,
  options: RenderModelOptions = {},
  hooks: Hooks = {},
): Promise<RenderModelResult> {
  checkSource(source, 'the model');
  const [settings, checkedHooks] = [jobSettings(options), checkOptions(hooks, HOOK_CHECKS)];
  return withSession(settings, checkedHooks, (session) => runJob(source, settings, checkedHooks, session));
}
