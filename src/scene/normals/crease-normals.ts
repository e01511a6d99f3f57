/**
 * Normals with creases. One pass over the triangles settles every vertex that is closed in by a gentle surface,
 * which is nearly all of a large mesh. Only the others are welded and have their faces sorted into fans.
 */
import { sinCos } from '../../math/elementary.js';
import { groupBy } from '../../math/weld.js';
import { Block, Holdings } from '../../runtime/block.js';
import { bitsOf } from './batches.js';
import { type Fans, FLAT, fanNormals } from './fans.js';
import { selectCorners, settleNormals, TALLY_BYTES, tallyFaces } from './gentle-normals.js';
import { repeatVectors, shareVertices } from './share-vertices.js';

/** The caller owns the blocks. */
export interface CreaseNormals {
  /** For each vertex, then each copy. */
  readonly normals: Block;
  /** For each copy, the vertex that it stands for. A vertex is copied where its corners need different normals. */
  readonly copies: Uint32Array;
  /** Indices that use the copies, if there are any. */
  readonly indices: Block | undefined;
}

/** `positions` has `count` vertices, and may have room for more. */
interface Indexed {
  readonly positions: Block;
  readonly corners: Block;
  readonly count: number;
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

/** The normals of the vertices that are settled, at the start of a block, and the corners of all others. */
function settle(
  { positions, corners, count }: Indexed,
  angle: number,
  smoothing: Uint32Array | undefined,
  scratch: Holdings,
): { settled: Block; open: Uint32Array } {
  const settled = scratch.own(Block.zeroed(count * TALLY_BYTES));
  const [flags, list] = [count, corners.size + 4].map((size) => scratch.own(Block.allocate(size)));
  const values = {
    positions: positions.address,
    corners: corners.address,
    tallies: settled.address,
    flags: flags.address,
    list: list.address,
    shortfall: bitsOf(2 * (1 - sinCos(angle / 2)[1])),
  };
  tallyFaces(corners.size / 4, values);
  settleNormals(count, values);
  if (smoothing) markGroupBorders(corners.view(Uint32Array), smoothing, flags.view(Uint8Array));
  const listed = list.view(Uint32Array);
  listed[0] = 0;
  selectCorners(corners.size / 4, values);
  const open = listed.slice(1, listed[0] + 1);
  list.release();
  return { settled, open };
}

/** The vertex that each open corner gets. A vertex stays with its first fan, and is copied once for each other. */
function splitVertices(
  corners: Uint32Array,
  count: number,
  open: Uint32Array,
  fans: Fans,
): { vertices: Uint32Array; copies: Uint32Array } {
  const { items } = groupBy(fans.indices, fans.values.length / 3);
  const [vertices, copies] = [new Uint32Array(open.length), new Uint32Array(open.length)];
  // For each vertex: the last fan that had it, plus one, and the vertex or copy that this fan got.
  const last = new Uint32Array(count * 2);
  let copyCount = 0;
  for (let item = 0; item < items.length; item++) {
    const at = items[item];
    const vertex = corners[open[at]];
    if (last[vertex * 2] !== fans.indices[at] + 1) {
      if (last[vertex * 2] === 0) last[vertex * 2 + 1] = vertex;
      else {
        last[vertex * 2 + 1] = count + copyCount;
        copies[copyCount++] = vertex;
      }
      last[vertex * 2] = fans.indices[at] + 1;
    }
    vertices[at] = last[vertex * 2 + 1];
  }
  return { vertices, copies: copies.slice(0, copyCount) };
}

function placeNormals(target: Float32Array, vertices: Uint32Array, { values, indices }: Fans): void {
  for (let at = 0; at < vertices.length; at++)
    for (let axis = 0; axis < 3; axis++) target[vertices[at] * 3 + axis] = values[indices[at] * 3 + axis];
}

/**
 * Each normal is on the front of its triangle, however that is wound. `smoothing` has each triangle's group.
 * A mesh without indices needs no copies.
 */
export function creaseNormals(
  positions: Block,
  indices: Block | undefined,
  angle: number,
  smoothing?: Uint32Array,
): CreaseNormals {
  const scratch = new Holdings();
  try {
    const mesh = indices
      ? { positions, corners: indices, count: positions.size / 12 }
      : shareVertices(positions, scratch);
    const { corners, count } = mesh;
    const { settled, open } = settle(mesh, angle, smoothing, scratch);
    const places = mesh.positions.view(Float32Array).subarray(0, count * 3);
    const fans = fanNormals({ positions: places, corners: corners.view(Uint32Array), smoothing, angle }, open);
    const { vertices, copies } = indices
      ? splitVertices(corners.view(Uint32Array), count, open, fans)
      : { vertices: open, copies: new Uint32Array(0) };

    if (!indices) mesh.positions.release();
    const normals = scratch.own(Block.allocate(positions.size + copies.length * 12));
    if (indices) normals.view(Float32Array).set(settled.view(Float32Array).subarray(0, count * 3));
    else
      repeatVectors(corners.size / 4, { vectors: settled.address, corners: corners.address, target: normals.address });
    placeNormals(normals.view(Float32Array), vertices, fans);
    settled.release();
    if (copies.length === 0) return { normals: normals.share(), copies, indices: undefined };

    const renumbered = scratch.own(corners.share());
    renumbered.beginWrite();
    const list = renumbered.view(Uint32Array);
    for (let at = 0; at < open.length; at++) list[open[at]] = vertices[at];
    return { normals: normals.share(), copies, indices: renumbered.share() };
  } finally {
    scratch.release();
  }
}
