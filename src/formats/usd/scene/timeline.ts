/** The one clip that a stage's time samples become. */
import type { TrackOptions } from '../../../animation/clip.js';
import { type Affine, decompose } from '../../../math/affine.js';
import type { Node } from '../../../scene/nodes/node.js';
import type { Object3D } from '../../../scene/nodes/object-3d.js';
import type { LoadContext } from '../../load-context.js';
import { addClip, frameTimes, keysOf, transformTracks } from '../../sampled-tracks.js';
import type { Attribute } from '../composition/attribute.js';
import type { Stage } from '../composition/stage.js';
import type { Transform } from './transforms.js';

export class Timeline {
  private readonly tracks: TrackOptions[][] = [];
  private first = Infinity;

  constructor(private readonly stage: Stage) {}

  /** The times of some attributes' samples within the stage's range, and with `everyFrame` those between. Empty if none changes. */
  timesOf(attributes: readonly Attribute[], everyFrame = false): number[] {
    const { start, end, framesPerSecond, budget } = this.stage;
    const own = new Float64Array(attributes.flatMap(({ times }) => times)).sort();
    if (own.length === 0) return [];
    const [first, last] = [Math.max(own[0], start), Math.min(own[own.length - 1], end)];
    const frames = everyFrame ? frameTimes(first, last, framesPerSecond) : [];
    budget.spend('listed values', frames.length);
    const times = [start, ...own, ...frames, end].filter(
      (time) => time >= start && time <= end && Number.isFinite(time),
    );
    // A frame and the sample on it differ by rounding.
    const sorted = [...new Float64Array(times).sort()].filter((time, key, all) => !(time - all[key - 1] < 1e-9));
    this.first = Math.min(this.first, sorted[0] ?? Infinity);
    return sorted;
  }

  add(target: Node, property: string, times: readonly number[], valueAt: (time: number) => ArrayLike<number>): void {
    if (times.length === 0) return;
    this.stage.budget.spend('keys of curves', times.length);
    const samples = times.map((time) => {
      const value = valueAt(time);
      this.stage.budget.spend('listed values', value.length);
      return value;
    });
    this.tracks.push([{ target, property, ...keysOf(times, samples) }]);
  }

  addPoses(target: Object3D, times: readonly number[], poseAt: (key: number) => Affine): void {
    if (times.length === 0) return;
    this.stage.budget.spend('sampled keys', times.length);
    this.tracks.push(
      transformTracks(
        target,
        times,
        times.map((_, key) => poseAt(key)),
      ),
    );
  }

  /** Angles and pivots do not move a matrix in a straight line, so it is sampled at every frame. */
  addTransform(target: Object3D, transform: Transform): void {
    const times = this.timesOf(transform.attributes, true);
    this.stage.budget.spend('sampled keys', times.length * 2);
    const matrices = times.map((time) => transform.matrix(time));
    const poses = matrices.map((matrix) => decompose(matrix));
    const isSheared = poses.some(({ shear, scale }) =>
      shear?.some((entry) => Math.abs(entry) > 1e-5 * Math.max(...scale.map(Math.abs))),
    );
    if (isSheared) this.tracks.push([{ target, property: 'matrix', ...keysOf(times, matrices) }]);
    else this.addPoses(target, times, (key) => poses[key]);
  }

  finish(parent: Node, context: LoadContext): void {
    if (this.tracks.length > 0) addClip(parent, { start: this.first, tracks: this.tracks.flat() }, context);
  }
}
