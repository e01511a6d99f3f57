/** Orders the children of a node that a ray meets: it goes on to the nearest, and the others wait on the stack. */
import {
  type Four,
  type I32,
  I32x4,
  type IntsField,
  type Jump,
  LANES,
  type Mask,
  pointer,
  type Variable,
  when,
} from '../../kernel/index.js';

/** An entry of the stack is a reference, and then the bits of its distance. */
export const ENTRY_BYTES = 8;

/** Where a ray is in the BVH, and where it has yet to go. */
export interface Path {
  readonly reference: Variable<I32>;
  /** The address of the stack's first free entry. */
  readonly top: Variable<I32>;
  push(reference: I32, distance: I32): void;
}

const LOW_BYTES = LANES.flatMap(() => [0, 4, 8, 12]);
const PAIRS = LANES.flatMap((a) => LANES.filter((b) => b > a).map((b) => [a, b]));

const byteFlags = (...lanes: number[]): number => lanes.reduce((flags, lane) => flags | (1 << (8 * lane)), 0);
const withoutLowest = (bits: I32): I32 => bits.and(bits.sub(1));

/** Runs the case that `value` equals, which must be one of them. */
function whichever(value: I32, [[label, body], ...rest]: [number, () => void][]): void {
  if (rest.length === 0) body();
  else when(value.eq(label), body, () => whichever(value, rest));
}

/** A step of a sorting network: each lane meets its partner, and picks the greater (0 to 3) or the lesser (4 to 7). */
function exchange(keys: I32x4, partners: Four<number>, picks: Four<number>): I32x4 {
  const other = keys.shuffle(partners);
  return keys.max(other).shuffle(picks, keys.min(other));
}

/** Pushes the `waiting` farthest children, and goes on to the next. The key of a child that was missed is -1. */
function visitSorted({ reference, top }: Path, children: IntsField, keys: I32x4, waiting: I32): void {
  const inPairs = exchange(keys, [1, 0, 3, 2], [0, 4, 2, 6]);
  const sorted = exchange(exchange(inPairs, [2, 3, 0, 1], [0, 1, 4, 5]), [0, 2, 1, 3], [0, 1, 5, 3]);
  const references = children.get().pickBytes(sorted.and(3).mul(0x04040404).add(0x03020100));
  const entries = pointer(top.get());
  entries.plus(2 * ENTRY_BYTES).store(references.shuffle([2, 6, 3, 7], sorted));
  entries.store(references.shuffle([0, 4, 1, 5], sorted));
  top.update((old) => old.add(waiting.mul(ENTRY_BYTES)));
  // Reading the nearest back from the stack would wait for the sort.
  const missesLast = keys.and(0x7fffffff);
  const pairs = missesLast.min(missesLast.shuffle([1, 0, 3, 2]));
  const nearest = pairs.min(pairs.shuffle([2, 3, 0, 1])).lane(0);
  reference.set(children.at(nearest.and(3)).get());
}

/**
 * `distances` are the bits of floats that are not negative. One or two children are named by branches, in place of an
 * index, so that the processor can guess the next node and fetch it while these boxes are still being tested.
 */
export function visitNearestFirst(path: Path, children: IntsField, isMet: Mask, distances: I32x4, miss: Jump): void {
  // A byte for each child, which Arm makes much sooner than `bits`.
  const met = isMet
    .as(I32x4)
    .pickBytes(LOW_BYTES)
    .lane(0)
    .and(byteFlags(...LANES));
  miss(met.not());
  // A key is a distance with the child's number in its last two bits.
  const [keys, others] = [distances.and(~3).or(I32x4.of(LANES)), withoutLowest(met)];
  const visit = (near: number, far?: number) => (): void => {
    if (far !== undefined) path.push(children.at(far).get(), keys.lane(far));
    path.reference.set(children.at(near).get());
  };
  const visitPair = (a: number, b: number) => (): void => when(keys.lane(a).lt(keys.lane(b)), visit(a, b), visit(b, a));
  const one = (): void =>
    whichever(
      met,
      LANES.map((lane) => [byteFlags(lane), visit(lane)]),
    );
  const two = (): void =>
    whichever(
      met,
      PAIRS.map(([a, b]) => [byteFlags(a, b), visitPair(a, b)]),
    );
  const more = (): void => {
    const waiting = others.mul(byteFlags(...LANES)).shrUnsigned(24);
    visitSorted(path, children, isMet.select(keys, I32x4.of(-1)), waiting);
  };
  when(others.not(), one, () => when(withoutLowest(others).not(), two, more));
}
