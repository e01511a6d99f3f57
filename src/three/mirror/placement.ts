/** Gives each render item its nodes: one mesh, or a group of them for the instances of an instanced or batched mesh. */
import * as THREE from 'three';
import { Group, type Mesh, type Object3D } from '../../index.js';
import type { Context } from '../context.js';
import { versionOf } from '../geometry/attributes.js';
import { jointMatrices, pose } from '../geometry/deformation.js';
import { instanceCountOf } from '../geometry/expansion.js';
import { drawnRange, type Range } from '../geometry/primitives.js';
import { assignChanged, type NodeCache, type Settings, same } from '../node-cache.js';
import { unsupported } from '../unsupported.js';
import { isExpanded, prototypeOf } from './prototypes.js';
import type { RenderItem } from './render-list.js';

/** The caches of one scene. */
export interface Caches {
  readonly prototypes: NodeCache;
  readonly nodes: NodeCache;
}

/** What an item draws, for `info`. */
export type Tally = (range: Range, instances: number) => void;

/** An instance of a prototype, and what it was last given. */
class Copy {
  private readonly mesh: Mesh;
  private settings: Settings<Mesh> | undefined;
  private joints: number[][] | undefined;

  constructor(
    readonly prototype: Mesh,
    parent: Object3D,
  ) {
    this.mesh = prototype.copyInstance(parent);
  }

  update(settings: Settings<Mesh>, joints?: number[][]): void {
    const last = this.settings;
    this.settings = undefined;
    assignChanged(this.mesh, settings, last);
    this.settings = settings;
    if (joints && !same(joints, this.joints)) pose(this.mesh, joints);
    this.joints = joints;
  }

  destroy(): void {
    this.mesh.destroy();
  }
}

/** The instances of one object. Only those that differ from the last time are touched. */
class Copies {
  readonly group: Group;
  private readonly copies: (Copy | undefined)[] = [];
  /** What they were last made from. */
  version: unknown;
  matrix: number[] = [];

  constructor(parent: Object3D) {
    this.group = new Group(parent);
  }

  set(index: number, prototype: Mesh, settings: Settings<Mesh>): void {
    if (this.copies[index]?.prototype !== prototype) {
      this.copies[index]?.destroy();
      this.copies[index] = new Copy(prototype, this.group);
    }
    this.copies[index]?.update(settings);
  }

  truncate(count: number): void {
    for (const copy of this.copies.splice(count)) copy?.destroy();
  }

  destroy(): void {
    this.group.destroy();
  }
}

/** WebGL draws nothing under a matrix that is all zeros or not finite, and programs hide instances that way. */
function placedAt(matrix: ArrayLike<number>): Settings<Mesh> {
  const elements = Array.prototype.slice.call(matrix) as number[];
  const visible = elements[15] !== 0 && elements.every(Number.isFinite);
  return { visible, matrix: visible ? elements : new THREE.Matrix4().elements };
}

function commonSettings({ object, order }: RenderItem): Settings<Mesh> {
  return { name: object.name, castShadow: object.castShadow, renderOrder: order };
}

/** As a billboard, whose own turn and size are measured along the camera's axes. */
function spriteSettings({ object, material }: RenderItem, { camera, portable }: Context): Settings<Mesh> {
  const { rotation = 0, sizeAttenuation } = material as THREE.SpriteMaterial;
  const { center } = object as unknown as THREE.Sprite;
  const position = new THREE.Vector3().setFromMatrixPosition(object.matrixWorld);
  const size = new THREE.Vector3().setFromMatrixScale(object.matrixWorld).setZ(1);
  if (!sizeAttenuation && !portable && camera.projectionMatrix.elements[11] === -1)
    size.multiplyScalar(-position.clone().applyMatrix4(camera.matrixWorldInverse).z);
  const matrix = new THREE.Matrix4().makeRotationZ(rotation).scale(size);
  const offset = new THREE.Vector3(0.5 - center.x, 0.5 - center.y, 0).applyMatrix4(matrix);
  position.add(offset.applyMatrix4(new THREE.Matrix4().extractRotation(camera.matrixWorld)));
  return { billboard: true, castShadow: false, ...placedAt(matrix.setPosition(position).elements) };
}

