/**
 * The shadow pass. Shadow maps (Williams, 1978) are cascades for a directional light, one perspective map for a spot
 * light, and a cube map for a point light.
 */

import { centredProjection, resizedView, unprojectPoint, type Viewpoint } from '../../frame/projection.js';
import { array, type DataOf } from '../../kernel/index.js';
import { type Bounds, cornersOf } from '../../math/bounds.js';
import { clamp, tan } from '../../math/elementary.js';
import { add, cross, dot, perpendicular, scale, subtract, type Vector3 } from '../../math/vector.js';
import type { PlacedLight } from '../../prepare/lighting-table.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { Block } from '../../runtime/block.js';
import { heapView } from '../../runtime/heap.js';
import {
  CUBE_FACES,
  MAX_CASCADES,
  SHADOW_BORDER,
  ShadowKind,
  ShadowRecord,
} from '../../shading/lights/shadow-lookup.js';
import type { Rasterizer } from '../rasterizer.js';
import { cascadeEnds } from './cascades.js';
import { drawDepths } from './depth-pass.js';
import type { FrameLighting } from './frame-lighting.js';

/** A spot light wider than this many degrees from its axis is better served by a cube map. */
const WIDEST_CONE = 60;
/** One map serves a scene that ends within this many times the distance at which it starts. */
const SHALLOW_RATIO = 4;
/** A whole number of tiles. */
const PROBE_SIDE = 128;

/** Right, down and forward. */
type Axes = readonly Vector3[];

interface ShadowPlan {
  readonly kind: number;
  readonly origin: Vector3;
  readonly side: number;
  /** `density` is a map's focal length, and `centre` where its middle is along the first two axes. */
  readonly maps: { axes: Axes; centre: [number, number]; density: number }[];
}

function rangeAlong(points: readonly Vector3[], origin: Vector3, axis: Vector3): [number, number] {
  const values = points.map((point) => dot(subtract(point, origin), axis));
  return [Math.min(...values), Math.max(...values)];
}

function viewCorners(view: Viewpoint, depth: number): Vector3[] {
  return [0, view.width].flatMap((x) => [0, view.height].map((y) => unprojectPoint(view, x, y, depth)));
}

/** The distances that a perspective view shows, from a small depth pass. */
async function probeDepths(rasterizer: Rasterizer, view: Viewpoint): Promise<Float32Array> {
  const probe = resizedView(view, PROBE_SIDE, PROBE_SIDE, PROBE_SIDE / Math.max(view.width, view.height));
  const depths = rasterizer.scope.own(Block.allocate(PROBE_SIDE * PROBE_SIDE * 4));
  await drawDepths(rasterizer, { ...probe, far: Infinity }, depths.address, SubmeshFlag.inPicture);
  const [spareX, spareY] = [view.width, view.height].map((size) =>
    Math.floor((PROBE_SIDE / 2) * (1 - size / Math.max(view.width, view.height))),
  );
  const within = (at: number, spare: number): boolean => at >= spare && at < PROBE_SIDE - spare;
  return depths
    .view(Float32Array)
    .filter((value, at) => value > 0 && within(at % PROBE_SIDE, spareX) && within(Math.floor(at / PROBE_SIDE), spareY))
    .map((value) => 1 / value);
}

/** Cascades: each map covers the part of the scene that one range of distances from the camera shows. */
async function planParallel(
  rasterizer: Rasterizer,
  axes: Axes,
  view: Viewpoint,
  bounds: Bounds,
  side: number,
): Promise<ShadowPlan> {
  const corners = cornersOf(bounds);
  const [nearest, farthest] = rangeAlong(corners, view.eye, view.forward);
  const far = Math.min(farthest, view.far);
  const near = Math.max(nearest, view.near);
  const isDeep = view.perspective && far > near * SHALLOW_RATIO;
  const ends = isDeep ? cascadeEnds(await probeDepths(rasterizer, view), far) : [far];
  const maps = ends.map((end, index) => {
    const slice = [...viewCorners(view, ends[index - 1] ?? near), ...viewCorners(view, end)];
    const [[left, right], [top, bottom]] = axes.slice(0, 2).map((axis) => {
      const [seen, filled] = [rangeAlong(slice, view.eye, axis), rangeAlong(corners, view.eye, axis)];
      return [Math.max(seen[0], filled[0]), Math.min(seen[1], filled[1])];
    });
    const size = Math.max(right - left, bottom - top, 1e-20);
    return {
      axes,
      centre: [(left + right) / 2, (top + bottom) / 2] as [number, number],
      density: (side - 4 * SHADOW_BORDER) / size,
    };
  });
  return { kind: ShadowKind.parallel, origin: view.eye, side, maps };
}

