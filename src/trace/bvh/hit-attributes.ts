/** Interpolates a triangle's vertex attributes at a hit, and presents them as the surface point that materials read. */
import {
  F32x4,
  type FloatLike,
  I32x4,
  lastLaneFrom,
  type Mask,
  packedApply,
  packedCross,
  packedDot,
  Vec2,
  Vec3,
  Vec4,
  type ViewOf,
} from '../../kernel/index.js';
import { axesOf, translationFrom } from '../../prepare/instance-matrix.js';
import { type Gradient, PrimitiveValues, type Varyings } from '../../prepare/primitive-values.js';
import { InstanceRecord, SubmeshFlag, SubmeshRecord } from '../../prepare/records.js';
import type { SurfacePoint } from '../../shading/material-inputs.js';
import type { HitView, PointView, TraversalView } from './traversal-records.js';

/** Several times the rounding error of placing a point and taking it back into a mesh's space. */
const CLEARANCE = 2 ** -20;
/** A shading normal is bent until it faces the viewer by this cosine. */
const LEAST_FACING = 0.02;

export function submeshOf(traversal: TraversalView, hit: HitView): ViewOf<typeof SubmeshRecord> {
  return SubmeshRecord.at(
    traversal.submeshes.get(),
    InstanceRecord.at(traversal.instances.get(), hit.instance.get()).submesh.get(),
  );
}

/** The fields of a `Point`. Those that are not used cost nothing. */
export function interpolate(
  traversal: TraversalView,
  hit: HitView,
  varyings: Varyings,
): Partial<Record<keyof PointView, F32x4>> {
  const [instance, submesh] = [
    InstanceRecord.at(traversal.instances.get(), hit.instance.get()),
    submeshOf(traversal, hit),
  ];
  const eye = [0, 1, 2].map((axis) => traversal.eye.at(axis).get());
  const world = [...axesOf(instance), translationFrom(instance, eye)];
  const corners = [0, 1, 2].map((corner) => hit.triangle.get().mul(3).add(corner));
  const values = new PrimitiveValues(submesh, corners, world, I32x4.of(0).ne(0));
  const at = ([first, edge1, edge2]: Gradient): F32x4 =>
    first.add(edge1.mul(hit.u.splat()).add(edge2.mul(hit.v.splat())));

  const faceNormal = values.faceNormal();
  const reach = values.localCorners.map((corner) => corner.abs()).reduce((a, b) => a.max(b));
  const rounding = packedApply(
    world.map((column) => column.abs()),
    reach,
  );
  const clearance = packedDot(rounding, faceNormal.abs()).mul(CLEARANCE);

  const doubledArea = packedDot(packedCross(values.position[1], values.position[2]), faceNormal).abs();
  const uvs = varyings.uvSets > 0 ? values.uvs(varyings.uvSets) : [0, 1, 2].map(() => F32x4.of(0));
  const products = uvs[1].mul(uvs[2].shuffle([1, 0, 3, 2]));
  const uvScales = products
    .shuffle([0, 2, 0, 2])
    .sub(products.shuffle([1, 3, 1, 3]))
    .abs()
    .div(doubledArea)
    .sqrt();
  const doubleSided = submesh.flags
    .splat()
    .and(SubmeshFlag.doubleSided | SubmeshFlag.backSide)
    .min(1)
    .toFloat();
  const normal = varyings.normal ? at(values.normal()) : faceNormal;
  // A billboard only faces the camera; light falls on the surface that its normal describes.
  const isBillboard = submesh.flags.get().and(SubmeshFlag.billboard);
  return {
    position: lastLaneFrom(values.scale(), at(values.position)),
    faceNormal: lastLaneFrom(clearance, isBillboard.select(normal, faceNormal)),
    uvs: at(uvs),
    measures: lastLaneFrom(doubleSided, uvScales.shuffle([0, 1, 4, 5], doubledArea.mul(0.5))),
    normal,
    ...(varyings.tangent && { tangent: at(values.tangent()) }),
    ...(varyings.color && { color: at(values.color(instance.color.get())) }),
  };
}

/** `normal`, bent if need be so that `view` sees its front. A zero normal becomes the view. */
export function facing(normal: Vec3, view: Vec3): Vec3 {
  return normal.add(view.mul(F32x4.of(LEAST_FACING).sub(normal.dot(view)).max(0))).normalize();
}

/** Points as seen along `view` by a ray that is `width` metres wide. `get` reads one field of all four. */
export function surfacePoint(
  get: (name: Exclude<keyof PointView, 'place'>) => readonly F32x4[],
  view: Vec3,
  back: Mask,
  width: FloatLike,
): SurfacePoint {
  const [position, uvs, measures] = [get('position'), get('uvs'), get('measures')];
  const vec4 = ([x, y, z, w]: readonly F32x4[]): Vec4 => new Vec4(x, y, z, w);
  return {
    position: Vec3.from(position),
    scale: position[3],
    view,
    normal: Vec3.from(get('normal')).negateIf(back),
    faceNormal: Vec3.from(get('faceNormal')).negateIf(back),
    normalVariance: F32x4.of(0),
    tangent: vec4(get('tangent')).negateIf(back),
    color: vec4(get('color')),
    footprints: [0, 1].map((set) => {
      const step = measures[set].mul(width);
      return { uv: new Vec2(uvs[set * 2], uvs[set * 2 + 1]), dx: new Vec2(step, 0), dy: new Vec2(0, step) };
    }),
  };
}
