/**
 * Triangles that were painted with filaments in PrusaSlicer, Bambu Studio or Orca. Each has a tree of subdivisions, as
 * hexadecimal digits that are read from the end. A digit's low two bits count the sides that are halved. Its high two
 * bits give the corner to start from or, in a leaf, the filament; 3 means that the next digits add to it.
 */
import type { Budget } from '../../budget.js';
import { indexList, valueList } from '../number-list.js';
import { NOT_PRINTED, type Triangles } from './triangles.js';

/** Far finer than any brush. */
const DEEPEST = 64;

class Subdivision {
  readonly positions = valueList();
  readonly corners = indexList();
  readonly filaments: number[] = [];
  private readonly midpoints = new Map<number, number>();

  constructor(
    positions: Float64Array,
    private readonly budget: Budget,
  ) {
    this.positions.extend(positions.length);
    this.positions.room.set(positions);
  }

  add(a: number, b: number, c: number, filament: number): void {
    this.corners.push(a);
    this.corners.push(b);
    this.corners.push(c);
    this.filaments.push(filament);
  }

  /** Adds the leaves of a triangle's tree. If the digits run out, what remains is `unpainted`. */
  paint(triangle: readonly number[], digits: string, unpainted: number): void {
    let at = digits.length;
    const next = (): number => Number.parseInt(digits[--at], 16) || 0;
    const visit = (corners: readonly number[], depth: number): void => {
      const code = next();
      const [sides, high] = [code & 3, code >> 2];
      if (sides === 0 || depth > DEEPEST) {
        let filament = high;
        for (let more = high === 3 ? 15 : 0; more === 15; filament += more) more = next();
        this.add(corners[0], corners[1], corners[2], filament || unpainted);
        return;
      }
      this.budget.spend('painted triangles', sides + 1);
      for (const child of this.split(corners, sides, high).reverse()) visit(child, depth + 1);
    };
    visit(triangle, 0);
  }

  /** Splits the triangles beside a halved side as well, so that the surface has no cracks. */
  conformed(): Triangles {
    const [corners, filaments] = [this.corners.values.slice(), this.filaments.splice(0)];
    this.corners.length = 0;
    const visit = (a: number, b: number, c: number, filament: number, unchecked: number): void => {
      const middle = this.midpoints.get(sideKey(a, b));
      if (middle !== undefined) {
        this.budget.spend('painted triangles');
        visit(a, middle, c, filament, 3);
        visit(middle, b, c, filament, 3);
      } else if (unchecked > 1) visit(b, c, a, filament, unchecked - 1);
      else this.add(a, b, c, filament);
    };
    for (const [index, filament] of filaments.entries()) {
      const [a, b, c] = [corners[index * 3], corners[index * 3 + 1], corners[index * 3 + 2]];
      if (this.midpoints.size > 0) visit(a, b, c, filament, 3);
      else this.add(a, b, c, filament);
    }
    return { positions: this.positions.values, corners: this.corners.values, filaments: this.filaments };
  }

  private split(corners: readonly number[], sides: number, first: number): number[][] {
    const [a, b, c] = [0, 1, 2].map((step) => corners[(first + step) % 3]);
    if (sides === 1) {
      const bc = this.midpoint(b, c);
      return [
        [a, b, bc],
        [bc, c, a],
      ];
    }
    const [ab, ca] = [this.midpoint(a, b), this.midpoint(c, a)];
    if (sides === 2)
      return [
        [a, ab, ca],
        [ab, b, ca],
        [b, c, ca],
      ];
    const bc = this.midpoint(b, c);
    return [
      [a, ab, ca],
      [ab, b, bc],
      [bc, c, ca],
      [ab, bc, ca],
    ];
  }

  private midpoint(a: number, b: number): number {
    const { positions, midpoints } = this;
    const known = midpoints.get(sideKey(a, b));
    if (known !== undefined) return known;
    const start = positions.extend(3);
    const { room } = positions;
    for (let axis = 0; axis < 3; axis++) room[start + axis] = (room[a * 3 + axis] + room[b * 3 + axis]) / 2;
    midpoints.set(sideKey(a, b), start / 3);
    return start / 3;
  }
}

const sideKey = (a: number, b: number): number => Math.min(a, b) * 0x8000000 + Math.max(a, b);

/** The mesh with its painted triangles cut into those of one filament each. */
export function painted(mesh: Triangles, trees: ReadonlyMap<number, string>, budget: Budget): Triangles {
  const { corners, filaments } = mesh;
  const subdivision = new Subdivision(mesh.positions, budget);
  for (let index = 0; index < corners.length / 3; index++) {
    const [a, b, c] = [corners[index * 3], corners[index * 3 + 1], corners[index * 3 + 2]];
    const [digits, filament] = [trees.get(index), filaments?.[index] ?? 0];
    if (filament === NOT_PRINTED || a === b || b === c || c === a) continue;
    if (digits) subdivision.paint([a, b, c], digits, filament);
    else subdivision.add(a, b, c, filament);
  }
  return subdivision.conformed();
}
