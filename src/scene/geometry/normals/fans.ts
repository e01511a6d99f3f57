/** Groups the faces around each welded position into smooth fans, by union-find, and gives each fan a normal. */
import {
  array,
  choose,
  F32x4,
  f32x4,
  forRange,
  I32,
  I32x4,
  i32,
  loop,
  packedCross,
  packedDot,
  packedNormalize,
  pointer,
  struct,
  variable,
  vectorAt,
  when,
} from '../../../kernel/index.js';
import { sinCos } from '../../../math/elementary.js';
import { bitsOf } from '../../../math/float-bits.js';
import { Block, type ResourceScope } from '../../../runtime/block.js';
import { batched, floatOf, positionOf, push, word, wordAt } from './batches.js';
import { cornerWeight } from './gentle-normals.js';
import { type Indexed, placesOf } from './places.js';

/** The smoothing group of faces that are smooth with no other. */
export const FLAT = 0;
/** The smoothing group of faces that the crease angle decides on. Those of any other group are always smooth. */
export const BY_ANGLE = 0xffffffff;
/** Enough for a sheet that is stored once for each side, and keeps an edge with thousands of faces linear. */
const MOST_COMPARED = 4;
/** Whatever the angle or the group, a face and its own back are not one surface. */
const LEAST_COSINE = -0.99;

/** One corner at the place that is being worked on. Member `m` has the edges `2m` and `2m + 1`. */
const Member = struct({
  /** Its face's unit normal, and its weight. */
  face: f32x4,
  /** For the root of a fan, the weighted sum of its normals. */
  sum: f32x4,
  item: i32,
  group: i32,
  /** A union-find forest: twice the parent, plus one if the two are wound differently. */
  link: i32,
  /** For each edge: where it leads, and the edge before it that led there, plus one. */
  ends: array(i32, 2),
  earlier: array(i32, 2),
  /** For each side of a root's fan, the last copy of a vertex that it got, counted from 1. */
  copies: array(i32, 2),
});

/** Without squaring numbers that are too small or too large for it. */
function directionOf(vector: F32x4): F32x4 {
  const size = vector.abs();
  return packedNormalize(vector.div(size.broadcast(0).max(size.broadcast(1)).max(size.broadcast(2))));
}

const isDirection = (vector: F32x4): I32 => packedDot(vector, vector).lane(0).gt(0.5);
const turnedBy = (bit: I32, vector: F32x4): F32x4 => vector.as(I32x4).xor(bit.shl(31)).as(F32x4);

/** The link from a member straight to its root. It halves the path on the way. */
function rootOf(members: I32, member: I32): I32 {
  const [at, opposed] = [variable(member), variable(0)];
  loop((leave) => {
    const { link } = Member.at(members, at.get());
    const old = link.get();
    leave(old.shr(1).eq(at.get()));
    const halved = Member.at(members, old.shr(1)).link.get().xor(old.and(1));
    link.set(halved);
    opposed.update((bit) => bit.xor(halved.and(1)));
    at.set(halved.shr(1));
  });
  return at.get().shl(1).add(opposed.get());
}

/** Joins a member's fan to those of the earlier members whose faces meet it smoothly along `edge`. */
function joinAlong(members: I32, edge: I32, lastEdgeTo: I32, smoothCosine: F32x4): void {
  const member = Member.at(members, edge.shr(1));
  const last = wordAt(lastEdgeTo, member.ends.at(edge.and(1)).get());
  const [next, compared] = [variable(last.load(I32)), variable(0)];
  member.earlier.at(edge.and(1)).set(next.get());
  last.store(edge.add(1));
  const least = member.group
    .get()
    .eq(BY_ANGLE | 0)
    .select(smoothCosine, F32x4.of(LEAST_COSINE));
  loop((leave) => {
    leave(next.get().not().or(compared.get().eq(MOST_COMPARED)));
    const otherEdge = next.get().sub(1);
    const other = Member.at(members, otherEdge.shr(1));
    // Neighbours that are wound alike run along their edge in opposite directions.
    const opposed = edge.xor(otherEdge).and(1).not();
    const isSmooth = turnedBy(opposed, packedDot(member.face.get(), other.face.get())).ge(least).any();
    when(isSmooth.and(member.group.get().eq(other.group.get())), () => {
      const [mine, theirs] = [edge, otherEdge].map((each) => rootOf(members, each.shr(1)));
      when(mine.shr(1).ne(theirs.shr(1)), () =>
        Member.at(members, mine.shr(1)).link.set(theirs.xor(mine.and(1)).xor(opposed)),
      );
    });
    next.set(other.earlier.at(otherEdge.and(1)).get());
    compared.update((count) => count.add(1));
  });
}

