/** Places a camera so that a model's vertices just fit the picture. */

import { reject } from '../../checks.js';
import type { Intrinsics } from '../../frame/opencv.js';
import type { Size } from '../../image/size.js';
import { type Bounds, centerOf, radiusOf } from '../../math/bounds.js';
import { tan } from '../../math/elementary.js';
import { column, fromRows } from '../../math/matrix.js';
import { pointingZ, type Quaternion, rotationMatrix } from '../../math/rotation.js';
import { add, dot, length, scale, subtract, type Vector3 } from '../../math/vector.js';
import type { Extent } from '../../scene/geometry/extent.js';
import type { CameraOptions } from '../../scene/nodes/camera.js';
import { type Orbit, orbitAxes } from './views.js';

/** The border on each side of the model, in percent of the picture. */
const MARGIN = 6;
/** A shadow fades to nothing at its edge, so it may reach this much further. */
const SHADOW_FILL = 0.99;
/** The near plane, as a share of the subject's radius. */
export const NEAR_SHARE = 1e-6;
/** Each round of centring leaves about a tenth of the error of the one before. */
const CENTRING_ROUNDS = 2;

/** The extent of `rows` times each vertex, over every pose that it is shown in. */
type Measure = (rows: readonly number[]) => Extent;

/** What is to be framed. */
export interface Subject {
  readonly bounds: Bounds;
  readonly measure: Measure;
  /** A ground shadow must fit in the picture too, but does not count for centring. */
  readonly measureShadow?: Measure | undefined;
}

export interface Framing {
  readonly orbit: Orbit;
  readonly radius?: number | undefined;
  readonly eye?: Vector3 | undefined;
  readonly target?: Vector3 | undefined;
  readonly fov: number;
  readonly ortho: boolean;
  /** In place of `fov`. */
  readonly intrinsics?: Intrinsics | undefined;
  readonly margin?: number | undefined;
}

/** How far right and up the middle of a view is from its target, and half of its width and height there. */
interface Sides {
  readonly shift: number[];
  readonly half: number[];
}

/** Pushes each side of a view in, at the given slopes, until it touches a vertex. */
function touchingSides(measure: Measure, origin: Vector3, [right, up, back]: Vector3[], slopes: number[]): Sides {
  const sides = [right, up].flatMap((axis, index) =>
    [1, -1].map((sign) => add(scale(axis, sign), scale(back, slopes[index]))),
  );
  const [a, b, c, d] = measure(fromRows(sides.map((side) => [...side, -dot(side, origin)]))).max;
  return { shift: [(a - b) / 2, (c - d) / 2], half: [(a + b) / 2, (c + d) / 2] };
}

/** Half the width and height that a view needs to hold `sides`, if its middle is at `middle`. */
function halfAbout({ shift, half }: Sides, middle: number[]): number[] {
  return half.map((value, axis) => value + Math.abs(shift[axis] - middle[axis]));
}

/** The slopes from a lens's axis to the nearer of its sides, across and down. */
function spreadOf({ fx, fy, cx, cy, width, height }: Intrinsics): number[] {
  const slopes = [Math.min(cx + 0.5, width - cx - 0.5) / fx, Math.min(cy + 0.5, height - cy - 0.5) / fy];
  if (Math.min(...slopes) > 0) return slopes;
  return reject('the principal point of a fitted camera', `inside the picture of ${width}x${height}`, [cx, cy]);
}

function orientation({ orbit, eye }: Framing, target: Vector3): Quaternion {
  if (!eye) return pointingZ(orbitAxes(orbit).back, orbitAxes(orbit).up);
  if (length(subtract(eye, target)) === 0) reject('eye', 'apart from the target', eye);
  return pointingZ(subtract(eye, target), [0, 1, 0]);
}

export function frameCamera(
  subject: Subject,
  framing: Framing,
  { width, height }: Size,
): CameraOptions & { position: Vector3 } {
  const { fov, ortho, eye, intrinsics } = framing;
  const target = framing.target ?? centerOf(subject.bounds);
  const size = radiusOf(subject.bounds) || 1;
  const quaternion = orientation(framing, target);
  const axes = [0, 1, 2].map((axis) => column(rotationMatrix(quaternion), axis));
  const given = eye ? length(subtract(eye, target)) : framing.radius;
  const mayShift = given === undefined && !framing.target;
  const placed = (shift: number[], distance: number): Vector3 =>
    eye ?? [...shift, distance].reduce((sum, amount, axis) => add(sum, scale(axes[axis], amount)), target);
  const lens = {
    projection: 'perspective',
    fov,
    near: size * NEAR_SHARE,
    quaternion,
    ...(intrinsics && { intrinsics }),
  } as const;
  if (!ortho && given !== undefined) return { ...lens, position: placed([0, 0], given) };

  // Half the view is `spread` times its scale: the distance in perspective, and otherwise half its height.
  const spread = intrinsics
    ? spreadOf(intrinsics)
    : [width / height, 1].map((aspect) => aspect * (ortho ? 1 : tan(fov / 2)));
  const sidesAt = (measure: Measure, slopes: number[]): Sides =>
    touchingSides(measure, target, axes, ortho ? [0, 0] : slopes);
  const fitted = (measure: Measure, fill: number): { sides: Sides; scaleAbout(middle: number[]): number } => {
    const slopes = spread.map((slope) => slope * fill);
    const sides = sidesAt(measure, slopes);
    return {
      sides,
      scaleAbout: (middle) => Math.max(...halfAbout(sides, middle).map((half, axis) => half / slopes[axis])),
    };
  };
  const measureModel: Measure = (rows) => subject.measure(rows);
  const fill = 1 - (framing.margin ?? MARGIN) / 50;
  const model = fitted(measureModel, fill);
  const shadow = subject.measureShadow && fitted(subject.measureShadow, Math.max(fill, SHADOW_FILL));
  const scaleAbout = (middle: number[]): number =>
    Math.max(model.scaleAbout(middle), shadow?.scaleAbout(middle) ?? 0, 0);
  let shift = mayShift ? model.sides.shift : [0, 0];

  if (ortho) {
    const distance = given ?? 2 * size + length(subtract(target, centerOf(subject.bounds)));
    const seen = 2 * scaleAbout(shift) || size;
    return { projection: 'orthographic', height: seen, near: 0, quaternion, position: placed(shift, distance) };
  }

  // A line seen end on, or a single point, would otherwise put the eye on a vertex.
  const distanceAbout = (middle: number[]): number => scaleAbout(middle) + size * 1e-3;
  // Where there is room to spare, narrow the view until it touches the model, so that the margins there are even.
  for (let round = 0, { half } = model.sides; mayShift && round < CENTRING_ROUNDS; round++) {
    const distance = distanceAbout(shift);
    ({ shift, half } = sidesAt(
      measureModel,
      half.map((value) => Math.max(value, 0) / distance),
    ));
  }
  return { ...lens, position: placed(shift, distanceAbout(shift)) };
}