async function planFor(
  rasterizer: Rasterizer,
  light: PlacedLight,
  view: Viewpoint,
  bounds: Bounds,
): Promise<ShadowPlan & { axes: Axes }> {
  const forward = scale(light.axis, -1);
  const right = perpendicular(forward);
  const axes = [right, cross(forward, right), forward];
  const side = clamp(Math.ceil(Math.max(view.width, view.height) / 512) * 1024, 1024, 4096);
  if (light.parallel) return { ...(await planParallel(rasterizer, axes, view, bounds, side)), axes };

  const isCone = light.spread <= WIDEST_CONE;
  const mapSide = isCone ? side : Math.max(1024, side / 2);
  const density = (mapSide / 2 - SHADOW_BORDER) / tan(isCone ? Math.max(light.spread, 0.1) : 45);
  const faces = CUBE_FACES.map((face) => [
    scale(axes[face.right], face.sign),
    axes[face.down],
    scale(axes[face.forward], face.sign),
  ]);
  const maps = (isCone ? [axes] : faces).map((mapAxes) => ({
    axes: mapAxes,
    centre: [0, 0] as [number, number],
    density,
  }));
  return { kind: isCone ? ShadowKind.cone : ShadowKind.cube, origin: light.position, side: mapSide, maps, axes };
}

/** Draws the maps of a plan, of the submeshes that have the flag `casters`, for one view of a scene within `bounds`. */
async function drawShadowMaps(
  rasterizer: Rasterizer,
  { kind, origin, side, maps, axes }: ShadowPlan & { axes: Axes },
  bounds: Bounds,
  casters: number,
): Promise<DataOf<typeof ShadowRecord>> {
  const { camera: view, scope } = rasterizer;
  rasterizer.budget?.spend('shadow maps', maps.length * side * side);
  const depths = scope.allocate(maps.length * side * side * 4);
  const tints = casters === SubmeshFlag.castsTintedShadow ? scope.allocate(maps.length * side * side * 4) : 0;
  const perspective = kind !== ShadowKind.parallel;
  const [nearest, farthest] = rangeAlong(cornersOf(bounds), origin, axes[2]);
  for (const [index, { axes: mapAxes, centre, density }] of maps.entries()) {
    const [right, down, forward] = mapAxes;
    const eye = add(origin, add(scale(right, centre[0]), scale(down, centre[1])));
    const near = perspective
      ? 1e-6 * Math.max(Math.abs(nearest), Math.abs(farthest), 1e-6)
      : nearest - (farthest - nearest) - 1;
    const projection = centredProjection(perspective, density, side, side);
    const mapView = { ...projection, eye, right, up: scale(down, -1), forward, near, far: Infinity };
    await drawDepths(rasterizer, mapView, depths + index * side * side * 4, casters);
    if (tints)
      await (await import('../glass/tinted-shadows.js')).drawTints(
        rasterizer,
        mapView,
        tints + index * side * side * 4,
      );
  }
  return {
    toLight: [
      ...[0, 1, 2].map((column) => axes.map((axis) => axis[column])),
      axes.map((axis) => dot(axis, subtract(view.eye, origin))),
    ],
    windows: maps.slice(0, MAX_CASCADES).map(({ centre, density }) => [...centre, density]),
    windowCount: maps.length,
    kind,
    depths,
    side,
    tints,
  };
}

/** Draws a light's shadow maps, and returns their records' address. */
async function drawShadows(
  rasterizer: Rasterizer,
  light: PlacedLight,
  bounds: Bounds,
  tinted: boolean,
): Promise<number> {
  const plan = await planFor(rasterizer, light, rasterizer.camera, bounds);
  const records = [
    await drawShadowMaps(rasterizer, plan, bounds, tinted ? SubmeshFlag.castsFullShadow : SubmeshFlag.castsShadow),
  ];
  if (tinted) {
    // Glass blurs its shadow, so half the resolution will do.
    const maps = plan.maps.map((map) => ({ ...map, density: map.density / 2 }));
    records.push(
      await drawShadowMaps(rasterizer, { ...plan, side: plan.side / 2, maps }, bounds, SubmeshFlag.castsTintedShadow),
    );
  }
  const address = rasterizer.scope.allocate(ShadowRecord.size * records.length);
  array(ShadowRecord, records.length).write(heapView(), address, records);
  return address;
}

/** Draws the shadow maps of a scene within `bounds`, and returns each punctual light's address for them, or 0. */
export async function drawShadowPass(
  rasterizer: Rasterizer,
  { lights, features }: FrameLighting,
  bounds: Bounds,
): Promise<number[]> {
  const widened = (await (await rasterizer.loadShaders())?.widen(bounds)) ?? bounds;
  const shadows: number[] = [];
  for (const light of lights)
    shadows.push(light.castShadow ? await drawShadows(rasterizer, light, widened, Boolean(features.tintedShadows)) : 0);
  return shadows;
}