/** Items are places. `lastEdgeTo` is for each place and then each settled vertex, and `fanOf` for each vertex. */
const findFans = batched(
  'findFans',
  [
    ...(['positions', 'corners', 'perCorner', 'count', 'open', 'smoothing', 'cosine'] as const),
    ...(['placeCount', 'placeOf', 'firstItems', 'nextItems', 'scale'] as const),
    ...(['members', 'lastEdgeTo', 'fanOf', 'results', 'copies'] as const),
  ],
  (all) => {
    const { corners, open, smoothing, members, lastEdgeTo, fanOf, copies } = all;

    const addMember = (number: I32, item: I32): void => {
      const [member, corner] = [Member.at(members, number), word(open, item)];
      const triangle = corner.divUnsigned(3);
      const first = triangle.mul(3);
      const after = (at: I32): I32 => at.eq(first.add(2)).select(first, at.add(1));
      const around = [corner, after(corner), after(after(corner))];
      const vertices = around.map((at) => word(corners, at));
      const [a, b, c] = around.map((at) => positionOf(all, at).load(F32x4));
      const [u, v] = [b, c].map((end) => end.sub(a).mul(floatOf(all.scale)));
      const across = packedCross(u, v);
      const normal = directionOf(across);
      const [area, hasArea] = [packedDot(across, normal), isDirection(normal)];
      const weight = area.mul(cornerWeight(area, packedDot(u, v)));
      const group = choose(
        smoothing,
        () => word(smoothing, triangle),
        () => I32.of(BY_ANGLE | 0),
      );
      member.face.set(hasArea.select(normal.shuffle([0, 1, 2, 7], weight), F32x4.of(0)));
      member.sum.set(F32x4.of(0));
      member.item.set(item);
      member.group.set(group);
      member.link.set(number.shl(1));
      for (const side of [0, 1]) {
        const place = word(all.placeOf, vertices[side + 1]);
        member.ends.at(side).set(place.select(place.sub(1), all.placeCount.add(vertices[side + 1])));
        member.copies.at(side).set(0);
      }
      when(hasArea.and(group.ne(FLAT)), () =>
        forRange(0, 2, 1, (side) => joinAlong(members, number.shl(1).add(side), lastEdgeTo, floatOf(all.cosine))),
      );
    };

    const addToFan = (number: I32): void => {
      const [member, link] = [Member.at(members, number), rootOf(members, number)];
      const [face, { sum }] = [member.face.get(), Member.at(members, link.shr(1))];
      member.link.set(link);
      sum.set(sum.get().add(turnedBy(link, face.mul(face.broadcast(3)))));
      for (const side of [0, 1]) wordAt(lastEdgeTo, member.ends.at(side).get()).store(I32.of(0));
    };

    // A vertex stays with the first fan that has it, and is copied for the others.
    const writeResult = (number: I32): void => {
      const member = Member.at(members, number);
      const [link, item] = [member.link.get(), member.item.get()];
      const root = Member.at(members, link.shr(1));
      const [vertex, fan] = [word(corners, word(open, item)), root.item.get().shl(1).add(link.and(1)).add(1)];
      const [used, copy] = [variable(vertex), root.copies.at(link.and(1))];
      when(word(fanOf, vertex).not(), () => wordAt(fanOf, vertex).store(fan));
      when(word(fanOf, vertex).ne(fan), () => {
        when(copy.get().not().or(word(copies, copy.get()).ne(vertex)), () => copy.set(push(copies, vertex)));
        used.set(all.count.add(copy.get()).sub(1));
      });
      const mean = directionOf(root.sum.get());
      const normal = turnedBy(link, isDirection(mean).select(mean, root.face.get()));
      pointer(all.results).plus(item.shl(4)).store(normal.as(I32x4).withLane(3, used.get()));
    };

    forRange(all.from, all.to, 1, (place) => {
      const [size, next] = [variable(0), variable(word(all.firstItems, place))];
      loop((leave) => {
        leave(next.get().not());
        const item = next.get().sub(1);
        addMember(size.get(), item);
        size.update((old) => old.add(1));
        next.set(word(all.nextItems, item));
      });
      forRange(0, size.get(), 1, addToFan);
      forRange(0, size.get(), 1, writeResult);
    });
  },
);

/**
 * Fills `results` for each `open` corner, which must include all those of the same vertices: its normal, and then the vertex
 * or copy that has that normal. Returns the vertex that each copy stands for.
 */
export function fanNormals(
  mesh: Indexed,
  open: Block,
  angle: number,
  smoothing: Block | undefined,
  results: Block,
  scratch: ResourceScope,
): Uint32Array {
  const places = placesOf(mesh, open, scratch);
  const [members, copies] = [places.mostItems * Member.size, open.size + 4].map((size) =>
    scratch.own(Block.allocate(size)),
  );
  const [lastEdgeTo, fanOf] = [places.placeCount + mesh.count, mesh.count].map((words) =>
    scratch.own(Block.zeroed(words * 4)),
  );
  const cosine = bitsOf(Math.max(sinCos(angle)[1], LEAST_COSINE));
  const list = copies.view(Uint32Array).fill(0, 0, 1);
  findFans(places.placeCount, {
    ...mesh,
    ...places,
    open,
    smoothing,
    cosine,
    members,
    lastEdgeTo,
    fanOf,
    results,
    copies,
  });
  return list.slice(1, list[0] + 1);
}

/** Gives each result's normal to its vertex, and that vertex to its corner in `indices`. */
export const applyFans = batched(
  'applyFans',
  ['results', 'open', 'normals', 'indices'],
  ({ from, to, results, open, normals, indices }) => {
    forRange(from, to, 1, (item) => {
      const [result, corner] = [pointer(results).plus(item.shl(4)).load(I32x4), word(open, item)];
      wordAt(indices, corner).store(result.lane(3));
      const target = vectorAt(normals, result.lane(3));
      for (const axis of [0, 1, 2]) target.plus(axis * 4).storeLane(result, axis);
    });
  },
);
