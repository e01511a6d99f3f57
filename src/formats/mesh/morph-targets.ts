/** Blend shapes, which move some of a file's positions, as the morph targets that a `Mesh` takes. */
import type { Budget } from '../../budget.js';
import { gather } from '../../math/gather.js';
import type { Coordinates } from '../../math/weld.js';
import type { DataArray } from '../../scene/nodes/data-array.js';
import type { MeshOptions } from '../../scene/nodes/mesh.js';
import type { Shape } from './shape.js';

export interface BlendShape {
  /** Three numbers for each position that it moves. */
  readonly offsets: ArrayLike<number>;
  /** Those positions. Without them, it moves all in order. */
  readonly indices: ArrayLike<number> | undefined;
  /** The weight of its channel at which it shows in full: 1, but for an in-between. */
  readonly peak: number;
}

/** How much of each of a channel's shapes shows at a weight. Past the outermost, the last stretch goes on. */
export function inBetweenWeights(shapes: readonly BlendShape[], weight: number): number[] {
  const stops = [
    ...shapes.map(({ peak }, index) => ({ peak, index })).filter(({ peak }) => peak),
    { peak: 0, index: -1 },
  ];
  stops.sort((a, b) => a.peak - b.peak);
  const weights = shapes.map(() => 0);
  if (stops.length < 2) return weights;
  const above = stops.findIndex(({ peak }) => peak > weight);
  const upper = above < 0 ? stops.length - 1 : Math.max(above, 1);
  const [from, to] = [stops[upper - 1], stops[upper]];
  const share = to.peak > from.peak ? (weight - from.peak) / (to.peak - from.peak) : 1;
  if (from.index >= 0) weights[from.index] = 1 - share;
  if (to.index >= 0) weights[to.index] = share;
  return weights;
}

/** For each position, the unit sum of the normals of the triangles around it. */
function smoothNormals(positions: Coordinates, corners: Uint32Array): Float64Array {
  const sums = new Float64Array(positions.length);
  for (let first = 0; first < corners.length; first += 3) {
    const a = corners[first] * 3;
    const b = corners[first + 1] * 3;
    const c = corners[first + 2] * 3;
    for (let x = 0, y = 1, z = 2; x < 3; y = z, z = x++) {
      const part =
        (positions[b + y] - positions[a + y]) * (positions[c + z] - positions[a + z]) -
        (positions[b + z] - positions[a + z]) * (positions[c + y] - positions[a + y]);
      sums[a + x] += part;
      sums[b + x] += part;
      sums[c + x] += part;
    }
  }
  for (let at = 0; at < sums.length; at += 3) {
    const size = Math.sqrt(sums[at] * sums[at] + sums[at + 1] * sums[at + 1] + sums[at + 2] * sums[at + 2]);
    for (let part = at; part < at + 3; part++) sums[part] = sums[part] / size || 0;
  }
  return sums;
}

/**
 * `origins` has each vertex's number in `positions`. Exporters leave a shape's normals out or at zero, so a mesh's
 * own normals are changed by as much as the shape turns the surface.
 */
export function morphOptions(
  blendShapes: readonly BlendShape[],
  { options }: Shape,
  origins: Uint32Array,
  positions: Coordinates,
  budget: Budget,
): MeshOptions {
  const length = origins.length * 3;
  budget.unpack(
    blendShapes.length * Math.max(length, positions.length, (options.indices as DataArray).length / 2) * 8,
    'its blend shapes',
  );
  const morphPositions = new Float32Array(blendShapes.length * length);
  const morphNormals = options.normals ? new Float32Array(morphPositions.length) : undefined;
  const corners = gather(origins, 1, (options.indices as DataArray).view() as Uint32Array, Uint32Array);
  const atRest = morphNormals && smoothNormals(positions, corners);
  blendShapes.forEach(({ offsets, indices }, target) => {
    budget.spend('morph weights');
    budget.spend('searched elements', offsets.length);
    const moves = new Float64Array(positions.length);
    const count = Math.min(Math.floor(offsets.length / 3), indices?.length ?? Infinity);
    for (let entry = 0; entry < count; entry++)
      for (let axis = 0; axis < 3; axis++)
        moves[(indices ? indices[entry] : entry) * 3 + axis] += offsets[entry * 3 + axis] || 0;
    morphPositions.set(gather(moves, 3, origins, Float32Array), target * length);
    if (!atRest) return;
    for (let at = 0; at < moves.length; at++) moves[at] += positions[at];
    const turns = smoothNormals(moves, corners);
    for (let at = 0; at < turns.length; at++) turns[at] -= atRest[at];
    morphNormals.set(gather(turns, 3, origins, Float32Array), target * length);
  });
  return { morphPositions, morphNormals: morphNormals ?? null };
}
