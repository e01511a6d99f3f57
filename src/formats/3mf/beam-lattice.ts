/** The beam lattice extension: cones between vertices, with caps, and balls. They become triangles. */
import { sinCos } from '../../math/elementary.js';
import { add, cross, length, perpendicular, scale, subtract, type Vector3 } from '../../math/vector.js';
import type { LoadContext } from '../load-context.js';
import { indexList, valueList } from '../number-list.js';
import type { XmlElement } from '../xml/xml.js';
import type { ModelPart } from './model-part.js';
import { type Triangles, vertexNumbers } from './triangles.js';

/** The more beams there are, the thinner each is in a picture, and the fewer sides it needs. */
const sidesFor = (beams: number): number => (beams < 100 ? 48 : beams < 2000 ? 24 : beams < 50_000 ? 12 : 6);

/** A circle about an axis, and the index of its property. */
type Ring = readonly [along: number, radius: number, property: number];

class Solids {
  readonly positions = valueList();
  readonly corners = indexList();
  readonly properties = { pid: valueList(), p1: valueList(), p2: valueList(), p3: valueList() };
  private readonly circle: [sin: number, cos: number][];

  constructor(
    private readonly sides: number,
    private readonly context: LoadContext,
  ) {
    this.circle = Array.from({ length: sides }, (_, side) => sinCos((360 * side) / sides));
  }

  /** The rings of half a sphere, from its pole to its equator at `along`. `direction` is 1 or -1. */
  dome(along: number, radius: number, direction: number, property: number): Ring[] {
    const steps = Math.ceil(this.sides / 4);
    return Array.from({ length: steps + 1 }, (_, step) => {
      const [sin, cos] = sinCos((90 * step) / steps);
      return [along + direction * radius * cos, radius * sin, property];
    });
  }

  /** Adds a surface of revolution, whose rings follow each other along the unit vector `axis`. */
  revolve(origin: Vector3, axis: Vector3, rings: readonly Ring[], pid: number): void {
    const { positions, corners, sides, properties } = this;
    this.context.budget.spend('corners', rings.length * sides * 6);
    const u = perpendicular(axis);
    const v = cross(axis, u);
    const first = positions.length / 3;
    for (const [along, radius] of rings) {
      const centre = add(origin, scale(axis, along));
      for (const [sin, cos] of this.circle)
        for (let at = 0; at < 3; at++) positions.push(centre[at] + radius * (u[at] * cos + v[at] * sin));
    }
    const columns = [properties.p1, properties.p2, properties.p3];
    const triangle = (...vertices: number[]): void => {
      properties.pid.push(pid);
      for (const [corner, vertex] of vertices.entries()) {
        corners.push(first + vertex);
        columns[corner].push(rings[Math.floor(vertex / sides)][2]);
      }
    };
    for (let ring = 0; ring < rings.length - 1; ring++) {
      for (let side = 0; side < sides; side++) {
        const [a, b] = [ring * sides + side, ring * sides + ((side + 1) % sides)];
        if (rings[ring][1] > 0) triangle(a, b, b + sides);
        if (rings[ring + 1][1] > 0) triangle(a, b + sides, a + sides);
      }
    }
  }
}

/** The first of the values that the file gives. */
const given = (...values: (number | string | undefined)[]): number =>
  values.map(Number).find((value) => !Number.isNaN(value)) ?? Number.NaN;

export function latticeOf(
  lattice: XmlElement,
  positions: Float64Array,
  part: ModelPart,
  context: LoadContext,
): Triangles {
  const setting = (name: string): string | undefined => lattice.attribute(name);
  if ((setting('clippingmode') ?? 'none') !== 'none') context.warn(lattice.describe('is drawn whole, and not clipped'));
  const [beamList, ballList] = [lattice.child('beams'), lattice.child('balls')];
  const [beams, balls] = [part.rowsOf(beamList), part.rowsOf(ballList)];
  const solids = new Solids(sidesFor(beams?.count ?? 0), context);
  const pointOf = (vertex: number): Vector3 => [
    positions[vertex * 3],
    positions[vertex * 3 + 1],
    positions[vertex * 3 + 2],
  ];
  // Of the spheres at one vertex, only the largest shows.
  const spheres = new Map<number, [radius: number, pid: number, property: number]>();
  const addSphere = (vertex: number, radius: number, pid: number, property: number): void => {
    if (radius > (spheres.get(vertex)?.[0] ?? 0)) spheres.set(vertex, [radius, pid, property]);
  };

  const centres = ballList && balls ? vertexNumbers(ballList, balls, positions) : new Uint32Array();
  for (const [ball, vertex] of centres.entries()) {
    const [radius, pid, index] = ['r', 'pid', 'p'].map((name) => balls?.numbers(name)?.[ball]);
    addSphere(
      vertex,
      given(radius, setting('ballradius')),
      given(pid, setting('pid')),
      given(index, setting('pindex')),
    );
  }
  const listed = new Set(centres);
  const ends = beamList && beams ? vertexNumbers(beamList, beams, positions) : new Uint32Array();
  for (let beam = 0; beam < ends.length / 2; beam++) {
    context.budget.spend('nodes');
    const [r1, r2, ownPid, p1, p2] = ['r1', 'r2', 'pid', 'p1', 'p2'].map((name) => beams?.numbers(name)?.[beam]);
    const [from, to] = [pointOf(ends[beam * 2]), pointOf(ends[beam * 2 + 1])];
    const [span, pid] = [length(subtract(to, from)), given(ownPid, setting('pid'))];
    if (!(span > 0) || span < given(setting('minlength'))) continue;
    const [start, end] = [0, 1].map((side): Ring[] => {
      const vertex = ends[beam * 2 + side];
      const radius = given(side ? r2 : r1, r1, setting('radius'));
      const property = given(side ? p2 : p1, p1, setting('pindex'));
      const cap = beams?.texts(`cap${side + 1}`)?.get(beam) ?? setting('cap') ?? 'sphere';
      if (setting('ballmode') === 'all' && !listed.has(vertex))
        addSphere(vertex, given(setting('ballradius')), pid, property);
      if (cap === 'sphere') addSphere(vertex, radius, pid, property);
      if (cap === 'hemisphere') return solids.dome(side * span, radius, side * 2 - 1, property);
      return (cap === 'sphere' ? [radius] : [0, radius]).map((size) => [side * span, size, property]);
    });
    solids.revolve(from, scale(subtract(to, from), 1 / span), [...start, ...end.reverse()], pid);
  }
  for (const [vertex, [radius, pid, property]] of spheres) {
    const [lower, upper] = [-1, 1].map((direction) => solids.dome(0, radius, direction, property));
    solids.revolve(pointOf(vertex), [0, 0, 1], [...lower, ...upper.reverse().slice(1)], pid);
  }
  const [pid, p1, p2, p3] = Object.values(solids.properties).map(({ values }) => values);
  return { positions: solids.positions.values, corners: solids.corners.values, pid, p1, p2, p3 };
}
