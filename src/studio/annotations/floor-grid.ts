import { type Bounds, sizeOf } from '../../math/bounds.js';
import { type Vector3, vector3 } from '../../math/vector.js';
import { AXIS_NAMES } from '../measures/file-space.js';

/** The part's longest side spans at most this many cells. */
const MOST_CELLS = 12;

/** Lines under a part, at round coordinates of its file. */
export interface FloorGrid {
  readonly spacing: number;
  readonly lines: Vector3[][];
}

/** `upAxis` is such as `'z'` or `'-y'`. */
export function floorGrid(bounds: Bounds, upAxis: string): FloorGrid {
  const up = AXIS_NAMES.findIndex((name) => upAxis.endsWith(name));
  const floor = (upAxis.startsWith('-') ? bounds.max : bounds.min)[up];
  const least = (Math.max(...sizeOf(bounds)) || 1) / MOST_CELLS;
  const exponent = least.toExponential().split('e')[1];
  const spacing = [1, 2, 5, 10].map((digit) => Number(`${digit}e${exponent}`)).find((step) => step >= least) ?? least;
  const [low, high] = [
    bounds.min.map((value) => Math.floor(value / spacing - 0.2)),
    bounds.max.map((value) => Math.ceil(value / spacing + 0.2)),
  ];
  const lines = [(up + 1) % 3, (up + 2) % 3].flatMap((across) =>
    Array.from({ length: high[across] - low[across] + 1 }, (_, line) =>
      [low, high].map((end) =>
        vector3((axis) => (axis === up ? floor : (axis === across ? low[axis] + line : end[axis]) * spacing)),
      ),
    ),
  );
  return { spacing, lines };
}
