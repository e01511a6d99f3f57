import { checkLimit } from '../../limits.js';
import type { Reader } from '../formats.js';
import { defaultMaterial } from '../materials.js';
import { assemble } from '../mesh/assemble.js';
import { flipV, type RawMesh } from '../mesh/raw-mesh.js';
import { createMesh, type Runs, ShapeCutter } from '../mesh/shape.js';
import { sequence } from '../mesh/vertices.js';
import { utf8Of } from '../text-encoding.js';
import { TextScanner } from '../text-scanner.js';
import { TextureSet } from '../texture-set.js';
import { Body } from './body.js';
import { askForColors } from './colors.js';
import { polygonsOf } from './faces.js';
import { readHeader } from './header.js';

const INDEX_NAMES = ['vertex_indices', 'vertex_index'];

export const readPly: Reader = async (bytes, root, context) => {
  const text = new TextScanner(utf8Of(bytes));
  const header = readHeader(text);
  const body = new Body(header, text);
  const [vertexTable, faceTable] = [body.table('vertex', 'vertices'), body.table('face', 'faces')];
  const count = vertexTable?.element.count ?? 0;
  checkLimit('triangles', faceTable?.element.count ?? 0, 'the number of faces');
  const positions = vertexTable?.scalars(['x y z'])?.values;
  if (vertexTable && !positions) throw text.error('the header gives its vertices no x, y and z', text.at - 1);
  const normals = vertexTable?.scalars(['nx ny nz', 'normal_x normal_y normal_z']);
  const uvs = vertexTable?.scalars(['s t', 'u v', 'texture_u texture_v', 'texture_s texture_t']);
  const colorsOf = [vertexTable, faceTable].map(askForColors);
  const columns = {
    faces: faceTable?.indices(INDEX_NAMES, count),
    strips: body.table('tristrips')?.indices(INDEX_NAMES, count, -1),
    uvs: faceTable?.list(['texcoord']),
    textureNumbers: faceTable?.scalars(['texnumber'])?.values,
  };
  if (faceTable && !columns.faces) throw text.error('the header gives its faces no vertex_indices list', text.at - 1);
  const edges = body.table('edge')?.scalars(['vertex1 vertex2'], count);
  await body.read(context);
  if (!positions) return { up: 'y' };

  const textures = new TextureSet(context);
  if (uvs || columns.uvs) for (const name of header.textures) textures.request(name);
  await textures.load();
  // Programs fill in the colours that they have no use for with one grey, and a texture replaces them all.
  const isTextured = header.textures.some((name) => textures.has(name));
  const [vertexColors, faceColors] = colorsOf.map((finish) => (isTextured ? undefined : finish()));
  const byFace =
    faceColors && (!vertexColors || (vertexColors.isUniform && !faceColors.isUniform)) ? faceColors : undefined;
  const shared = { positions, normals, uvs: uvs && { values: flipV(uvs.values), size: 2 }, colors: vertexColors };

  const build = async (mesh: RawMesh, runs: Runs = new Map([['0', [0, mesh.corners.length]]])): Promise<void> => {
    await context.checkpoint({ stage: 'build', done: 0, total: 1 });
    const shape = new ShapeCutter(await assemble(mesh), mesh.mode, context.staging).cut(runs);
    createMesh(root, '', shape, (use) =>
      defaultMaterial(context.staging, use, {
        baseColorMap: textures.get(header.textures[Number(use.identifier)]),
        alphaMode: (byFace ?? vertexColors)?.isTransparent ? 'blend' : 'opaque',
      }),
    );
  };
  const { mesh, runs } = polygonsOf({ ...columns, colors: byFace });
  if (runs.size > 0)
    await build(
      { mode: 'triangles', ...shared, ...mesh, uvs: mesh.uvs ?? shared.uvs, colors: mesh.colors ?? vertexColors },
      runs,
    );
  if (edges) await build({ mode: 'lines', ...shared, corners: Uint32Array.from(edges.values) });
  else if (runs.size === 0) await build({ mode: 'points', ...shared, corners: sequence(count) });
  await context.checkpoint({ stage: 'build', done: 1, total: 1 });
  return { up: 'y' };
};
