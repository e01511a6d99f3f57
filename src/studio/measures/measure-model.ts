import type { Model } from '../../formats/model.js';
import type { Vector3 } from '../../math/vector.js';
import { FileSpace, rounded, roundedSize } from './file-space.js';
import { partsOf, volumeOf } from './solids.js';

/** A model in its file's own axes and unit. */
export interface Measures {
  /** Along x, y and z; null if there are no vertices. */
  size: Vector3 | null;
  /** The axis that points up. */
  up: string;
  /** Such as `'mm'` or `'in'`; null if the file states none. */
  unit: string | null;
  /** Of all triangles. */
  area: number;
  /** Null unless it is closed. Parts that overlap count twice there. */
  volume: number | null;
  /** Whether it has triangles, and they leave no hole. */
  closed: boolean;
}

export function measureModel(model: Model): Measures {
  const space = new FileSpace(model);
  const [bounds, parts] = [space.bounds(), partsOf(model, space.fromWorld)];
  const shells = parts.flatMap((part) => part.shells);
  const area = shells.reduce((sum, shell) => sum + shell.area, 0);
  const closed = area > 0 && shells.every(({ gap }) => gap === 0);
  return {
    size: bounds && roundedSize(bounds),
    up: model.placement.up,
    unit: space.unit,
    area: rounded(area),
    volume: closed ? rounded(volumeOf(parts, model.budget)) : null,
    closed,
  };
}
