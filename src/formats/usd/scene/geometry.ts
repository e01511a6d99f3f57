/** The polygons or points of a prim, with their primvars. */
import type { LoadContext } from '../../load-context.js';
import { assemble } from '../../mesh/assemble.js';
import { coordinatesOf, type MappedValues, type Mapping, PolygonMesh } from '../../mesh/polygon-mesh.js';
import { type Channel, flipV } from '../../mesh/raw-mesh.js';
import { originsOf, type Runs, type Shape, ShapeCutter } from '../../mesh/shape.js';
import { shareEntries } from '../../mesh/shared-entries.js';
import { sequence } from '../../mesh/vertices.js';
import type { Prim } from '../composition/stage.js';
import type { Numbers } from '../layers/spec.js';
import type { Primvar } from './place.js';

const MAPPINGS = new Map<unknown, Mapping>([
  ['constant', 'mesh'],
  ['uniform', 'polygon'],
  ['vertex', 'position'],
  ['varying', 'position'],
  ['faceVarying', 'corner'],
]);

/** A primvar as the file has it. Its lists are the layer's own objects, so equal ones tell that two prims share them. */
export interface Stored {
  readonly values: Numbers;
  readonly indices: Numbers;
  readonly interpolation: unknown;
  readonly size: number;
}

export function storedOf(primvar: Primvar | undefined, size: number): Stored | undefined {
  if (!primvar) return undefined;
  const { prim, name, attribute } = primvar;
  return {
    values: attribute.numbers(),
    indices: prim.get(`${name}:indices`).numbers(),
    interpolation: attribute.field('interpolation'),
    size,
  };
}

/** All that a shape is made from. */
export interface GeometryInputs {
  readonly points: Numbers;
  readonly counts: Numbers;
  readonly corners: Numbers;
  readonly holes: Numbers;
  readonly isClockwise: boolean;
  readonly isSmooth: boolean;
  readonly isDeformed: boolean;
  readonly normals: Stored | undefined;
  readonly uvs: Stored | undefined;
  readonly uvs1: Stored | undefined;
  readonly colors: Stored | undefined;
  readonly opacities: Stored | undefined;
  /** The polygons of each material after the first. */
  readonly subsets: readonly Numbers[];
}

/** Where a file states no interpolation, the number of values tells it. */
function mappedOf(
  { values, indices, interpolation, size }: Stored,
  { points, counts, corners }: GeometryInputs,
): MappedValues {
  const count = indices.length || values.length / size;
  const implied =
    count === points.length / 3
      ? 'position'
      : count === corners.length
        ? 'corner'
        : count === counts.length
          ? 'polygon'
          : 'mesh';
  return {
    values: coordinatesOf(values, size),
    size,
    indices: indices.length > 0 ? new Uint32Array(indices) : undefined,
    mapping: MAPPINGS.get(interpolation) ?? implied,
  };
}

/** Joins colours and opacities, which each have their own interpolation, into one value for each corner. */
function withOpacities(colors: Channel | undefined, opacities: Channel, corners: Uint32Array): Channel {
  const values = new Float32Array(corners.length * 4);
  for (let corner = 0; corner < corners.length; corner++) {
    const first = (colors?.indices ?? corners)[corner] * 3;
    for (let part = 0; part < 3; part++) values[corner * 4 + part] = colors?.values[first + part] ?? 1;
    values[corner * 4 + 3] = opacities.values[(opacities.indices ?? corners)[corner]] ?? 1;
  }
  return { values, size: 4 };
}

export interface Geometry {
  readonly shape: Shape;
  /** For a geometry that is deformed, which of the file's points each vertex stands on. */
  readonly origins: Uint32Array | undefined;
}

/** Undefined if it has nothing to draw. */
export async function readPolygons(
  prim: Prim,
  inputs: GeometryInputs,
  context: LoadContext,
): Promise<Geometry | undefined> {
  const positions = coordinatesOf(inputs.points, 3);
  context.budget.spend('array values', positions.length + inputs.corners.length + inputs.counts.length);
  const [sizes, corners] = [new Uint32Array(inputs.counts), new Uint32Array(inputs.corners)];
  if (positions.length === 0 || sizes.length === 0) return undefined;
  let [total, largest] = [0, 0];
  for (let polygon = 0; polygon < sizes.length; polygon++) total += sizes[polygon];
  for (let corner = 0; corner < corners.length; corner++) largest = Math.max(largest, corners[corner]);
  const problem =
    total !== corners.length
      ? `it has ${corners.length} faceVertexIndices, but its faceVertexCounts need ${total}`
      : largest >= positions.length / 3 && `it names point ${largest}, but has ${positions.length / 3}`;
  if (problem) {
    context.warn(prim.describe(`is left out: ${problem}`));
    return undefined;
  }
  context.budget.spend('listed values', inputs.holes.length + (inputs.holes.length > 0 ? corners.length : 0));
  const mesh = new PolygonMesh(positions, corners, sizes, new Set(inputs.holes), inputs.isClockwise);
  if (mesh.isEmpty) return undefined;

  const { raw } = mesh;
  const [normals, uvs, uvs1, colors, opacities] = [
    inputs.normals,
    inputs.uvs,
    inputs.uvs1,
    inputs.colors,
    inputs.opacities,
  ].map((stored) => {
    if (!stored) return undefined;
    context.budget.spend('array values', stored.values.length + stored.indices.length);
    const mapped = mappedOf(stored, inputs);
    // Assembling turns normals in place, and the layer's lists are shared.
    return mesh.channel({ ...mapped, values: new Float32Array(mapped.values) });
  });
  for (const set of [uvs, uvs1]) if (set) flipV(set.values);
  const materials = new Uint32Array(inputs.subsets.length > 0 ? sizes.length : 0);
  inputs.subsets.forEach((polygons, index) => {
    context.budget.spend('array values', polygons.length);
    for (const polygon of polygons) materials[polygon] = index + 1;
  });
  const runs = mesh.runs(materials.length > 0 ? (polygon) => materials[polygon] : () => 0);
  const tints = opacities
    ? shareEntries(withOpacities(colors, opacities, raw.corners), raw.corners, positions.length / 3)
    : colors;
  await context.checkpoint({ stage: 'build', done: 0, total: 1 });
  const vertices = await assemble({ ...raw, normals, uvs, uvs1, colors: tints }, context.budget);
  const shape = new ShapeCutter(vertices, 'triangles', context.staging).cut(runs);
  if (inputs.isSmooth) shape.options.creaseAngle = 180;
  return { shape, origins: inputs.isDeformed ? originsOf(shape, vertices) : undefined };
}

export async function readPoints(inputs: GeometryInputs, context: LoadContext): Promise<Geometry | undefined> {
  const positions = coordinatesOf(inputs.points, 3);
  if (positions.length === 0) return undefined;
  const [normals, colors] = [inputs.normals, inputs.colors].map((stored) => {
    if (stored) context.budget.spend('array values', stored.values.length + stored.indices.length);
    const mapped = stored && mappedOf(stored, inputs);
    const fits = mapped?.indices
      ? mapped.indices.length * 3 === positions.length
      : mapped?.values.length === positions.length;
    return mapped && fits ? { ...mapped, values: new Float32Array(mapped.values) } : undefined;
  });
  const corners = sequence(positions.length / 3);
  const vertices = await assemble({ mode: 'points', positions, corners, normals, colors }, context.budget);
  const runs: Runs = new Map([['0', [0, corners.length]]]);
  return {
    shape: new ShapeCutter(vertices, 'points', context.staging).cut(runs),
    origins: inputs.isDeformed ? corners : undefined,
  };
}
