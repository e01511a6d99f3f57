import type { XmlElement } from '../xml/xml.js';
import type { ModelPart } from './model-part.js';
import type { Rows } from './rows.js';

/** A mesh as 3MF has it. The optional arrays have an entry for each triangle, and NaN where it has none. */
export interface Triangles {
  readonly positions: Float64Array;
  readonly corners: Uint32Array;
  /** The id of a property group, and each corner's index in it. */
  readonly pid?: Float64Array | undefined;
  readonly p1?: Float64Array | undefined;
  readonly p2?: Float64Array | undefined;
  readonly p3?: Float64Array | undefined;
  /** A slicer's filament, from 1. It is 0 for that of the object, and `NOT_PRINTED` in a modifier. */
  readonly filaments?: ArrayLike<number> | undefined;
}

export const NOT_PRINTED = -1;

export function positionsOf(mesh: XmlElement, part: ModelPart): Float64Array {
  return (part.rowsOf(mesh.child('vertices'))?.required.values ?? new Float64Array()) as Float64Array;
}

/** The vertices that the rows under an element name, which must exist. */
export function vertexNumbers(parent: XmlElement, rows: Rows, positions: Float64Array): Uint32Array {
  const [numbers, count] = [rows.required.values as Uint32Array, positions.length / 3];
  for (let at = 0; at < numbers.length; at++) {
    if (numbers[at] < count) continue;
    const row = `${rows.kind.tag} ${Math.floor(at / rows.kind.required.length)}`;
    throw parent.error(`names vertex ${numbers[at]} in ${row}, but the mesh has ${count}, numbered from 0`);
  }
  return numbers;
}
