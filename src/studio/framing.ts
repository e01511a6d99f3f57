/** Places a camera so that a model's vertices just fit the picture. */
import { reject } from '../checks.js';
import type { Size } from '../image/size.js';
import { type Bounds, centerOf, radiusOf } from '../math/bounds.js';
import { tan } from '../math/elementary.js';
import { column, fromRows } from '../math/matrix.js';
import { pointingZ, type Quaternion, rotationMatrix } from '../math/rotation.js';
import { add, dot, length, scale, subtract, type Vector3 } from '../math/vector.js';
import type { Extent } from '../scene/geometry/extent.js';
import type { CameraOptions } from '../scene/nodes/camera.js';
import { type Orbit, orbitAxes } from './views.js';

/** The share of the picture's width or height that the model takes. */
const FILL = 0.88;

/** What is to be framed. */
export interface Subject {
  readonly bounds: Bounds;
  /** The extent of `rows` times each vertex, over every pose that it is shown in. */
  measure(rows: readonly number[]): Extent;
}

export interface Framing {
  readonly orbit: Orbit;
  readonly radius?: number | undefined;
  readonly eye?: Vector3 | undefined;
  readonly target?: Vector3 | undefined;
  readonly fov: number;
  readonly ortho: boolean;
}

/** How far the subject reaches from `origin` along each of four directions. */
function reach(subject: Subject, origin: Vector3, directions: readonly Vector3[]): number[] {
  return subject.measure(fromRows(directions.map((direction) => [...direction, -dot(direction, origin)]))).max;
}

/**
 * Pushes each side of the view in until it touches a vertex. Returns how far right and up the middle of the view
 * is from `origin`, and how far apart the sides are there.
 */
function touchingSides(
  subject: Subject,
  origin: Vector3,
  [right, up, back]: Vector3[],
  slopes: number[],
): { shift: number[]; half: number[] } {
  const sides = [right, up].flatMap((axis, index) =>
    [1, -1].map((sign) => add(scale(axis, sign), scale(back, slopes[index]))),
  );
  const [a, b, c, d] = reach(subject, origin, sides);
  return { shift: [(a - b) / 2, (c - d) / 2], half: [(a + b) / 2, (c + d) / 2] };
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
  const { fov, ortho, eye } = framing;
  const target = framing.target ?? centerOf(subject.bounds);
  const size = radiusOf(subject.bounds) || 1;
  const quaternion = orientation(framing, target);
  const axes = [0, 1, 2].map((axis) => column(rotationMatrix(quaternion), axis));
  const given = eye ? length(subtract(eye, target)) : framing.radius;
  const mayShift = given === undefined && !framing.target;
  const placed = (shift: number[], distance: number): Vector3 =>
    eye ??
    [...(mayShift ? shift : [0, 0]), distance].reduce(
      (sum, amount, axis) => add(sum, scale(axes[axis], amount)),
      target,
    );
  const needed = ({ shift, half }: ReturnType<typeof touchingSides>): number[] =>
    half.map((value, axis) => value + (mayShift ? 0 : Math.abs(shift[axis])));

  if (ortho) {
    const sides = touchingSides(subject, target, axes, [0, 0]);
    const [across, upward] = needed(sides);
    const distance = given ?? 2 * size + length(subtract(target, centerOf(subject.bounds)));
    const seen = (2 * Math.max(upward, (across * height) / width)) / FILL || size;
    return { projection: 'orthographic', height: seen, near: 0, quaternion, position: placed(sides.shift, distance) };
  }

  const lens = { projection: 'perspective', fov, near: size * 1e-6, quaternion } as const;
  if (given !== undefined) return { ...lens, position: placed([0, 0], given) };
  const slopes = [width / height, 1].map((aspect) => aspect * tan(fov / 2) * FILL);
  const sides = touchingSides(subject, target, axes, slopes);
  // A line seen end on, or a single point, would otherwise put the eye on a vertex.
  const distance = Math.max(...needed(sides).map((half, axis) => half / slopes[axis]), 0) + size * 1e-3;
  // In the direction with room to spare, narrow the view until it touches too, so that the margins there are even.
  const narrowed = mayShift
    ? touchingSides(
        subject,
        target,
        axes,
        sides.half.map((half) => Math.max(half, 0) / distance),
      )
    : sides;
  return { ...lens, position: placed(narrowed.shift, distance) };
}
