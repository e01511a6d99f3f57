import { loadTexture } from 'ninua';
import { testScene } from '../support/pictures.js';

export const pixelsOf = async (bytes) => (await loadTexture(testScene(), bytes)).image.read();

export function largestGap(ours, theirs) {
  if (ours.length !== theirs.length) throw new Error(`${ours.length} numbers are compared with ${theirs.length}`);
  return ours.reduce((most, value, at) => Math.max(most, Math.abs(value - theirs[at])), 0);
}

export function noise(length, seed = 1) {
  let state = seed;
  return Buffer.from(
    Array.from({ length }, () => {
      state = (Math.imul(state, 1664525) + 1013904223) | 0;
      return state >>> 24;
    }),
  );
}

export const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
