/** The public ray queries: closest hit, occlusion and picking. They see visible triangles, apart from helpers such as a ground shadow. */

import { type Check, checkOptions, finite, nonNegative, numbers, positiveOrInfinite, reject } from '../../checks.js';
import { rayThrough, type Viewpoint } from '../../frame/projection.js';
import { checkPictureSize, type Size } from '../../image/size.js';
import { add, length, scale, type Vector3 } from '../../math/vector.js';
import type { Appearance } from '../../prepare/prepared-scene.js';
import { withScopeSync } from '../../runtime/block.js';
import { threadCount } from '../../runtime/pool.js';
import { nodeOf } from '../../scene/graph/attributes.js';
import type { NodePath } from '../../scene/graph/node-path.js';
import { type Camera, checkCamera } from '../../scene/nodes/camera.js';
import { isNumberList } from '../../scene/nodes/data-array.js';
import { nodeList, type Object3D } from '../../scene/nodes/object-3d.js';
import { Scene } from '../../scene/nodes/scene.js';
import { pickingPrograms } from '../bvh/any-hit.js';
import type { TreeWork } from '../bvh/mesh-bvh.js';
import { RayScene } from '../ray-scene.js';
import { cast, type Outcomes } from './cast.js';
import { describeHit, type Hit } from './hit.js';

export interface RayLimits {
  /** Hits nearer than this many metres are passed over. The default is 0. */
  near?: number;
  /** Hits further than this many metres are passed over. The default is `Infinity`. */
  far?: number;
  /** Meshes, or groups of them, to test in place of the whole scene. */
  meshes?: readonly Object3D[];
}

/** In world space. The direction may have any length. */
export interface Ray extends RayLimits {
  origin: Vector3;
  direction: Vector3;
}

/** Three numbers to a ray in each array. */
export interface Rays extends RayLimits {
  origins: ArrayLike<number>;
  directions: ArrayLike<number>;
}

/** The nearest hit of each ray. */
export interface Hits {
  /** `Infinity` for a miss. */
  readonly distances: Float32Array;
  /** What was hit, for `appearanceOf`; -1 for a miss. */
  readonly instances: Int32Array;
  /** Numbers within the mesh; -1 for a miss. */
  readonly triangles: Int32Array;
  /** Two to a ray: the weights of the triangle's second and third corners. */
  readonly barycentrics: Float32Array;
  /** Three to a ray: the unit normal of the triangle's front, in world space. */
  readonly normals: Float32Array;
  /** Null for -1. */
  appearanceOf(instance: number): Appearance | null;
}

const triples: Check<ArrayLike<number>> = (value, name) =>
  isNumberList(value) && value.length % 3 === 0 ? value : reject(name, 'an array with three numbers to a ray', value);
const LIMITS = { near: nonNegative, far: positiveOrInfinite, meshes: nodeList };

function checkRays(rays: Rays): Rays {
  const { origins, directions, ...limits } = checkOptions(rays, { origins: triples, directions: triples, ...LIMITS });
  const checked = { ...limits, origins: triples(origins, 'origins'), directions: triples(directions, 'directions') };
  const [expected, given] = [checked.origins.length, checked.directions.length];
  return given === expected ? checked : reject('the length of directions', `that of origins, ${expected}`, given);
}

function checkRay(ray: Ray): Rays {
  const vector = numbers<Vector3>(3);
  const { origin, direction, ...limits } = checkOptions(ray, { origin: vector, direction: vector, ...LIMITS });
  const [origins, directions] = [vector(origin, 'origin'), vector(direction, 'direction')];
  return length(directions) > 0 ? { ...limits, origins, directions } : reject('direction', 'longer than 0', direction);
}

const raySceneOf = (scene: Scene, view?: Viewpoint): RayScene =>
  RayScene.of(nodeOf('a Scene', Scene)(scene, 'scene'), threadCount(), view);

function castInto(world: RayScene, rays: Rays, outcomes: Outcomes, asSeen = false): void {
  const { origins, directions, near = 0, far = Infinity, meshes } = rays;
  withScopeSync((scope) => {
    const programs = asSeen ? pickingPrograms(world.tables.submeshes, scope) : 0;
    const traversal = { ...world.traversalFields(meshes, scope), programs };
    cast(origins, directions, { traversal, near, far, any: !outcomes.distances, culls: asSeen }, outcomes);
  });
}

function nearestHits(world: RayScene, rays: Rays, asSeen = false): Required<Outcomes> {
  const count = rays.origins.length / 3;
  const outcomes = {
    distances: new Float32Array(count),
    instances: new Int32Array(count),
    triangles: new Int32Array(count),
    barycentrics: new Float32Array(count * 2),
    normals: new Float32Array(count * 3),
  };
  castInto(world, rays, outcomes, asSeen);
  return outcomes;
}

