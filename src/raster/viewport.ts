import { MAX_LINE_WIDTH } from '../frame/picture-options.js';
import type { Viewpoint } from '../frame/projection.js';
import type { Size } from '../image/size.js';
import type { DataOf } from '../kernel/index.js';
import { add, scale, type Vector3 } from '../math/vector.js';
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
  const { right, up, forward, perspective, pixelsPerUnit, width, height } = view;
  const clip = [0, 1, 2].map((axis) => {
    return [
      right[axis] * pixelsPerUnit,
      -up[axis] * pixelsPerUnit,
      ...(perspective ? [forward[axis], 0] : [0, -forward[axis]]),
    ];
  });
  const perPixel = perspective ? 1 / pixelsPerUnit : 0;
  const [perX, perY] = [scale(right, -perPixel), scale(up, perPixel)];
  const atCorner: Vector3 = add(scale(forward, -1), add(scale(perX, -width / 2), scale(perY, -height / 2)));

  let bits = MOST_SUBPIXEL_BITS;
  while (1 << (COORDINATE_BITS - bits) < Math.max(width, height) / 2 + 2 * MAX_LINE_WIDTH) bits--;
  const stepsPerPixel = (1 << pattern.cellShift) / pattern.cellPixels;
  const gridShift = bits - (31 - Math.clz32(stepsPerPixel));
  const originOf = (size: number): number => (size << (bits - 1)) - (1 << (gridShift - 1));
  const tiles = tileLayout(view, pattern);
  return {
    clip: [...clip, perspective ? [0, 0, 0, 1] : [0, 0, 1, 0]],
    towardsViewer: [perX, perY, atCorner],
    forward,
    eye: view.eye,
    perspective: Number(perspective),
    halfWidth: width / 2,
    halfHeight: height / 2,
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
