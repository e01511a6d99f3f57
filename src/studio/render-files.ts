/** From a loaded model to the files of its job: stages it, draws each frame, and encodes it. */
import { NinuaError } from '../errors.js';
import { checkpointFor, type JobHooks } from '../formats/loading.js';
import type { Model } from '../formats/model.js';
import { createGif } from '../image/codecs/gif.js';
import { encodeRadiance } from '../image/codecs/radiance.js';
import { flatten } from '../image/compositing.js';
import { Framebuffer } from '../image/framebuffer.js';
import type { Scene } from '../scene/nodes/scene.js';
import { whyNothingShows } from './diagnosis.js';
import { drawerFor } from './drawing.js';
import { formatNamedBy, type JobSettings } from './job-settings.js';
import { type Output, passFiles } from './pass-files.js';
import { renderSheet } from './sheet.js';
import { Studio } from './studio.js';

export interface FileHooks extends JobHooks {
  /** Takes each file as soon as it is made. The job may still fail afterwards. */
  onFile(file: Output): void | Promise<void>;
}

export function extensionOf({ format }: JobSettings): string {
  return format === 'jpeg' ? '.jpg' : `.${format}`;
}

/** Hands over each frame's picture and then its passes; a GIF comes last. Adds what it cannot draw to `warnings`. */
export async function renderFiles(
  scene: Scene,
  model: Model,
  settings: JobSettings,
  hooks: FileHooks,
  warnings: string[],
): Promise<void> {
  const { format, quality, cell: size, output = `render${extensionOf(settings)}` } = settings;
  const stem = formatNamedBy(output) ? output.slice(0, output.lastIndexOf('.')) : output;
  const studio = new Studio(scene, model, settings);
  await studio.setUp();
  const cameras = studio.cameras(size);
  const total = studio.frameCount;
  const digits = Math.max(3, String(total - 1).length);

  const draw = drawerFor(scene, studio, settings, hooks, warnings);
  const frame = new Framebuffer(settings.width, settings.height);
  const gif = format === 'gif' ? await createGif(settings.fps) : undefined;
  const checkpoint = checkpointFor(hooks);
  let visible = false;
  for (let done = 0; done < total; done++) {
    await checkpoint({ stage: 'render', done, total }, size.width * size.height * 4);
    await studio.show(done);
    const result = await renderSheet(draw, cameras, frame, settings.background);
    visible ||= result.visible;

    await checkpoint({ stage: 'encode', done, total });
    const frameStem = total > 1 ? `${stem}-${String(done).padStart(digits, '0')}` : stem;
    const name = frameStem + output.slice(stem.length);
    if (format === 'gif') gif?.add(flatten(frame, [255, 255, 255, 255]));
    else if (format === 'hdr')
      await hooks.onFile({ name, bytes: encodeRadiance(frame, result.radiance as Float32Array) });
    else await hooks.onFile({ name, bytes: await frame.encode(format, { quality }) });
    for (const file of await passFiles(result, frame, frameStem)) await hooks.onFile(file);
  }
  if (!visible) {
    const reason = await whyNothingShows(scene, cameras[0], studio.bounds, size);
    throw new NinuaError('NOTHING_VISIBLE', `the picture shows nothing of the model: ${reason}`);
  }
  for (const stage of ['encode', 'render'] as const) await checkpoint({ stage, done: total, total });
  if (gif) await hooks.onFile({ name: output, bytes: gif.finish() });
}
