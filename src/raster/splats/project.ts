/** Projects splats to their footprints, four at a time, by the local affine approximation of Zwicker et al. ("EWA Splatting", 2002). */
import {
  F32x4,
  forRange,
  gatherVec4,
  I32,
  I32x4,
  LANES,
  log2,
  type Mask,
  Matrix,
  type Pointer,
  pointers,
  transpose,
  Vec2,
  Vec3,
  type Vec4,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { encodeSrgb } from '../../shading/srgb.js';
import { addHarmonics } from './harmonics.js';
import { Batch, Footprint, SplatFrame, TILE_PIXELS, TILE_SHIFT } from './records.js';

type Frame = ViewOf<typeof SplatFrame>;

/** The variance of the pixel filter, in square pixels, which scans are trained with. */
const FILTER = 0.3;
/** Further outside the picture than this share of it, the approximation would smear a splat across all of it. */
const GUARD = 0.15;
/** Trained colours may pass 1, since they are blended before they are clipped. */
const BRIGHTEST = 16;

/** The columns of a rotation matrix, from quaternions of any length. */
function axesOf(quaternion: Vec4): Vec3[] {
  const twice = quaternion.xyz.mul(F32x4.of(2).div(quaternion.dot(quaternion).max(1e-37)));
  const [xx, yy, zz] = twice.mul(quaternion.xyz).parts;
  const [xw, yw, zw] = twice.mul(quaternion.w).parts;
  const [xy, xz, yz] = [twice.x.mul(quaternion.y), twice.x.mul(quaternion.z), twice.y.mul(quaternion.z)];
  return [
    new Vec3(yy.add(zz).oneMinus(), xy.add(zw), xz.sub(yw)),
    new Vec3(xy.sub(zw), xx.add(zz).oneMinus(), yz.add(xw)),
    new Vec3(xz.add(yw), yz.sub(xw), xx.add(yy).oneMinus()),
  ];
}

/** The centre in pixels, and how far across and down each of the three axes reaches. All are given in the camera's space. */
function toScreen(frame: Frame, perspective: boolean, centre: Vec3, axes: Vec3[]): { pixel: Vec2; spans: Vec3[] } {
  const [focal, principal, size] = [frame.focal, frame.principalPoint, frame.size].map(
    (field) => new Vec2(field.at(0).splat(), field.at(1).splat()),
  );
  const zoom = perspective ? focal.div(centre.z) : focal;
  const pixel = new Vec2(centre.x, centre.y).mul(zoom).add(principal);
  const slope = pixel
    .max(size.mul(-GUARD))
    .min(size.mul(1 + GUARD))
    .sub(principal)
    .div(focal);
  const spans = [0, 1].map((side) =>
    Vec3.from(axes.map(({ parts, z }) => (perspective ? parts[side].sub(z.mul(slope.parts[side])) : parts[side]))).mul(
      zoom.parts[side],
    ),
  );
  return { pixel, spans };
}

function isKept(frame: Frame, centre: Vec3): Mask {
  const behind = variable(I32x4.of(0));
  forRange(0, frame.planeCount.get(), 1, (index) => {
    const plane = frame.planes.at(index).vec4();
    behind.update((count) => count.sub(plane.xyz.dot(centre).add(plane.w).lt(0).as(I32x4)));
  });
  return behind.get().lt(frame.planesToCut.splat());
}

function project(
  frame: Frame,
  batch: ViewOf<typeof Batch>,
  perspective: boolean,
  first: I32,
  output: Pointer,
): F32x4[] {
  const numbers = I32x4.of(first).add(I32x4.of(LANES));
  const splats = numbers.min(batch.end.get().sub(1));
  const read = (array: typeof batch.positions, size: number): Vec4 =>
    gatherVec4(pointers(splats.mul(size * 4).add(array.get())));
  const [position, scale, base] = [read(batch.positions, 3).xyz, read(batch.scales, 3), read(batch.colors, 4)];
  const columns = LANES.map((column) => batch.toCamera.at(column).vec3());
  const centre = new Matrix(columns).apply(position);
  const axes = axesOf(read(batch.rotations, 4)).map((axis, index) =>
    new Matrix(columns.slice(0, 3)).apply(axis.mul(scale.parts[index])),
  );
  const { pixel, spans } = toScreen(frame, perspective, centre, axes);

  // The covariance is the Gram matrix of the spans, so its determinant is that of a cross product, and never negative.
  const [normal, sharp] = [spans[0].cross(spans[1]), new Vec2(spans[0].dot(spans[0]), spans[1].dot(spans[1]))];
  const variance = sharp.add(FILTER);
  const determinant = normal.dot(normal).add(sharp.x.add(sharp.y).add(FILTER).mul(FILTER));
  // The filter keeps a splat's integral (Yu et al., "Mip-Splatting", 2024), so small pictures do not thicken. Its end
  // goes by the opacity before that, since many splats that are too faint to see still add up.
  const opacity = base.w.saturate();
  const alpha = opacity.mul(normal.dot(normal).div(determinant).sqrt());
  const halvings = log2(opacity.mul(255));
  const reach = variance.mul(halvings.mul(2 * Math.LN2)).map((square) => square.sqrt());

  const isDrawn = [
    numbers.lt(batch.end.get()),
    alpha.gt(0),
    centre.z.ge(frame.near.splat()),
    centre.z.le(frame.far.splat()),
  ]
    .concat(
      isKept(frame, centre),
      pixel.add(reach).parts.map((edge) => edge.abs().lt(Infinity)),
    )
    .reduce((a, b) => a.and(b));
  const [low, high] = [pixel.sub(reach), pixel.add(reach)].map((edges) =>
    edges.parts.map((edge, side) => edge.add(0.5).floor().clamp(0, frame.size.at(side).splat()).toInt()),
  );
  const shows = isDrawn.and(low[0].lt(high[0])).and(low[1].lt(high[1]));
  const store = (offset: number, [a, b, c, d]: readonly F32x4[]): void =>
    transpose([a, b, c, d]).forEach((values, lane) => {
      output.plus(lane * Footprint.size + offset).store(values);
    });
  const box = low.map((start, side) => shows.keep(start.or(high[side].shl(16))).as(F32x4));
  // By distance, so that turning the camera does not change the order. Positive floats sort as their bits do.
  const key = perspective ? centre.length() : centre.z.sub(frame.near.splat()).abs();
  store(Footprint.offsets.columns, [...box, key, key]);

  when(shows.any(), () => {
    const sight = batch.sight.vec4();
    const direction = position.mul(sight.w).add(sight.xyz).normalize();
    const seen = addHarmonics(base.xyz, batch.harmonics.get(), batch.degree.get(), splats, direction);
    const color = variable(seen.max(0).min(BRIGHTEST));
    when(batch.encodes.get(), () => color.update((linear) => linear.saturate().map(encodeSrgb)));
    const [across, down] = [variance.y.div(determinant), variance.y.reciprocal()].map((inverse) =>
      inverse.mul(Math.LOG2E / 2).sqrt(),
    );
    store(Footprint.offsets.x, [...pixel.parts, across, spans[0].dot(spans[1]).div(variance.y)]);
    store(Footprint.offsets.down, [down, halvings, perspective ? centre.z.reciprocal() : centre.z.neg(), alpha]);
    store(Footprint.offsets.color, [...color.get().parts, alpha]);
  });

  const [across, down] = low.map((start, side) =>
    high[side]
      .add(TILE_PIXELS - 1)
      .shr(TILE_SHIFT)
      .sub(start.shr(TILE_SHIFT)),
  );
  return [across.mul(down), high[0].sub(low[0]).add(3).mul(high[1].sub(low[1]))].map((count) =>
    shows.keep(count.toFloat()),
  );
}

export function projectKernel(perspective: boolean): Slot {
  return kernel('projectSplats', perspective, { item: I32, thread: I32, address: I32 }, ({ item, address }) => {
    const frame = SplatFrame.at(address);
    const batch = Batch.at(frame.batches.get(), item);
    const totals = variable(new Vec2(0));
    forRange(batch.first.get(), batch.end.get(), 4, (first) => {
      const output = Footprint.at(batch.footprints.get(), first.sub(batch.first.get())).place;
      const [tiles, pixels] = project(frame, batch, perspective, first, output);
      totals.update((sums) => sums.add(new Vec2(tiles, pixels)));
    });
    batch.tiles.set(totals.get().x);
    batch.pixels.set(totals.get().y);
  });
}
