/** Reads a curve's keys, and works out the tangents that the file leaves to the reader. */
import { clamp } from '../../../math/elementary.js';
import type { FbxRecord } from '../syntax/record.js';
import { Curve, type Extrapolation, type Key, keyOf, type Segment } from './curve.js';

/** The bits of `KeyAttrFlags`. */
enum Flag {
  constant = 0x2,
  cubic = 0x8,
  takesNext = 0x100,
  tcb = 0x200,
  user = 0x400,
  flatBesideEqual = 0x1000,
  timeIndependent = 0x2000,
  noOvershoot = 0x4000,
  weightedOut = 0x1000000,
  weightedNextIn = 0x2000000,
}

/** Sets the slopes of a key from its neighbours. */
type TangentRule = (key: Key, previous: Key | undefined, next: Key | undefined) => void;

const chord = (from: Key | undefined, to: Key | undefined): number =>
  from && to && to.time > from.time ? (to.value - from.value) / (to.time - from.time) : 0;

/** Kochanek and Bartels, "Interpolating Splines with Local Tension, Continuity, and Bias Control", 1984. */
function tcbRule(tension: number, continuity: number, bias: number): TangentRule {
  return (key, previous, next) => {
    const strength = (1 - tension) * (previous && next ? 0.5 : 1);
    const [behind, ahead] = [strength * (1 + bias) * chord(previous, key), strength * (1 - bias) * chord(key, next)];
    key.slopeIn = behind + ahead - continuity * (behind - ahead);
    key.slopeOut = behind + ahead + continuity * (behind - ahead);
  };
}

/** An automatic key's stored slopes are percentages by which it leans towards the line on that side. */
function automaticRule(flags: number): TangentRule {
  return (key, previous, next) => {
    const [behind, ahead] = [chord(previous, key), chord(key, next)];
    const isFlat = flags & Flag.flatBesideEqual && (previous?.value === key.value || next?.value === key.value);
    const slope = (lean: number): number => {
      if (isFlat) return 0;
      if (!previous || !next) return flags & Flag.noOvershoot ? 0 : behind + ahead;
      let result = chord(previous, next);
      if (!(flags & Flag.timeIndependent)) {
        result = (behind + ahead) / 2;
        result += (((lean > 0 ? ahead : behind) - result) * Math.abs(lean)) / 100;
      }
      if (!(flags & Flag.noOvershoot)) return result;
      const [a, b] = [behind / key.weightIn || 0, ahead / key.weightOut || 0];
      return clamp(result, Math.min(0, Math.max(a, b)), Math.max(0, Math.min(a, b)));
    };
    [key.slopeIn, key.slopeOut] = [slope(-key.slopeIn), slope(key.slopeOut)];
  };
}

const EXTRAPOLATIONS: Record<string, Extrapolation['kind']> = { K: 'slope', R: 'repeat', M: 'mirror', A: 'accumulate' };

function curveOf(record: FbxRecord, keys: Key[], rules: ReadonlyMap<number, TangentRule>): Curve | undefined {
  if (keys.length === 0) return undefined;
  keys.forEach((key, index) => {
    const [previous, next] = [keys[index - 1], keys[index + 1]];
    if (key.time < previous?.time) throw record.error(`has key ${index} before the one that it follows`);
    rules.get(index)?.(key, previous, next);
    if (previous && previous.segment !== 'cubic')
      key.slopeIn = previous.segment === 'linear' ? chord(previous, key) : 0;
    if (key.segment !== 'cubic') key.slopeOut = key.segment === 'linear' ? chord(key, next) : 0;
    if (!Number.isFinite(key.time + key.value + key.slopeIn + key.slopeOut + key.weightIn + key.weightOut))
      throw record.error(`has a number that is not finite in key ${index}`);
  });
  const [before, after] = ['Pre', 'Post'].map((side) => {
    const rule = record.child(`${side}-Extrapolation`);
    const kind = EXTRAPOLATIONS[String.fromCharCode(rule?.child('Type')?.number() ?? 0)];
    const repeats = rule?.child('Repetition')?.number() ?? -1;
    return kind && (repeats !== 0 || kind === 'slope')
      ? { kind, repeats: repeats > 0 ? repeats : Infinity }
      : undefined;
  });
  return new Curve(keys, before, after);
}

