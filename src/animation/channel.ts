import { finite, numbers } from '../checks.js';
import { linearColor } from '../math/color.js';
import { clamp } from '../math/elementary.js';
import { combine, type Quaternion, unitQuaternion } from '../math/rotation.js';
import type { Property } from './property.js';
import { sphericalWeights } from './track.js';

export type End = 'from' | 'to' | 'by';

const asQuaternion = (values: number[]): Quaternion => unitQuaternion(values as never);

/** What one tween does to one property. */
export class Channel {
  /** Which of the property's numbers are this channel's to move. */
  private parts: number[];
  private readonly given: Partial<Record<End, number[]>> = {};
  private from: number[] = [];
  private to: number[] = [];

  constructor(
    private readonly property: Property,
    ends: Partial<Record<End, unknown>>,
  ) {
    const all = property.read().map((_, part) => part);
    this.parts = property.part === undefined ? all : [property.part];
    for (const [end, value] of Object.entries(ends) as [End, unknown][])
      this.given[end] = this.numbersOf(value, end, all.length);
    this.begin();
  }

  private numbersOf(value: unknown, end: End, size: number): number[] {
    const { path, part, isColor } = this.property;
    const name = `${end}.${path}`;
    if (part !== undefined || size === 1) return new Array(size).fill(finite(value, name));
    let given = typeof value === 'string' ? linearColor(value, name) : value;
    if (typeof value === 'number') given = new Array(isColor ? 3 : size).fill(value);
    const mayLackAlpha = isColor || (typeof value === 'string' && size === 4);
    const list = (mayLackAlpha ? numbers<number[]>(3, 4) : numbers<number[]>(size))(given, name);
    return list.length < size ? [...list, end === 'by' ? 0 : 1] : list;
  }

  get isEmpty(): boolean {
    return this.parts.length === 0 || !this.property.exists;
  }

  get hasGivenStart(): boolean {
    return this.given.from !== undefined;
  }

  /** Fixes both ends, given the property's value now, and checks that the node takes them. */
  begin(): void {
    const now = this.property.read();
    const { from = now, to = now, by } = this.given;
    if (this.property.attribute === 'quaternion') {
      const start = asQuaternion(from);
      [this.from, this.to] = [[...start], [...(by ? combine(start, asQuaternion(by)) : asQuaternion(to))]];
    } else {
      [this.from, this.to] = [from, by ? by.map((step, part) => from[part] + step) : to];
    }
    for (const end of [this.from, this.to]) {
      for (const part of this.parts) finite(end[part], `each end of a tween of ${this.property.path}`);
      this.property.check(this.merged(end));
    }
  }

  /** An ease that overshoots is held at the end of the way where the property allows no more. */
  show(share: number): void {
    const [values, held] = [this.merged(this.at(share)), clamp(share, 0, 1)];
    this.property.write(share === held || this.property.allows(values) ? values : this.merged(this.at(held)));
  }

  /** Stops moving whatever `newer`, a channel of the same node, moves. */
  yieldTo(newer: Channel): void {
    const relation = this.property.relationTo(newer.property);
    if (relation !== 'none')
      this.parts = this.parts.filter((part) => relation === 'same' && !newer.parts.includes(part));
  }

  private at(share: number): number[] {
    const { from, to } = this;
    if (share === 1) return to;
    if (this.property.attribute !== 'quaternion') return from.map((start, part) => start + (to[part] - start) * share);
    const [a, b] = sphericalWeights(from, to, share);
    return from.map((start, part) => a * start + b * to[part]);
  }

  /** The property's numbers, with this channel's taken from `values`. */
  private merged(values: number[]): number[] {
    const merged = this.property.read();
    for (const part of this.parts) merged[part] = values[part];
    return merged;
  }
}