function copiesOf({ object, key }: RenderItem, { nodes }: Caches): Copies {
  const copies = nodes.versioned(object, key, 'copies', () => new Copies(nodes.parent as Object3D));
  if (!same(copies.matrix, object.matrixWorld.elements))
    Object.assign(copies.group, placedAt(object.matrixWorld.elements));
  copies.matrix = object.matrixWorld.elements.slice();
  return copies;
}

function placeInstances(item: RenderItem, prototype: Mesh, count: number, caches: Caches): void {
  const object = item.object as THREE.InstancedMesh;
  const { instanceMatrix, instanceColor, morphTexture } = object;
  const [copies, common] = [copiesOf(item, caches), commonSettings(item)];
  const version = [
    prototype,
    count,
    common,
    versionOf(instanceMatrix),
    versionOf(instanceColor),
    morphTexture?.version,
  ];
  if (same(copies.version, version)) return;
  const morphed = new THREE.Mesh(object.geometry);
  for (let index = 0; index < count; index++) {
    if (morphTexture) object.getMorphAt(index, morphed);
    copies.set(index, prototype, {
      ...common,
      ...placedAt(instanceMatrix.array.subarray(index * 16, index * 16 + 16)),
      instanceColor:
        instanceColor &&
        Object.freeze([0, 1, 2].map((channel) => Math.max(instanceColor.getComponent(index, channel) || 0, 0))),
      morphWeights: morphTexture ? morphed.morphTargetInfluences?.slice() : [],
    });
  }
  copies.truncate(count);
  copies.version = version;
}

function placeBatch(item: RenderItem, caches: Caches, context: Context, tally: Tally): void {
  const object = item.object as THREE.BatchedMesh;
  const [copies, common] = [copiesOf(item, caches), commonSettings(item)];
  const [matrix, color] = [new THREE.Matrix4(), new THREE.Vector4(1, 1, 1, 1)];
  // Every public method throws for an id that was deleted.
  const { _instanceInfo: instances } = object as unknown as { _instanceInfo: { active: boolean; visible: boolean }[] };
  const shown = [...instances.keys()].filter((id) => instances[id].active && instances[id].visible);
  const toView = new THREE.Matrix4().multiplyMatrices(context.camera.matrixWorldInverse, object.matrixWorld);
  const depths = shown.map((id) => object.getMatrixAt(id, matrix).premultiply(toView).elements[14]);
  const sorted = object.sortObjects && item.material.transparent;
  const ranks = sorted ? [...shown.keys()].sort((a, b) => depths[a] - depths[b]) : [...shown.keys()];
  for (const [rank, index] of ranks.entries()) {
    const [id, part] = [shown[index], object.getGeometryIdAt(shown[index])];
    const range = object.getGeometryRangeAt(part) as Range;
    if (item.tinted) object.getColorAt(id, color as never);
    copies.set(index, prototypeOf(item, range, part, caches.prototypes, context), {
      ...common,
      ...placedAt(object.getMatrixAt(id, matrix).elements),
      instanceColor: item.tinted ? Object.freeze(color.toArray()) : null,
      renderOrder: item.order + (sorted ? rank / shown.length : 0),
    });
    tally(range, 1);
  }
  copies.truncate(shown.length);
}

export function place(item: RenderItem, caches: Caches, context: Context, tally: Tally): void {
  const { object, geometry, group, key } = item;
  if (object.castShadow && context.output.shadows && (object.customDepthMaterial ?? object.customDistanceMaterial))
    unsupported(
      'a custom depth or distance material',
      "without it, shadows follow the material's shader and alphaTest",
    );
  if ('isBatchedMesh' in object) {
    placeBatch(item, caches, context, tally);
    return;
  }
  const [range, count] = [drawnRange(geometry, group), instanceCountOf(object, geometry)];
  if (range.count * count === 0) return;
  tally(range, count);
  const prototype = prototypeOf(item, range, 0, caches.prototypes, context);
  if ('isInstancedMesh' in object && !isExpanded(item)) {
    placeInstances(item, prototype, count, caches);
    return;
  }
  const copy = caches.nodes.versioned(
    object,
    key,
    prototype,
    () => new Copy(prototype, caches.nodes.parent as Object3D),
  );
  const settings = Object.assign(
    commonSettings(item),
    'isSprite' in object ? spriteSettings(item, context) : placedAt(object.matrixWorld.elements),
  );
  settings.morphWeights = object.morphTargetInfluences?.slice() ?? [];
  copy.update(settings, 'isSkinnedMesh' in object ? jointMatrices(object as THREE.SkinnedMesh) : undefined);
}
