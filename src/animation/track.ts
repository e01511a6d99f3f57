/** Keyframes and their interpolation, as in appendix C of the glTF specification. */
import { atan2, sinCos } from '../math/elementary.js';

export type Interpolation = 'step' | 'linear' | 'cubic';
export type AnimatedProperty = 'position' | 'quaternion' | 'scale' | 'morphWeights';

export interface Track {
  readonly property: AnimatedProperty;
  readonly interpolation: Interpolation;
  /** In seconds, never falling. */
  readonly times: Float32Array;
  /** One value for each time. A cubic track has three: the incoming tangent, the value, the outgoing tangent. */
  readonly values: Float32Array;
}

/** The last key at or before `time`, or the first. */
function keyAt(times: Float32Array, time: number): number {
  let [low, high] = [0, times.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (times[middle] <= time) low = middle;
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

/** Before its first key and after its last, a track holds still. */
export function valueAt({ property, interpolation, times, values }: Track, time: number): number[] {
  const isCubic = interpolation === 'cubic';
  const size = values.length / times.length / (isCubic ? 3 : 1);
  const stored = (key: number, part = 0): number[] => {
    const start = (isCubic ? key * 3 + 1 + part : key) * size;
    return Array.from(values.subarray(start, start + size));
  };
  const key = keyAt(times, time);
  const from = stored(key);
  if (interpolation === 'step' || key === times.length - 1 || time <= times[key]) return from;

  const [to, span] = [stored(key + 1), times[key + 1] - times[key]];
  const t = (time - times[key]) / span;
  if (!isCubic) {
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
