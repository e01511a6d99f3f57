/** Welds vertices that are exactly equal, through a hash table with a small cache in front of it. */
import {
  array,
  F32x4,
  F64,
  forRange,
  I32,
  I32x4,
  i32,
  i32x4,
  loop,
  Mask,
  struct,
  variable,
  vectorAt,
  when,
} from '../../../kernel/index.js';
import { Block, type ResourceScope } from '../../../runtime/block.js';
import { batched, word, wordAt } from './batches.js';

/** This many vectors go through each step together, so that the waits for their slots overlap. */
const RUN = 384;
/** Most vectors repeat one of the last few thousand, and are found without leaving the processor's caches. */
const RECENT_BITS = 13;

const Welding = struct({
  count: i32,
  /** WebAssembly has no prefetch. Storing what was read ahead keeps those reads from being dropped. */
  touched: i32,
  links: array(i32, RUN),
  /** The vectors of a run that are not recent. */
  misses: array(struct({ item: i32, hash: i32 }), RUN),
  /** By hash: a vector, and an item that has it. */
  recent: array(i32x4, 1 << RECENT_BITS),
});

function hashOf(bits: I32x4): I32 {
  const parts = bits.mul(I32x4.of([0x2c1b3c6d, 0x297a2d39, 0x68e31da5, 0]));
  return parts.lane(0).add(parts.lane(1)).add(parts.lane(2));
}

/**
 * The table has open addressing. An entry is an item plus one in the bits of `itemMask`, and more of its hash in the
 * others, so that a collision seldom has to fetch a vector.
 */
const share = batched(
  'shareVertices',
  ['repeated', 'numbers', 'state', 'table', 'shift', 'itemMask', 'mostProbes'],
  ({ from, to, repeated, numbers, state, table, shift, itemMask, mostProbes }) => {
    const { count, touched, links, misses, recent } = Welding.at(state);
    // Adding zero makes the two zeros one.
    const bitsAt = (item: I32): I32x4 => vectorAt(repeated, item).load(F32x4).add(0).as(I32x4);

    /** Links each item to an earlier one that is equal, or else to itself. Returns how many have none. */
    const findRecent = (start: I32, end: I32): I32 => {
      const missed = variable(0);
      forRange(start, end, 1, (item) => {
        const bits = vectorAt(repeated, item).load(I32x4);
        const entry = recent.at(hashOf(bits).shrUnsigned(32 - RECENT_BITS));
        const [known, link] = [entry.get(), links.at(item.sub(start))];
        link.place.storeLane(known, 3);
        when(
          known
            .xor(bits)
            .and(I32x4.of([-1, -1, -1, 0]))
            .as(Mask)
            .any(),
          () => {
            entry.set(bits.withLane(3, item));
            link.set(item);
            misses.at(missed.get()).item.set(item);
            missed.update((old) => old.add(1));
          },
        );
      });
      return missed.get();
    };

    const hashMisses = (missed: I32): void => {
      forRange(0, missed, 1, (miss) => {
        const bits = bitsAt(misses.at(miss).item.get());
        const hash = hashOf(bits.xor(bits.shrUnsigned(15)));
        misses.at(miss).hash.set(hash.xor(hash.shrUnsigned(15)).mul(0x61c88647));
      });
      const read = variable(0);
      forRange(0, missed, 1, (miss) =>
        read.update((old) => old.xor(word(table, misses.at(miss).hash.get().shrUnsigned(shift)))),
      );
      touched.set(read.get());
    };

    const findInTable = (miss: I32): void => {
      const [item, hash] = [misses.at(miss).item.get(), misses.at(miss).hash.get()];
      const [tag, probes] = [hash.mul(itemMask.add(1)), variable(0)];
      loop((leave) => {
        const slot = wordAt(table, hash.shrUnsigned(shift).add(probes.get()).and(I32.of(-1).shrUnsigned(shift)));
        const entry = slot.load(I32);
        when(entry.not().or(probes.get().eq(mostProbes)), () => {
          slot.store(tag.add(item).add(1));
          wordAt(numbers, item).store(count.get());
          count.set(count.get().add(1));
          leave();
        });
        const other = entry.xor(tag).sub(1);
        when(other.below(itemMask), () => {
          wordAt(numbers, item).store(word(numbers, other));
          leave(bitsAt(other).eq(bitsAt(item)).bits().and(7).eq(7));
        });
        probes.update((old) => old.add(1));
      });
    };

    forRange(from, to, RUN, (start) => {
      const end = start.add(RUN).min(to);
      const missed = findRecent(start, end);
      hashMisses(missed);
      forRange(0, missed, 1, findInTable);
      forRange(start, end, 1, (item) => wordAt(numbers, item).store(word(numbers, links.at(item.sub(start)).get())));
    });
  },
);

/**
 * Gives vectors that are exactly equal one number, in the order of their first appearance. If there are many more than
 * `expected`, some may be numbered twice, which keeps the search short.
 */
export function shareVectors(
  repeated: Block,
  expected: number,
  scratch: ResourceScope,
): { numbers: Block; count: number } {
  const total = repeated.size / 12;
  const numbers = scratch.own(Block.allocate(total * 4));
  const shift = Math.clz32((expected * 2) | 1023);
  const [state, table] = [Welding.size, ((-1 >>> shift) + 1) * 4].map((size) => scratch.own(Block.zeroed(size)));
  const [itemMask, mostProbes] = [-1 >>> Math.clz32(total | 1), expected < total ? 16 : 256];
  // Zeros hash to the first entry, which so must not start as zeros. All ones hash to another.
  state.view(Int32Array).fill(-1, Welding.offsets.recent / 4, Welding.offsets.recent / 4 + 3);
  share(total, { repeated, numbers, state, table, shift, itemMask, mostProbes });
  const [count] = state.view(Uint32Array);
  for (const block of [state, table]) block.release();
  return { numbers, count };
}

/** Writes each item's vector to the place that its number names. */
export const mergeVectors = batched(
  'mergeVectors',
  ['repeated', 'numbers', 'target'],
  ({ from, to, repeated, numbers, target }) => {
    forRange(from, to, 1, (item) => {
      const [source, place] = [vectorAt(repeated, item), vectorAt(target, word(numbers, item))];
      // A whole vector would reach into the next place.
      place.plus(4).store(source.plus(4).load(F64));
      place.store(source.load(I32));
    });
  },
);

/** The way back: writes the vector that each item's number names. */
export const repeatVectors = batched(
  'repeatVectors',
  ['vectors', 'numbers', 'target'],
  ({ from, to, vectors, numbers, target }) => {
    forRange(from, to, 1, (item) => vectorAt(target, item).store(vectorAt(vectors, word(numbers, item)).load(F32x4)));
  },
);
