/** What the viewer draws: a style or a pass with the selection marked, or a traced picture. */
import { stillQuality } from '../../frame/picture-options.js';
import { over, wordsOf } from '../../image/compositing.js';
import type { Framebuffer } from '../../image/framebuffer.js';
import { packRgba } from '../../math/color.js';
import type { Passes } from '../../raster/passes/data-passes.js';
import { render } from '../../raster/render.js';
import type { Object3D } from '../../scene/nodes/object-3d.js';
import { passPicture } from '../../studio/pass-pictures.js';
import { trace } from '../../trace/trace.js';
import type { View } from '../view.js';
import type { Refine } from '../view-options.js';
import type { Look } from './look.js';
import { showText } from './page.js';

export const TRACED_SAMPLES = 256;
const [OUTLINE, WASH] = [packRgba([255, 180, 84, 255]), packRgba([255, 180, 84, 36])];

function markSelection(frame: Framebuffer, { id, ids }: Passes, selected: Object3D, thickness: number): void {
  if (!id || !ids) return;
  const chosen: boolean[] = [];
  for (const [number, { path }] of ids) chosen[number] = path.nodes.includes(selected);
  const [words, { width }] = [wordsOf(frame), frame];
  const isOutside = (pixel: number): boolean => pixel >= 0 && pixel < id.length && !chosen[id[pixel]];
  for (let pixel = 0; pixel < id.length; pixel++) {
    if (!chosen[id[pixel]]) continue;
    const [across, down] = [thickness, thickness * width];
    const isEdge =
      isOutside(pixel - across) || isOutside(pixel + across) || isOutside(pixel - down) || isOutside(pixel + down);
    words[pixel] = isEdge ? OUTLINE : over(WASH, words[pixel]);
  }
}

export async function drawLook(
  view: View,
  frame: Framebuffer,
  { picture, pass }: Look,
  selected?: Object3D,
  signal?: AbortSignal,
): Promise<void> {
  const passes = [...new Set([pass, selected && ('id' as const)])].filter((name) => name !== undefined);
  const result = await render(view.scene, view.camera, frame, { ...picture, passes, signal });
  if (pass) frame.pixels.set(passPicture(pass, result, frame).pixels);
  const thickness = Math.max(1, Math.round((2 * frame.width) / view.canvas.clientWidth));
  if (selected) markSelection(frame, result, selected, thickness);
}

/** The look as `ninua render` would draw it. */
export function stillLook(look: Look, frame: Framebuffer): Look {
  return { ...look, picture: { ...stillQuality(frame), ...look.picture } };
}

/** `onPicture` gets the frame that is being traced into, and undefined once that is out of date. */
export function tracer(view: View, { picture }: Look, onPicture: (frame: Framebuffer | undefined) => void): Refine {
  const { style: _, ...options } = picture;
  return async (frame, { signal, show }) => {
    signal.addEventListener('abort', () => {
      onPicture(undefined);
      showText('tracing', '');
    });
    showText('tracing', 'Path tracing…');
    const { warnings } = await trace(view.scene, view.camera, frame, {
      ...options,
      samples: TRACED_SAMPLES,
      preview: true,
      signal,
      onProgress({ done, total }) {
        showText('tracing', `Path tracing: ${done} of ${total} samples`);
        onPicture(frame);
        show();
      },
    });
    if (!signal.aborted)
      showText('tracing', [`Path traced with ${TRACED_SAMPLES} samples`, ...warnings.slice(0, 1)].join('; '));
  };
}
