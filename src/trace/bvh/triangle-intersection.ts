/** One ray against four triangles. After Woop, Benthin and Wald, "Watertight Ray/Triangle Intersection" (2013). */
import { F32, F32x4, four, I32x4, type Jump, LANES, type Mask, Vec3, type ViewOf } from '../../kernel/index.js';
import type { Packet } from './bvh-records.js';
import type { TraversalView } from './traversal-records.js';

const AXES = [0, 1, 2];

/** Chooses the axes and the shear that put the local ray on the third axis. */
export function shearFor(traversal: TraversalView, origin: F32x4, direction: F32x4): void {
  const [x, y, z] = AXES.map((axis) => direction.abs().broadcast(axis));
  // Turning the axes round, and never swapping two, keeps the handedness.
  const endingWith = (longest: number): I32x4 => I32x4.of(four((place) => ((longest + place + 1) % 3) << 4));
  const axes = x
    .ge(y)
    .and(x.ge(z))
    .select(endingWith(0), y.ge(z).select(endingWith(1), endingWith(2)));
  const bytes = axes
    .shr(2)
    .pickBytes(LANES.flatMap((lane) => four(() => 4 * lane)))
    .add(0x03020100);
  const turned = direction.pickBytes(bytes);
  traversal.axes.set(axes);
  traversal.permutedOrigin.set(origin.pickBytes(bytes));
  traversal.shear.set(turned.withLane(2, F32.of(1)).div(turned.broadcast(2)));
}

interface Crossings {
  readonly valid: Mask;
  readonly distance: F32x4;
  /** The weights of the second and third corners. */
  readonly u: F32x4;
  readonly v: F32x4;
  readonly back: Mask;
  /** Along the traversal's axes. */
  readonly normal: Vec3;
}

/** Jumps to `miss` if the ray's line crosses none of the triangles. */
export function crossings(traversal: TraversalView, packet: ViewOf<typeof Packet>, miss: Jump): Crossings {
  const origin = traversal.permutedOrigin.vec3();
  const shear = traversal.shear.vec3();
  const rows = AXES.map((axis) => packet.place.plus(traversal.axes.at(axis).get()));
  const corners = AXES.map((corner) => Vec3.from(rows.map((row) => row.plus(corner * 48).load(F32x4))).sub(origin));
  const [a, b, c] = corners.map(({ x, y, z }) => ({ x: x.sub(shear.x.mul(z)), y: y.sub(shear.y.mul(z)) }));
  // Two triangles get exactly opposite values for the edge that they share, and both count zero as inside.
  const weights = [
    [b, c],
    [c, a],
    [a, b],
  ].map(([from, to]) => from.x.mul(to.y).sub(from.y.mul(to.x)));
  const all = (test: (weight: F32x4) => Mask): Mask => weights.map(test).reduce((p, q) => p.and(q));
  const inside = all((weight) => weight.ge(0)).or(all((weight) => weight.le(0)));
  miss(inside.any().not());

  // The plane gives an exact distance to a floor or wall of any size. For a sliver it can be far off, hence the clamp.
  const sum = weights[0].add(weights[1]).add(weights[2]);
  const normal = corners[1].sub(corners[0]).cross(corners[2].sub(corners[0]));
  const depths = Vec3.from(corners.map((corner) => corner.z));
  const depth = normal
    .dot(corners[0])
    .div(normal.dot(new Vec3(shear.x, shear.y, 1)))
    .clamp(depths.smallest(), depths.largest());
  const scale = sum.reciprocal();
  return {
    valid: inside.and(scale.abs().lt(Infinity)),
    distance: depth.mul(shear.z),
    u: weights[1].mul(scale),
    v: weights[2].mul(scale),
    back: sum.gt(0).xor(shear.z.lt(0)),
    normal,
  };
}
