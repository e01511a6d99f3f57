/** How far a mesh reaches, leaving out what cannot show in a picture, so that it does not decide the framing. */
import { column, type Matrix4, multiply } from '../../math/matrix.js';
import { cross } from '../../math/vector.js';
import type { Identifier } from '../nodes/identified.js';
import { MaterialMulti } from '../nodes/lists/material-multi.js';
import type { Material } from '../nodes/materials/material.js';
import type { PhongMaterial } from '../nodes/materials/phong-material.js';
import type { Mesh } from '../nodes/mesh.js';
import type { Extent } from './extent.js';
import { posedGeometryOf } from './posed-geometry.js';
import { vertexMatrix } from './skin-space.js';
import { geometryExtent } from './vertex-extent.js';

type AnyMaterial = Material | PhongMaterial;

/** Finds the material of each of a mesh's surfaces. */
export function materialPicker({ material }: Mesh): (identifier: Identifier) => AnyMaterial | null {
  if (!(material instanceof MaterialMulti)) return () => material;
  const byIdentifier = new Map(material.items.toReversed().map((item) => [item.identifier, item]));
  return (identifier) => byIdentifier.get(identifier) ?? null;
}

export const ownAlphaOf = (material: AnyMaterial): number =>
  'baseColor' in material ? (material.baseColor[3] ?? 1) : material.alpha * (material.diffuseColor[3] ?? 1);

/** Maps and vertex colours can only lower the material's own alpha. */
export function isInvisible(material: AnyMaterial | null): boolean {
  if (!material || material.alphaMode === 'opaque') return false;
  const alpha = ownAlphaOf(material);
  return material.alphaMode === 'mask' ? alpha < material.alphaCutoff : alpha === 0;
}

/** Whether it leaves no triangle any area. Scaling to nothing is a usual way to hide a part. */
function collapses(matrix: Matrix4): boolean {
  return [0, 1, 2].every((axis) =>
    cross(column(matrix, axis), column(matrix, (axis + 1) % 3)).every((part) => part === 0),
  );
}

export function drawnExtent(mesh: Mesh, rows: Matrix4, world: Matrix4): Extent | undefined {
  const geometry = posedGeometryOf(mesh);
  if (!geometry) return undefined;
  const matrix = vertexMatrix(geometry, world);
  // Shaders can give a triangle area, and colour it as they like.
  if (mesh.shaders) return geometryExtent(geometry, geometry.ranges, multiply(rows, matrix), false);
  const isTriangles = geometry.mode === 'triangles';
  if (isTriangles && collapses(matrix)) return undefined;
  const materialOf = materialPicker(mesh);
  const ranges = geometry.ranges.filter(({ identifier }) => !isInvisible(materialOf(identifier)));
  return geometryExtent(geometry, ranges, multiply(rows, matrix), isTriangles);
}
