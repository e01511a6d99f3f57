import { projectPoint } from '../frame/projection.js';
import { wordsOf } from '../image/compositing.js';
import { Framebuffer } from '../image/framebuffer.js';
import type { Size } from '../image/size.js';
import { type Bounds, cornersOf, sizeOf } from '../math/bounds.js';
import type { Color } from '../math/color.js';
import { transformPoint } from '../math/matrix.js';
import { dot, subtract, type Vector3, vector3 } from '../math/vector.js';
import { countGeometry } from '../prepare/geometry-counts.js';
import { render } from '../raster/render.js';
import { isInvisible, materialPicker } from '../scene/geometry/drawn-extent.js';
import { geometryOf } from '../scene/geometry/geometry.js';
import { posedGeometryOf } from '../scene/geometry/posed-geometry.js';
import { vertexMatrix } from '../scene/geometry/skin-space.js';
import { firstPath } from '../scene/graph/node-path.js';
import { placeAlong } from '../scene/graph/placement.js';
import type { Camera } from '../scene/nodes/camera.js';
import { BaseMaterial } from '../scene/nodes/materials/base-material.js';
import { Mesh } from '../scene/nodes/mesh.js';
import type { Object3D } from '../scene/nodes/object-3d.js';
import type { Scene } from '../scene/nodes/scene.js';
import { contentTest } from './trim.js';

const meshesOf = (model: Object3D): Mesh[] => model.findAll((node) => node instanceof Mesh) as Mesh[];

/** For a model that has no bounds. */
export function whyNothingToDraw(model: Object3D): string {
  const meshes = meshesOf(model).filter((mesh) => geometryOf(mesh)?.ranges.length);
  if (countGeometry(model).splats > 0 && meshes.length === 0) return 'its splats are all clear, or not finite';
  if (meshes.length === 0) return 'the model has no triangles, lines or points';
  if (meshes.every((mesh) => firstPath(mesh).nodes.some(({ visible }) => !visible))) return 'all its meshes are hidden';
  const isClear = (mesh: Mesh): boolean => {
    const materialOf = materialPicker(mesh);
    return geometryOf(mesh)?.ranges.every(({ identifier }) => isInvisible(materialOf(identifier))) ?? true;
  };
  return meshes.every(isClear)
    ? 'its materials are wholly transparent'
    : 'its triangles have no area, or are not finite';
}

/** A wire that is a pixel thick and crosses a picture of 512 pixels covers twice this share of it. */
const LEAST_COVERAGE = 1 / 1000;

export function isAlmostEmpty(frame: Framebuffer, background: Color | undefined): boolean {
  const [words, isContent] = [wordsOf(frame), contentTest(background)];
  let allowed = words.length * LEAST_COVERAGE;
  // From the middle, where a fitted model is.
  for (let count = 0, at = words.length >> 1; count < words.length && allowed >= 0; count++)
    if (isContent(words[at++ % words.length])) allowed--;
  return allowed >= 0;
}

const SAMPLED_VERTICES = 4096;

/** Why a model that the camera was fitted to covers almost none of the picture. Undefined if it has no surfaces to. */
export function whyAlmostEmpty(model: Object3D, bounds: Bounds): string | undefined {
  const surfaces = meshesOf(model).flatMap((mesh) => {
    const geometry = mesh.mode === 'triangles' && posedGeometryOf(mesh);
    return geometry ? { mesh, geometry } : [];
  });
  if (surfaces.length === 0) return undefined;
  const step = Math.ceil(surfaces.reduce((sum, { geometry }) => sum + geometry.vertexCount, 0) / SAMPLED_VERTICES);
  const points = surfaces.flatMap(({ mesh, geometry }) => {
    const [matrix, values] = [
      vertexMatrix(geometry, placeAlong(firstPath(mesh).nodes)),
      geometry.positions.view(Float32Array),
    ];
    return Array.from({ length: Math.ceil(geometry.vertexCount / step) }, (_, sample) =>
      transformPoint(
        matrix,
        vector3((axis) => values[sample * step * 3 + axis]),
      ),
    );
  });
  const sorted = [0, 1, 2].map((axis) =>
    points
      .map((point) => point[axis])
      .filter(Number.isFinite)
      .sort((a, b) => a - b),
  );
  const at = (share: number): Vector3 => vector3((axis) => sorted[axis][Math.floor(sorted[axis].length * share)]);
  const [core, whole] = [{ min: at(0.25), max: at(0.75) }, bounds].map((box) => Math.max(...sizeOf(box)));
  if (!(core < whole / 10)) return 'its parts are thin, seen edge-on, or small and far apart';
  const short = (value: number): number => Number(value.toPrecision(3));
  return `most of it is about ${short(core)} across, around ${at(0.5).map(short)}, but stray parts make it ${short(whole)} across; set target and orbit to look at it`;
}

/** Finds out why a camera saw nothing, by taking the possible causes away one by one. It spoils the scene's materials. */
export async function whyNothingShows(
  scene: Scene,
  camera: Camera,
  bounds: Bounds,
  size: Size,
  whyLittle = 'they have no area, are seen edge-on, or are too small',
): Promise<string> {
  const view = camera.viewpoint(size);
  const corners = cornersOf(bounds);
  if (corners.every((corner) => dot(subtract(corner, view.eye), view.forward) <= 0)) return 'it is behind the camera';

  const materials = scene.findAll((node) => node instanceof BaseMaterial) as BaseMaterial[];
  const showsWith = async (change: Partial<BaseMaterial>): Promise<boolean> => {
    for (const material of materials) Object.assign(material, change);
    return (await render(scene, camera, new Framebuffer(size.width, size.height))).visible;
  };
  if (await showsWith({ doubleSided: true }))
    return 'its faces all point away from the camera, and are single-sided; try another view';
  if (await showsWith({ alphaMode: 'opaque' })) return 'its materials are wholly transparent';

  const inView = corners
    .map((corner) => projectPoint(view, corner))
    .every((point) => point && point[0] >= 0 && point[0] <= size.width && point[1] >= 0 && point[1] <= size.height);
  if (!inView && Math.max(...sizeOf(bounds)) > 0) return "it is outside the camera's view";
  if (meshesOf(scene).length === 0) return 'its splats are too small or faint to show';
  return `its triangles cover no pixel: ${whyLittle}`;
}
