/** Keyframes and their interpolation, as in appendix C of the glTF specification. */
import { atan2, clamp, sinCos } from '../math/elementary.js';

export type Interpolation = 'step' | 'linear' | 'cubic';

export interface Track {
  readonly property: string;
  readonly interpolation: Interpolation;
  /** In seconds, never falling. */
  readonly times: Float32Array;
  /** One value for each time. A cubic track has three: the incoming tangent, the value, the outgoing tangent. */
  readonly values: Float32Array;
}

/** Files hold times to about seven digits, so a key may be stored a little after the frame that it belongs to. */
const TIME_TOLERANCE = 1e-6;

/** The last key at or before `time`, or the first. */
export function keyAt(times: ArrayLike<number>, time: number): number {
  const latest = time + TIME_TOLERANCE * Math.max(1, Math.abs(time));
  let [low, high] = [0, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= latest) low = middle;
    else high = middle;
  }
  return low;
}

/** The weights of two quaternions that go the short way round at an even speed. */
export function sphericalWeights(from: number[], to: number[], share: number): [number, number] {
  const cosine = from.reduce((sum, part, index) => sum + part * to[index], 0);
  const sine = Math.sqrt(Math.max(0, 1 - cosine * cosine));
  const sign = cosine < 0 ? -1 : 1;
  if (sine < 1e-6) return [1 - share, sign * share];
  const angle = atan2(sine, Math.abs(cosine));
  return [sinCos(angle * (1 - share))[0] / sine, (sign * sinCos(angle * share)[0]) / sine];
}

/** A key's value, or with a `side` of -1 or 1 its incoming or outgoing tangent. */
export function keyValue({ interpolation, times, values }: Track, key: number, side = 0): number[] {
  const isCubic = interpolation === 'cubic';
  const size = values.length / times.length / (isCubic ? 3 : 1);
  const start = (isCubic ? key * 3 + 1 + side : key) * size;
  return Array.from(values.subarray(start, start + size));
}

/** The value at `time`, kept between the keys on either side of it, past which a cubic may swing. */
export function valueWithinKeys(track: Track, time: number): number[] {
  const key = keyAt(track.times, time);
  const [from, to] = [keyValue(track, key), keyValue(track, Math.min(key + 1, track.times.length - 1))];
  return valueAt(track, time).map((part, at) => clamp(part, Math.min(from[at], to[at]), Math.max(from[at], to[at])));
}

/** Before its first key and after its last, a track holds still. */
export function valueAt(track: Track, time: number): number[] {
  const { property, interpolation, times } = track;
  const stored = (key: number, side = 0): number[] => keyValue(track, key, side);
  const key = keyAt(times, time);
  const from = stored(key);
  if (interpolation === 'step' || key === times.length - 1 || time <= times[key]) return from;

  const [to, span] = [stored(key + 1), times[key + 1] - times[key]];
  const t = (time - times[key]) / span;
  if (interpolation === 'linear') {
    const [a, b] = property === 'quaternion' ? sphericalWeights(from, to, t) : [1 - t, t];
    return from.map((part, index) => a * part + b * to[index]);
  }
  const [leaving, arriving] = [stored(key, 1), stored(key + 1, -1)];
  const eased = t * t * (3 - 2 * t);
  return from.map(
    (part, index) =>
      part + eased * (to[index] - part) + span * t * (1 - t) * ((1 - t) * leaving[index] - t * arriving[index]),
  );
}
