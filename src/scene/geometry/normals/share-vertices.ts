/** Welds vertices that are exactly equal, through a hash table. */
import { F32x4, forRange, I32, I32x4, loop, pointer, variable, vectorAt, when } from '../../../kernel/index.js';
import { Block, type ResourceScope } from '../../../runtime/block.js';
import { batched, word, wordAt } from './batches.js';

/** This many vectors are hashed before any is looked up, so that the waits for their slots overlap. */
const RUN = 96;

/** The table has open addressing, and each entry is a number plus one. Its first word counts the distinct vectors. */
const share = batched(
  'shareVertices',
  ['repeated', 'distinct', 'numbers', 'table', 'shift', 'mostProbes'],
  ({ from, to, repeated, distinct, numbers, table, shift, mostProbes }) => {
    const count = variable(pointer(table).load(I32));
    const [slots, lastSlot] = [table.add(8), I32.of(-1).shrUnsigned(shift)];
    // Adding zero makes the two zeros one.
    const bitsAt = (item: I32): I32x4 => vectorAt(repeated, item).load(F32x4).add(0).as(I32x4);
    forRange(from, to, RUN, (start) => {
      const end = start.add(RUN).min(to);
      forRange(start, end, 1, (item) => {
        const bits = bitsAt(item);
        const parts = bits.xor(bits.shrUnsigned(15)).mul(I32x4.of([0x2c1b3c6d, 0x297a2d39, 0x68e31da5, 0]));
        const hash = parts.lane(0).add(parts.lane(1)).add(parts.lane(2));
        wordAt(numbers, item).store(hash.xor(hash.shrUnsigned(15)).mul(0x61c88647).shrUnsigned(shift));
      });
      // WebAssembly has no prefetch. The table's second word keeps these reads from being dropped.
      const touched = variable(0);
      forRange(start, end, 1, (item) => touched.update((old) => old.xor(word(slots, word(numbers, item)))));
      pointer(table).plus(4).store(touched.get());

      forRange(start, end, 1, (item) => {
        const [bits, first] = [bitsAt(item), word(numbers, item)];
        const [probes, entry] = [variable(0), variable(0)];
        loop((leave) => {
          const slot = wordAt(slots, first.add(probes.get()).and(lastSlot));
          entry.set(slot.load(I32));
          when(entry.get().not().or(probes.get().eq(mostProbes)), () => {
            vectorAt(distinct, count.get()).store(bits);
            count.update((old) => old.add(1));
            entry.set(count.get());
            slot.store(count.get());
            leave();
          });
          const other = vectorAt(distinct, entry.get().sub(1)).load(I32x4);
          leave(other.shuffle([0, 1, 2, 7], bits).eq(bits).all());
          probes.update((old) => old.add(1));
        });
        wordAt(numbers, item).store(entry.get().sub(1));
      });
    });
    pointer(table).store(count.get());
  },
);

/**
 * Joins the vectors that are exactly equal. `distinct` has room for more than its `count`. If there are many more than
 * `expected`, some may be numbered twice, which keeps the search short.
 */
export function shareVectors(
  repeated: Block,
  expected: number,
  scratch: ResourceScope,
): { distinct: Block; numbers: Block; count: number } {
  const total = repeated.size / 12;
  const [distinct, numbers] = [repeated.size, total * 4].map((size) => scratch.own(Block.allocate(size)));
  const shift = Math.clz32((expected * 2) | 1023);
  const table = scratch.own(Block.zeroed(8 + ((-1 >>> shift) + 1) * 4));
  share(total, { repeated, distinct, numbers, table, shift, mostProbes: expected < total ? 16 : 256 });
  const [count] = table.view(Uint32Array);
  table.release();
  return { distinct, numbers, count };
}

/** The way back: writes the vector that each item's number names. */
export const repeatVectors = batched(
  'repeatVectors',
  ['vectors', 'numbers', 'target'],
  ({ from, to, vectors, numbers, target }) => {
    forRange(from, to, 1, (item) => vectorAt(target, item).store(vectorAt(vectors, word(numbers, item)).load(F32x4)));
  },
);
