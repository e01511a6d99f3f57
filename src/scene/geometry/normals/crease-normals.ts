/**
 * Vertex normals with a crease angle. One pass over the triangles settles every vertex that is on no crease or
 * boundary, which is nearly all of a large mesh. Only the others, the "open" ones, are welded and have their faces sorted into fans.
 */

import { sinCos } from '../../../math/elementary.js';
import { bitsOf } from '../../../math/float-bits.js';
import { Block, type ResourceScope, withScopeSync } from '../../../runtime/block.js';
import { applyFans, FLAT, fanNormals } from './fans.js';
import { selectCorners, settleNormals, TALLY_BYTES, tallyFaces } from './gentle-normals.js';
import type { Indexed } from './places.js';
import { shareVectors } from './share-vertices.js';

/** The caller owns the blocks. */
export interface CreaseNormals {
  /** For each vertex, then each copy. */
  readonly normals: Block;
  /** For each copy, the vertex that it stands for. A vertex is copied where its corners need different normals. */
  readonly copies: Uint32Array;
  /** Indices that use the copies, if there are any. A mesh without indices always gets some, for its welded vertices. */
  readonly indices: Block | undefined;
}

function markGroupBorders(corners: Uint32Array, smoothing: Uint32Array, unsettled: Uint8Array): void {
  const groupOf = new Uint32Array(unsettled.length).fill(FLAT);
  for (let corner = 0; corner < corners.length; corner++) {
    const vertex = corners[corner];
    const group = smoothing[Math.floor(corner / 3)];
    if (group === FLAT || (groupOf[vertex] !== FLAT && groupOf[vertex] !== group)) unsettled[vertex] = 1;
    groupOf[vertex] = group;
  }
}

/** A mesh without indices repeats a vertex in every triangle that uses it, which on a surface is about six. */
function withIndices(positions: Block, scratch: ResourceScope): Indexed {
  const { numbers, count } = shareVectors(positions, Math.ceil(positions.size / 12 / 4), scratch);
  return { positions, perCorner: 1, corners: numbers, count };
}

/** The normals of the vertices that are settled, at the start of a block, and the corners of all others. */
function settle(
  mesh: Indexed,
  angle: number,
  smoothing: Uint32Array | undefined,
  scratch: ResourceScope,
): { settled: Block; open: Block } {
  const { corners, count } = mesh;
  const [weighted, plain] = [0, 1].map(() => scratch.own(Block.zeroed(count * TALLY_BYTES)));
  const [flags, list] = [count, corners.size + 4].map((size) => scratch.own(Block.allocate(size)));
  tallyFaces(corners.size / 4, { ...mesh, weighted, plain });
  settleNormals(count, { weighted, plain, flags, shortfall: bitsOf(2 * (1 - sinCos(angle / 2)[1])) });
  if (smoothing) markGroupBorders(corners.view(Uint32Array), smoothing, flags.view(Uint8Array));
  const listed = list.view(Uint32Array).fill(0, 0, 1);
  selectCorners(corners.size / 4, { corners, flags, list });
  const open = listed.slice(1, listed[0] + 1);
  for (const block of [plain, flags, list]) block.release();
  return { settled: weighted, open: scratch.own(Block.from(open)) };
}

/**
 * Each normal is on the front of its triangle, however that is wound. `smoothing` has each triangle's group.
 * Each step frees its memory for the next, since touching fresh pages takes as long as the arithmetic.
 */
export function creaseNormals(
  positions: Block,
  indices: Block | undefined,
  angle: number,
  smoothing?: Uint32Array,
): CreaseNormals {
  return withScopeSync((scratch) => {
    const mesh = indices
      ? { positions, perCorner: 0, corners: indices, count: positions.size / 12 }
      : withIndices(positions, scratch);
    const { settled, open } = settle(mesh, angle, smoothing, scratch);
    const [results, groups] = [
      scratch.own(Block.allocate(open.size * 4)),
      smoothing && scratch.own(Block.from(smoothing)),
    ];
    const copies = withScopeSync((inner) => fanNormals(mesh, open, angle, groups, results, inner));

    const normals = scratch.own(Block.allocate((mesh.count + copies.length) * 12));
    normals.view(Float32Array).set(settled.view(Float32Array).subarray(0, mesh.count * 3));
    settled.release();
    // Without copies every corner gets the vertex that it had, so the mesh's own indices stay as they are.
    const isRenumbered = !indices || copies.length > 0;
    const renumbered = indices ? scratch.own(indices.share()) : mesh.corners;
    if (isRenumbered) renumbered.beginWrite();
    applyFans(open.size / 4, { results, open, normals, indices: renumbered });
    return { normals: normals.share(), copies, indices: isRenumbered ? renumbered.share() : undefined };
  });
}
