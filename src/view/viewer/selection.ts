/** Finds and marks one appearance of a node, by the id pass. */
import { over, wordsOf } from '../../image/compositing.js';
import type { Framebuffer } from '../../image/framebuffer.js';
import type { Size } from '../../image/size.js';
import { packRgba } from '../../math/color.js';
import type { Passes } from '../../raster/passes/data-passes.js';
import type { NodePath } from '../../scene/graph/node-path.js';

const [OUTLINE, WASH] = [packRgba([255, 180, 84, 255]), packRgba([255, 180, 84, 36])];
/** Inside the outline, which would not show on a yellow part alone. */
const LINING = packRgba([21, 23, 27, 200]);

export function markSelection(frame: Framebuffer, { id, ids }: Passes, selected: NodePath, thickness: number): void {
  if (!id || !ids) return;
  const chosen: boolean[] = [];
  for (const [number, { path }] of ids) chosen[number] = selected.nodes.every((node, at) => node === path.nodes[at]);
  const [words, { width }] = [wordsOf(frame), frame];
  const isOutside = (pixel: number): boolean => pixel >= 0 && pixel < id.length && !chosen[id[pixel]];
  const isNearEdge = (pixel: number, reach: number): boolean =>
    (pixel % width >= reach && isOutside(pixel - reach)) ||
    ((pixel % width) + reach < width && isOutside(pixel + reach)) ||
    isOutside(pixel - reach * width) ||
    isOutside(pixel + reach * width);
  const lined = Math.ceil(thickness * 1.5);
  for (let pixel = 0; pixel < id.length; pixel++) {
    if (!chosen[id[pixel]]) continue;
    words[pixel] = isNearEdge(pixel, thickness)
      ? OUTLINE
      : over(isNearEdge(pixel, lined) ? LINING : WASH, words[pixel]);
  }
}

/** The pixel that shows something and is nearest to a place, within `reach`. Points and lines are hard to hit exactly. */
export function nearestCovered(
  id: Uint32Array,
  { width, height }: Size,
  x: number,
  y: number,
  reach: number,
): number | undefined {
  let [nearest, least]: [number | undefined, number] = [undefined, reach * reach];
  for (let row = Math.max(0, Math.floor(y - reach)); row < Math.min(height, y + reach); row++) {
    for (let column = Math.max(0, Math.floor(x - reach)); column < Math.min(width, x + reach); column++) {
      const [across, down, pixel] = [column + 0.5 - x, row + 0.5 - y, row * width + column];
      if (id[pixel] && across * across + down * down < least) [nearest, least] = [pixel, across * across + down * down];
    }
  }
  return nearest;
}
