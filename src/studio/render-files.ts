/** From a loaded model to the files of its job: stages it, draws each frame, and encodes it. */

import { NinuaError } from '../errors.js';
import type { Access } from '../formats/files/location.js';
import { checkpointFor, type JobHooks } from '../formats/loading.js';
import type { Model } from '../formats/model.js';
import { Framebuffer } from '../image/framebuffer.js';
import type { Size } from '../image/size.js';
import type { CameraOptions } from '../scene/nodes/camera.js';
import type { Scene } from '../scene/nodes/scene.js';
import { CameraLog } from './cameras/camera-log.js';
import type { Transforms } from './cameras/transforms.js';
import { isAlmostEmpty, whyAlmostEmpty, whyNothingShows } from './diagnosis.js';
import { type Draw, drawersFor } from './drawing.js';
import { explainedViews } from './explain.js';
import { type FileSink, frameWriter } from './frame-files.js';
import type { JobSettings } from './job-settings.js';
import { depthScaleFor } from './pass-files.js';
import type { Picture } from './picture.js';
import { renderSheet } from './sheet.js';
import { Studio } from './studio.js';
import { crop, EMPTY_BOX, includeContent, withBorder } from './trim.js';

export interface FileHooks extends JobHooks {
  /** Takes each file as soon as it is made. The job may still fail afterwards. */
  onFile: FileSink;
  /** Gathers the local files that are read. */
  filesRead?: Access['filesRead'];
}

/** The picture has the size of the file's first camera, unless the job gave one. */
async function withPosesFile(
  settings: JobSettings,
  { signal, filesRead = new Set() }: FileHooks,
  warnings: string[],
): Promise<{ settings: JobSettings; fileCameras?: CameraOptions[] }> {
  const { poses, posesUp: up = 'y', sized } = settings;
  if (poses === undefined || typeof poses === 'number') return { settings };
  const { readTransforms } = await import('./cameras/read-transforms.js');
  const fileCameras = await readTransforms(poses, { size: settings, up, access: { signal, filesRead }, warnings });
  if (settings.strict && warnings.length > 0) throw new NinuaError('STRICT_WARNING', warnings.join('; '));
  const { width, height } = sized ? settings : (fileCameras[0].intrinsics as Size);
  return { settings: { ...settings, width, height, cell: { width, height, columns: 1 } }, fileCameras };
}

/** Hands over each frame's picture and then its passes; an animation comes last. Adds what it cannot draw to `warnings`. */
export async function renderFiles(
  scene: Scene,
  model: Model,
  given: JobSettings,
  hooks: FileHooks,
  warnings: string[],
): Promise<Transforms> {
  const { settings, fileCameras } = await withPosesFile(given, hooks, warnings);
  const { cell: size, background, trim } = settings;
  scene.budget = model.budget;
  scene.budget?.startPictures(size.width * size.height);
  const studio = new Studio(scene, model, settings, fileCameras);
  await studio.setUp();
  const { cameras, explained } = await explainedViews(scene, studio, settings);
  const total = studio.frameCount;
  const { draw, rasterize } = drawersFor(scene, studio, settings, hooks, warnings);
  const cell = new Framebuffer(size.width, size.height);
  const checkpoint = checkpointFor(hooks);
  const drawFrame = async (frame: number, how: Draw): Promise<Picture> => {
    await studio.show(frame);
    const paid: Draw = async (camera, target) => {
      const drawn = await explained(how)(camera, target);
      if (total * cameras.length > 1) scene.budget?.nextPicture();
      return drawn;
    };
    return renderSheet(paid, cameras, cell, settings, background);
  };

  // All frames are cropped alike, so their content has to be known before the first is written.
  let content = EMPTY_BOX;
  for (let frame = 0; trim && total > 1 && frame < total; frame++)
    content = includeContent(content, (await drawFrame(frame, rasterize)).frame, background);

  const log = new CameraLog(settings.pass ?? [], model.placement, depthScaleFor(studio.farthestDistance()));
  const writer = await frameWriter(settings, total, log, hooks.onFile);
  let visible = false;
  // A camera that the job places may be meant to show little.
  let almostEmpty = settings.camera === undefined && !fileCameras && !settings.eye && settings.orbit?.[2] === undefined;
  for (let done = 0; done < total; done++) {
    await checkpoint({ stage: 'render', done, total }, done === 0 ? size.width * size.height * 4 : 0);
    const picture = await drawFrame(done, draw);
    visible ||= picture.visible;
    almostEmpty &&= isAlmostEmpty(picture.frame, background);
    if (trim && total === 1) content = includeContent(content, picture.frame, background);
    await checkpoint({ stage: 'encode', done, total });
    await writer.add(trim ? crop(picture, withBorder(content, settings, settings.margin ?? 0)) : picture);
  }
  const whyLittle = almostEmpty ? whyAlmostEmpty(model, studio.bounds) : undefined;
  if (!visible) {
    const reason = await whyNothingShows(scene, cameras[0], studio.bounds, size, whyLittle);
    throw new NinuaError('NOTHING_VISIBLE', `the picture shows nothing of the model: ${reason}`);
  }
  if (whyLittle) {
    const warning = `the model covers almost none of the picture: ${whyLittle}`;
    if (settings.strict) throw new NinuaError('STRICT_WARNING', warning);
    warnings.push(warning);
  }
  await writer.finish();
  for (const stage of ['encode', 'render'] as const) await checkpoint({ stage, done: total, total });
  return log.transforms();
}
