/** Kernels that settle the normal of every vertex that is closed in by a gently curved surface, in one pass. */
import {
  F32x4,
  forRange,
  I32,
  I32x4,
  type Pointer,
  packedCross,
  packedDot,
  pointer,
  variable,
  when,
} from '../../kernel/index.js';
import { sinCos } from '../../math/elementary.js';
import { Block, Holdings } from '../../runtime/block.js';
import { kernelAt } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { indexList } from '../number-list.js';
import { CREASE_ANGLE } from './fans.js';

/** For each vertex: the weighted sum of its faces' normals and a check of its edges, then the plain sum and the count. */
const TALLY_BYTES = 32;
/** Short calls let the engine switch to optimised code early. A multiple of three. */
const BATCH = 3 << 12;
/** The square of the least height of a triangle, over its distance from the origin, that 32-bit floats can tell. */
const LEAST_HEIGHT = 1 / (1 << 30);

const PARAMETERS = { from: I32, to: I32, tallies: I32, corners: I32, target: I32 };

const vertexOf = (corners: I32, corner: I32): I32 => pointer(corners).plus(corner.shl(2)).load(I32);
const tallyOf = (tallies: I32, vertex: I32): Pointer => pointer(tallies).plus(vertex.mul(TALLY_BYTES));
const withLast = (vector: F32x4, last: F32x4): F32x4 => vector.shuffle([0, 1, 2, 7], last);

const tallyKernel = (): number =>
  kernel('tallyFaces', 0, PARAMETERS, ({ from, to, tallies, corners, target: positions }) => {
    forRange(from, to, 3, (first) => {
      const vertices = [0, 1, 2].map((corner) => vertexOf(corners, first.add(corner)));
      const [a, b, c] = vertices.map((vertex) => pointer(positions).plus(vertex.mul(12)).load(F32x4));
      const [u, v] = [b.sub(a), c.sub(a)];
      const normal = packedCross(u, v);
      const [squared, uu, vv, uv] = [packedDot(normal, normal), packedDot(u, u), packedDot(v, v), packedDot(u, v)];
      const isClear = squared.gt(packedDot(a, a).mul(uu.add(vv)).mul(LEAST_HEIGHT).max(1e-30));
      const area = squared.sqrt();
      // The three corners' weights, one to a lane, as in `cornerWeight`. The normal's length supplies the area.
      const dots = uv.shuffle([0, 4, 0, 0], uu.sub(uv)).shuffle([0, 1, 4, 4], vv.sub(uv));
      const weights = dots.div(dots.abs().add(area)).oneMinus();
      // A face that cannot be told adds to the count alone, which leaves its vertices unsettled.
      const plain = withLast(isClear.keep(normal.div(area)), F32x4.of(1));
      vertices.forEach((vertex, corner) => {
        // In a closed fan that is wound one way, each neighbour is once the next and once the last.
        const neighbours = I32x4.of(vertices[(corner + 1) % 3].sub(vertices[(corner + 2) % 3])).toFloat();
        const tally = tallyOf(tallies, vertex);
        tally.store(tally.load(F32x4).add(withLast(normal.mul(weights.broadcast(corner)), neighbours)));
        tally.plus(16).store(tally.plus(16).load(F32x4).add(plain));
      });
    });
  });

/** Writes unit normals, and zero for a vertex that is not settled, over the start of the tallies. */
const settleKernel = (): number =>
  kernel('settleNormals', 0, PARAMETERS, ({ from, to, tallies, target: flags }) => {
    // Two unit normals a crease apart make the length of the sum fall short of the count by at least this.
    const shortfall = 2 * (1 - sinCos(CREASE_ANGLE / 2)[1]);
    forRange(from, to, 1, (vertex) => {
      const [weighted, plain] = [0, 16].map((offset) => tallyOf(tallies, vertex).plus(offset).load(F32x4));
      const squared = packedDot(weighted, weighted);
      const isClosed = weighted.broadcast(3).eq(0);
      const isGentle = packedDot(plain, plain).gt(plain.broadcast(3).sub(shortfall).square());
      const isSettled = isClosed.and(isGentle).and(squared.gt(0)).and(squared.lt(Infinity));
      pointer(tallies)
        .plus(vertex.mul(12))
        .store(isSettled.keep(weighted.div(squared.sqrt())));
      pointer(flags).plus(vertex).storeByte(isSettled.all().not());
    });
  });

/** Writes the numbers of the corners whose vertex is flagged over the start of the batch, and returns how many. */
const selectKernel = (): number =>
  kernel('selectCorners', 0, PARAMETERS, ({ from, to, corners, target: flags }) => {
    const end = variable(from);
    forRange(from, to, 1, (corner) => {
      when(pointer(flags).plus(vertexOf(corners, corner)).loadByte(), () => {
        pointer(corners).plus(end.get().shl(2)).store(corner);
        end.update((old) => old.add(1));
      });
    });
    return end.get().sub(from);
  });

/**
 * Gives `finish` the settled normals, which are good only during the call, and the corners of all other vertices.
 * `unsettle` may set more of the vertices' flags.
 */
export function withGentleNormals<T>(
  positions: ArrayLike<number>,
  corners: Uint32Array,
  unsettle: (flags: Uint8Array) => void,
  finish: (normals: Float32Array, openCorners: Uint32Array) => T,
): T {
  const count = positions.length / 3;
  const holdings = new Holdings();
  try {
    // In the order of a mesh's own arrays, which then take over memory that is already mapped.
    const [places, list, tallies] = [count * 12, corners.length * 4, count * TALLY_BYTES].map((size) =>
      holdings.own(Block.allocate(size)),
    );
    places.view(Float32Array).set(positions);
    list.view(Uint32Array).set(corners);
    tallies.view(Uint8Array).fill(0);
    // The positions are done with once they are tallied, so the flags take their place.
    const run = (slot: number, total: number, each?: (from: number, result: number) => void): void => {
      for (let from = 0; from < total; from += BATCH) {
        const result = kernelAt(slot)(
          from,
          Math.min(total, from + BATCH),
          tallies.address,
          list.address,
          places.address,
        );
        each?.(from, result);
      }
    };
    run(tallyKernel(), corners.length);
    run(settleKernel(), count);
    unsettle(places.view(Uint8Array).subarray(0, count));
    const open = indexList();
    run(selectKernel(), corners.length, (from, found) => {
      const start = open.extend(found);
      open.room.set(list.view(Uint32Array).subarray(from, from + found), start);
    });
    return finish(tallies.view(Float32Array).subarray(0, count * 3), open.values);
  } finally {
    holdings.release();
  }
}
