/** The library gives each use of a part its own vertices. Here the uses are found again, so that they can share one. */
import { type Matrix4, transformPoint } from '../../math/matrix.js';
import { cross, length, normalize, subtract, type Vector3 } from '../../math/vector.js';
import type { Solid } from './tessellate.js';

/** Relative to the solid's size. Uses of one part differ only by rounding. */
const TOLERANCE = 1e-7;

const pointOf = ({ positions }: Solid, vertex: number): Vector3 => [
  positions[vertex * 3],
  positions[vertex * 3 + 1],
  positions[vertex * 3 + 2],
];

function best(solid: Solid, score: (offset: Vector3) => number): number {
  const origin = pointOf(solid, 0);
  let [found, most] = [0, 0];
  for (let vertex = 1; vertex < solid.positions.length / 3; vertex++) {
    const value = score(subtract(pointOf(solid, vertex), origin));
    if (value > most) [found, most] = [vertex, value];
  }
  return found;
}

/** Right-handed unit axes from the first vertex and two others. */
function axesOf(solid: Solid, far: number, aside: number): Vector3[] {
  const [along, other] = [far, aside].map((vertex) => subtract(pointOf(solid, vertex), pointOf(solid, 0)));
  const [x, z] = [normalize(along), normalize(cross(along, other))];
  return [x, cross(z, x), z];
}

/** The rotation and translation that carry `original` onto `copy`, vertex by vertex, if there is one. */
export function motionBetween(original: Solid, copy: Solid): Matrix4 | undefined {
  const origin = pointOf(original, 0);
  const far = best(original, length);
  const along = subtract(pointOf(original, far), origin);
  const aside = best(original, (offset) => length(cross(along, offset)));
  const [from, to] = [original, copy].map((solid) => axesOf(solid, far, aside));
  const entryAt = (row: number, column: number): number =>
    to.reduce((sum, axis, at) => sum + axis[row] * from[at][column], 0);
  const rotation = [0, 1, 2].flatMap((column) => [entryAt(0, column), entryAt(1, column), entryAt(2, column), 0]);
  const motion = [...rotation, ...subtract(pointOf(copy, 0), transformPoint([...rotation, 0, 0, 0, 1], origin)), 1];
  for (let vertex = 0; vertex < original.positions.length / 3; vertex++) {
    const gap = length(subtract(transformPoint(motion, pointOf(original, vertex)), pointOf(copy, vertex)));
    if (!(gap <= TOLERANCE * length(along))) return undefined;
  }
  return motion;
}
