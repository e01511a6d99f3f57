/** Finds what a camera would draw of a three.js scene, and in what order. */
import * as THREE from 'three';
import type { Context } from '../context.js';
import type { Topology } from '../geometry/primitives.js';
import { isOrdered } from '../materials/draw-state.js';
import { isShaded } from '../shaders/shaders.js';
import { about } from '../unsupported.js';

export type Drawable = THREE.Mesh<THREE.BufferGeometry, THREE.Material | THREE.Material[]>;

interface InstanceColors {
  readonly instanceColor?: object | null;
  readonly _colorsTexture?: object | null;
}

/** One draw call of three.js. */
export interface RenderItem {
  readonly object: Drawable;
  readonly geometry: THREE.BufferGeometry;
  readonly material: THREE.Material;
  readonly group: THREE.GeometryGroup | null;
  /** Tells the items of one object apart. */
  readonly key: number;
  readonly side: THREE.Side;
  readonly topology: Topology;
  /** Whether a shader gives its colour. */
  readonly shaded: boolean;
  /** Whether its instances have colours. */
  readonly tinted: boolean;
  readonly groupOrder: number;
  /** Its place in the order of drawing, where that matters. */
  order: number;
  /** Whether it comes after something that blends and also writes depth, and so cannot be drawn ahead with the opaque. */
  inTurn: boolean;
}

export interface Visible {
  readonly drawables: { object: Drawable; groupOrder: number }[];
  readonly lights: THREE.Light[];
}

/** Without a camera, every layer is seen and each `LOD` stays as it is. */
export function findVisible(root: THREE.Object3D, camera: THREE.Camera | undefined): Visible {
  const visible: Visible = { drawables: [], lights: [] };
  const visit = (object: THREE.Object3D, inherited: number): void => {
    if (!object.visible) return;
    let groupOrder = inherited;
    if (!camera || object.layers.test(camera.layers)) {
      const kind = object as Partial<
        THREE.Group & THREE.LOD & THREE.Light & THREE.Mesh & THREE.Line & THREE.Points & THREE.Sprite
      >;
      if (kind.isMesh || kind.isLine || kind.isPoints || kind.isSprite)
        visible.drawables.push({ object: object as Drawable, groupOrder });
      else if (kind.isGroup) groupOrder = object.renderOrder;
      else if (kind.isLight) visible.lights.push(object as THREE.Light);
      else if (kind.isLOD && kind.autoUpdate && camera) kind.update?.(camera);
    }
    for (const child of object.children) visit(child, groupOrder);
  };
  visit(root, 0);
  return visible;
}

function topologyOf(object: THREE.Object3D, material: THREE.Material): Topology {
  if ('isPoints' in object) return 'points';
  if ('isLine' in object) return 'isLineSegments' in object ? 'lines' : 'isLineLoop' in object ? 'loop' : 'strip';
  return (material as Partial<THREE.MeshBasicMaterial>).wireframe ? 'wireframe' : 'triangles';
}

export function itemsOf({ drawables }: Visible, context: Context): RenderItem[] {
  const items: RenderItem[] = [];
  const { overrideMaterial } = context.scene;
  const shadedOnes = new Map<THREE.Material, boolean>();
  const add = (
    { object, groupOrder }: Visible['drawables'][number],
    own: THREE.Material | undefined,
    group: THREE.GeometryGroup | null,
    number: number,
  ): void => {
    if (!own?.visible) return;
    const material = overrideMaterial && own.allowOverride !== false ? overrideMaterial : own;
    const shaded = shadedOnes.get(material) ?? isShaded(material, context);
    shadedOnes.set(material, shaded);
    const topology = topologyOf(object, material);
    const { geometry, instanceColor, _colorsTexture: batchColors } = object as Drawable & InstanceColors;
    const tinted = Boolean(instanceColor ?? batchColors);
    const push = (side: THREE.Side): void => {
      const key = number * 3 + side;
      items.push({
        object,
        geometry,
        material,
        group,
        key,
        side,
        topology,
        shaded,
        tinted,
        groupOrder,
        order: 0,
        inTurn: false,
      });
    };
    // three.js draws the back of a transparent object before its front.
    const { side, transparent, forceSinglePass } = material;
    const twice = side === THREE.DoubleSide && transparent && !forceSinglePass && topology === 'triangles';
    if (twice && !context.portable) for (const each of [THREE.BackSide, THREE.FrontSide]) push(each);
    else push(side);
  };
  for (const drawable of drawables) {
    const { material, geometry } = drawable.object;
    try {
      if (!Array.isArray(material)) add(drawable, material, null, 0);
      else
        for (const [at, group] of geometry.groups.entries())
          add(drawable, material[group.materialIndex ?? 0], group, at + 1);
    } catch (error) {
      throw about(drawable.object, error);
    }
  }
  return items;
}

/** Opaque things come first, then glass, then what is transparent. */
function listOf({ material }: RenderItem): number {
  return ((material as Partial<THREE.MeshPhysicalMaterial>).transmission ?? 0) > 0 ? 1 : material.transparent ? 2 : 0;
}

function depthOf(object: Drawable, toClip: THREE.Matrix4): number {
  const bounded = ('boundingSphere' in object ? object : object.geometry) as THREE.BufferGeometry;
  if (!bounded.boundingSphere) bounded.computeBoundingSphere();
  const centre = 'isSprite' in object ? new THREE.Vector3() : (bounded.boundingSphere as THREE.Sphere).center;
  return new THREE.Vector4(...centre, 1).applyMatrix4(object.matrixWorld).applyMatrix4(toClip).z;
}

/**
 * Numbers the items in three.js's order. Plain opaque ones give the same picture in any order, and usually all keep
 * number 0, so that a moving camera changes none of them.
 */
export function assignOrder(items: readonly RenderItem[], camera: THREE.Camera, sortObjects: boolean): void {
  const isPlain = (item: RenderItem): boolean =>
    listOf(item) > 0 || !(isOrdered(item.material) || item.object.renderOrder || item.groupOrder);
  const ordered = items.every(isPlain) ? items.filter((item) => listOf(item) > 0) : items;
  const toClip = new THREE.Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
  const keyed = ordered.map((item) => {
    const { object, material, groupOrder } = item;
    const list = listOf(item);
    if (!sortObjects) return { item, keys: [list] };
    const depth = depthOf(object, toClip);
    const rest = list > 0 ? [0, -depth] : [(material as unknown as { id: number }).id, depth];
    return { item, keys: [list, groupOrder, object.renderOrder, ...rest, object.id] };
  });
  keyed.sort((a, b) => a.keys.reduce((difference, key, index) => difference || key - b.keys[index] || 0, 0));
  let inTurn = false;
  for (const [index, { item }] of keyed.entries()) {
    Object.assign(item, { order: index + 1, inTurn });
    const { depthTest, depthWrite, colorWrite, blending } = item.material;
    inTurn ||= listOf(item) === 0 && depthTest && depthWrite && (!colorWrite || blending !== THREE.NormalBlending);
  }
}
