import { Block, withScopeSync } from '../../runtime/block.js';
import { creaseNormals } from '../../scene/geometry/normals/crease-normals.js';
import { nearOrigin } from './origin.js';
import type { Vertices } from './vertices.js';

/** Faces that meet at more degrees than this keep their edge: an octagon or a chamfer is sharp, a decagon round. */
export const CREASE_ANGLE = 40;

/** A normal for each vertex. Vertices on a crease, or between faces that are wound differently, are copied. */
export function generateNormals(vertices: Vertices, smoothing: Uint32Array | undefined): Float32Array {
  return withScopeSync((scope) => {
    const positions = scope.own(Block.allocate(vertices.count * 12));
    positions.view(Float32Array).set(nearOrigin(vertices.positions).moved);
    const corners = scope.own(Block.from(vertices.corners));
    const { normals, copies, indices } = creaseNormals(positions, corners, CREASE_ANGLE, smoothing);
    scope.own(normals);
    if (indices) {
      vertices.corners.set(scope.own(indices).view(Uint32Array));
      vertices.append(copies);
    }
    return normals.view(Float32Array).slice();
  });
}
