/**
 * Welds the triangle corners whose normals the first pass left open, by snapping them to a fine grid. A "place" is one
 * welded position, and an "item" is a corner's index in the list of open corners.
 */
import { F32x4, forRange, I32, pointer, variable, vectorAt } from '../../../kernel/index.js';
import { bitsOf } from '../../../math/float-bits.js';
import { Block, type ResourceScope } from '../../../runtime/block.js';
import { batched, floatOf, positionOf, word, wordAt } from './batches.js';
import { shareVectors } from './share-vertices.js';

/** The grid has this many steps across the open corners' bounds. It closes seams that an exporter's rounding opened. */
const GRID_STEPS = 1 << 21;

/** Corners that name `count` vertices. */
export interface Indexed {
  readonly positions: Block;
  /** 1 if there is a position for each corner, and 0 if for each vertex. */
  readonly perCorner: number;
  readonly corners: Block;
  readonly count: number;
}

export interface Places {
  readonly placeCount: number;
  /** For each vertex, its place plus one, or 0 if it is settled. */
  readonly placeOf: Block;
  /** A chain of each place's items, each stored plus one. */
  readonly firstItems: Block;
  readonly nextItems: Block;
  readonly mostItems: number;
  /** The bits of a power of two that brings the corners' reach near to 1. */
  readonly scale: number;
}

const gatherOpen = batched(
  'gatherOpen',
  ['positions', 'corners', 'perCorner', 'open', 'points', 'box'],
  ({ from, to, open, points, box, ...mesh }) => {
    const [min, max] = [0, 16].map((offset) => variable(pointer(box).plus(offset).load(F32x4)));
    forRange(from, to, 1, (item) => {
      const point = positionOf(mesh, word(open, item)).load(F32x4);
      vectorAt(points, item).store(point);
      // Infinite values become NaN, which `min` and `max` pass over.
      const finite = point.add(point.sub(point));
      min.update((old) => finite.min(old));
      max.update((old) => finite.max(old));
    });
    pointer(box).store(min.get());
    pointer(box).plus(16).store(max.get());
  },
);

/** Items are fours of numbers. */
const snapToGrid = batched('snapToGrid', ['points', 'scale'], ({ from, to, points, scale }) => {
  forRange(from, to, 1, (item) => {
    const four = pointer(points).plus(item.shl(4));
    four.store(four.load(F32x4).mul(floatOf(scale)).mul(GRID_STEPS).round().max(-Infinity));
  });
});

/** Each item's place is overwritten with its link. `sizes` counts each place's items, after the largest such count. */
const chainItems = batched(
  'chainItems',
  ['corners', 'open', 'placeOf', 'firstItems', 'nextItems', 'sizes'],
  ({ from, to, corners, open, placeOf, firstItems, nextItems, sizes }) => {
    forRange(from, to, 1, (item) => {
      const place = word(nextItems, item);
      wordAt(placeOf, word(corners, word(open, item))).store(place.add(1));
      wordAt(nextItems, item).store(word(firstItems, place));
      wordAt(firstItems, place).store(item.add(1));
      const size = word(sizes, place.add(1)).add(1);
      wordAt(sizes, place.add(1)).store(size);
      pointer(sizes).store(pointer(sizes).load(I32).max(size));
    });
  },
);

export function placesOf(mesh: Indexed, open: Block, scratch: ResourceScope): Places {
  const items = open.size / 4;
  const points = scratch.own(Block.allocate(items * 12));
  const box = scratch.own(Block.from(new Float32Array(8).fill(Infinity).fill(-Infinity, 4)));
  gatherOpen(items, { ...mesh, open, points, box });
  const ends = box.view(Float32Array);
  const reach = Math.max(1e-30, ...[0, 1, 2].map((axis) => Math.min(1e37, ends[axis + 4] - ends[axis])));
  const scale = (253 - (bitsOf(reach) >> 23)) << 23;
  snapToGrid(Math.ceil((items * 3) / 4), { points, scale });
  const { numbers: nextItems, count: placeCount } = shareVectors(points, items, scratch);
  points.release();
  const [placeOf, firstItems, sizes] = [mesh.count, placeCount, placeCount + 1].map((words) =>
    scratch.own(Block.zeroed(words * 4)),
  );
  chainItems(items, { ...mesh, open, placeOf, firstItems, nextItems, sizes });
  return { placeCount, placeOf, firstItems, nextItems, mostItems: sizes.view(Uint32Array)[0], scale };
}
