/** One take: layers of curves, and the values that they give the objects' properties at any time. */
import { sphericalWeights } from '../../../animation/track.js';
import type { Budget } from '../../../budget.js';
import { clamp, pow } from '../../../math/elementary.js';
import { combine, fromAngles, type Quaternion, toAngles } from '../../../math/rotation.js';
import type { Vector3 } from '../../../math/vector.js';
import { frameTimes } from '../../sampled-tracks.js';
import type { FbxObject, Moment } from '../document.js';
import { ROTATION, rotationOrderOf, SCALING } from '../transforms.js';
import type { Curve } from './curve.js';

/** What one layer does to one property. A part without a curve has a fixed number, or else keeps the object's own. */
export interface LayerValue {
  /** Undefined for the lowest, which replaces the value. */
  readonly layer: FbxObject | undefined;
  readonly parts: readonly (Curve | number | undefined)[];
}

const [ADDITIVE, OVERRIDE_PASSTHROUGH] = [0, 2];
/** A step is sampled on both sides, this many seconds apart. Before a key, that rounds to the key's own time. */
const [JUST_BEFORE, JUST_AFTER] = [1e-9, 1e-4];

function slerp(from: Quaternion, to: Quaternion, share: number): Quaternion {
  const [a, b] = sphericalWeights([...from], [...to], share);
  return [a * from[0] + b * to[0], a * from[1] + b * to[1], a * from[2] + b * to[2], a * from[3] + b * to[3]];
}

const signedPower = (base: number, exponent: number): number =>
  base === 0 ? Number(exponent === 0) : Math.sign(base) * pow(Math.abs(base), exponent);

export class Take {
  /** Each property's values, from the lowest layer up. */
  private readonly animated = new Map<FbxObject, Map<string, LayerValue[]>>();

  constructor(
    readonly name: string,
    /** In seconds. Without one, it lasts as long as its keys. */
    readonly span: readonly [start: number, stop: number] | undefined,
    private readonly framesPerSecond: number,
    readonly budget: Budget,
  ) {}

  add(object: FbxObject, property: string, value: LayerValue): void {
    const properties = this.animated.get(object) ?? new Map<string, LayerValue[]>();
    this.animated.set(object, properties);
    const values = properties.get(property);
    if (values) values.push(value);
    else properties.set(property, [value]);
  }

  /** The objects that have a property which does not hold still. */
  get changing(): FbxObject[] {
    return [...this.animated].flatMap(([object, properties]) =>
      this.curvesOf(object, [...properties.keys()]).every(({ isConstant }) => isConstant) ? [] : object,
    );
  }

  animates(object: FbxObject, property: string): boolean {
    return this.animated.get(object)?.has(property) ?? false;
  }

  /** The curves that change some of an object's properties, with those of their layers' weights. */
  curvesOf(object: FbxObject, properties: readonly string[]): Curve[] {
    const valuesOf = (owner: FbxObject, name: string): LayerValue[] => this.animated.get(owner)?.get(name) ?? [];
    return properties
      .flatMap((property) => valuesOf(object, property))
      .flatMap((value) => [value, ...(value.layer ? valuesOf(value.layer, 'Weight') : [])])
      .flatMap(({ parts }) => parts.filter((part) => typeof part === 'object'));
  }

  /** When to sample whatever follows some curves: at their keys, and at every frame while they move. */
  timesFor(curves: readonly Curve[]): number[] {
    const [start, stop] = this.span ?? [-Infinity, Infinity];
    this.budget.spend('listed values', curves.length);
    const moving = curves.filter(({ isConstant }) => !isConstant);
    if (moving.length === 0) return [this.span ? start : 0];
    const times = new Set(this.span);
    let [first, last] = [Infinity, -Infinity];
    for (const { keys, before, after } of moving) {
      this.budget.spend('listed values', keys.length * 2);
      first = Math.min(first, before && this.span ? start : keys[0].time);
      last = Math.max(last, after && this.span ? stop : keys[keys.length - 1].time);
      keys.forEach(({ time, segment }, index) => {
        times.add(time);
        if (keys[index - 1]?.segment === 'step') times.add(time - JUST_BEFORE);
        if (segment === 'stepAhead') times.add(time + JUST_AFTER);
      });
    }
    for (const time of frameTimes(Math.max(first, start), Math.min(last, stop), this.framesPerSecond)) times.add(time);
    this.budget.spend('sampled keys', times.size);
    this.budget.spend('listed values', times.size * curves.length);
    return [...new Float64Array(times).sort()].filter((time) => time >= start && time <= stop);
  }

  at(time: number): Moment {
    const sample = (parts: LayerValue['parts'], rest: readonly number[]): number[] =>
      rest.map((usual, index) => {
        const part = parts[index];
        return typeof part === 'object' ? part.at(time) : (part ?? usual);
      });
    return (object, name, usual) => {
      this.budget.spend('references', this.animated.get(object)?.get(name)?.length || 1);
      const rest = object.numbers(name, usual);
      let result: readonly number[] = rest;
      for (const { layer, parts } of this.animated.get(object)?.get(name) ?? []) {
        const value = sample(parts, rest);
        if (!layer) {
          result = value;
          continue;
        }
        const weights = this.animated.get(layer)?.get('Weight')?.[0].parts ?? [];
        const weight = clamp(sample(weights, layer.numbers('Weight', [100]))[0] / 100, 0, 1);
        this.budget.spend('blended layers of takes');
        result = blend(layer, weight, object, name, result, value);
      }
      return result as typeof usual;
    };
  }
}

/** What a layer above the first makes of the value `below` it. */
function blend(
  layer: FbxObject,
  weight: number,
  object: FbxObject,
  name: string,
  below: readonly number[],
  value: number[],
): readonly number[] {
  const mode = layer.number('BlendMode', ADDITIVE);
  if (mode !== ADDITIVE && mode !== OVERRIDE_PASSTHROUGH) return value;
  const kept = mode === ADDITIVE ? 1 : 1 - weight;
  if (name === SCALING && layer.number('ScaleAccumulationMode', 0) === 0)
    return below.map((part, axis) => signedPower(part, kept) * signedPower(value[axis], weight));
  if (name !== ROTATION || layer.number('RotationAccumulationMode', 0) !== 0)
    return below.map((part, axis) => part * kept + value[axis] * weight);
  const order = rotationOrderOf(object);
  const [from, to] = [below, value].map((angles) => fromAngles(angles as Vector3, order, 'world'));
  return toAngles(
    mode === ADDITIVE ? combine(from, slerp([0, 0, 0, 1], to, weight)) : slerp(from, to, weight),
    order,
    'world',
  );
}
