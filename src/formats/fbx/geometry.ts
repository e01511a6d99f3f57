/** A mesh's polygons, and the layers that give them normals, UVs, colours and materials. */
import type { Coordinates } from '../../math/weld.js';
import { BY_ANGLE, FLAT } from '../../scene/geometry/normals/fans.js';
import type { LoadContext } from '../load-context.js';
import { assemble } from '../mesh/assemble.js';
import { coordinatesOf, type MappedValues, type Mapping, PolygonMesh } from '../mesh/polygon-mesh.js';
import { type Channel, flipV, linearColors } from '../mesh/raw-mesh.js';
import { originsOf, type Shape, ShapeCutter } from '../mesh/shape.js';
import { sequence } from '../mesh/vertices.js';
import type { FbxRecord, Numbers } from './syntax/record.js';

const MAPPINGS = new Map<string | undefined, Mapping>([
  ['ByPolygonVertex', 'corner'],
  ['ByVertex', 'position'],
  ['ByVertice', 'position'],
  ['ByControlPoint', 'position'],
  ['ByPolygon', 'polygon'],
  ['AllSame', 'mesh'],
]);

const mappingOf = (layer: FbxRecord | undefined): Mapping | undefined =>
  MAPPINGS.get(layer?.child('MappingInformationType')?.text());

/** A negative index, which means none, becomes one that is out of range. */
function indicesOf(numbers: Numbers): Uint32Array {
  return numbers instanceof Int32Array
    ? new Uint32Array(numbers.buffer, numbers.byteOffset, numbers.length)
    : new Uint32Array(numbers);
}

/** The layers of one kind, in the order of their numbers. */
export function layersOf(geometry: FbxRecord, kind: string): FbxRecord[] {
  return geometry.all(`LayerElement${kind}`).sort((a, b) => a.number() - b.number() || 0);
}

/** Reads a layer that has one number for each polygon, or one for all. */
export function polygonValues(layer: FbxRecord | undefined, name: string): ((polygon: number) => number) | undefined {
  const mapping = mappingOf(layer);
  const values = (mapping === 'polygon' || mapping === 'mesh') && layer?.child(name)?.numbers();
  if (!values || values.length === 0) return undefined;
  const last = mapping === 'mesh' ? 0 : values.length - 1;
  return (polygon) => values[Math.min(polygon, last)];
}

/** A polygon's last corner is stored with its bits inverted. */
function polygonsOf(record: FbxRecord, positionCount: number): { corners: Uint32Array; sizes: Uint32Array } {
  const corners = indicesOf(record.numbers());
  const sizes = new Uint32Array(corners.length);
  let count = 0;
  for (let at = 0, first = 0; at < corners.length; at++) {
    const isLast = corners[at] >>> 31 === 1;
    if (isLast) corners[at] = ~corners[at];
    if (corners[at] >= positionCount) throw record.error(`names vertex ${corners[at]}, but there are ${positionCount}`);
    if (!isLast && at < corners.length - 1) continue;
    sizes[count++] = at + 1 - first;
    first = at + 1;
  }
  return { corners, sizes: sizes.subarray(0, count) };
}

function mappedValues(layer: FbxRecord, name: string, size: number, cornerCount: number): MappedValues | undefined {
  const values = coordinatesOf(layer.child(name)?.numbers() ?? new Float64Array(), size);
  const isDirect = layer.child('ReferenceInformationType')?.text() === 'Direct';
  const list = isDirect ? undefined : layer.children.find((child) => child.name.endsWith('Index'));
  const indices = list && indicesOf(list.numbers());
  const stated = mappingOf(layer);
  // Some old exporters say ByPolygon of a value for each corner.
  const mapping = stated === 'polygon' && (indices?.length ?? values.length / size) === cornerCount ? 'corner' : stated;
  return mapping && values.length > 0 ? { values, size, indices, mapping } : undefined;
}

/** Programs add a set of colours that is all black or all white before anything is painted. */
function isUnpainted({ values }: Channel): boolean {
  return (values[0] === 0 || values[0] === 1) && values.every((value, at) => at % 4 === 3 || value === values[0]);
}

/** How the meshes that show a geometry need it read. */
export interface GeometryUse {
  /** The numbers of the UV layers that become `uvs` and `uvs1`. */
  readonly uvSets: readonly number[];
  readonly hasColors: boolean;
  readonly isDeformed: boolean;
  /** Numbers the materials, given each polygon's place in the node's list of them. */
  materialOf(slot: number, polygon: number): number;
}

/** The file's positions, and which of them each of a shape's vertices stands on. */
export interface ControlPoints {
  readonly positions: Coordinates;
  readonly origins: Uint32Array;
}

export interface Geometry {
  readonly shape: Shape;
  /** Kept only for a geometry that is deformed. */
  readonly controlPoints: ControlPoints | undefined;
}

/** Undefined if it has no polygons. */
export async function readGeometry(
  record: FbxRecord,
  use: GeometryUse,
  context: LoadContext,
): Promise<Geometry | undefined> {
  const list = record.child('PolygonVertexIndex');
  if (!list) return undefined;
  const positions = coordinatesOf(record.child('Vertices')?.numbers() ?? new Float64Array(), 3);
  const { corners, sizes } = polygonsOf(list, positions.length / 3);
  context.budget.expect('corners', corners.length);
  const isHole = polygonValues(layersOf(record, 'Hole')[0], 'Hole');
  const mesh = new PolygonMesh(positions, corners, sizes, new Set(isHole && sequence(sizes.length).filter(isHole)));
  if (mesh.isEmpty) return undefined;

  const channel = async (kind: string, index: number, name: string, size: number): Promise<Channel | undefined> => {
    const layer = layersOf(record, kind)[index];
    if (!layer) return undefined;
    await context.checkpoint({ stage: 'parse', done: 1, total: 1 });
    const mapped = mappedValues(layer, name, size, corners.length);
    if (!mapped && layer.child(name)?.numbers().length)
      context.warn(layer.describe('is left out: its mapping is not known'));
    return mapped && mesh.channel(mapped);
  };
  const normals = await channel('Normal', 0, 'Normals', 3);
  const [uvs, uvs1] = [await channel('UV', use.uvSets[0], 'UV', 2), await channel('UV', use.uvSets[1], 'UV', 2)];
  for (const set of [uvs, uvs1]) if (set) flipV(set.values);
  const painted = use.hasColors ? await channel('Color', 0, 'Colors', 4) : undefined;
  const colors = painted && !isUnpainted(painted) ? { ...painted, values: linearColors(painted.values, 4) } : undefined;
  const groupOf = normals ? undefined : polygonValues(layersOf(record, 'Smoothing')[0], 'Smoothing');
  const smoothing = groupOf && mesh.perTriangle((polygon) => Math.min(groupOf(polygon) >>> 0, BY_ANGLE - 1) || FLAT);

  const slotOf = polygonValues(layersOf(record, 'Material')[0], 'Materials');
  const runs = mesh.runs((polygon) => use.materialOf(slotOf?.(polygon) ?? 0, polygon));
  const vertices = await assemble({ ...mesh.raw, normals, uvs, uvs1, colors, smoothing }, context.budget);
  const shape = new ShapeCutter(vertices, 'triangles', context.staging).cut(runs);
  return { shape, controlPoints: use.isDeformed ? { positions, origins: originsOf(shape, vertices) } : undefined };
}
