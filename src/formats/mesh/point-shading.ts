/**
 * Points without normals are drawn unlit, so a scan without colours would be a flat silhouette. This shades it by the
 * plane that fits the points around each one. The light is the same on both sides, as no outside can be told.
 */
import { cross, dot, length, normalize, type Vector3 } from '../../math/vector.js';
import { type Coordinates, extentsOf, weld } from '../../math/weld.js';

/** Fewer points than this show no surface. */
const FEWEST_POINTS = 500;
const POINTS_PER_CELL = 8;
/** Overlapping grids, whose mean hides their cells. */
const GRIDS = 4;
const LIGHT = normalize([-0.3, 0.8, 0.5]);
/** The count, the sums of x, y and z, and the sums of their six products. */
const MOMENTS = 10;

function cellsOf(positions: Coordinates, step: number, shift: number): ReturnType<typeof weld> {
  return weld(positions, { density: 1 / step, shift });
}

/** How bright the plane is that fits a cell's points best. */
function shadeOf(moments: Float64Array): number {
  const [count, x, y, z] = moments;
  const [xx, xy, xz, yy, yz, zz] = [x * x, x * y, x * z, y * y, y * z, z * z].map(
    (product, at) => moments[4 + at] - product / count,
  );
  const rows: Vector3[] = [
    [xx, xy, xz],
    [xy, yy, yz],
    [xz, yz, zz],
  ];
  // The covariance of points in a plane has rows in that plane.
  const normal = rows
    .map((row, at) => cross(row, rows[(at + 1) % 3]))
    .reduce((a, b) => (length(a) > length(b) ? a : b));
  const facing = dot(normalize(normal), LIGHT);
  return 0.05 + 0.55 * facing * facing;
}

/** How far apart the points lie on their surface. Undefined if they show none. */
export function spacingOf(positions: Coordinates): number | undefined {
  const count = positions.length / 3;
  const step = Math.max(...extentsOf(positions)) * Math.sqrt(POINTS_PER_CELL / count);
  if (count < FEWEST_POINTS || !(step > 0)) return undefined;
  // Points on a surface fill cells by the square of their size.
  return step * Math.sqrt(cellsOf(positions, step, 0).count / count);
}

/** Linear greys, three numbers to a point. */
export function shadePoints(positions: Coordinates): Float32Array | undefined {
  const count = positions.length / 3;
  const step = (spacingOf(positions) ?? 0) * Math.sqrt(POINTS_PER_CELL);
  if (step === 0) return undefined;
  const [sums, weights] = [new Float32Array(count), new Float32Array(count)];
  for (let grid = 0; grid < GRIDS; grid++) {
    const { placeOf, count: cells } = cellsOf(positions, step, grid / GRIDS);
    const moments = new Float64Array(cells * MOMENTS);
    for (let point = 0; point < count; point++) {
      const [x, y, z] = [positions[point * 3], positions[point * 3 + 1], positions[point * 3 + 2]];
      const terms = [1, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z];
      if (Number.isFinite(x + y + z))
        for (let term = 0; term < MOMENTS; term++) moments[placeOf[point] * MOMENTS + term] += terms[term];
    }
    const shades = new Float32Array(cells).map((_, cell) =>
      moments[cell * MOMENTS] > 3 ? shadeOf(moments.subarray(cell * MOMENTS, (cell + 1) * MOMENTS)) : 0,
    );
    for (let point = 0; point < count; point++) {
      const weight = shades[placeOf[point]] > 0 ? moments[placeOf[point] * MOMENTS] : 0;
      sums[point] += shades[placeOf[point]] * weight;
      weights[point] += weight;
    }
  }
  return new Float32Array(count * 3).map((_, at) => sums[Math.floor(at / 3)] / weights[Math.floor(at / 3)] || 0.25);
}
