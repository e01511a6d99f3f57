/** Gives each tile the list of its footprints, front to back: a counting sort into tiles, then a radix sort of each. */
import { forRange, I32, I32x4, LANES, type Pointer, pointer, type ViewOf, variable, when } from '../../kernel/index.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { Entry, Footprint, RADIX, SplatFrame, TILE_PIXELS, TILE_SHIFT, Workspace } from './records.js';

export const PARAMETERS = { item: I32, thread: I32, address: I32 };

/** The first and the end of one side of a footprint's box. */
export function rangeOf(side: I32): [I32, I32] {
  return [side.and(0xffff), side.shrUnsigned(16)];
}

function tileRangeOf(side: I32): [I32, I32] {
  const [first, end] = rangeOf(side);
  return [first.shr(TILE_SHIFT), end.add(TILE_PIXELS - 1).shr(TILE_SHIFT)];
}

/** Adds one to a counter, and returns what it was. */
function advance(counter: Pointer): I32 {
  const value = counter.load(I32);
  counter.store(value.add(1));
  return value;
}

/** Advances a group's cursor in each tile that a footprint touches; with `writes`, after writing an entry there. */
export function binKernel(writes: boolean): Slot {
  return kernel('binSplats', writes, PARAMETERS, ({ item, address }) => {
    const frame = SplatFrame.at(address);
    const cursors = frame.cursors.target().plus(item.mul(frame.tileCount.get()).shl(2));
    const [firstRow, endRow, tilesAcross] = [frame.firstRow.get(), frame.endRow.get(), frame.tilesAcross.get()];
    const [first, footprints, entries] = [item.mul(frame.groupSize.get()), frame.footprints.get(), frame.entries.get()];
    forRange(first, first.add(frame.groupSize.get()).min(frame.footprintCount.get()), 1, (index) => {
      const footprint = Footprint.at(footprints, index);
      const [[left, right], [top, bottom]] = [footprint.columns, footprint.rows].map((side) => tileRangeOf(side.get()));
      forRange(top.max(firstRow), bottom.min(endRow), 1, (row) =>
        forRange(left, right, 1, (column) => {
          const place = advance(cursors.plus(row.mul(tilesAcross).add(column).shl(2)));
          if (!writes) return;
          const entry = Entry.at(entries, place);
          entry.key.set(footprint.key.get());
          entry.footprint.set(footprint.place.address);
        }),
      );
    });
  });
}

/** The places of the first entry of a tile in hand, and of the next tile's. */
export function listOf(frame: ViewOf<typeof SplatFrame>, tile: I32): [I32, I32] {
  const start = frame.starts.target().plus(tile.shl(2));
  return [start.load(I32), start.plus(4).load(I32)];
}

/** A byte at a time, from the lowest. It is stable, so ties go by the order of the scene and the file. */
export function sortKernel(): Slot {
  return kernel('sortSplats', null, PARAMETERS, ({ item, thread, address }) => {
    const frame = SplatFrame.at(address);
    const [first, end] = listOf(frame, item);
    when(end.sub(first).gt(1), () => {
      const { histograms } = Workspace.at(frame.workspaces.get(), thread);
      const lists = [frame.entries.get(), frame.spare.get()];
      const counterOf = (byte: number, value: I32): Pointer => histograms.at(value).place.plus(byte * RADIX * 4);
      const digitOf = (entry: Pointer, byte: number): Pointer => counterOf(byte, entry.plus(byte).loadByte());
      histograms.place.fill(0, 4 * RADIX * 4);
      forRange(first, end, 1, (index) => {
        for (const byte of LANES) advance(digitOf(Entry.at(lists[0], index).place, byte));
      });
      for (const byte of LANES) {
        const next = variable(first);
        forRange(0, RADIX, 1, (value) => {
          const count = counterOf(byte, value).load(I32);
          counterOf(byte, value).store(next.get());
          next.update((place) => place.add(count));
        });
        forRange(first, end, 1, (index) => {
          const from = Entry.at(lists[byte % 2], index).place;
          const to = pointer(lists[1 - (byte % 2)].add(advance(digitOf(from, byte)).mul(Entry.size)));
          const entry = from.loadPair(I32x4);
          for (const lane of [0, 1]) to.plus(lane * 4).storeLane(entry, lane);
        });
      }
    });
  });
}
