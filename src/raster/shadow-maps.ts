import type { DataOf } from '../kernel/index.js';
import type { Bounds } from '../math/bounds.js';
import { clamp, log, pow, tan } from '../math/elementary.js';
import { add, cross, dot, perpendicular, scale, subtract, type Vector3, vector3 } from '../math/vector.js';
import type { Viewpoint } from '../math/viewpoint.js';
import type { PlacedLight } from '../prepare/lighting-table.js';
import { PartFlag } from '../prepare/records.js';
import { heapView } from '../runtime/heap.js';
import { CUBE_FACES, MAX_CASCADES, SHADOW_BORDER, ShadowKind, ShadowRecord } from '../shading/shadow-lookup.js';
import type { FrameJob } from './frame-job.js';
import { samplePattern } from './records.js';

/** A spot wider than this many degrees from its axis is better served by a cube of maps. */
const WIDEST_CONE = 60;
/** Each cascade reaches at most this many times as far as it starts. */
const CASCADE_RATIO = 4;

/** Right, down and forward. */
type Axes = readonly Vector3[];

interface ShadowPlan {
  readonly kind: number;
  readonly origin: Vector3;
  readonly side: number;
  readonly maps: { axes: Axes; centre: [number, number]; density: number }[];
}

function cornersOf({ min, max }: Bounds): Vector3[] {
  return Array.from({ length: 8 }, (_, corner) => vector3((axis) => (corner & (1 << axis) ? max : min)[axis]));
}

function rangeAlong(points: readonly Vector3[], origin: Vector3, axis: Vector3): [number, number] {
  const values = points.map((point) => dot(subtract(point, origin), axis));
  return [Math.min(...values), Math.max(...values)];
}

function viewCorners(view: Viewpoint, depth: number): Vector3[] {
  const unit = (view.perspective ? depth : 1) / (2 * view.pixelsPerUnit);
  const centre = add(view.eye, scale(view.forward, depth));
  return [-1, 1].flatMap((x) =>
    [-1, 1].map((y) =>
      add(centre, add(scale(view.right, x * view.width * unit), scale(view.up, y * view.height * unit))),
    ),
  );
}

/** Cascades: each map covers the part of the scene that one range of distances from the camera shows. */
function planParallel(axes: Axes, view: Viewpoint, bounds: Bounds, side: number): ShadowPlan {
  const corners = cornersOf(bounds);
  const [nearest, farthest] = rangeAlong(corners, view.eye, view.forward);
  const far = Math.min(farthest, view.far);
  const near = Math.max(nearest, view.near);
  const first = Math.max(near, far / pow(CASCADE_RATIO, MAX_CASCADES));
  const count =
    view.perspective && far > first ? clamp(Math.ceil(log(far / first) / log(CASCADE_RATIO)), 1, MAX_CASCADES) : 1;
  const split = (index: number): number =>
    index === 0 ? near : index === count ? far : first * pow(far / first, index / count);
  const maps = Array.from({ length: count }, (_, index) => {
    const slice = [...viewCorners(view, split(index)), ...viewCorners(view, split(index + 1))];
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

function planFor(light: PlacedLight, view: Viewpoint, bounds: Bounds): ShadowPlan & { axes: Axes } {
  const forward = scale(light.axis, -1);
  const right = perpendicular(forward);
  const axes = [right, cross(forward, right), forward];
  const side = clamp(Math.ceil(Math.max(view.width, view.height) / 512) * 1024, 1024, 4096);
  if (light.parallel) return { ...planParallel(axes, view, bounds, side), axes };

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

/** Draws depths as the rasterizer keeps them, from both sides of every surface that casts shadows. */
export function drawDepths(job: FrameJob, view: Viewpoint, output: number): Promise<unknown> {
  const farDepth = view.perspective ? 1 / view.far : -view.far;
  const background = new Int32Array(Float32Array.of(farDepth).buffer)[0];
  return job.draw({
    view,
    pattern: samplePattern(1),
    target: { kind: 'depth' },
    required: PartFlag.castsShadow,
    blendedCutoff: 0.5,
    fields: { output, outputStride: view.width * 4, background, forced: PartFlag.doubleSided },
  });
}

/** Draws a light's shadow maps for one view of a scene within `bounds`, and returns their record's address. */
export async function drawShadowMaps(
  job: FrameJob,
  light: PlacedLight,
  view: Viewpoint,
  bounds: Bounds,
): Promise<number> {
  const { kind, origin, side, maps, axes } = planFor(light, view, bounds);
  const depths = job.holdings.allocate(maps.length * side * side * 4);
  const perspective = kind !== ShadowKind.parallel;
  const [nearest, farthest] = rangeAlong(cornersOf(bounds), origin, axes[2]);
  for (const [
    index,
    {
      axes: [right, down, forward],
      centre,
      density,
    },
  ] of maps.entries()) {
    const eye = add(origin, add(scale(right, centre[0]), scale(down, centre[1])));
    const near = perspective
      ? 1e-6 * Math.max(Math.abs(nearest), Math.abs(farthest), 1e-6)
      : nearest - (farthest - nearest) - 1;
    const mapView = {
      eye,
      right,
      up: scale(down, -1),
      forward,
      perspective,
      pixelsPerUnit: density,
      near,
      far: Infinity,
      width: side,
      height: side,
    };
    await drawDepths(job, mapView, depths + index * side * side * 4);
  }
  const record: DataOf<typeof ShadowRecord> = {
    toLight: [
      ...[0, 1, 2].map((column) => axes.map((axis) => axis[column])),
      axes.map((axis) => dot(axis, subtract(view.eye, origin))),
    ],
    windows: maps.slice(0, MAX_CASCADES).map(({ centre, density }) => [...centre, density]),
    windowCount: maps.length,
    kind,
    depths,
    side,
  };
  const address = job.holdings.allocate(ShadowRecord.size);
  ShadowRecord.write(heapView(), address, record);
  return address;
}
