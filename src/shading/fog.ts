/** Linear and exponential fog. */
import { type DataOf, exp2, F32x4, f32, f32x4, struct, type ViewOf } from '../kernel/index.js';
import type { Fog } from '../scene/fog.js';

export type FogKind = 'none' | 'linear' | 'exponential';

/** The visibility is `offset - distance * scale`, or 2 to that power. */
export const FogRecord = struct({ color: f32x4, scale: f32, offset: f32 });

export function describeFog(fog: Fog | null): { kind: FogKind; record: DataOf<typeof FogRecord> } {
  if (!fog) return { kind: 'none', record: {} };
  const color = fog.color.slice(0, 3).map((channel) => Math.min(channel, 1));
  if ('density' in fog) return { kind: 'exponential', record: { color, scale: fog.density * Math.LOG2E, offset: 0 } };
  const scale = 1 / (fog.far - fog.near);
  return { kind: 'linear', record: { color, scale, offset: fog.far * scale } };
}

/** The share of a colour that fog leaves. */
export function fogVisibility(fog: ViewOf<typeof FogRecord>, kind: FogKind, distance: F32x4): F32x4 {
  if (kind === 'none') return F32x4.of(1);
  const amount = fog.offset.splat().sub(distance.mul(fog.scale.splat()));
  return (kind === 'linear' ? amount : exp2(amount)).saturate();
}
