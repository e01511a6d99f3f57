/** A job's work, from reading the model to the bytes of its files. It writes nothing, so any thread may do it. */
import { located, NinuaError } from '../errors.js';
import { nameOf, type Source } from '../formats/files/source.js';
import { MODEL_CHECKS, readModel } from '../formats/load-model.js';
import { readEnvironment } from '../formats/load-pictures.js';
import { checkpointFor, type Hooks, type JobHooks } from '../formats/loading.js';
import type { Model } from '../formats/model.js';
import { createGif } from '../image/codecs/gif.js';
import { encodeRadiance } from '../image/codecs/radiance.js';
import { flatten } from '../image/compositing.js';
import { Framebuffer } from '../image/framebuffer.js';
import { untilAborted } from '../runtime/abort.js';
import type { FileIdentity } from '../runtime/file-system.js';
import { threadCount, workersFor } from '../runtime/pool.js';
import { Turn } from '../runtime/turns.js';
import type { Environment } from '../scene/nodes/environment.js';
import { Scene } from '../scene/nodes/scene.js';
import { whyNothingShows } from '../studio/diagnosis.js';
import { drawerFor } from '../studio/drawing.js';
import { formatNamedBy, type JobSettings, subset } from '../studio/job-options.js';
import { type Output, passFiles } from '../studio/pass-files.js';
import { renderSheet } from '../studio/sheet.js';
import { Studio } from '../studio/studio.js';

export function extensionOf({ format }: JobSettings): string {
  return format === 'jpeg' ? '.jpg' : `.${format}`;
}

async function shoot(
  scene: Scene,
  model: Model,
  settings: JobSettings,
  hooks: JobHooks,
  warnings: string[],
): Promise<Output[]> {
  const { format, quality, cell: size, output = `render${extensionOf(settings)}` } = settings;
  const stem = formatNamedBy(output) ? output.slice(0, output.lastIndexOf('.')) : output;
  const stage = new Studio(scene, model, settings);

  await stage.dress();
  const cameras = stage.cameras(size);

  const draw = drawerFor(scene, stage, settings, hooks, warnings);
  const frame = new Framebuffer(settings.width, settings.height);
  const gif = format === 'gif' ? await createGif(settings.fps) : undefined;
  const checkpoint = checkpointFor(hooks);
  const outputs: Output[] = [];
  let visible = false;
  for (let index = 0; index < stage.frameCount; index++) {
    await checkpoint({ stage: 'render', done: index, total: stage.frameCount }, size.width * size.height * 4);
    await stage.show(index);
    const result = await renderSheet(draw, cameras, frame, settings.background);
    visible ||= result.visible;
    await checkpoint({ stage: 'encode', done: index, total: stage.frameCount });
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
  for (const name of ['encode', 'render'] as const)
    await checkpoint({ stage: name, done: stage.frameCount, total: stage.frameCount });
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
  { signal, turn }: JobHooks,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  // Workers take a while to start, which overlaps with reading files.
  workersFor(threadCount(settings.threads));
  const library = new Scene();
  try {
    const filesRead = new Set<FileIdentity>();
    const reading = settings.env === undefined ? null : readEnvironment(library, settings.env, { signal, filesRead });
    const environment = reading && (await (turn?.outside(reading) ?? reading));
    return await work({ environment, filesRead });
  } finally {
    library.destroy();
  }
}

/** What a job made. */
export interface Shot {
  readonly outputs: Output[];
  readonly warnings: string[];
  readonly filesRead: ReadonlySet<FileIdentity>;
}

export interface JobRequest {
  readonly source: Source;
  readonly settings: JobSettings;
}

/** Whoever asked for a job. */
export interface Caller extends Hooks {
  readonly signal: AbortSignal;
  /** Called when the job's first turn comes. Until then, it costs next to nothing. */
  begin(): Promise<JobRequest>;
}

async function shootModel(
  { source, settings }: JobRequest,
  hooks: JobHooks,
  { environment, filesRead }: Session,
): Promise<Shot> {
  const scene = new Scene({ environment });
  try {
    const model = await readModel(scene, source, { ...subset(settings, MODEL_CHECKS), ...hooks }, filesRead);
    const warnings = [...model.warnings];
    try {
      if (settings.strict && warnings.length > 0) throw new NinuaError('STRICT_WARNING', warnings.join('; '));
      return { outputs: await shoot(scene, model, settings, hooks, warnings), warnings, filesRead };
    } catch (error) {
      throw located(error, nameOf(source));
    }
  } finally {
    scene.destroy();
  }
}

/** Does a job on this thread, in turn with any others. Without a session, it has one of its own. */
export function shootHere({ signal, begin, onProgress, resolve }: Caller, session?: Session): Promise<Shot> {
  return Turn.take(signal, async (turn) => {
    const request = await begin();
    const hooks: JobHooks = {
      signal,
      turn,
      onProgress,
      resolve: resolve && ((name) => untilAborted(resolve(name), signal)),
    };
    const work = (shared: Session): Promise<Shot> => shootModel(request, hooks, shared);
    return session ? work(session) : withSession(request.settings, hooks, work);
  });
}
