import { finite, numbers } from '../checks.js';
import { linearColor } from '../math/color.js';
import { combine, type Quaternion, unitQuaternion } from '../math/rotation.js';
import type { Claim } from './claims.js';
import type { Property } from './property.js';
import { sphericalWeights } from './track.js';

export type End = 'from' | 'to' | 'by';

const asQuaternion = (values: number[]): Quaternion => unitQuaternion(values as never);

/** What one tween does to one property. */
export class Channel {
  /** Which of the property's numbers are this channel's to move. */
  private parts: number[];
  private readonly given: Partial<Record<End, number[]>> = {};
  /** One for each number that it had at first. */
  claims: Claim[] = [];
  private from: number[] = [];
  private to: number[] = [];

  constructor(
    readonly property: Property,
    ends: Partial<Record<End, unknown>>,
  ) {
    const all = property.read().map((_, part) => part);
    this.parts = property.part === undefined ? all : [property.part];
    for (const [end, value] of Object.entries(ends) as [End, unknown][])
      this.given[end] = this.numbersOf(value, end, all.length);
    this.begin();
  }

  private numbersOf(value: unknown, end: End, size: number): number[] {
    const { path, part, isColor, isList, attribute } = this.property;
    const name = `${end}.${path}`;
    if (part !== undefined || !isList) return new Array(size).fill(finite(value, name));
    // Only its shader knows whether a variable is a colour.
    const isHex = isColor && end !== 'by' && Number.isInteger(value) && (value as number) > 1;
    let given =
      isHex || (typeof value === 'string' && (isColor || attribute === 'variables')) ? linearColor(value, name) : value;
    if (typeof given === 'number') given = new Array(isColor ? 3 : size).fill(value);
    const mayLackAlpha = isColor || (typeof value === 'string' && size === 4);
    const list = (mayLackAlpha ? numbers<number[]>(3, 4) : numbers<number[]>(size))(given, name);
    return list.length < size ? [...list, end === 'by' ? 0 : 1] : list;
  }

  get isEmpty(): boolean {
    return this.parts.length === 0 || !this.property.exists;
  }

  get keys(): string[] {
    return this.parts.map((part) => this.property.keyOf(part));
  }

  get hasGivenStart(): boolean {
    return this.given.from !== undefined;
  }

  /** Fixes both ends, given the property's value now. */
  begin(): void {
    const now = this.property.read();
    const { from = now, to = now, by } = this.given;
    if (this.property.attribute === 'quaternion') {
      const start = asQuaternion(from);
      [this.from, this.to] = [[...start], [...(by ? combine(start, asQuaternion(by)) : asQuaternion(to))]];
    } else {
      [this.from, this.to] = [from, by ? by.map((step, part) => from[part] + step) : to];
    }
    for (const end of [this.from, this.to])
      for (const part of this.parts) finite(end[part], `each end of a tween of ${this.property.path}`);
  }

  /** A value of the attribute, with this channel's numbers `share` of the way along. */
  applyTo(whole: unknown, share: number): unknown {
    const [values, moved] = [this.property.read(whole), this.at(share)];
    for (const part of this.parts) values[part] = moved[part];
    return this.property.replacedIn(whole, values);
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
}
