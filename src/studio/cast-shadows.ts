/** The part of the ground that catches the shadows of lights. */
import { type Bounds, centerOf, cornersOf, sizeOf } from '../math/bounds.js';
import { sinCos } from '../math/elementary.js';
import { column, fromColumns, type Matrix4 } from '../math/matrix.js';
import { length, normalize, subtract, type Vector3 } from '../math/vector.js';
import { DirectionalLight } from '../scene/nodes/lights/directional-light.js';
import { Light } from '../scene/nodes/lights/light.js';
import { Material } from '../scene/nodes/materials/material.js';
import { Mesh } from '../scene/nodes/mesh.js';
import type { Scene } from '../scene/nodes/scene.js';

/** Shadows fade out at this many times the model's height beyond it, however low their light is. */
const LONGEST = 2;
/** The ring in which they fade is this share of the radius within it. */
const FADE = 0.3;
const CORNERS = 32;

/** For each light that casts shadows, the direction towards it from a point. */
function shadowLights(scene: Scene): { parallel: boolean; from: (point: Vector3) => Vector3 }[] {
  const lights = scene.findAll((node) => node instanceof Light && node.castShadow) as Light[];
  return lights.flatMap((light) =>
    light.paths().map((path) => {
      const [world, parallel] = [light.worldMatrix(path), light instanceof DirectionalLight];
      return { parallel, from: (point: Vector3) => (parallel ? column(world, 2) : subtract(column(world, 3), point)) };
    }),
  );
}

/** How far a shadow reaches for each unit of height, if its light is above the horizon. */
function slantOf([x, y, z]: Vector3): number {
  return y > 0 ? length([x, 0, z]) / y : Infinity;
}

/** For each directional light whose shadow ends within the catcher, the matrix that flattens the model into it. */
export function shadowProjections(scene: Scene, floor: number): Matrix4[] {
  return shadowLights(scene)
    .filter(({ parallel, from }) => parallel && slantOf(from([0, 0, 0])) <= LONGEST)
    .map(({ from }) => {
      const [x, y, z] = normalize(from([0, 0, 0]));
      return fromColumns([1, 0, 0], [-x / y, 0, -z / y], [0, 0, 1], [(floor * x) / y, floor, (floor * z) / y]);
    });
}

/** Adds a disc that catches shadows to `ground`, whose origin is under the middle of `bounds`, if any light casts them. */
export function addShadowCatcher(ground: Mesh, scene: Scene, bounds: Bounds): void {
  const points = [centerOf(bounds), ...cornersOf(bounds)];
  const slants = shadowLights(scene).flatMap(({ from }) => points.map((point) => slantOf(from(point))));
  if (slants.length === 0) return;
  const [width, height, depth] = sizeOf(bounds);
  const slant = slants.reduce((most, next) => Math.max(most, next));
  const radius = length([width, 0, depth]) / 2 + height * Math.min(slant, LONGEST);
  // The middle, then for each direction a vertex of the disc and one of the ring around it.
  const directions = Array.from({ length: CORNERS }, (_, corner) => sinCos((360 * corner) / CORNERS));
  const rim = directions.flatMap(([x, z]) =>
    [1, 1 + FADE].flatMap((share) => [x * radius * share, 0, z * radius * share]),
  );
  const catcher = new Mesh(ground, {
    name: 'shadow catcher',
    positions: [0, 0, 0, ...rim],
    colors: [1, 1, 1, 1, ...directions.flatMap(() => [1, 1, 1, 1, 1, 1, 1, 0])],
    indices: directions.flatMap((_, corner) => {
      const [inner, next] = [1 + 2 * corner, 1 + 2 * ((corner + 1) % CORNERS)];
      return [0, inner, next, inner, inner + 1, next + 1, inner, next + 1, next];
    }),
    // Below the contact shadow, so that the two are not sorted by rounding.
    position: [0, -radius * 1e-4, 0],
    style: 'shaded',
    inPasses: false,
  });
  catcher.material = new Material(catcher, { shadowCatcher: 'light', baseColor: [0, 0, 0] });
}
