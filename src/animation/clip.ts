import type { Budget } from '../budget.js';
import { checkOptions, finite, oneOf, reject, text } from '../checks.js';
import { nodeOf, optionalReferences, type StoredAttribute, setting } from '../scene/graph/attributes.js';
import { declareAttributes } from '../scene/graph/schema.js';
import { isNumberList } from '../scene/nodes/data-array.js';
import { Node, type NodeOptions } from '../scene/nodes/node.js';
import { type Binding, bindingOf } from './binding.js';
import { allows, checkValue } from './moving.js';
import { type Interpolation, keyAt, keyValue, type Track, valueAt, valueWithinKeys } from './track.js';

export interface TrackOptions {
  target: Node;
  /**
   * Any number, vector or colour of the target, or one part of it, as in a tween: `'quaternion'`, `'position.y'`,
   * `'baseColor'`. A flag, such as `'visible'`, is on unless its value is 0, and always steps.
   */
  property: string;
  /** The default is linear. */
  interpolation?: Interpolation;
  /** In seconds, never falling. */
  times: ArrayLike<number>;
  /** One value for each time. A cubic track has three: the incoming tangent, the value, the outgoing tangent. */
  values: ArrayLike<number>;
}

export interface ClipOptions extends NodeOptions {
  tracks: readonly TrackOptions[];
  start?: number;
}

type BoundTrack = Track & Binding;

const anyNode = nodeOf<Node>('a node', Node);

/** Tracks often share their arrays, and so do their copies here. */
function trackChecker(budget: Budget | undefined): (options: TrackOptions) => BoundTrack {
  const copies = new Map<unknown, Float32Array>();
  const floats = (value: unknown, name: string): Float32Array => {
    if (isNumberList(value) && !copies.has(value)) budget?.spend('keyframes', value.length);
    const copy = copies.get(value) ?? (isNumberList(value) ? new Float32Array(value) : undefined);
    if (!copy || (!copies.has(value) && !copy.every(Number.isFinite))) reject(name, 'finite numbers', value);
    copies.set(value, copy);
    return copy;
  };
  const checks = {
    target: anyNode,
    property: text,
    interpolation: oneOf('step', 'linear', 'cubic'),
    times: floats,
    values: floats,
  };
  return (options) => {
    const { target, property, interpolation = 'linear', times, values } = checkOptions(options, checks);
    if (!target || !property) return reject('a track', 'a target and a property of it', options);
    const binding = bindingOf(target, property);
    budget?.spend(binding.hasRange ? 'references' : 'searched elements', times?.length);
    if (!times?.length || times.some((time, key) => time < times[key - 1]))
      reject('times', 'one or more, never falling', options.times);
    const size = (values?.length ?? 0) / times.length / (interpolation === 'cubic' ? 3 : 1);
    if (!values || !(binding.sizes?.includes(size) ?? Number.isInteger(size))) {
      reject('the number of values', `a ${property} for each of ${times.length} ${interpolation} keys`, values?.length);
    }
    const track = { ...binding, property, interpolation, times, values };
    for (let key = 0; binding.hasRange && key < times.length; key++)
      checkValue(target, binding.attribute, binding.valueFor(target, keyValue(track, key)));
    return track;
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
  declare targets: readonly (Node | null)[];
  /** The time in seconds from which it is played. The takes of an FBX file are often stretches of one timeline. */
  declare start: number;
  /** @internal */
  declare keyframes: readonly BoundTrack[];

  constructor(parent: Node, options: ClipOptions) {
    super(parent, options);
  }

  /** @internal */
  protected override configure({ tracks, ...settings }: ClipOptions): void {
    if (!Array.isArray(tracks)) reject('tracks', 'an array', tracks);
    this.budget?.spend('tracks', tracks.length);
    this.keyframes = tracks.map(trackChecker(this.budget));
    super.configure({ ...settings, targets: tracks.map(({ target }) => target) }, ['tracks']);
  }

  /** The time of the last key, in seconds. */
  get duration(): number {
    return this.keyframes.reduce((latest, { times }) => Math.max(latest, times[times.length - 1]), 0);
  }

  /** @internal The seconds from `start` to the last key. */
  get playingTime(): number {
    return Math.max(0, this.duration - this.start);
  }

  /** Poses the targets as they are at `time` seconds. It holds still outside its duration: to loop, pass `time % duration`. */
  apply(time: number): void {
    finite(time, 'time');
    const { targets } = this;
    this.keyframes.forEach((track, index) => {
      const [target, { attribute, valueFor }] = [targets[index], track];
      if (!target) return;
      const value = valueFor(target, valueAt(track, track.isFlag ? track.times[keyAt(track.times, time)] : time));
      if (value === undefined) return;
      const isAllowed = !track.hasRange || allows(target, attribute, value);
      Reflect.set(target, attribute, isAllowed ? value : valueFor(target, valueWithinKeys(track, time)));
    });
  }

  /** @internal Returns a function that puts all that it animates back as it is now. */
  remember(): () => void {
    const saved = this.targets.flatMap((target, index) => {
      const { attribute } = this.keyframes[index];
      // The transform as it is stored, since its views do not read back exactly.
      const names = target?.isSpatial ? [attribute, 'localTransform'] : [attribute];
      return target ? names.map((name) => ({ target, name, value: Reflect.get(target, name) })) : [];
    });
    return () => {
      for (const { target, name, value } of saved) if (!target.destroyed) Reflect.set(target, name, value);
    };
  }
}

const keyframes: StoredAttribute<readonly BoundTrack[]> = { column: 'deep', initial: [] };

declareAttributes(Clip, 'Clip', { keyframes, start: setting(0, finite), targets: optionalReferences(anyNode) });
