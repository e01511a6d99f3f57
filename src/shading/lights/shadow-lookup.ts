/**
 * Percentage-closer filtering (Reeves et al., 1987) over 4x4 texels. Each texel is compared with the depth that the
 * receiver's own plane has there, so a surface never shadows itself, and the remaining offset is too small to show.
 */
import {
  array,
  choose,
  F32x4,
  f32,
  f32x4,
  forRange,
  four,
  gather,
  type I32,
  type I32x4,
  i32,
  Matrix,
  pointer,
  pointers,
  struct,
  transpose,
  Vec2,
  Vec3,
  Vec4,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import type { SurfacePoint } from '../material-inputs.js';
import { unpackBytes } from '../srgb.js';
import type { LightingFeatures, LightRecord } from './lighting.js';

export const ShadowKind = { parallel: 0, cone: 1, cube: 2 } as const;
export const MAX_CASCADES = 4;

export const ShadowRecord = struct({
  /** Columns that take a position around the camera to the light's right, down and forward. */
  toLight: array(f32x4, 4),
  /** For each map, finest first: its centre's x and y, and its texels to a unit. Only parallel light has several. */
  windows: array(f32x4, MAX_CASCADES),
  windowCount: i32,
  kind: i32,
  /** The maps, one below the other: floats that are larger nearer the light. */
  depths: i32,
  side: f32,
  /** The receiver is lifted by this many texels, to clear neighbouring faces that bend towards the light. */
  normalOffset: f32,
  /** A receiver whose depth is below this one is out of the maps' reach, and lit. */
  farDepth: f32,
  /** For the maps of glass: what it lets through, as linear RGBA bytes in the same layout. */
  tints: i32,
});
type ShadowView = ViewOf<typeof ShadowRecord>;

/** Steeper receivers get so little light that their plane need not be followed. */
const STEEPEST_SLOPE = 12;
/** The filter reads this far from its centre. */
export const SHADOW_BORDER = 4;

/** The view directions and up vectors of a cube's maps, in the light's own axes. `ontoCubeFace` must agree. */
export const CUBE_FACES = [0, 1, 2].flatMap((axis) =>
  [1, -1].map((sign) => ({ forward: axis, right: (axis + 1) % 3, down: (axis + 2) % 3, sign })),
);

function ontoCubeFace(point: Vec3, normal: Vec3): { point: Vec3; normal: Vec3; map: F32x4 } {
  const size = point.map((part) => part.abs());
  const [onX, onY] = [size.x.ge(size.y.max(size.z)), size.y.ge(size.z)];
  const cycled = ({ x, y, z }: Vec3): Vec3 =>
    new Vec3(y, z, x).where(onX, new Vec3(z, x, y).where(onY, new Vec3(x, y, z)));
  const negative = cycled(point).z.lt(0);
  const turned = (vector: Vec3): Vec3 =>
    cycled(vector).map((part, axis) => (axis === 1 ? part : part.negateIf(negative)));
  const map = onX.select(F32x4.of(0), onY.select(F32x4.of(2), F32x4.of(4))).add(negative.keep(F32x4.of(1)));
  return { point: turned(point), normal: turned(normal), map };
}

/** Where a receiver falls in the maps. `depth` holds its value, then its change for each texel right and down. */
class Receiver {
  readonly texel = variable(new Vec3(0));
  readonly depth = variable(new Vec3(0));

  /** `texel` is from the centre of map number `map`; `slope` is how `depth` changes there for a 45 degree surface. */
  set(texel: Vec2, map: F32x4, depth: F32x4, gradient: Vec2, slope: F32x4): void {
    const limit = slope.mul(STEEPEST_SLOPE);
    const bounded = gradient.max(limit.neg()).min(limit);
    this.texel.set(new Vec3(texel.x, texel.y, map));
    // Vertices snap to a fraction of a texel, and floats round.
    const margin = bounded.x.abs().add(bounded.y.abs()).add(slope).mul(0.05).add(depth.abs().mul(2e-6));
    this.depth.set(new Vec3(depth.add(margin), bounded.x, bounded.y));
  }
}

function inParallelMaps(shadow: ShadowView, receiver: Receiver, point: Vec3, normal: Vec3): void {
  const window = variable(new Vec4(0));
  const reach = shadow.side.splat().mul(0.5).sub(SHADOW_BORDER);
  forRange(0, shadow.windowCount.get(), 1, (step) => {
    const index = shadow.windowCount.get().sub(step).sub(1);
    const { x, y, z: density } = shadow.windows.at(index).vec4();
    const inside = point.x.sub(x).abs().max(point.y.sub(y).abs()).mul(density).lt(reach);
    window.setWhere(inside.or(window.get().z.eq(0)), new Vec4(x, y, density, index.toF32()));
  });
  const { x, y, z: density, w: map } = window.get();
  const texelSize = density.reciprocal();
  const lifted = point.add(normal.mul(texelSize.mul(shadow.normalOffset.splat())));
  const gradient = new Vec2(normal.x, normal.y).mul(texelSize.div(normal.z));
  receiver.set(new Vec2(lifted.x.sub(x), lifted.y.sub(y)).mul(density), map, lifted.z.neg(), gradient, texelSize);
}

function inPerspectiveMap(shadow: ShadowView, receiver: Receiver, point: Vec3, normal: Vec3, map: F32x4): void {
  const density = shadow.windows.at(0).at(2).splat();
  const lifted = point.add(normal.mul(point.z.div(density).mul(shadow.normalOffset.splat())));
  const depth = lifted.z.reciprocal();
  const gradient = new Vec2(normal.x, normal.y).div(normal.dot(lifted).mul(density));
  receiver.set(new Vec2(lifted.x, lifted.y).mul(depth.mul(density)), map, depth, gradient, depth.div(density));
}

/** Where the square of `size` by `size` texels around each lane's `texel` starts, in maps of four bytes to a texel. */
function footprint(
  shadow: ShadowView,
  maps: I32x4,
  texel: Vec3,
  size: number,
): { starts: I32x4; rowBytes: I32; fraction: Vec2 } {
  const side = shadow.side.splat();
  const place = new Vec2(texel.x, texel.y)
    .add(side.mul(0.5).sub((size - 1) / 2))
    .map((part) => part.clamp(0, side.sub(size)));
  const first = place.map((part) => part.floor());
  const starts: I32x4 = first.y.add(texel.z.mul(side)).toInt().mul(side.toInt()).add(first.x.toInt()).shl(2).add(maps);
  return { starts, rowBytes: shadow.side.get().toI32().shl(2), fraction: place.sub(first) };
}

function filter(shadow: ShadowView, texel: Vec3, depth: Vec3): F32x4 {
  const { starts, rowBytes, fraction } = footprint(shadow, shadow.depths.splat(), texel, 4);
  const steps = F32x4.of([-1, 0, 1, 2]);
  const perLane = four((lane) => {
    const [across, down] = fraction.parts.map((part) => steps.sub(part.broadcast(lane)));
    const [weightsX, weightsY] = [across, down].map((distance) => F32x4.of(2).sub(distance.abs()).mul(0.25));
    const own = depth.x.broadcast(lane);
    const alongRow = own.add(depth.y.broadcast(lane).mul(across));
    const downRows = depth.z.broadcast(lane).mul(down);
    const rows = four((row) => {
      const stored = pointer(starts.lane(lane).add(rowBytes.mul(row))).load(F32x4);
      return alongRow.add(downRows.broadcast(row)).max(own).ge(stored).keep(weightsY.broadcast(row));
    });
    return rows.reduce((a, b) => a.add(b)).mul(weightsX);
  });
  const lit = transpose(perLane).reduce((a, b) => a.add(b));
  return depth.x.lt(shadow.farDepth.splat()).select(F32x4.of(1), lit);
}

function receiverAt(
  shadow: ShadowView,
  position: Vec3,
  faceNormal: Vec3,
  towardsLight: Vec3,
): { texel: Vec3; depth: Vec3 } {
  const columns = four((index) => shadow.toLight.at(index).vec3());
  const point = new Matrix(columns).apply(position);
  const normal = new Matrix(columns.slice(0, 3)).apply(faceNormal.negateIf(faceNormal.dot(towardsLight).lt(0)));
  const receiver = new Receiver();
  const kind = shadow.kind.get();
  when(
    kind.eq(ShadowKind.parallel),
    () => inParallelMaps(shadow, receiver, point, normal),
    () => {
      const face = ontoCubeFace(point, normal);
      const isCube = kind.eq(ShadowKind.cube);
      const pick = <T extends Vec3 | F32x4>(onCube: T, inCone: T): T =>
        choose(
          isCube,
          () => onCube,
          () => inCone,
        );
      inPerspectiveMap(
        shadow,
        receiver,
        pick(face.point, point),
        pick(face.normal, normal),
        pick(face.map, F32x4.of(0)),
      );
    },
  );
  return { texel: receiver.texel.get(), depth: receiver.depth.get() };
}

/** The share of a light that reaches each position. `faceNormal` is the triangle's own, of unit length. */
export function unshadowed(shadow: ShadowView, position: Vec3, faceNormal: Vec3, towardsLight: Vec3): F32x4 {
  const { texel, depth } = receiverAt(shadow, position, faceNormal, towardsLight);
  return filter(shadow, texel, depth);
}

/** Like `unshadowed`, for the maps of glass: behind it, the light has its tint. */
function tinted(shadow: ShadowView, position: Vec3, faceNormal: Vec3, towardsLight: Vec3): Vec3 {
  const { texel, depth } = receiverAt(shadow, position, faceNormal, towardsLight);
  const { starts, rowBytes, fraction } = footprint(shadow, shadow.tints.splat(), texel, 2);
  const [a, b, c, d] = four(
    (tap) => unpackBytes(gather(pointers(starts.add(rowBytes.mul(tap >> 1).add((tap & 1) * 4))))).xyz,
  );
  return a
    .mix(b, fraction.x)
    .mix(c.mix(d, fraction.x), fraction.y)
    .mix(1, filter(shadow, texel, depth));
}

/** The share of each channel of a light that its shadow maps leave at a point. */
export function shadowMapped(
  light: ViewOf<typeof LightRecord>,
  { position, faceNormal }: SurfacePoint,
  direction: Vec3,
  features: LightingFeatures,
): Vec3 {
  if (!features.shadows) return new Vec3(1);
  const [lit, tint] = [variable(F32x4.of(1)), features.tintedShadows && variable(new Vec3(1))];
  when(light.shadow.get(), () => {
    lit.set(unshadowed(ShadowRecord.at(light.shadow.get()), position, faceNormal, direction));
    if (tint) tint.set(tinted(ShadowRecord.at(light.shadow.get(), 1), position, faceNormal, direction));
  });
  return tint ? tint.get().mul(lit.get()) : new Vec3(lit.get());
}
