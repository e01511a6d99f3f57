/** The default light: a grey room, lighter overhead, with four soft boxes. All of it is white, so it tints nothing. */
import { F32x4, smoothstep, Vec3 } from '../../kernel/index.js';
import { sinCos } from '../../math/elementary.js';
import { cross, normalize, type Vector3 } from '../../math/vector.js';

interface SoftBox {
  /** Degrees round from +Z towards +X, and up from the horizon. */
  readonly azimuth: number;
  readonly elevation: number;
  /** Half its width and height, seen from one unit away. */
  readonly halfSize: readonly [number, number];
  readonly radiance: number;
}

// Placed for the default view, which looks from 35 degrees round: the key high on its left, so that the top, front
// and side of a box come out in three clearly different tones.
const KEY: SoftBox = { azimuth: -18, elevation: 42, halfSize: [0.42, 0.3], radiance: 4.2 };
const SOFT_BOXES: readonly SoftBox[] = [
  KEY,
  { azimuth: 100, elevation: 14, halfSize: [0.2, 0.42], radiance: 1.3 },
  { azimuth: 168, elevation: 36, halfSize: [0.36, 0.2], radiance: 3 },
  { azimuth: 255, elevation: 20, halfSize: [0.16, 0.42], radiance: 2.2 },
];
const EDGE_SOFTNESS = 0.06;
const [FLOOR, WALLS, CEILING] = [0.2, 0.36, 0.56];

function directionOf({ azimuth, elevation }: SoftBox): Vector3 {
  const [sinRound, cosRound] = sinCos(azimuth);
  const [sinUp, cosUp] = sinCos(elevation);
  return [cosUp * sinRound, sinUp, cosUp * cosRound];
}

/** Towards the brightest soft box. */
export const STUDIO_KEY_DIRECTION: Vector3 = directionOf(KEY);

export function studioRadiance(direction: Vec3): Vec3 {
  const room = F32x4.of(FLOOR)
    .mix(WALLS, smoothstep(-0.25, 0.1, direction.y))
    .mix(CEILING, smoothstep(0, 0.9, direction.y));
  const boxes = SOFT_BOXES.map((box) => {
    const axis = directionOf(box);
    const across = normalize(cross([0, 1, 0], axis));
    const depth = direction.dot(Vec3.from(axis)).max(1e-3);
    const [inWidth, inHeight] = [across, cross(axis, across)].map((side, index) => {
      const offset = direction.dot(Vec3.from(side)).abs().div(depth);
      return smoothstep(box.halfSize[index] + EDGE_SOFTNESS, box.halfSize[index] - EDGE_SOFTNESS, offset);
    });
    return inWidth.mul(inHeight).mul(box.radiance);
  });
  return new Vec3(boxes.reduce((sum, box) => sum.add(box), room));
}
