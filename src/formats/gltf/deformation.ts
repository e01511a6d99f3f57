/** A primitive's joint influences and morph targets, joined into the single arrays that a `Mesh` takes. */
import type { MeshOptions } from '../../scene/nodes/mesh.js';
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

const MORPHED = { POSITION: 'morphPositions', NORMAL: 'morphNormals', TANGENT: 'morphTangents' } as const;

export async function morphOptions(primitive: Json, data: PrimitiveData): Promise<MeshOptions> {
  const targets = primitive.get('targets').items();
  const options: MeshOptions = {};
  for (const [semantic, option] of Object.entries(MORPHED)) {
    if (!targets.some((target) => target.get(semantic).exists)) continue;
    data.unpack(targets.length * data.vertexCount * 12, `${primitive.path}.targets`);
    const changes = new Float32Array(targets.length * data.vertexCount * 3);
    for (const [index, target] of targets.entries()) {
      const reference = target.get(semantic);
      if (reference.exists)
        changes.set((await data.perVertex(reference, ['VEC3'])).view(), index * data.vertexCount * 3);
    }
    options[option] = changes;
  }
  return options;
}
