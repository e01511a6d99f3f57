/** Gives each render item its nodes: one mesh, or a group of them for the instances of an instanced or batched mesh. */
import * as THREE from 'three';
import type { Mesh, Object3D } from '../../index.js';
import type { Context } from '../context.js';
import { versionOf } from '../geometry/attributes.js';
import { jointMatrices } from '../geometry/deformation.js';
import { instanceCountOf } from '../geometry/expansion.js';
import { drawnRange, type Range } from '../geometry/primitives.js';
import { type NodeCache, same } from '../node-cache.js';
import { unsupported } from '../unsupported.js';
import { Copies, Copy } from './copies.js';
import { isExpanded, prototypeOf } from './prototypes.js';
import type { RenderItem } from './render-list.js';

/** The caches of one scene. */
export interface Caches {
  readonly prototypes: NodeCache;
  readonly nodes: NodeCache;
}

/** What an item draws, for `info`. */
export type Tally = (item: RenderItem, range: Range, instances: number) => void;

/** As a billboard, whose own turn and size are measured along the camera's axes. */
function spriteMatrix({ object, material }: RenderItem, { camera, portable }: Context): THREE.Matrix4 {
  const { rotation = 0, sizeAttenuation } = material as THREE.SpriteMaterial;
  const { center } = object as unknown as THREE.Sprite;
  const position = new THREE.Vector3().setFromMatrixPosition(object.matrixWorld);
  const size = new THREE.Vector3().setFromMatrixScale(object.matrixWorld).setZ(1);
  if (!sizeAttenuation && !portable && camera.projectionMatrix.elements[11] === -1)
    size.multiplyScalar(-position.clone().applyMatrix4(camera.matrixWorldInverse).z);
  const matrix = new THREE.Matrix4().makeRotationZ(rotation).scale(size);
  const offset = new THREE.Vector3(0.5 - center.x, 0.5 - center.y, 0).applyMatrix4(matrix);
  position.add(offset.applyMatrix4(new THREE.Matrix4().extractRotation(camera.matrixWorld)));
  return matrix.setPosition(position);
}

function copiesOf({ object, key }: RenderItem, { nodes }: Caches): Copies {
  const copies = nodes.versioned(object, key, 'copies', () => new Copies(nodes.parent as Object3D));
  copies.moveTo(object.matrixWorld.elements);
  return copies;
}

function placeInstances(item: RenderItem, prototype: Mesh, count: number, caches: Caches): void {
  const object = item.object as THREE.InstancedMesh;
  const { instanceMatrix, instanceColor, morphTexture } = object;
  const copies = copiesOf(item, caches);
  const version = [
    prototype,
    count,
    [object.name, object.castShadow, item.order],
    versionOf(instanceMatrix),
    versionOf(instanceColor),
    morphTexture?.version,
  ];
  if (same(copies.version, version)) return;
  const channel = (index: number, part: number): number => Math.max(instanceColor?.getComponent(index, part) || 0, 0);
  const morphed = new THREE.Mesh(object.geometry);
  for (let index = 0; index < count; index++) {
    if (morphTexture) object.getMorphAt(index, morphed);
    const copy = copies.at(index, prototype);
    copy.standFor(item, item.order);
    copy.moveTo(instanceMatrix.array, index * 16);
    copy.tint(instanceColor && [channel(index, 0), channel(index, 1), channel(index, 2)]);
    copy.morph(morphTexture ? morphed.morphTargetInfluences : undefined);
  }
  copies.truncate(count);
  copies.version = version;
}

function placeBatch(item: RenderItem, caches: Caches, context: Context, tally: Tally): void {
  const object = item.object as THREE.BatchedMesh;
  const copies = copiesOf(item, caches);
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
    const copy = copies.at(index, prototypeOf(item, range, part, caches.prototypes, context));
    copy.standFor(item, item.order + (sorted ? rank / shown.length : 0));
    copy.moveTo(object.getMatrixAt(id, matrix).elements);
    copy.tint(item.tinted ? color.toArray() : null);
    tally(item, range, 1);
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
  const range = drawnRange(geometry, group);
  const count = instanceCountOf(object, geometry);
  if (range.count * count === 0) return;
  tally(item, range, count);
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
  copy.standFor(item, item.order);
  copy.moveTo(('isSprite' in object ? spriteMatrix(item, context) : object.matrixWorld).elements);
  copy.morph(object.morphTargetInfluences);
  if ('isSkinnedMesh' in object) copy.pose(jointMatrices(object as THREE.SkinnedMesh));
}
