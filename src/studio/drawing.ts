/** How a job turns one camera's view into pixels: by the rasterizer, or by the path tracer. */

import { NinuaError } from '../errors.js';
import type { Hooks } from '../formats/loading.js';
import { subset } from '../frame/option-table.js';
import { PICTURE_OPTIONS, SHARED_PICTURE_OPTIONS, stillQuality } from '../frame/picture-options.js';
import { Framebuffer } from '../image/framebuffer.js';
import { centerOf } from '../math/bounds.js';
import { dot, subtract } from '../math/vector.js';
import { render } from '../raster/render.js';
import type { Camera } from '../scene/nodes/camera.js';
import type { Scene } from '../scene/nodes/scene.js';
import { PATH_OPTIONS } from '../trace/trace-options.js';
import type { JobSettings } from './job-settings.js';
import type { Picture } from './picture.js';
import { closingPointSize, cloudOf } from './point-size.js';
import type { Studio } from './studio.js';

/** With `preview`, a frame that is being traced holds the picture so far at each call of `onProgress`. */
export type DrawingHooks = Hooks & { preview?: boolean };

export type Draw = (camera: Camera, frame: Framebuffer) => Promise<Picture>;

/** The depth of the target, or else of what is in the middle of the picture, or else of the middle of the model. */
async function subjectDepth(
  scene: Scene,
  studio: Studio,
  camera: Camera,
  frame: Framebuffer,
  { target }: JobSettings,
): Promise<number> {
  const { pick } = await import('../trace/queries/queries.js');
  const { eye, forward } = camera.viewpoint(frame);
  const point =
    target ?? pick(scene, camera, frame.width / 2, frame.height / 2, frame)?.point ?? centerOf(studio.bounds);
  return Math.abs(dot(subtract(point, eye), forward)) || camera.focusDistance;
}

/** `draw` is the path tracer if the job asks for it. It adds what cannot be traced to `warnings`. */
export function drawersFor(
  scene: Scene,
  studio: Studio,
  settings: JobSettings,
  hooks: DrawingHooks,
  warnings: string[],
): { draw: Draw; rasterize: Draw } {
  const exposure = (settings.exposure ?? 1) * studio.exposure;
  const cloud = cloudOf(studio.model);
  const pointSizeFor = (camera: Camera, frame: Framebuffer): number =>
    settings.pointSize ??
    Math.max(PICTURE_OPTIONS.pointSize.default, closingPointSize(cloud, studio.bounds, camera.viewpoint(frame)));
  const rasterize: Draw = async (camera, frame) => ({
    frame,
    views: [studio.viewOfModel(camera, frame)],
    ...(await render(scene, camera, frame, {
      ...(!settings.draft && settings.trace === undefined && stillQuality(frame)),
      ...subset(settings, PICTURE_OPTIONS),
      pointSize: pointSizeFor(camera, frame),
      exposure,
      passes: settings.framePasses,
      signal: hooks.signal,
    })),
  });
  const { trace: samples, aperture } = settings;
  if (samples === undefined) return { draw: rasterize, rasterize };

  const total = samples * studio.frameCount * Math.max(1, settings.views.length);
  let before = 0;
  const draw: Draw = async (camera, frame) => {
    // The focus is found once, so that it holds still over all frames.
    if (aperture && camera.aperture === 0) {
      camera.focusDistance = settings.focus ?? (await subjectDepth(scene, studio, camera, frame, settings));
      camera.aperture = aperture;
    }
    const { trace } = await import('../trace/trace.js');
    const traced = await trace(scene, camera, frame, {
      ...subset(settings, { ...SHARED_PICTURE_OPTIONS, ...PATH_OPTIONS }),
      samples,
      pointSize: pointSizeFor(camera, frame),
      exposure,
      preview: hooks.preview ?? false,
      radiance: settings.format === 'hdr',
      signal: hooks.signal,
      onProgress: ({ done }) => hooks.onProgress?.({ stage: 'trace', done: before + done, total }),
    });
    before += samples;
    warnings.push(...traced.warnings.filter((warning) => !warnings.includes(warning)));
    if (traced.warnings.length > 0 && settings.strict)
      throw new NinuaError('STRICT_WARNING', traced.warnings.join('; '));
    const passes =
      settings.framePasses.length > 0 ? await rasterize(camera, new Framebuffer(frame.width, frame.height)) : {};
    return { ...passes, ...traced, frame, views: [studio.viewOfModel(camera, frame)] };
  };
  return { draw, rasterize };
}
