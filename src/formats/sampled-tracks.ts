/** Clips for formats whose own curves are not glTF's, and are sampled into linear keys. */
import { Clip, type ClipOptions, type TrackOptions } from '../animation/clip.js';
import { NinuaError } from '../errors.js';
import { limits } from '../limits.js';
import type { Affine } from '../math/affine.js';
import type { Node } from '../scene/nodes/node.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import { type LoadContext, quoted } from './load-context.js';

export const sameNumbers = (a: ArrayLike<number>, b: ArrayLike<number>): boolean => {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
};

/** The frames from one time to another. A span of more than the `frames` limit has them further apart. */
export function frameTimes(first: number, last: number, framesPerSecond: number): number[] {
  if (!(last > first)) return [];
  const rate = Math.min(framesPerSecond, limits.frames / (last - first));
  const firstFrame = Math.ceil(first * rate);
  return Array.from({ length: Math.ceil((last - first) * rate) }, (_, frame) =>
    Math.min((firstFrame + frame) / rate, last),
  );
}

/** The keys for one value at each time. A value that never changes needs only one. */
export function keysOf(
  times: readonly number[],
  samples: readonly ArrayLike<number>[],
): Pick<TrackOptions, 'times' | 'values'> {
  const count = samples.every((sample) => sameNumbers(sample, samples[0])) ? 1 : samples.length;
  const size = samples[0].length;
  const values = new Float32Array(count * size);
  for (let key = 0; key < count; key++) values.set(samples[key], key * size);
  return { times: count === 1 ? times.slice(0, 1) : times, values };
}

export function transformTracks(target: Object3D, times: readonly number[], poses: readonly Affine[]): TrackOptions[] {
  return (['position', 'quaternion', 'scale'] as const).map((property) => ({
    target,
    property,
    ...keysOf(
      times,
      poses.map((pose) => pose[property]),
    ),
  }));
}

/** A broken animation is a warning and an empty clip: the model can still be shown, and the others keep their indices. */
export function addClip(parent: Node, options: ClipOptions, context: LoadContext): void {
  try {
    new Clip(parent, options);
  } catch (error) {
    if (!(error instanceof NinuaError && error.code === 'INVALID_ARGUMENT')) throw error;
    context.warn(`the animation ${quoted(options.name ?? '')} is left out: ${error.message}`);
    new Clip(parent, { name: options.name, tracks: [] });
  }
}
