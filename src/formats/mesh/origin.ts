import { type Vector3, vector3 } from '../../math/vector.js';
import type { Coordinates } from '../../math/weld.js';

const SAMPLED_VERTICES = 255;
/** Coordinates up to this many times a mesh's size lose nothing that shows. */
const FAR = 32;

/** A point amid the vertices if they are far from the origin. Medians keep a stray vertex from deciding it. */
function farOrigin(positions: Coordinates): Vector3 | undefined {
  const count = positions.length / 3;
  const samples = Math.min(count, SAMPLED_VERTICES);
  const axes = [0, 1, 2].map((axis) =>
    Array.from({ length: samples }, (_, sample) => positions[Math.floor((sample * count) / samples) * 3 + axis])
      .filter(Number.isFinite)
      .sort((a, b) => a - b),
  );
  const at = (share: number): Vector3 => vector3((axis) => axes[axis][Math.floor(axes[axis].length * share)] ?? 0);
  const [low, middle, high] = [at(0.2), at(0.5), at(0.8)];
  const size = Math.max(...vector3((axis) => high[axis] - low[axis]));
  return middle.some((value) => Math.abs(value) > FAR * size) ? middle : undefined;
}

/** Positions that keep their detail as 32-bit floats, and where their origin is if they had to be moved. */
export function nearOrigin(positions: Coordinates): { origin: Vector3 | undefined; moved: Coordinates } {
  const origin = farOrigin(positions);
  if (!origin) return { origin, moved: positions };
  const moved = new Float32Array(positions.length);
  for (let at = 0; at < moved.length; at++) moved[at] = positions[at] - origin[at % 3];
  return { origin, moved };
}
