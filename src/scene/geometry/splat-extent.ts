/** How far the subject of a scan reaches. Training leaves faint and far strays (floaters), which must not decide the framing. */
import type { Budget } from '../../budget.js';
import { type Matrix4, multiply } from '../../math/matrix.js';
import { type Extent, emptyExtent } from './extent.js';
import { type SplatData, splatAxes } from './splat-data.js';

/** A splat reaches this many standard deviations, where it has a seventh of its opacity. */
const REACH = 2;
/** A splat is faint below this share of the highest opacity. */
const FAINT = 0.05;
const MOST_SAMPLES = 1 << 14;
/** The sphere that holds this share of the opacity is the subject for certain. */
const CORE = 0.8;
/** It grows by one shell, and then by more while each holds enough of the opacity to be more than strays. */
const [SHELL, MOST_SHELLS, LEAST_IN_SHELL] = [1.25, 7, 0.002];
/** The subject is kept as a grid of this many boxes squared, so that measuring it again is quick. */
const GRID = 64;

/** The value below which `share` of the weight lies. */
function quantile(values: readonly number[], weights: readonly number[], share: number): number {
  const order = values.map((_, at) => at).sort((a, b) => values[a] - values[b]);
  let left = share * weights.reduce((sum, weight) => sum + weight);
  for (const at of order) {
    left -= weights[at];
    if (left <= 0) return values[at];
  }
  return values[order[order.length - 1]];
}

function subjectRadius(distances: readonly number[], weights: readonly number[]): number {
  const within = (radius: number): number =>
    weights.reduce((sum, weight, at) => (distances[at] <= radius ? sum + weight : sum), 0);
  const least = LEAST_IN_SHELL * within(Infinity);
  let radius = quantile(distances, weights, CORE) * SHELL;
  for (let shell = 1; shell < MOST_SHELLS && within(radius * SHELL) - within(radius) >= least; shell++) radius *= SHELL;
  return radius * Math.sqrt(SHELL);
}

/** Boxes that hold the subject, each as its least and greatest x, y and z. */
function subjectBoxes({ count, blocks }: SplatData): Float64Array[] {
  const [positions, scales, rotations, colors] = [blocks.positions, blocks.scales, blocks.rotations, blocks.colors].map(
    (block) => block.view(Float32Array),
  );
  const opacityOf = (splat: number): number => Math.min(colors[4 * splat + 3], 1);
  /** To the far side of a splat, so that one as large as the sky is a stray too. */
  const distanceOf = (splat: number, centre: readonly number[]): number => {
    let [squares, size] = [0, 0];
    for (let axis = 0; axis < 3; axis++) {
      const offset = positions[3 * splat + axis] - centre[axis];
      squares += offset * offset;
      size = Math.max(size, Math.abs(scales[3 * splat + axis]));
    }
    return size > 0 ? Math.sqrt(squares) + REACH * size : Number.NaN;
  };

  let faintest = 1 / 255;
  for (let splat = 0; splat < count; splat++) faintest = Math.max(faintest, FAINT * opacityOf(splat) || 0);
  const [solid, origin] = [new Uint32Array(count), [0, 0, 0]];
  let solidCount = 0;
  for (let splat = 0; splat < count; splat++)
    if (opacityOf(splat) >= faintest && distanceOf(splat, origin) < Infinity) solid[solidCount++] = splat;
  if (solidCount === 0) return [];

  const length = Math.min(solidCount, MOST_SAMPLES);
  const samples = Array.from({ length }, (_, at) => solid[Math.floor((at * solidCount) / length)]);
  const weights = samples.map(opacityOf);
  const centre = [0, 1, 2].map((axis) =>
    quantile(
      samples.map((splat) => positions[3 * splat + axis]),
      weights,
      0.5,
    ),
  );
  const radius = subjectRadius(
    samples.map((splat) => distanceOf(splat, centre)),
    weights,
  );

  const boxes = new Map<number, Float64Array>();
  const axes = new Float64Array(9);
  const cellOf = (splat: number, axis: number): number =>
    Math.floor(((positions[3 * splat + axis] - centre[axis]) / radius + 1) * (GRID / 2));
  for (let at = 0; at < solidCount; at++) {
    const splat = solid[at];
    if (distanceOf(splat, centre) > radius) continue;
    splatAxes(rotations, splat, axes);
    if (Number.isNaN(axes[0] + axes[4])) continue;
    const cell = cellOf(splat, 1) * GRID + cellOf(splat, 2);
    let box = boxes.get(cell);
    if (!box) {
      box = new Float64Array(6).fill(Infinity, 0, 3).fill(-Infinity, 3);
      boxes.set(cell, box);
    }
    for (let axis = 0; axis < 3; axis++) {
      let variance = 0;
      for (let own = 0; own < 3; own++) {
        const part = axes[3 * own + axis] * scales[3 * splat + own];
        variance += part * part;
      }
      const reach = REACH * Math.sqrt(variance);
      box[axis] = Math.min(box[axis], positions[3 * splat + axis] - reach);
      box[axis + 3] = Math.max(box[axis + 3], positions[3 * splat + axis] + reach);
    }
  }
  return [...boxes.values()];
}

export function splatExtent(data: SplatData, rows: Matrix4, world: Matrix4, budget: Budget | undefined): Extent {
  const { positions, scales, rotations, colors } = data.blocks;
  const boxes = colors.cache.remember(
    'subject',
    `${[positions, scales, rotations].map(({ version }) => version)}`,
    () => {
      budget?.spend('measured splats', data.count + 10 * Math.min(data.count, MOST_SAMPLES));
      return subjectBoxes(data);
    },
  );
  budget?.spend('measured splats', boxes.length);
  const [matrix, extent] = [multiply(rows, world), emptyExtent()];
  for (const box of boxes) {
    for (let row = 0; row < 4; row++) {
      let [low, high] = [matrix[12 + row], matrix[12 + row]];
      for (let axis = 0; axis < 3; axis++) {
        const factor = matrix[4 * axis + row];
        low += Math.min(factor * box[axis], factor * box[axis + 3]);
        high += Math.max(factor * box[axis], factor * box[axis + 3]);
      }
      extent.min[row] = Math.min(extent.min[row], low);
      extent.max[row] = Math.max(extent.max[row], high);
    }
  }
  return extent;
}