/** An `AnimationCurve` of version 7. Runs of keys share their flags and four numbers. */
export function readCurve(record: FbxRecord, ticksPerSecond: number, version: number): Curve | undefined {
  const [times, values, allFlags, stored, counts] = [
    'KeyTime',
    'KeyValueFloat',
    'KeyAttrFlags',
    'KeyAttrDataFloat',
    'KeyAttrRefCount',
  ].map((name) => record.child(name)?.numbers() ?? new Float64Array());
  if (values.length < times.length) throw record.error('has fewer values than times');
  record.budget.spend('keys of curves', times.length);
  // The numbers are floats, but for a pair of weights packed into one. Text from version 7200 on gives their bits.
  const { buffer } =
    stored instanceof Float64Array && version >= 7200 ? new Int32Array(stored) : new Float32Array(stored);
  const [floats, bits] = [new Float32Array(buffer), new Uint32Array(buffer)];
  const keys: Key[] = [];
  const rules = new Map<number, TangentRule>();
  let arrival = {};
  for (let index = 0, run = 0, runEnd = counts[0]; index < times.length; index++) {
    while (index >= runEnd && run + 1 < counts.length) runEnd += counts[++run];
    const flags = allFlags[run];
    const stepped: Segment = flags & Flag.takesNext ? 'stepAhead' : 'step';
    const segment = flags & Flag.constant ? stepped : flags & Flag.cubic ? 'cubic' : 'linear';
    const key = Object.assign(keyOf(times[index] / ticksPerSecond, values[index], segment), arrival);
    keys.push(key);
    arrival = {};
    if (segment !== 'cubic') continue;
    const [first, second, third] = floats.subarray(run * 4);
    if (flags & Flag.tcb) {
      rules.set(index, tcbRule(first, second, third));
      continue;
    }
    const weights = bits[run * 4 + 2];
    key.slopeOut = first;
    if (flags & Flag.weightedOut) key.weightOut = (weights & 0xffff) / 1e4;
    arrival = flags & Flag.weightedNextIn ? { slopeIn: second, weightIn: (weights >>> 16) / 1e4 } : { slopeIn: second };
    if (!(flags & Flag.user)) rules.set(index, automaticRule(flags));
  }
  return curveOf(record, keys, rules);
}

/** For each letter that names a cubic key's kind of tangent: how many numbers follow, and then how many weightings. */
const TANGENT_LAYOUTS: Record<string, readonly number[]> = {
  s: [2, 1],
  b: [2, 1],
  a: [0, 1],
  d: [1, 1],
  p: [2, 2],
  q: [2, 2],
  t: [3, 0],
};

/** A `Channel` of version 6, whose keys are one list of numbers and letters. */
export function readLegacyCurve(record: FbxRecord, ticksPerSecond: number): Curve | undefined {
  const list = record.child('Key')?.numbers() ?? [];
  const keys: Key[] = [];
  const rules = new Map<number, TangentRule>();
  let arrival: Partial<Key> = {};
  for (let at = 0; at < list.length; ) {
    record.budget.spend('keys of curves');
    const letter = (): string => String.fromCharCode(list[at++]);
    const [time, value, kind] = [list[at++] / ticksPerSecond, list[at++], letter()];
    if (!'CLU'.includes(kind)) throw record.error(`has key ${keys.length} of an unknown kind`);
    const segment = kind === 'C' ? (letter() === 'n' ? 'stepAhead' : 'step') : kind === 'L' ? 'linear' : 'cubic';
    const key = Object.assign(keyOf(time, value, segment), arrival);
    keys.push(key);
    arrival = {};
    if (segment !== 'cubic') continue;
    const tangent = letter();
    const [numbers, weightings] = TANGENT_LAYOUTS[tangent] ?? [0, 0];
    if (tangent === 's' || tangent === 'b') [key.slopeOut, arrival.slopeIn] = [list[at], list[at + 1]];
    else rules.set(keys.length - 1, automaticRule(Flag.noOvershoot | Flag.timeIndependent));
    at += numbers;
    for (let left = weightings; left > 0; left--) {
      const sides = letter();
      if (sides === 'a' || sides === 'r') key.weightOut = list[at++];
      if (sides === 'a' || sides === 'l') arrival.weightIn = list[at++];
    }
  }
  return curveOf(record, keys, rules);
}
