/** The first pass: area-weighted normals, which are final for each vertex that has no crease or boundary beside it. */
import {
  F32x4,
  forRange,
  four,
  gatherVec4,
  type I32,
  I32x4,
  LANES,
  type Pointer,
  packedDot,
  pointer,
  transpose,
  vectorAt,
  when,
} from '../../../kernel/index.js';
import { batched, floatOf, positionOf, push, word, wordAt } from './batches.js';

/** Each vertex has two tallies: the `weighted` sum of its faces' normals with a check of its edges, and the `plain` sum with the count. */
export const TALLY_BYTES = 16;
/** The square of the least height of a triangle, over its distance from the origin, that 32-bit floats can tell. */
const LEAST_HEIGHT = 1 / (1 << 30);

/**
 * A face counts by its area times this. Area keeps a large flat face flat beside a small fillet, and angle undoes the way a
 * quad was cut in two. This stand-in for the angle needs no arc tangent, and still adds up exactly over a right angle.
 */
export const cornerWeight = (area: F32x4, edgeDot: F32x4): F32x4 => edgeDot.div(edgeDot.abs().add(area)).oneMinus();

const tallyOf = (tallies: I32, vertex: I32): Pointer => pointer(tallies).plus(vertex.mul(TALLY_BYTES));
const addTo = (tally: Pointer, value: F32x4): void => tally.store(tally.load(F32x4).add(value));

/** Adds four triangles at a time to the tallies of their vertices. Items are corners. */
export const tallyFaces = batched(
  'tallyFaces',
  ['weighted', 'plain', 'corners', 'positions', 'perCorner'],
  ({ from, to, corners, positions, perCorner, ...tallies }) => {
    forRange(from, to, 12, (first) => {
      // Lanes past the end repeat the last triangle, and add nothing.
      const isInside = I32x4.of([0, 3, 6, 9]).lt(to.sub(first));
      const starts = four((lane) => first.add(lane * 3).min(to.sub(3)));
      const vertices = [0, 1, 2].map((corner) => starts.map((start) => word(corners.add(corner * 4), start)));
      const numbers = transpose(four((lane) => wordAt(corners, starts[lane]).load(I32x4)));
      const [a, b, c] = [0, 1, 2].map(
        (corner) =>
          gatherVec4(starts.map((start) => positionOf({ corners, positions, perCorner }, start.add(corner)))).xyz,
      );
      const [u, v] = [b.sub(a), c.sub(a)];
      const normal = u.cross(v);
      const [squared, uu, vv, uv] = [normal.dot(normal), u.dot(u), v.dot(v), u.dot(v)];
      const isClear = squared.gt(a.dot(a).mul(uu.add(vv)).mul(LEAST_HEIGHT).max(1e-30));
      const area = squared.sqrt();
      const byTriangle = (parts: readonly F32x4[]): readonly F32x4[] =>
        transpose(four((part) => isInside.keep(parts[part])));
      // A face that cannot be told adds to the count alone, which leaves its vertices unsettled.
      const plain = byTriangle([...normal.mul(area.reciprocal()).parts.map((part) => isClear.keep(part)), F32x4.of(1)]);
      [uv, uu.sub(uv), vv.sub(uv)].forEach((edgeDot, corner) => {
        // In a closed fan that is wound one way, each neighbour is once the next and once the last.
        const neighbours = numbers[(corner + 1) % 3].sub(numbers[(corner + 2) % 3]).toFloat();
        const weighted = byTriangle([...normal.mul(cornerWeight(area, edgeDot)).parts, neighbours]);
        for (const lane of LANES) {
          addTo(tallyOf(tallies.weighted, vertices[corner][lane]), weighted[lane]);
          addTo(tallyOf(tallies.plain, vertices[corner][lane]), plain[lane]);
        }
      });
    });
  },
);

/**
 * Writes unit normals over the start of the weighted tallies, and flags each vertex that is not settled. `shortfall` is the least
 * by which two unit normals a crease apart make the length of their sum fall short of the count.
 */
export const settleNormals = batched(
  'settleNormals',
  ['weighted', 'plain', 'flags', 'shortfall'],
  ({ from, to, flags, shortfall, ...tallies }) => {
    const least = floatOf(shortfall);
    forRange(from, to, 1, (vertex) => {
      const [weighted, plain] = [tallies.weighted, tallies.plain].map((list) => tallyOf(list, vertex).load(F32x4));
      const squared = packedDot(weighted, weighted);
      const isClosed = weighted.broadcast(3).eq(0);
      const isGentle = packedDot(plain, plain).gt(plain.broadcast(3).sub(least).square());
      const isSettled = isClosed.and(isGentle).and(squared.gt(0)).and(squared.lt(Infinity));
      vectorAt(tallies.weighted, vertex).store(isSettled.keep(weighted.div(squared.sqrt())));
      pointer(flags).plus(vertex).storeByte(isSettled.all().not());
    });
  },
);

/** Lists the corners whose vertex is flagged. The list's first word counts them. */
export const selectCorners = batched(
  'selectCorners',
  ['corners', 'flags', 'list'],
  ({ from, to, corners, flags, list }) => {
    forRange(from, to, 1, (corner) =>
      when(pointer(flags).plus(word(corners, corner)).loadByte(), () => push(list, corner)),
    );
  },
);