/** With `view`, it meets the scene as that camera sees it. */
function nearestHit(scene: Scene, ray: Rays, view?: Viewpoint): Hit | null {
  const world = raySceneOf(scene, view);
  const { instances, triangles, distances, barycentrics } = nearestHits(world, ray, view !== undefined);
  return instances[0] < 0 ? null : describeHit(world.tables, instances[0], triangles[0], distances[0], barycentrics);
}

function anyHits(scene: Scene, rays: Rays): Uint8Array {
  const instances = new Int32Array(rays.origins.length / 3);
  castInto(raySceneOf(scene), rays, { instances });
  return new Uint8Array(instances.length).map((_, ray) => Number(instances[ray] >= 0));
}

/**
 * The nearest triangle along a ray, from either side, or null.
 *
 * @example
 * const ground = raycast(scene, { origin: [0, 100, 0], direction: [0, -1, 0] });
 * if (ground) console.log(ground.mesh.name, ground.point);
 */
export function raycast(scene: Scene, ray: Ray): Hit | null {
  return nearestHit(scene, checkRay(ray));
}

/**
 * Whether any triangle lies along a ray. It is quicker than `raycast`.
 *
 * @example
 * const inShade = occluded(scene, { origin: point, direction: towardsSun, near: 0.001 });
 */
export function occluded(scene: Scene, ray: Ray): boolean {
  return anyHits(scene, checkRay(ray))[0] === 1;
}

/**
 * `raycast` for many rays at once, in typed arrays.
 *
 * @example
 * const { distances, normals } = raycastMany(scene, { origins, directions, far: 120 });
 */
export function raycastMany(scene: Scene, rays: Rays): Hits {
  const [checked, world] = [checkRays(rays), raySceneOf(scene)];
  const { tables } = world;
  const exists = (instance: number): boolean => Number.isInteger(instance) && instance < tables.instances.count;
  return {
    ...nearestHits(world, checked),
    appearanceOf(instance) {
      if (!exists(instance)) reject('instance', 'a number from instances', instance);
      return instance < 0 ? null : tables.appearanceOf(instance);
    },
  };
}

/**
 * `occluded` for many rays at once: 1 for each that meets something, otherwise 0.
 *
 * @example
 * const blocked = occludedMany(scene, { origins, directions, near: 0.001 });
 */
export function occludedMany(scene: Scene, rays: Rays): Uint8Array {
  return anyHits(scene, checkRays(rays));
}

/**
 * What a camera sees at a place in a frame, or null. Like the picture, it passes through cut-outs and the backs of
 * single-sided triangles, and keeps to the camera's `near`, `far` and `meshes`. `x` and `y` are in the frame's
 * drawing coordinates, as `camera.project` gives them, so the middle of the first pixel is at 0.5, 0.5.
 *
 * @example
 * const hit = pick(scene, camera, event.offsetX, event.offsetY, frame);
 */
export function pick(
  scene: Scene,
  camera: Camera | NodePath,
  x: number,
  y: number,
  frame: Size & { readonly flipped?: boolean },
): Hit | null {
  const { lens, path } = checkCamera(camera);
  checkPictureSize(frame?.width, frame?.height);
  const [across, down] = [finite(x, 'x'), finite(y, 'y')];
  return pickInView(
    scene,
    lens.viewpoint(frame, path, nodeOf('a Scene', Scene)(scene, 'scene')),
    across,
    frame.flipped ? frame.height - down : down,
    lens.meshes,
  );
}

/** `pick` for a camera as it was at some moment. An empty list of meshes stands for all. */
export function pickInView(scene: Scene, view: Viewpoint, x: number, y: number, only: readonly Object3D[]): Hit | null {
  const { near, far } = view;
  const { origin, direction: directions } = rayThrough(view, x, y);
  // An orthographic camera may see behind itself.
  const behind = Math.min(near, 0);
  const origins = add(origin, scale(directions, behind));
  const [from, to] = [near, far].map((depth) => (depth - behind) * length(directions));
  const meshes = only.length > 0 ? { meshes: only } : {};
  const hit = nearestHit(scene, { origins, directions, near: from, far: to, ...meshes }, view);
  return hit && { ...hit, distance: hit.distance + behind };
}

/**
 * Builds now what the next ray would have to, and says what that was.
 *
 * @example
 * prepareRays(scene); // so that the first click is as quick as the rest
 */
export function prepareRays(scene: Scene): TreeWork {
  return raySceneOf(scene).work;
}
