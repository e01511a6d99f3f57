import type { Coordinates } from './weld.js';

/** Picks entries of `size` numbers. Those that are not there read as `fallback`. */
export function gather<T extends Coordinates | Uint32Array>(
  values: ArrayLike<number>,
  size: number,
  picks: Uint32Array,
  type: new (length: number) => T,
  fallback = 0,
): T {
  const picked = new type(picks.length * size);
  for (let entry = 0, at = 0; entry < picks.length; entry++) {
    const start = picks[entry] * size;
    for (let part = 0; part < size; part++) picked[at++] = start < values.length ? values[start + part] : fallback;
  }
  return picked;
}
