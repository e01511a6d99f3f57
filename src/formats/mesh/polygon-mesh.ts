/** Polygons with values that are mapped to them in any of four ways, as FBX and USD have them. */
import { gather } from '../../math/gather.js';
import type { Coordinates } from '../../math/weld.js';
import { indexList } from '../number-list.js';
import { type Channel, MISSING, type RawMesh } from './raw-mesh.js';
import { addRun, type Runs } from './shape.js';
import { shareEntries } from './shared-entries.js';

/** What a list has one value, or one index, for. */
export type Mapping = 'mesh' | 'polygon' | 'position' | 'corner';

export interface MappedValues extends Channel {
  readonly mapping: Mapping;
}

/** A file's numbers as reals, less any that do not make up a whole entry of `size`. */
export function coordinatesOf(numbers: Coordinates | Int32Array | Uint8Array, size: number): Coordinates {
  const whole = numbers.subarray(0, numbers.length - (numbers.length % size));
  return whole instanceof Float64Array || whole instanceof Float32Array ? whole : new Float64Array(whole);
}

/** An index that is not there reads as `MISSING`. */
const pick = (indices: Uint32Array, picks: Uint32Array): Uint32Array => gather(indices, 1, picks, Uint32Array, MISSING);

export class PolygonMesh {
  /** The file's numbers of the polygons and corners that are drawn. Undefined if all are. */
  private readonly kept: { polygons: Uint32Array; corners: Uint32Array } | undefined;
  private readonly sizes: Uint32Array;
  private readonly corners: Uint32Array;

  /** Polygons of under three corners are left out, as are `holes`. Those of an `isClockwise` mesh are turned over. */
  constructor(
    private readonly positions: Coordinates,
    corners: Uint32Array,
    sizes: Uint32Array,
    holes: ReadonlySet<number>,
    isClockwise = false,
  ) {
    if (isClockwise || holes.size > 0 || sizes.some((size) => size < 3)) {
      const [keptPolygons, keptCorners] = [indexList(sizes.length), indexList(corners.length)];
      for (let polygon = 0, first = 0; polygon < sizes.length; first += sizes[polygon++]) {
        const size = sizes[polygon];
        if (size < 3 || holes.has(polygon)) continue;
        keptPolygons.push(polygon);
        for (let step = 0; step < size; step++) keptCorners.push(first + (isClockwise ? (size - step) % size : step));
      }
      this.kept = { polygons: keptPolygons.values, corners: keptCorners.values };
    }
    this.sizes = this.kept ? pick(sizes, this.kept.polygons) : sizes;
    this.corners = this.kept ? pick(corners, this.kept.corners) : corners;
  }

  get isEmpty(): boolean {
    return this.sizes.length === 0;
  }

  /** The mesh without its channels. */
  get raw(): RawMesh {
    return { mode: 'triangles', positions: this.positions, corners: this.corners, polygons: { sizes: this.sizes } };
  }

  channel({ values, size, indices, mapping }: MappedValues): Channel {
    const { corners, kept } = this;
    const positionCount = this.positions.length / 3;
    if (mapping === 'mesh') return { values, size, indices: new Uint32Array(corners.length).fill(indices?.[0] ?? 0) };
    if (mapping === 'position' && !indices && values.length === positionCount * size) return { values, size };
    if (mapping === 'position') return { values, size, indices: indices ? pick(indices, corners) : corners };
    const items = mapping === 'polygon' ? this.spread((polygon) => polygon, 0) : kept?.corners;
    const entries = indices && items ? pick(indices, items) : (indices ?? items);
    return shareEntries({ values, size, indices: entries }, corners, positionCount);
  }

  /** For each triangle, the value of the polygon that it is cut from. */
  perTriangle(valueFor: (polygon: number) => number): Uint32Array {
    return this.spread(valueFor, 2);
  }

  /** The triangles' corners, by the number of their polygon's material. */
  runs(materialOf: (polygon: number) => number): Runs {
    const { sizes, kept } = this;
    const runs: Runs = new Map();
    let [material, start, end] = [0, 0, 0];
    for (let polygon = 0; polygon < sizes.length; end += (sizes[polygon++] - 2) * 3) {
      const next = materialOf(kept ? kept.polygons[polygon] : polygon);
      if (next === material) continue;
      addRun(runs, String(material), start, end);
      [material, start] = [next, end];
    }
    addRun(runs, String(material), start, end);
    return runs;
  }

  /** Repeats each polygon's value once for each of its corners, less `fewer`. */
  private spread(valueFor: (polygon: number) => number, fewer: number): Uint32Array {
    const { sizes, kept } = this;
    const spread = new Uint32Array(this.corners.length - fewer * sizes.length);
    for (let polygon = 0, at = 0; polygon < sizes.length; polygon++) {
      const value = valueFor(kept ? kept.polygons[polygon] : polygon);
      for (let left = sizes[polygon] - fewer; left > 0; left--) spread[at++] = value;
    }
    return spread;
  }
}
