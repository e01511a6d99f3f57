/** Skins and morph targets. */
import { type BufferGeometry, Matrix4, type SkinnedMesh } from 'three';
import { type DataArray, Group, type Mesh } from '../../index.js';
import type { NodeCache, Settings } from '../node-cache.js';
import { unsupported } from '../unsupported.js';
import { arrayOf, attributeOf, floatsOf, versionOf, vertexCountOf } from './attributes.js';

/** What each target adds to an attribute, one whole target after another. */
function morphsOf(resources: NodeCache, geometry: BufferGeometry, name: 'position' | 'normal'): DataArray | null {
  const [targets, base] = [geometry.morphAttributes[name], geometry.attributes[name]];
  if (!targets?.length || !base) return null;
  const count = vertexCountOf(geometry);
  const version = [...targets, geometry.morphTargetsRelative ? null : base].map(versionOf);
  return arrayOf(resources, geometry, `morphs of ${name}`, [version, count], () => {
    const changes = new Float32Array(targets.length * count * 3);
    for (const [index, target] of targets.entries()) changes.set(floatsOf(target, 3, count), index * count * 3);
    if (geometry.morphTargetsRelative) return changes;
    const rest = floatsOf(base, 3, count);
    return changes.map((value, at) => value - rest[at % rest.length]);
  });
}

/** The arrays that move a geometry's vertices. */
export function deformationOf(resources: NodeCache, geometry: BufferGeometry, skinned: boolean): Settings<Mesh> {
  if (geometry.morphAttributes.color) unsupported('morphing vertex colours');
  const joints = skinned ? geometry.attributes.skinIndex : undefined;
  const readJoints = (): Uint32Array => Uint32Array.from(joints ? floatsOf(joints, 4, vertexCountOf(geometry)) : []);
  return {
    morphPositions: morphsOf(resources, geometry, 'position'),
    morphNormals: morphsOf(resources, geometry, 'normal'),
    jointIndices: joints ? arrayOf(resources, geometry, 'joints', versionOf(joints), readJoints) : null,
    jointWeights: joints ? attributeOf(resources, geometry, 'skinWeight', 4) : null,
  };
}

/** What each bone does to a vertex, in the mesh's own space. */
export function jointMatrices({ skeleton, bindMatrix, bindMatrixInverse }: SkinnedMesh): number[][] {
  return skeleton.bones.map((bone, index) => {
    const joint = new Matrix4().copy(bindMatrixInverse);
    if (bone) joint.multiply(bone.matrixWorld).multiply(skeleton.boneInverses[index]);
    return joint.multiply(bindMatrix).elements;
  });
}

/** The joints are children of the mesh, so that their own matrices are all that counts. */
export function pose(mesh: Mesh, matrices: readonly number[][]): void {
  if (mesh.joints.length !== matrices.length) {
    for (const joint of mesh.joints) joint?.destroy();
    mesh.joints = matrices.map(() => new Group(mesh));
  }
  for (const [index, joint] of mesh.joints.entries()) (joint as Group).matrix = matrices[index];
}
