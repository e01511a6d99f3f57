import { checkOptions, finite, oneOf, reject } from '../checks.js';
import { optionalReferences, type StoredAttribute } from '../scene/graph/attributes.js';
import { declareAttributes } from '../scene/graph/schema.js';
import { isNumberList } from '../scene/nodes/data-array.js';
import { Mesh } from '../scene/nodes/mesh.js';
import { Node, type NodeOptions } from '../scene/nodes/node.js';
import { type Object3D, spatialNode } from '../scene/nodes/object-3d.js';
import { type AnimatedProperty, type Interpolation, type Track, valueAt } from './track.js';

export interface TrackOptions {
  target: Object3D;
  property: AnimatedProperty;
  /** The default is linear. */
  interpolation?: Interpolation;
  /** In seconds, never falling. */
  times: ArrayLike<number>;
  /** One value for each time. A cubic track has three: the incoming tangent, the value, the outgoing tangent. */
  values: ArrayLike<number>;
}

export interface ClipOptions extends NodeOptions {
  tracks: readonly TrackOptions[];
}

const VALUE_SIZES = { position: 3, quaternion: 4, scale: 3, morphWeights: undefined };

/** Tracks often share their arrays, and so do their copies here. */
function trackChecker(): (options: TrackOptions) => Track {
  const copies = new Map<unknown, Float32Array>();
  const floats = (value: unknown, name: string): Float32Array => {
    const copy = copies.get(value) ?? (isNumberList(value) ? new Float32Array(value) : undefined);
    if (!copy || (!copies.has(value) && !copy.every(Number.isFinite))) reject(name, 'finite numbers', value);
    copies.set(value, copy);
    return copy;
  };
  const checks = {
    target: spatialNode,
    property: (value: unknown) => value,
    interpolation: oneOf('step', 'linear', 'cubic'),
    times: floats,
    values: floats,
  };
  return (options) => {
    const { target, interpolation = 'linear', times, values } = checkOptions(options, checks);
    const property = oneOf(...(Object.keys(VALUE_SIZES) as AnimatedProperty[]))(options.property, 'property');
    if (!target || (property === 'morphWeights' && !(target instanceof Mesh)))
      reject('target', `a node that has ${property}`, target);
    if (!times?.length || times.some((time, key) => time < times[key - 1]))
      reject('times', 'one or more, never falling', options.times);
    const size = (values?.length ?? 0) / times.length / (interpolation === 'cubic' ? 3 : 1);
    if (!values || size !== (VALUE_SIZES[property] ?? Math.ceil(size))) {
      reject('the number of values', `a ${property} for each of ${times.length} ${interpolation} keys`, values?.length);
    }
    return { property, interpolation, times, values };
  };
}

/**
 * Keyframes for some nodes, which it refers to but does not own. A copy of a model has clips that move the copy.
 *
 * @example
 * const fox = await loadModel(scene, 'fox.glb');
 * fox.animation('Walk').apply(0.4);
 */
export class Clip extends Node {
  /** The node that each track moves, or null once that is destroyed. */
  declare targets: readonly (Object3D | null)[];
  /** @internal */
  declare keyframes: readonly Track[];

  constructor(parent: Node, options: ClipOptions) {
    super(parent, options);
  }

  /** @internal */
  protected override configure({ tracks, ...settings }: ClipOptions): void {
    if (!Array.isArray(tracks)) reject('tracks', 'an array', tracks);
    this.keyframes = tracks.map(trackChecker());
    super.configure({ ...settings, targets: tracks.map(({ target }) => target) }, ['tracks']);
  }

  /** The time of the last key, in seconds. */
  get duration(): number {
    return this.keyframes.reduce((latest, { times }) => Math.max(latest, times[times.length - 1]), 0);
  }

  /** Poses the targets as they are at `time` seconds. It holds still outside its duration: to loop, pass `time % duration`. */
  apply(time: number): void {
    finite(time, 'time');
    const { targets } = this;
    this.keyframes.forEach((track, index) => {
      const value = valueAt(track, time);
      if (targets[index] && (track.property !== 'quaternion' || value.some(Boolean)))
        Reflect.set(targets[index], track.property, value);
    });
  }
}

const keyframes: StoredAttribute<readonly Track[]> = { column: 'deep', initial: [] };

declareAttributes(Clip, 'Clip', { keyframes, targets: optionalReferences(spatialNode) });
