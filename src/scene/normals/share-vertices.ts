/** A mesh without indices repeats a vertex in every triangle that uses it. These kernels go there and back. */
import { F32x4, forRange, I32, I32x4, loop, pointer, variable, when } from '../../kernel/index.js';
import { Block, type Holdings } from '../../runtime/block.js';
import { batched } from './batches.js';

/** A vertex that is stored twice is welded later, so it costs only time. An endless search would cost more. */
const MOST_PROBES = 16;

/** The table has open addressing, and each entry is a vertex number plus one. Its first word counts the vertices. */
const share = batched(
  'shareVertices',
  ['repeated', 'positions', 'corners', 'table', 'shift'],
  ({ from, to, repeated, positions, corners, table, shift }) => {
    const count = variable(pointer(table).load(I32));
    const lastSlot = I32.of(-1).shrUnsigned(shift);
    forRange(from, to, 1, (corner) => {
      // Adding zero makes the two zeros one.
      const bits = pointer(repeated).plus(corner.mul(12)).load(F32x4).add(0).as(I32x4);
      const parts = bits.xor(bits.shrUnsigned(15)).mul(I32x4.of([0x2c1b3c6d, 0x297a2d39, 0x68e31da5, 0]));
      const hash = parts.lane(0).add(parts.lane(1)).add(parts.lane(2));
      const first = hash.xor(hash.shrUnsigned(15)).mul(0x61c88647).shrUnsigned(shift);
      const [probes, entry] = [variable(0), variable(0)];
      loop((leave) => {
        const slot = pointer(table).plus(4).plus(first.add(probes.get()).and(lastSlot).shl(2));
        entry.set(slot.load(I32));
        when(entry.get().not().or(probes.get().eq(MOST_PROBES)), () => {
          pointer(positions).plus(count.get().mul(12)).store(bits);
          count.update((old) => old.add(1));
          entry.set(count.get());
          slot.store(count.get());
          leave();
        });
        const other = pointer(positions.add(entry.get().sub(1).mul(12))).load(I32x4);
        leave(
          other
            .ne(bits)
            .and(I32x4.of([1, 1, 1, 0]).eq(1))
            .any()
            .not(),
        );
        probes.update((old) => old.add(1));
      });
      pointer(corners).plus(corner.shl(2)).store(entry.get().sub(1));
    });
    pointer(table).store(count.get());
  },
);

/** Joins the vertices that are exactly equal. `positions` has room for more than its `count`. */
export function shareVertices(repeated: Block, scratch: Holdings): { positions: Block; corners: Block; count: number } {
  const total = repeated.size / 12;
  const [positions, corners] = [repeated.size, total * 4].map((size) => scratch.own(Block.allocate(size)));
  // A surface has a sixth as many vertices as corners, which leaves the table at most a third full.
  const shift = Math.clz32((total >>> 1) | 1023);
  const table = scratch.own(Block.zeroed(4 + ((-1 >>> shift) + 1) * 4));
  share(total, {
    repeated: repeated.address,
    positions: positions.address,
    corners: corners.address,
    table: table.address,
    shift,
  });
  const [count] = table.view(Uint32Array);
  table.release();
  return { positions, corners, count };
}

/** Writes the vector of each corner's vertex. */
export const repeatVectors = batched(
  'repeatVectors',
  ['vectors', 'corners', 'target'],
  ({ from, to, vectors, corners, target }) => {
    forRange(from, to, 1, (corner) => {
      const vertex = pointer(corners).plus(corner.shl(2)).load(I32);
      pointer(target)
        .plus(corner.mul(12))
        .store(pointer(vectors).plus(vertex.mul(12)).load(F32x4));
    });
  },
);
