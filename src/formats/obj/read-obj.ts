import { Group } from '../../scene/nodes/group.js';
import type { Reader } from '../formats.js';
import { inSlices, type LoadContext, TEXT_SLICE } from '../load-context.js';
import { assemble } from '../mesh/assemble.js';
import { type Channel, flipV, linearColors, MISSING, type RawMesh } from '../mesh/raw-mesh.js';
import { createMesh, ShapeCutter } from '../mesh/shape.js';
import { utf8Of } from '../text-encoding.js';
import { TextScanner } from '../text-scanner.js';
import type { Elements } from './elements.js';
import { loadMaterials } from './mtl-materials.js';
import { ObjFile } from './obj-file.js';

/** A file of vertices alone is a point cloud, whose normals are in the same order. */
function addLoosePoints(file: ObjFile): void {
  const { positions, normals, points } = file;
  for (let vertex = 0; vertex < positions.length / 3; vertex++)
    points.add(vertex, -1, normals.length === positions.length ? vertex : -1);
  points.length = points.corners.length;
}

function reachesPast(indices: Uint32Array, count: number): boolean {
  for (let at = 0; at < indices.length; at++) if (indices[at] >= count && indices[at] !== MISSING) return true;
  return false;
}

function meshOf(file: ObjFile, elements: Elements, context: LoadContext): RawMesh {
  const channel = (name: 'uvs' | 'normals', size: number): Channel | undefined => {
    const [{ values }, indices] = [file[name], elements.complete(elements[name])];
    if (indices && reachesPast(indices, values.length / size))
      context.warn(`some faces name ${name === 'uvs' ? 'texture coordinates' : 'normals'} that the file does not have`);
    return indices && values.length > 0 ? { values, size, indices } : undefined;
  };
  const areFaces = elements === file.faces;
  return {
    mode: elements.mode,
    positions: file.positions.values,
    corners: elements.corners.values,
    polygons: areFaces ? { sizes: elements.sizes.values } : undefined,
    smoothing: areFaces ? elements.smoothingGroups(file.smoothingGroup) : undefined,
    isCutUp: [...file.parts.values()].filter(({ runs }) => runs.triangles).length > 1,
    normals: channel('normals', 3),
    uvs: channel('uvs', 2),
    colors: file.colors.length > 0 ? { values: file.colors.values, size: 3 } : undefined,
  };
}

export const readObj: Reader = async (given, root, context) => {
  const bytes = utf8Of(given);
  const file = new ObjFile(new TextScanner(bytes), context);
  await inSlices(context, bytes.length, TEXT_SLICE, (_, to) => file.readUpTo(to));
  const kinds = [file.faces, file.lines, file.points];
  if (kinds.every(({ length }) => length === 0)) addLoosePoints(file);
  file.finish();
  flipV(file.uvs.values);
  if (file.colors.length > 0) linearColors(file.colors.values, 3);

  const parts = [...file.parts.values()];
  const used = parts.flatMap(({ runs }) => Object.values(runs).flatMap((ofMode) => [...ofMode.keys()]));
  const { materialOf, isTextured } = await loadMaterials(file, new Set(used), context);
  const objects = new Map<string, Group>();
  for (const { object, group, runs } of parts) {
    const needsGroup = object && group && Object.keys(runs).length > 0 && !objects.has(object);
    if (needsGroup) objects.set(object, new Group(root, { name: object }));
  }
  for (const elements of kinds.filter(({ length }) => length > 0)) {
    // All parts are assembled together, so that generated normals are smooth across their borders.
    const cutter = new ShapeCutter(
      await assemble(meshOf(file, elements, context), context.budget),
      elements.mode,
      context.staging,
    );
    for (const [index, { object, group, runs }] of parts.entries()) {
      const own = runs[elements.mode];
      if (own) {
        const shape = cutter.cut(own);
        // Scanners and sculpting programs store the same colours in both ways, and the product would be too dark.
        if (shape.options.uvs && [...own.keys()].every(isTextured)) shape.options.colors = null;
        createMesh(objects.get(object) ?? root, group || object, shape, materialOf);
      }
      await context.checkpoint({ stage: 'build', done: index + 1, total: parts.length });
    }
  }
  return { up: 'y' };
};
