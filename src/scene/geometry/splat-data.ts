/** The arrays of a `Splats` node, checked against each other. */
import { NinuaError } from '../../errors.js';
import type { Block } from '../../runtime/block.js';
import type { Splats } from '../nodes/splats.js';

/** Numbers to a splat in the arrays that all splats have. */
export const SPLAT_ARRAYS = { positions: 3, scales: 3, rotations: 4, colors: 4 } as const;
export type SplatArray = keyof typeof SPLAT_ARRAYS;

export const HIGHEST_DEGREE = 3;

/** How many spherical harmonics there are up to a degree, leaving out the constant one. */
export const harmonicsUpTo = (degree: number): number => degree * (degree + 2);

export interface SplatData {
  readonly count: number;
  readonly degree: number;
  readonly isLinear: boolean;
  readonly blocks: Readonly<Record<SplatArray, Block> & { harmonics?: Block }>;
}

/** Undefined if there are no splats. */
export function splatDataOf(splats: Splats): SplatData | undefined {
  const { count, positions, harmonics } = splats;
  if (!positions?.length) return undefined;
  const blockOf = (name: SplatArray | 'harmonics', sizes: number[]): Block => {
    const array = splats[name];
    if (array && sizes.some((size) => array.length === size * count)) return array.contents.block;
    const problem = `${name} has ${array?.length ?? 0} numbers, but needs ${sizes.join(' or ')} for each of ${count} splats`;
    throw new NinuaError('INVALID_MESH', splats.name ? `${JSON.stringify(splats.name)}: ${problem}` : problem);
  };
  const sizes = [0, 1, 2, 3].map((degree) => 3 * harmonicsUpTo(degree));
  const blocks = Object.entries(SPLAT_ARRAYS).map(([name, size]) => [name, blockOf(name as SplatArray, [size])]);
  if (harmonics?.length) blocks.push(['harmonics', blockOf('harmonics', sizes.slice(1))]);
  return {
    count,
    degree: sizes.indexOf((harmonics?.length ?? 0) / count),
    isLinear: splats.colorSpace === 'linear',
    blocks: Object.fromEntries(blocks),
  };
}

/** Writes the three axes of a splat, which are the columns of its rotation matrix, into nine numbers. */
export function splatAxes(rotations: Float32Array, splat: number, axes: Float64Array): void {
  const [x, y, z, w] = [
    rotations[4 * splat],
    rotations[4 * splat + 1],
    rotations[4 * splat + 2],
    rotations[4 * splat + 3],
  ];
  const twice = 2 / Math.max(x * x + y * y + z * z + w * w, 1e-37);
  axes[0] = 1 - twice * (y * y + z * z);
  axes[1] = twice * (x * y + z * w);
  axes[2] = twice * (x * z - y * w);
  axes[3] = twice * (x * y - z * w);
  axes[4] = 1 - twice * (x * x + z * z);
  axes[5] = twice * (y * z + x * w);
  axes[6] = twice * (x * z + y * w);
  axes[7] = twice * (y * z - x * w);
  axes[8] = 1 - twice * (x * x + y * y);
}
