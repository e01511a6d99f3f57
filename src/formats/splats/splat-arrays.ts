/** What the readers of splats share. They write straight into the heap, since a scan can be most of a gigabyte. */
import { checkLimit } from '../../limits.js';
import { exp } from '../../math/elementary.js';
import { Block } from '../../runtime/block.js';
import { HIGHEST_DEGREE, harmonicsUpTo, SPLAT_ARRAYS, type SplatArray } from '../../scene/geometry/splat-data.js';
import { type DataArray, floatsOf } from '../../scene/nodes/data-array.js';
import type { Node } from '../../scene/nodes/node.js';
import { Splats } from '../../scene/nodes/splats.js';
import type { LoadContext } from '../load-context.js';

export type SplatValues = Record<SplatArray | 'harmonics', Float32Array>;

const SPLATS_PER_SLICE = 1 << 14;

/** A colour from the coefficient of the constant harmonic. */
export const colorOfCoefficient = (coefficient: number): number => 0.5 + coefficient / Math.sqrt(4 * Math.PI);

export const sigmoid = (logit: number): number => 1 / (1 + exp(-logit));

/** What each of a byte's values stands for. */
export const byteTable = (decode: (byte: number) => number): Float32Array =>
  Float32Array.from({ length: 256 }, (_, byte) => decode(byte));

/**
 * Writes a unit quaternion that is stored without its largest part. `first` is the place, in x, y, z, w, of the part that
 * the format counts first, and `largest` is counted from there.
 */
export function writeSmallestThree(
  rotations: Float32Array,
  splat: number,
  first: 0 | 3,
  largest: number,
  [a, b, c]: readonly number[],
): void {
  const parts = [a, b, c];
  parts.splice(largest, 0, Math.sqrt(Math.max(0, 1 - a * a - b * b - c * c)));
  for (let part = 0; part < 4; part++) rotations[4 * splat + ((first + part) & 3)] = parts[part];
}

/** A `Splats` node whose arrays are yet to be filled. */
export class SplatArrays {
  private constructor(
    readonly splats: Splats,
    /** The harmonics to a splat that are kept. */
    readonly coefficients: number,
    private readonly arrays: Record<keyof SplatValues, DataArray>,
    private readonly context: LoadContext,
  ) {}

  static async create(parent: Node, count: number, degree: number, context: LoadContext): Promise<SplatArrays> {
    checkLimit('splats', count, 'the number of splats');
    if (degree > HIGHEST_DEGREE) context.warn(`spherical harmonics above degree ${HIGHEST_DEGREE} are left out`);
    const coefficients = harmonicsUpTo(Math.min(degree, HIGHEST_DEGREE));
    const sizes = Object.entries({ ...SPLAT_ARRAYS, harmonics: 3 * coefficients });
    const values = sizes.reduce((sum, [, size]) => sum + size * count, 0);
    context.budget.spend('splats', count);
    context.budget.spend('array values', values);
    await context.checkpoint({ stage: 'parse', done: 0, total: 1 }, 4 * values);
    const arrays = Object.fromEntries(
      sizes.map(([name, size]) => [name, floatsOf(context.staging, Block.allocate(4 * size * count), name)]),
    ) as SplatArrays['arrays'];
    const splats = new Splats(parent, { ...arrays, harmonics: coefficients > 0 ? arrays.harmonics : null });
    return new SplatArrays(splats, coefficients, arrays, context);
  }

  /** Good only until the next allocation. */
  views(): SplatValues {
    return Object.fromEntries(Object.entries(this.arrays).map(([name, array]) => [name, array.view()])) as SplatValues;
  }

  /** Calls `write` for each splat. */
  async fill(write: (values: SplatValues, splat: number) => void): Promise<void> {
    const total = this.splats.count;
    for (let done = 0; done < total; ) {
      const [values, end] = [this.views(), Math.min(total, done + SPLATS_PER_SLICE)];
      for (; done < end; done++) write(values, done);
      await this.context.checkpoint({ stage: 'build', done, total });
    }
  }
}
