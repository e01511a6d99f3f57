import { NinuaError } from '../../errors.js';
import { checkLimit } from '../../limits.js';
import { IDENTITY } from '../../math/matrix.js';
import type { Quaternion } from '../../math/rotation.js';
import type { Vector3 } from '../../math/vector.js';
import type { Body } from '../../scene/graph/body.js';
import { Group } from '../../scene/nodes/group.js';
import { Mesh } from '../../scene/nodes/mesh.js';
import type { Object3DOptions } from '../../scene/nodes/object-3d.js';
import type { LoadContext } from '../load-context.js';
import { createCamera, createLight } from './fixtures.js';
import type { Json } from './json.js';
import type { Meshes } from './meshes.js';
import type { Made } from './pointers.js';
import type { ArrayReader } from './primitive-data.js';

export const [INSTANCING, LIGHTS, VISIBILITY] = [
  'EXT_mesh_gpu_instancing',
  'KHR_lights_punctual',
  'KHR_node_visibility',
];

function transformOf(node: Json): Object3DOptions {
  const matrix = node.get('matrix');
  // The last row is fixed by the specification, whatever an exporter's rounding left there.
  if (matrix.exists)
    return { matrix: matrix.numbers(IDENTITY).map((entry, index) => (index % 4 === 3 ? IDENTITY[index] : entry)) };
  const [translation, rotation, scale] = ['translation', 'rotation', 'scale'].map((key) => node.get(key));
  const quaternion = rotation.numbers<Quaternion>([0, 0, 0, 1]);
  return {
    position: translation.exists ? translation.numbers<Vector3>([0, 0, 0]) : undefined,
    quaternion: rotation.exists && quaternion.some(Boolean) ? quaternion : undefined,
    scale: scale.exists ? scale.numbers<Vector3>([1, 1, 1]) : undefined,
  };
}

const INSTANCE_ATTRIBUTES = [
  { semantic: 'TRANSLATION', property: 'position', size: 3 },
  { semantic: 'ROTATION', property: 'quaternion', size: 4 },
  { semantic: 'SCALE', property: 'scale', size: 3 },
  { semantic: '_COLOR_0', property: 'instanceColor', size: 3 },
] as const;

/** Builds a group for each node of one scene, with its meshes, camera and light as children. */
export class Nodes {
  private readonly groups = new Map<number, Group>();
  /** Each node's own meshes. */
  private readonly meshes = new Map<number, Mesh[]>();
  private readonly list: Json;
  private readonly bound = new Set<Body>();
  private meshCount = 0;

  constructor(
    private readonly json: Json,
    private readonly arrays: ArrayReader,
    private readonly library: Meshes,
    private readonly made: Made,
    private readonly context: LoadContext,
  ) {
    this.list = json.get('nodes');
  }

  private indices(references: Json): number[] {
    return references.items().map((item) => item.indexInto(this.list));
  }

  /** In a file with no scenes, the roots are all the nodes that are nobody's child. */
  private parentless(): number[] {
    const children = new Set(this.list.items().flatMap((node) => this.indices(node.get('children'))));
    return this.list
      .items()
      .map((_, index) => index)
      .filter((index) => !children.has(index));
  }

  async build(scene: Json | undefined, root: Group): Promise<void> {
    await this.addBranches(scene ? this.indices(scene.get('nodes')) : this.parentless(), root);
    // A map's iterator also visits the meshes of any skeleton that is added along the way.
    for (const [index, meshes] of this.meshes) {
      const reference = this.list.at(index).get('skin');
      if (reference.exists) await this.skin(reference.itemOf(this.json.get('skins')), meshes, root);
      this.offerWeights(this.list.at(index), meshes);
    }
  }

  /** A mesh's weights are the default for nodes that have none of their own. */
  private offerWeights(node: Json, meshes: readonly Mesh[]): void {
    const [own, source] = [node.get('weights'), node.get('mesh').itemOf(this.json.get('meshes'))];
    const primitives = source.get('primitives');
    const targets = primitives.length > 0 ? primitives.at(0).get('targets').length : 0;
    if (targets === 0) return;
    for (const { path } of own.exists ? [own] : [source.get('weights'), own]) {
      for (const mesh of meshes) {
        this.made.add(path, mesh);
        // A single weight can be animated only where all are listed.
        if (this.made.isPointedAt(path))
          mesh.morphWeights = Array.from({ length: targets }, (_, target) => mesh.morphWeights[target] ?? 0);
      }
    }
  }

