/** Clip planes, and the part of the world that they leave, as both renderers take it. */
import { type Check, numbers, reject } from '../checks.js';

/** `[a, b, c, d]` in world space. It keeps the side that its normal points to, where `a x + b y + c z + d >= 0`. */
export type Plane = readonly [a: number, b: number, c: number, d: number];

/** On a scene, and again on each material. */
export const MAX_CLIP_PLANES = 16;

/** What scenes and materials have to cut surfaces with. */
export interface Clipping {
  /** Whatever is behind any of these is cut away. */
  clipPlanes: readonly Plane[];
  /** True cuts away only what is behind all of the planes. */
  clipIntersection: boolean;
  /** False lets what is cut away still cast its shadow. */
  clipShadows: boolean;
}

export const checkPlanes: Check<readonly Plane[]> = (value, name) => {
  if (!Array.isArray(value) || value.length > MAX_CLIP_PLANES)
    reject(name, `an array of at most ${MAX_CLIP_PLANES} planes`, value);
  return value.map((item) => {
    const plane = Object.freeze(numbers<Plane>(4)(item, `each of ${name}`));
    return plane[0] || plane[1] || plane[2] ? plane : reject(`each of ${name}`, 'a plane with a normal', item);
  });
};

/** A snapshot of a node's settings: none or one. */
export function clippingsOf({ clipPlanes, clipIntersection, clipShadows }: Clipping): Clipping[] {
  return clipPlanes.length > 0 ? [{ clipPlanes, clipIntersection, clipShadows }] : [];
}
