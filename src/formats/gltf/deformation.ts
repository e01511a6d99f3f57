/** A primitive's joint influences and morph targets, joined into the single arrays that a `Mesh` takes. */
import type { MeshOptions } from '../../scene/nodes/mesh.js';
import { COMPONENTS } from './accessors.js';
import type { Json } from './json.js';
import type { PrimitiveData } from './primitive-data.js';

export async function influenceOptions(data: PrimitiveData): Promise<MeshOptions> {
  const sets: ArrayLike<number>[][] = [];
  for (let set = 0; ; set++) {
    const [joints, weights] = [
      await data.attribute(`JOINTS_${set}`, ['VEC4']),
      await data.attribute(`WEIGHTS_${set}`, ['VEC4']),
    ];
    if (!joints || !weights) break;
    sets.push([joints.read(), weights.read()]);
  }
  if (sets.length === 0) return {};
  const length = data.vertexCount * sets.length * 4;
  const [jointIndices, jointWeights] = [new Uint32Array(length), new Float32Array(length)];
  sets.forEach(([joints, weights], set) => {
    for (let from = 0; from < joints.length; from++) {
      const to = ((from >> 2) * sets.length + set) * 4 + (from & 3);
      jointIndices[to] = joints[from];
      jointWeights[to] = weights[from];
    }
  });
  return { jointIndices, jointWeights };
}

/** The attributes that a primitive's material reads its UVs from. */
export type UvSemantics = Readonly<Record<'uvs' | 'uvs1', string>>;

export async function morphOptions(primitive: Json, data: PrimitiveData, uvs: UvSemantics): Promise<MeshOptions> {
  const targets = primitive.get('targets').items();
  const { vertexCount } = data;
  const options: MeshOptions = {};
  const morphed = [
    ['morphPositions', 'POSITION', ['VEC3']],
    ['morphNormals', 'NORMAL', ['VEC3']],
    ['morphTangents', 'TANGENT', ['VEC3']],
    ['morphUvs', uvs.uvs, ['VEC2']],
    ['morphUvs1', uvs.uvs1, ['VEC2']],
    ['morphColors', 'COLOR_0', ['VEC3', 'VEC4']],
  ] as const;
  for (const [option, semantic, types] of morphed) {
    if (!targets.some((target) => target.get(semantic).exists)) continue;
    // A colour's changes have as many components as it has, whatever each target's own accessor.
    const size = (semantic === 'COLOR_0' && (await data.attribute(semantic, types))?.length) || 0;
    const components = size / vertexCount || COMPONENTS[types[0]];
    data.budget.unpack(targets.length * vertexCount * components * 4, `${primitive.path}.targets`);
    const changes = new Float32Array(targets.length * vertexCount * components);
    for (const [index, target] of targets.entries()) {
      if (!target.get(semantic).exists) continue;
      const values = (await data.perVertex(target.get(semantic), types)).view();
      const [first, given] = [index * vertexCount * components, values.length / vertexCount];
      if (given === components) changes.set(values, first);
      else
        for (let at = 0; at < vertexCount; at++)
          changes.set(values.subarray(at * given, at * given + 3), first + at * components);
    }
    options[option] = changes;
  }
  return options;
}
