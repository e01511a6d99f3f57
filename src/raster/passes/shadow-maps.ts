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
import { heapArray, heapView } from '../../runtime/heap.js';
import type { ShadowMap } from '../../scene/nodes/lights/light.js';
import {
  CUBE_FACES,
  MAX_CASCADES,
  SHADOW_BORDER,
  ShadowKind,
  ShadowRecord,
} from '../../shading/lights/shadow-lookup.js';
import type { Rasterizer } from '../rasterizer.js';
import { TILE_SIDE } from '../records.js';
import { cascadeEnds } from './cascades.js';
import { drawDepths } from './depth-pass.js';
import type { FrameLighting } from './frame-lighting.js';

/** A spot light wider than this many degrees from its axis is better served by a cube map. */
const WIDEST_CONE = 60;
/** One map serves a scene that ends within this many times the distance at which it starts. */
const SHALLOW_RATIO = 4;
/** A whole number of tiles. */
const PROBE_SIDE = 128;

/** Glass's maps have half the side, and must still be whole tiles of single samples. */
const SIDE_STEP = 4 * TILE_SIDE;

/** Right, down and forward. */
type Axes = readonly Vector3[];

interface ShadowPlan {
  readonly kind: number;
  readonly origin: Vector3;
  readonly side: number;
  /** `density` is a map's focal length, and `centre` where its middle is along the first two axes. */
  readonly maps: { axes: Axes; centre: [number, number]; density: number }[];
  /** The distance from `origin` at which casters begin, if not all count. */
  readonly near?: number | undefined;
  /** The distance at which shadows end. */
  readonly far?: number | undefined;
  /** The width and height within which they count, about the middle of the one map. */
  readonly extent?: readonly number[];
  readonly normalOffset?: number | undefined;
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

/** With room for the filter all round. */
const sideFor = (size: number): number => Math.ceil((size + 4 * SHADOW_BORDER) / SIDE_STEP) * SIDE_STEP;

function planWindow(origin: Vector3, axes: Axes, { size, window }: ShadowMap): ShadowPlan {
  const [left, right, bottom, top] = window;
  const extent = [Math.abs(right - left), Math.abs(top - bottom)];
  const centre: [number, number] = [(left + right) / 2, -(top + bottom) / 2];
  const maps = [{ axes, centre, density: size / Math.max(...extent, 1e-20) }];
  return { kind: ShadowKind.parallel, origin, side: sideFor(size), maps, extent };
}

/** Lookups beyond a map read its edge, so an empty edge leaves all that lies outside in the light. */
function clearAround(depths: number, side: number, [width, height]: readonly number[]): void {
  const map = heapArray(Float32Array, depths, side * side);
  const [columns, rows] = [width, height].map((size) => Math.round((side - size) / 2));
  map.fill(-Infinity, 0, rows * side).fill(-Infinity, (side - rows) * side);
  for (let row = rows; row <= side - rows; row++) map.fill(-Infinity, row * side - columns, row * side + columns);
}

async function planFor(
  rasterizer: Rasterizer,
  light: PlacedLight,
  view: Viewpoint,
  bounds: Bounds,
): Promise<ShadowPlan & { axes: Axes }> {
  const forward = scale(light.axis, -1);
  const { shadowMap: own } = light;
  const right = own?.right ?? perpendicular(forward);
  const axes = [right, cross(forward, right), forward];
  const side = clamp(Math.ceil(Math.max(view.width, view.height) / 512) * 1024, 1024, 4096);
  if (light.parallel && own) return { ...planWindow(light.position, axes, own), axes };
  if (light.parallel) return { ...(await planParallel(rasterizer, axes, view, bounds, side)), axes };

  const isCone = light.spread <= WIDEST_CONE;
  const mapSide = own ? sideFor(own.size) : isCone ? side : Math.max(1024, side / 2);
  const density = (own ? own.size / 2 : mapSide / 2 - SHADOW_BORDER) / tan(isCone ? Math.max(light.spread, 0.1) : 45);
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
  const kind = isCone ? ShadowKind.cone : ShadowKind.cube;
  return { kind, origin: light.position, side: mapSide, maps, axes };
}

/** Draws the maps of a plan, of the submeshes that have the flag `casters`, for one view of a scene within `bounds`. */
async function drawShadowMaps(
  rasterizer: Rasterizer,
  {
    kind,
    origin,
    side,
    maps,
    axes,
    near: first = -Infinity,
    far,
    extent,
    normalOffset = 1,
  }: ShadowPlan & { axes: Axes },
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
    const mapView = {
      ...projection,
      eye,
      right,
      up: scale(down, -1),
      forward,
      near: Math.max(near, first),
      far: Infinity,
    };
    await drawDepths(rasterizer, mapView, depths + index * side * side * 4, casters);
    if (extent)
      clearAround(
        depths,
        side,
        extent.map((size) => size * density),
      );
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
    normalOffset,
    farDepth: far === undefined ? -Infinity : perspective ? 1 / far : -far,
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
  const { near, far, normalOffset } = light.shadowMap ?? {};
  const plan = { ...(await planFor(rasterizer, light, rasterizer.camera, bounds)), near, far, normalOffset };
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
