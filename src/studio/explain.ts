/** Wraps the drawing of each view in the job's sections and annotations, whose code is imported only if it has any. */
import type { Camera } from '../scene/nodes/camera.js';
import type { Scene } from '../scene/nodes/scene.js';
import type { Draw } from './drawing.js';
import type { JobSettings } from './job-settings.js';
import type { Studio } from './studio.js';

/** Places the cameras too, as annotations need room. */
export async function explainedViews(
  scene: Scene,
  studio: Studio,
  settings: JobSettings,
): Promise<{ cameras: Camera[]; explained(draw: Draw): Draw }> {
  const { section = [], annotate = [], style, views, cell, pass } = settings;
  const look = { style, wholeIfEdgeOn: views.length > 1, isPlaying: studio.isPlaying };
  const sections =
    section.length > 0
      ? new (await import('./sections/sections.js')).Sections(scene, studio.model, section, look)
      : undefined;
  const annotator =
    annotate.length > 0
      ? new (await import('./annotations/annotator.js')).Annotator(studio.model, settings)
      : undefined;
  const cameras = studio.placeCameras(cell, annotator);
  const explained =
    (draw: Draw): Draw =>
    async (camera, frame) => {
      const view = camera.viewpoint(frame);
      if (sections?.cutFor(view)) await studio.renewGround();
      const picture = await draw(camera, frame);
      annotator?.annotate(frame, picture.mask as Uint8Array, view, cameras.indexOf(camera), sections?.names ?? []);
      if (!pass?.includes('mask')) delete picture.mask;
      return picture;
    };
  return { cameras, explained };
}
