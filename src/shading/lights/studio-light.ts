/** The default light: a dim grey room with a soft box overhead and tall strips around. All of it is white, so it tints nothing. */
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

// Placed for the default view, which looks from 35 degrees round. The key is high on its left, so that the top, front
// and side of a box come out in three clearly different tones.
const KEY: SoftBox = { azimuth: -5, elevation: 64, halfSize: [0.52, 0.4], radiance: 4.4 };
const SOFT_BOXES: readonly SoftBox[] = [
  KEY,
  // Seen from above, upright metal mirrors what is below the horizon, so the strips reach far down.
  { azimuth: -56, elevation: -16, halfSize: [0.17, 0.7], radiance: 3.9 },
  { azimuth: 8, elevation: -8, halfSize: [0.16, 0.7], radiance: 0.35 },
  { azimuth: 98, elevation: -16, halfSize: [0.1, 0.7], radiance: 3.3 },
  { azimuth: 170, elevation: -10, halfSize: [0.12, 0.7], radiance: 2.2 },
  // From behind, for the rim and for the sheen on level tops.
  { azimuth: 215, elevation: 42, halfSize: [0.5, 0.17], radiance: 2.6 },
];
const EDGE_SOFTNESS = 0.05;
/** How much dimmer a soft box is at its rim than at its middle, which gives reflections a gradient. */
const FALLOFF = 0.3;
const [FLOOR, WALLS, CEILING] = [0.22, 0.19, 0.42];

function directionOf({ azimuth, elevation }: SoftBox): Vector3 {
  const [sinRound, cosRound] = sinCos(azimuth);
  const [sinUp, cosUp] = sinCos(elevation);
  return [cosUp * sinRound, sinUp, cosUp * cosRound];
}

/** Towards the brightest soft box. */
export const STUDIO_KEY_DIRECTION: Vector3 = directionOf(KEY);

export function studioRadiance(direction: Vec3): Vec3 {
  const room = F32x4.of(FLOOR)
    .mix(WALLS, smoothstep(-0.3, 0, direction.y))
    .mix(CEILING, smoothstep(0.1, 0.9, direction.y));
  const boxes = SOFT_BOXES.map((box) => {
    const axis = directionOf(box);
    const across = normalize(cross([0, 1, 0], axis));
    const depth = direction.dot(Vec3.from(axis)).max(1e-3);
    const offsets = [across, cross(axis, across)].map((side) => direction.dot(Vec3.from(side)).abs().div(depth));
    const [inWidth, inHeight] = box.halfSize.map((half, side) =>
      smoothstep(half + EDGE_SOFTNESS, half - EDGE_SOFTNESS, offsets[side]),
    );
    const [x, y] = box.halfSize.map((half, side) => offsets[side].div(half).square());
    return inWidth.mul(inHeight).mul(x.add(y).min(1).mul(FALLOFF).oneMinus()).mul(box.radiance);
  });
  return new Vec3(boxes.reduce((sum, box) => sum.add(box), room));
}
