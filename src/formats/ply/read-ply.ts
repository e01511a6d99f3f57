import { checkLimit } from '../../limits.js';
import { gather } from '../../math/gather.js';
import type { Reader } from '../formats.js';
import { type LoadContext, quoted } from '../load-context.js';
import { defaultMaterial } from '../materials.js';
import { assemble } from '../mesh/assemble.js';
import { flipV, type RawMesh } from '../mesh/raw-mesh.js';
import { createMesh, type Runs, ShapeCutter } from '../mesh/shape.js';
import { sequence } from '../mesh/vertices.js';
import { utf8Of } from '../text-encoding.js';
import { TextScanner } from '../text-scanner.js';
import { TextureSet } from '../texture-set.js';
import { Body } from './body.js';
import { askForColors, type Colors } from './colors.js';
import { polygonsOf } from './faces.js';
import { type Header, readHeader } from './header.js';
import type { Table } from './table.js';

const INDEX_NAMES = ['vertex_indices', 'vertex_index'];
/** Vertices that have all of either list are Gaussian splats. */
const SPLAT_PROPERTIES = [['scale_0', 'rot_0', 'opacity'], ['packed_position']];
const FACE_ELEMENTS = ['face', 'faces', 'polygon', 'triangle'];

/** Warns of the elements that stand for faces or edges, but that are not `drawn`. */
function warnOfOthers({ elements }: Header, drawn: readonly (Table | undefined)[], context: LoadContext): void {
  for (const element of elements) {
    const { name, count, properties } = element;
    const isGeometry =
      [...FACE_ELEMENTS, 'tristrips', 'edge'].includes(name) ||
      properties.some((each) => INDEX_NAMES.includes(each.name));
    if (isGeometry && count > 0 && !drawn.some((table) => table?.element === element))
      context.warn(`its ${count} ${quoted(name)} elements are left out: the header gives them no form that is known`);
  }
}

export const readPly: Reader = async (bytes, root, context) => {
  const text = new TextScanner(utf8Of(bytes));
  const header = readHeader(text);
  const body = new Body(header, text);
  const [vertexTable, faceTable] = [body.table('vertex', 'vertices'), body.table(...FACE_ELEMENTS)];
  if (vertexTable && !faceTable && SPLAT_PROPERTIES.some((names) => names.every((name) => vertexTable.has(name)))) {
    await (await import('../splats/splat-ply.js')).readSplatPly(body, vertexTable, root, context);
    return { up: '-y' };
  }
  const count = vertexTable?.element.count ?? 0;
  checkLimit('triangles', faceTable?.element.count ?? 0, 'the number of faces');
  const positions = vertexTable?.scalars(['x y z'])?.values;
  if (vertexTable && !positions) throw text.error('the header gives its vertices no x, y and z', text.at - 1);
  const normals = vertexTable?.scalars(['nx ny nz', 'normal_x normal_y normal_z']);
  const uvs = vertexTable?.scalars(['s t', 'u v', 'texture_u texture_v', 'texture_s texture_t']);
  const [stripTable, edgeTable] = [body.table('tristrips'), body.table('edge')];
  const finishPalette = askForColors(body.table('material'));
  const colorsOf = [vertexTable, faceTable, edgeTable].map(askForColors);
  const columns = {
    faces: faceTable?.indices(INDEX_NAMES, count),
    strips: stripTable?.indices(INDEX_NAMES, count, -1),
    uvs: faceTable?.list(['texcoord']),
    textureNumbers: faceTable?.scalars(['texnumber'])?.values,
  };
  if (faceTable && !columns.faces) throw text.error('the header gives its faces no vertex_indices list', text.at - 1);
  const edges = edgeTable?.scalars(['vertex1 vertex2', 'v1 v2'], count);
  warnOfOthers(header, [faceTable, columns.strips && stripTable, edges && edgeTable], context);
  await body.read(context);
  if (!positions) return { up: 'y' };

  const textures = new TextureSet(context);
  if (uvs || columns.uvs) for (const name of header.textures) textures.request(name);
  await textures.load();
  // Programs fill in the colours that they have no use for with one grey, and a texture replaces them all.
  const isTextured = header.textures.some((name) => textures.has(name));
  const palette = finishPalette();
  const [stated, faceColors, edgeColors] = colorsOf.map((finish) => (isTextured ? undefined : finish(palette)));
  // A lone material that nothing names is that of the whole model.
  const isLone = palette && !isTextured && palette.values.length === palette.size && !stated && !faceColors;
  const vertexColors = isLone
    ? { ...palette, values: gather(palette.values, palette.size, new Uint32Array(count), Float32Array) }
    : stated;
  const byFace =
    faceColors && (!vertexColors || (vertexColors.isUniform && !faceColors.isUniform)) ? faceColors : undefined;
  const shared = { positions, normals, uvs: uvs && { values: flipV(uvs.values), size: 2 }, colors: vertexColors };

  const build = async (mesh: RawMesh, runs: Runs = new Map([['0', [0, mesh.corners.length]]])): Promise<void> => {
    await context.checkpoint({ stage: 'build', done: 0, total: 1 });
    const shape = new ShapeCutter(await assemble(mesh, context.budget), mesh.mode, context.staging).cut(runs);
    createMesh(root, '', shape, (use) =>
      defaultMaterial(context.staging, use, {
        baseColorMap: textures.get(header.textures[Number(use.identifier)]),
        alphaMode: (mesh.colors as Colors | undefined)?.isTransparent ? 'blend' : 'opaque',
      }),
    );
  };
  const { mesh, runs, leftOut } = polygonsOf({ ...columns, colors: byFace });
  if (leftOut > 0) context.warn(`faces with fewer than three corners are left out: ${leftOut} of them`);
  if (runs.size > 0)
    await build(
      { mode: 'triangles', ...shared, ...mesh, uvs: mesh.uvs ?? shared.uvs, colors: mesh.colors ?? vertexColors },
      runs,
    );
  if (edges) {
    const corners = Uint32Array.from(edges.values);
    const colors = edgeColors ? { ...edgeColors, indices: corners.map((_, at) => at >> 1) } : vertexColors;
    await build({ mode: 'lines', ...shared, corners, colors });
  } else if (runs.size === 0) await build({ mode: 'points', ...shared, corners: sequence(count) });
  await context.checkpoint({ stage: 'build', done: 1, total: 1 });
  return { up: 'y' };
};