  private async addBranches(roots: number[], root: Group): Promise<void> {
    const pending = roots.reverse().map((index) => ({ index, parent: root, depth: 1 }));
    for (let next = pending.pop(); next; next = pending.pop()) {
      const { index, parent, depth } = next;
      checkLimit('nesting', depth, 'the depth of its nodes');
      const node = this.list.at(index);
      const known = this.groups.get(index);
      if (known) {
        // glTF forbids a second parent, but what it means is clear unless it closes a loop.
        try {
          parent.add(known);
        } catch (error) {
          throw error instanceof NinuaError && error.code === 'CYCLE' ? node.error('is its own ancestor') : error;
        }
        continue;
      }
      const visible = node.extension(VISIBILITY).get('visible');
      const group = new Group(parent, {
        name: node.name,
        ...transformOf(node),
        visible: visible.exists ? visible.flag() : undefined,
      });
      this.groups.set(index, this.made.add(node.path, group));
      if (node.get('mesh').exists) this.meshes.set(index, await this.addMeshes(node, group));
      this.addFixtures(node, group);
      for (const child of this.indices(node.get('children')).reverse())
        pending.push({ index: child, parent: group, depth: depth + 1 });
      await this.context.checkpoint({ stage: 'parse', done: this.groups.size, total: this.list.length });
    }
  }

  private addFixtures(node: Json, group: Group): void {
    const [camera, light] = [node.get('camera'), node.extension(LIGHTS).get('light')];
    if (light.exists) {
      const source = light.itemOf(this.json.extension(LIGHTS).get('lights'));
      this.made.add(source.path, createLight(group, source));
    }
    if (camera.exists) {
      const source = camera.itemOf(this.json.get('cameras'));
      this.made.add(source.path, createCamera(group, source));
    }
  }

  private async addMeshes(node: Json, group: Group): Promise<Mesh[]> {
    const primitives = await this.library.get(node.get('mesh').itemOf(this.json.get('meshes')));
    const attributes = node.extension(INSTANCING).get('attributes');
    const given = INSTANCE_ATTRIBUTES.filter(({ semantic }) => attributes.get(semantic).exists).map((attribute) => {
      const type = attributes.get(attribute.semantic).itemOf(this.json.get('accessors')).get('type');
      return attribute.property === 'instanceColor' && type.text() === 'VEC4' ? { ...attribute, size: 4 } : attribute;
    });
    const lists: Float32Array[] = [];
    for (const { semantic, size } of given)
      lists.push(await this.arrays.values(attributes.get(semantic), [`VEC${size}`]));
    const count = given.length > 0 ? lists[0].length / given[0].size : 1;
    if (lists.some((values, index) => values.length !== count * given[index].size || !values.every(Number.isFinite))) {
      throw attributes.error('must have equal numbers of finite values');
    }
    this.meshCount += count * primitives.length;
    checkLimit('instances', this.meshCount, 'the number of meshes');
    this.context.budget.expect('nodes', count * primitives.length);
    this.context.budget.spend('listed values', count);

    const weights =
      node.get('weights').exists &&
      node
        .get('weights')
        .items()
        .map((weight) => weight.number());
    return Array.from({ length: count }).flatMap((_, instance) =>
      primitives.flatMap((primitive) => {
        const mesh = primitive.copyInstance(group);
        given.forEach(({ property, size }, index) => {
          const value = lists[index].subarray(instance * size, (instance + 1) * size);
          if (property !== 'instanceColor') {
            if (size === 3 || value.some(Boolean)) Reflect.set(mesh, property, value);
          } else if (mesh instanceof Mesh) mesh.instanceColor = Array.from(value, (part) => Math.max(part, 0));
        });
        // Splats have neither skins nor morph targets.
        if (!(mesh instanceof Mesh)) return [];
        if (weights) mesh.morphWeights = weights;
        return mesh;
      }),
    );
  }

  private async skin(skin: Json, meshes: Mesh[], root: Group): Promise<void> {
    const indices = this.indices(skin.get('joints'));
    // Some files leave the skeleton out of the scene, although it decides where the vertices go.
    if (indices.some((index) => !this.groups.has(index))) {
      await this.addBranches(
        this.parentless().filter((index) => !this.groups.has(index)),
        new Group(root, { visible: false }),
      );
    }
    const joints = indices.map((index) => this.groups.get(index) ?? null);
    const reference = skin.get('inverseBindMatrices');
    const binds = reference.exists ? await this.arrays.array(reference, ['MAT4']) : null;
    if (binds && binds.length < joints.length * 16)
      throw reference.error(`has fewer matrices than the skin's ${joints.length} joints`);
    const skinned = meshes.map((shared) => {
      if (!shared.jointIndices) return shared;
      // Bind matrices are shared between instances, so a second skin on one mesh needs a mesh of its own.
      const needsOwn = this.bound.has(shared.deep) && shared.inverseBindMatrices !== binds;
      const mesh = needsOwn ? shared.copy(shared.parents[0]) : shared;
      if (needsOwn) {
        mesh.material = shared.material;
        shared.destroy();
      }
      this.bound.add(mesh.deep);
      mesh.inverseBindMatrices = binds;
      mesh.joints = joints;
      return mesh;
    });
    meshes.splice(0, meshes.length, ...skinned);
  }
}
