/** Makes the meshes that close solids where a scene's clip planes cut them. */
import earcut from 'earcut';
import type { Plane } from '../../frame/clip-planes.js';
import { cutFacesOf } from '../../frame/cut-faces.js';
import type { Color } from '../../math/color.js';
import { IDENTITY, invert } from '../../math/matrix.js';
import { add, cross, dot, normalize, perpendicular, scale, type Vector2, type Vector3 } from '../../math/vector.js';
import { isInvisible, materialPicker } from '../../scene/geometry/drawn-extent.js';
import { Group } from '../../scene/nodes/group.js';
import { DEFAULT_MATERIAL } from '../../scene/nodes/materials/default-material.js';
import { Material } from '../../scene/nodes/materials/material.js';
import type { PhongMaterial } from '../../scene/nodes/materials/phong-material.js';
import { Texture } from '../../scene/nodes/materials/texture.js';
import { Mesh } from '../../scene/nodes/mesh.js';
import type { Scene } from '../../scene/nodes/scene.js';
import { partsOf, type Shell } from '../measures/solids.js';
import { loopsOf, type Segment } from './loops.js';
import { lengthOf, type Region, regionsOf } from './regions.js';

/** One period of the hatching in texels, and how many of them are its line. */
const [PERIOD, LINE] = [32, 4];
/** How much of its solid's hue a hatched cap has. */
const TINT = 0.45;

/** How a solid looks at one triangle. */
interface Paint {
  readonly material: Material | PhongMaterial | null;
  readonly color: Color;
  readonly map: Texture | null;
  readonly uv: Vector2;
}

function runningTotals(items: readonly { readonly length: number }[]): number[] {
  const totals: number[] = [];
  for (const { length } of items) totals.push((totals.at(-1) ?? 0) + length);
  return totals;
}

function paintAt({ part: { mesh, geometry, topology }, triangle }: Segment): Paint {
  const ends = runningTotals(geometry.ranges);
  const range = geometry.ranges[ends.findIndex((end) => triangle * 3 < end)];
  const material = materialPicker(mesh)(range.identifier);
  const [own, map] = !material
    ? [DEFAULT_MATERIAL.baseColor, null]
    : 'baseColor' in material
      ? [material.baseColor, material.baseColorMap]
      : [material.diffuseColor, material.diffuseMap];
  const vertex = topology.corners[triangle * 3];
  const colors = geometry.colors?.view(Float32Array).subarray(vertex * geometry.colorComponents);
  const uvs = (map?.uvSet ? geometry.uvs1 : geometry.uvs)?.view(Float32Array).subarray(vertex * 2);
  const [r, g, b] = [0, 1, 2].map((channel) => own[channel] * Math.max(Math.min(colors?.[channel] ?? 1, 1) || 0, 0));
  return { material, color: [r, g, b], map, uv: [uvs?.[0] ?? 0, uvs?.[1] ?? 0] };
}

function hatching(parent: Group): Texture {
  const pixels = Array.from({ length: PERIOD }, (_, texel) =>
    texel < LINE ? [40, 40, 40, 255] : [255, 255, 255, 255],
  );
  return new Texture(parent, { image: { width: PERIOD, height: 1, pixels: pixels.flat() }, repeat: 'repeat' });
}

function pale(color: Color): Color {
  const [r, g, b] = color.map((channel) => 1 - TINT * (1 - (channel + 0.01) / (Math.max(...color) + 0.01)));
  return [r, g, b];
}

function triangulate(regions: Region[]): { points: Vector2[]; indices: number[] } {
  const [points, indices]: [Vector2[], number[]] = [[], []];
  for (const { outline, holes } of regions) {
    const corners = [outline, ...holes].flat().map(({ from }) => from);
    outline[0].part.geometry.budget?.spend('concave corners', corners.length);
    outline[0].part.geometry.budget?.spend('searched elements', corners.length * holes.length);
    const starts = runningTotals([outline, ...holes]).slice(0, -1);
    for (const index of earcut(corners.flat(), starts)) indices.push(points.length + index);
    for (const corner of corners) points.push(corner);
  }
  return { points, indices };
}

/** The regions of each shell. */
function bySolid(regions: Region[]): Region[][] {
  const solids = new Map<Shell, Region[]>();
  for (const region of regions) {
    const { part, triangle } = region.outline[0];
    const shell = part.shells[part.topology.shellOf[triangle]];
    if (!solids.get(shell)?.push(region)) solids.set(shell, [region]);
  }
  return [...solids.values()];
}

/** A plane's normal towards the side that is cut away, its nearest point to the origin, and two axes in it. */
function frameOf([a, b, c, d]: Plane): { normal: Vector3; origin: Vector3; axes: Vector3[] } {
  const normal = normalize([-a, -b, -c]);
  const across = perpendicular(normal);
  return { normal, origin: scale([a, b, c], -d / dot([a, b, c], [a, b, c])), axes: [across, cross(normal, across)] };
}

/** `hatch` is the distance between the lines of a drawing's hatching. Without it, caps are lit like their solids. */
export function buildCaps(scene: Scene, hatch?: number): Group {
  const parts = partsOf(scene, IDENTITY).filter(({ mesh }) => mesh.style !== 'wireframe');
  const caps = new Group(scene, { name: 'caps', matrix: invert(scene.matrix) ?? IDENTITY });
  const lines = hatch === undefined ? undefined : hatching(caps);
  for (const { plane, sides } of cutFacesOf(scene)) {
    const { normal, origin, axes } = frameOf(plane);
    const { loops, strays } = loopsOf(parts, plane, axes);
    for (const [index, regions] of bySolid(regionsOf(loops, strays, scene.budget)).entries()) {
      const longest = regions[0].outline.reduce((most, segment) =>
        lengthOf(segment) > lengthOf(most) ? segment : most,
      );
      const { material, color, map, uv } = paintAt(longest);
      if (isInvisible(material) || material?.clippedByScene === false) continue;
      const { points, indices } = triangulate(regions);
      // Neighbours differ in the direction of their lines, or else in their spacing.
      const [slope, spacing] = [index % 2 ? -1 : 1, (hatch ?? 1) * Math.SQRT2 * (index & 2 ? 1.5 : 1)];
      const uvs = points.flatMap(([x, y]) => (lines ? [(x + slope * y) / spacing, 0.5] : uv));
      const cap = new Mesh(caps, {
        name: `${longest.part.mesh.name} cap`.trim(),
        positions: points.flatMap(([x, y]) => add(origin, add(scale(axes[0], x), scale(axes[1], y)))),
        normals: points.flatMap(() => normal),
        indices,
        uvs,
        uvs1: map?.uvSet ? uvs : null,
        // The outline is drawn with the solid. That leaves the line where another plane cuts the cap.
        edges: [],
        style: lines ? (sides.length > 0 ? 'edges' : 'shaded') : null,
      });
      cap.material = new Material(cap, {
        ...(lines
          ? { unlit: true, baseColor: pale(color), baseColorMap: lines }
          : { baseColor: color, baseColorMap: map }),
        roughness: DEFAULT_MATERIAL.roughness,
        alphaMode: 'opaque',
        doubleSided: true,
        clippedByScene: false,
        clipPlanes: sides,
      });
    }
  }
  return caps;
}
