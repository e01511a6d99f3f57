/** Lookups in an equirectangular environment map. */
import { atan2, F32x4, four, I32x4, i32, pointer, struct, Vec2, type Vec3, type ViewOf } from '../../kernel/index.js';
import { mixCorners, unpackTexels } from '../textures/float-texels.js';

export const PanoramaRecord = struct({ pixels: i32, width: i32, height: i32 });

/** The largest radiance that is used as it is. Sums of larger ones could overflow. */
const MAX_RADIANCE = 1e20;

/** The radiance of an equirectangular picture along a direction of any length. */
export function samplePanorama(panorama: ViewOf<typeof PanoramaRecord>, { x, y, z }: Vec3): Vec3 {
  const [width, height] = [panorama.width.splat(), panorama.height.splat()];
  const u = atan2(z, x)
    .mul(0.5 / Math.PI)
    .add(0.5);
  const v = atan2(x.square().add(z.square()).sqrt(), y).mul(1 / Math.PI);
  const place = new Vec2(u, v).saturate().mul(new Vec2(width.toFloat(), height.toFloat())).sub(0.5);
  const whole = place.map((part) => part.floor());
  const [column, row] = [whole.x.toInt(), whole.y.toInt()];
  const columns = [column.lt(0).select(width.sub(1), column), column.add(1).lt(width).keep(column.add(1))];
  const rows = [row.max(0), row.add(1).min(height.sub(1))];
  const corners = four((index) =>
    rows[index >> 1]
      .mul(width)
      .add(columns[index & 1])
      .mul(12)
      .add(I32x4.of(panorama.pixels.get())),
  );
  const mixed = mixCorners((lane, index) => pointer(corners[index].lane(lane)).load(F32x4), place.sub(whole));
  return unpackTexels(mixed).xyz.map((channel) => channel.clamp(0, MAX_RADIANCE));
}
