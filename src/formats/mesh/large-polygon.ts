/**
 * Earcut takes quadratic time on a large polygon that is concave or has holes. This sweeps across one from left to right
 * in n log n, after de Berg et al., "Computational Geometry", chapter 3. Every other gap between its edges is inside.
 */
import type { Budget } from '../../budget.js';
import { checkLimit } from '../../limits.js';
import { LOWER, type Region, RegionCutter, regionFrom, turn, UPPER } from './monotone.js';
import { type Entry, SkipList } from './skip-list.js';

/** From left to right. Corners in the same place have one number. */
interface Edge {
  readonly from: number;
  readonly to: number;
}

/** An edge that the sweep line crosses, and what is above it. */
interface Crossing {
  edge: Edge;
  region: Region | undefined;
}

class Sweep {
  readonly cutter: RegionCutter;
  private readonly line = new SkipList<Crossing>({ edge: { from: -1, to: -1 }, region: undefined });
  private readonly entries = new Map<Edge, Entry<Crossing>>();
  private tangles = 0;

  constructor(
    private readonly flat: readonly number[],
    private readonly budget: Budget,
  ) {
    this.cutter = new RegionCutter(flat);
  }

  pass(corner: number, edges: readonly Edge[]): void {
    const { flat, line, cutter } = this;
    const ending = edges.filter(({ to }) => to === corner);
    const starting = edges.filter(({ to }) => to !== corner);
    const meets = (entry: Entry<Crossing> | undefined): entry is Entry<Crossing> =>
      entry !== undefined && entry !== line.head && this.sideOf(corner, entry.value) === 0;
    let below =
      ending.length > 0 ? this.gather(corner, ending) : line.findLast((crossing) => this.sideOf(corner, crossing) > 0);
    for (let entry = below; meets(entry); entry = below) below = entry.before[0];

    let [lower, upper] = [below.value.region, undefined as Region | undefined];
    if (lower && !meets(below.after[0])) [lower, upper] = cutter.split(lower);
    for (let entry = below.after[0]; meets(entry); entry = below.after[0]) {
      const { edge, region } = entry.value;
      if (upper) cutter.close(upper, corner);
      upper = region;
      line.remove(entry);
      this.entries.delete(edge);
      // An edge that runs through the corner starts again from it.
      if (edge.to !== corner) starting.push(edge);
    }
    // A hole may touch an edge anywhere, but edges that lie on each other by the thousand would take quadratic time.
    this.tangle(Math.max(0, starting.length + ending.length - edges.length - 2));
    starting.sort((a, b) => turn(flat, corner, b.to, a.to));
    lower &&= cutter.extend(lower, corner, UPPER);
    upper &&= cutter.extend(upper, corner, LOWER);
    below.value.region = lower && upper && starting.length === 0 ? [...lower, ...upper] : lower;
    starting.forEach((edge, at) => {
      const region = at === starting.length - 1 ? upper : below.value.region ? undefined : regionFrom(corner);
      below = line.insertAfter(below, { edge, region });
      this.entries.set(edge, below);
    });
  }

  /** Positive if a corner is above an edge, and zero if it is on it. */
  private sideOf(corner: number, { edge: { from, to } }: Crossing): number {
    return to === corner ? 0 : turn(this.flat, from, to, corner);
  }

  private tangle(count: number): void {
    this.tangles += count;
    checkLimit('polygonCrossings', this.tangles, 'the number of times that a polygon crosses itself');
    this.budget.spend('polygon crossings', count);
  }

  /** The lowest of the edges that end at a corner. They are neighbours, or are made so if others have crossed them. */
  private gather(corner: number, ending: readonly Edge[]): Entry<Crossing> {
    let first = this.entries.get(ending[0]) as Entry<Crossing>;
    const step = (entry: Entry<Crossing> | undefined, way: number) => (way ? entry?.after : entry?.before)?.[0];
    for (const [way, passed] of [-1, 1].entries()) {
      for (let next = step(first, way); next && next !== this.line.head; next = step(first, way)) {
        if (!(this.sideOf(corner, next.value) * passed > 0)) break;
        first = this.swap(first, next);
      }
    }
    const [ends, probes]: (Entry<Crossing> | undefined)[][] = [
      [first, first],
      [first, first],
    ];
    for (let found = 1, way = 0; found < ending.length; way ^= 1) {
      probes[way] = step(probes[way], way);
      let at = probes[way];
      if (at?.value.edge.to !== corner) continue;
      found++;
      ends[way] = step(ends[way], way);
      while (at !== ends[way]) at = this.swap(at, step(at, way ^ 1) as Entry<Crossing>);
    }
    return ends[0] as Entry<Crossing>;
  }

  private swap(one: Entry<Crossing>, other: Entry<Crossing>): Entry<Crossing> {
    this.tangle(1);
    [one.value.edge, other.value.edge] = [other.value.edge, one.value.edge];
    for (const entry of [one, other]) this.entries.set(entry.value.edge, entry);
    return other;
  }
}

/** Triangles in any winding, none of them empty. `holes` has the corners at which they start. */
export function cutLargePolygon(flat: readonly number[], budget: Budget, holes: readonly number[] = []): number[] {
  const size = flat.length / 2;
  const compare = (a: number, b: number): number => flat[a * 2] - flat[b * 2] || flat[a * 2 + 1] - flat[b * 2 + 1];
  const order = Array.from({ length: size }, (_, corner) => corner).sort(compare);
  const same = new Uint32Array(size);
  order.forEach((corner, at) => {
    same[corner] = at > 0 && compare(order[at - 1], corner) === 0 ? same[order[at - 1]] : corner;
  });
  const edgesAt = order.map((): Edge[] => []);
  [0, ...holes].forEach((start, ring) => {
    const end = holes[ring] ?? size;
    for (let corner = start; corner < end; corner++) {
      const [a, b] = [same[corner], same[corner + 1 < end ? corner + 1 : start]];
      if (a === b) continue;
      const edge = compare(a, b) < 0 ? { from: a, to: b } : { from: b, to: a };
      edgesAt[a].push(edge);
      edgesAt[b].push(edge);
    }
  });
  const sweep = new Sweep(flat, budget);
  for (const corner of order) if (edgesAt[corner].length > 0) sweep.pass(corner, edgesAt[corner]);
  return sweep.cutter.triangles;
}
