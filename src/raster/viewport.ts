/** The viewport of a pass: its tiles, its subpixel grid, its guard band and how it stores depth. */

import { MAX_LINE_WIDTH } from '../frame/picture-options.js';
import { toDirectionColumns, toPixelColumns, type Viewpoint } from '../frame/projection.js';
import type { Size } from '../image/size.js';
import type { DataOf } from '../kernel/index.js';
import { scale } from '../math/vector.js';
import { type PassRecord, type SamplePattern, TILE_SIDE } from './records.js';

/** Snapped coordinates stay within this many bits of the centre, so that edge functions fit 32 bits inside a tile. */
const COORDINATE_BITS = 20;
const MOST_SUBPIXEL_BITS = 8;

/** How a picture divides into tiles, which are `pixels` wide. */
export function tileLayout(
  { width, height }: Size,
  pattern: SamplePattern,
): { across: number; down: number; pixels: number } {
  const pixels = TILE_SIDE * pattern.cellPixels;
  return { across: Math.ceil(width / pixels), down: Math.ceil(height / pixels), pixels };
}

/** The bytes of a pass's output, which is whole tiles, and those from one of its rows to the next. */
export function outputLayout(
  size: Size,
  pattern: SamplePattern,
  bytesPerPixel = 4,
): { bytes: number; outputStride: number } {
  const { across, down, pixels } = tileLayout(size, pattern);
  const outputStride = across * pixels * bytesPerPixel;
  return { bytes: outputStride * down * pixels, outputStride };
}

/**
 * Depth is one over the distance in perspective and minus the distance otherwise: floats then keep the same relative
 * precision everywhere, whatever the near plane.
 */
export function depthAt({ perspective }: Viewpoint, distance: number): number {
  return perspective ? 1 / distance : -distance;
}

/** The fields of a pass that follow from its camera and sample pattern. */
export function projectionFields(view: Viewpoint, pattern: SamplePattern): DataOf<typeof PassRecord> {
  const { forward, perspective, width, height } = view;
  const depthTimesW = perspective ? [0, 0, 0, 1] : [...scale(forward, -1), 0];
  const clip = toPixelColumns(view, [width / 2, height / 2]).map((column, index) => [...column, depthTimesW[index]]);

  let bits = MOST_SUBPIXEL_BITS;
  while (1 << (COORDINATE_BITS - bits) < Math.max(width, height) / 2 + 2 * MAX_LINE_WIDTH) bits--;
  const stepsPerPixel = (1 << pattern.cellShift) / pattern.cellPixels;
  const gridShift = bits - (31 - Math.clz32(stepsPerPixel));
  const originOf = (size: number): number => (size << (bits - 1)) - (1 << (gridShift - 1));
  const tiles = tileLayout(view, pattern);
  return {
    clip,
    towardsViewer: toDirectionColumns(view).map((column) => scale(column, -1)),
    forward,
    eye: view.eye,
    perspective: Number(perspective),
    centreX: width / 2,
    centreY: height / 2,
    focal: view.focal[1],
    guard: 1 << (COORDINATE_BITS - bits),
    nearDepth: depthAt(view, view.near),
    farDepth: depthAt(view, view.far),
    subpixels: 1 << bits,
    originX: originOf(width),
    originY: originOf(height),
    gridShift,
    cellShift: pattern.cellShift,
    lastGridX: width * stepsPerPixel - 1,
    lastGridY: height * stepsPerPixel - 1,
    tilesAcross: tiles.across,
    tileCount: tiles.across * tiles.down,
  };
}
