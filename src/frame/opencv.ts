/** A camera in OpenCV's terms: it looks along +Z with +Y down, and the middle of the first pixel is at 0, 0. */
import { type Check, checkOptions, finite, positive } from '../checks.js';
import type { Size } from '../image/size.js';
import type { Vector3 } from '../math/vector.js';
import type { Projection } from './projection.js';

/** Focal lengths and principal point in pixels, for a picture of `width` by `height`. */
export interface Intrinsics {
  readonly fx: number;
  readonly fy: number;
  readonly cx: number;
  readonly cy: number;
  readonly width: number;
  readonly height: number;
}

/** OpenCV's extrinsics: a world point `p` is at `rotation * p + translation` in the camera's space. */
export interface OpenCvPose {
  /** Three rows. */
  readonly rotation: readonly (readonly number[])[];
  readonly translation: Vector3;
}

const CHECKS = { fx: positive, fy: positive, cx: finite, cy: finite, width: positive, height: positive };

export const checkIntrinsics: Check<Intrinsics> = (value, name) => {
  const given = checkOptions(value as object, CHECKS);
  for (const [part, check] of Object.entries(CHECKS)) check(given[part as keyof Intrinsics], `${name}.${part}`);
  return Object.freeze(given as Intrinsics);
};

/** The same view on a picture of any size, stretched if its shape differs. */
export function fromIntrinsics(
  lens: Intrinsics,
  { width, height }: Size,
): Pick<Projection, 'focal' | 'principalPoint'> {
  const [across, down] = [width / lens.width, height / lens.height];
  return {
    focal: [lens.fx * across, lens.fy * down],
    principalPoint: [(lens.cx + 0.5) * across, (lens.cy + 0.5) * down],
  };
}

export function toIntrinsics({ focal: [fx, fy], principalPoint: [x, y], width, height }: Projection): Intrinsics {
  return { fx, fy, cx: x - 0.5, cy: y - 0.5, width, height };
}
