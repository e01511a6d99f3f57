/** A geometry's skin and blend shapes. */
import type { Budget } from '../../budget.js';
import { gather } from '../../math/gather.js';
import { IDENTITY, invert, type Matrix4, multiply } from '../../math/matrix.js';
import type { MeshOptions } from '../../scene/nodes/mesh.js';
import type { LoadContext } from '../load-context.js';
import { within } from '../materials.js';
import { type BlendShape, inBetweenWeights } from '../mesh/morph-targets.js';
import type { FbxObject, Moment } from './document.js';
import type { ControlPoints } from './geometry.js';
import type { FbxRecord } from './syntax/record.js';

/** A joint of a skin. */
export interface Cluster {
  readonly bone: FbxObject;
  readonly record: FbxRecord;
}

export function clustersOf(geometry: FbxObject, context: LoadContext): Cluster[] {
  const [skin] = geometry.all('Deformer', 'Skin');
  if (/^(?:DualQuaternion|Blend)$/.test(skin?.record.child('SkinningType')?.text() ?? ''))
    context.warn(skin.describe('asks for dual quaternions, but is skinned linearly'));
  return (skin?.all('Deformer', 'Cluster') ?? []).flatMap((cluster) => {
    const [bone] = cluster.all('Model');
    if (!bone && cluster.record.child('Indexes')) context.warn(cluster.describe('is left out: it has no bone'));
    return bone ? { bone, record: cluster.record } : [];
  });
}

function matrixOf(record: FbxRecord | undefined): Matrix4 | undefined {
  const numbers = record?.numbers();
  return numbers?.length === 16 && numbers.every(Number.isFinite) ? [...numbers] : undefined;
}

/** From the space of the mesh's node to the bone's, as they were bound. `world` is that node's matrix. */
export function bindMatrixOf({ record }: Cluster, world: () => Matrix4): Matrix4 {
  return (
    matrixOf(record.child('Transform')) ??
    multiply(invert(matrixOf(record.child('TransformLink')) ?? IDENTITY) ?? IDENTITY, world())
  );
}

/** Where the mesh's node was when it was bound, in the file's space. */
export function boundPlaceOf({ record }: Cluster): Matrix4 | undefined {
  const [bone, toBone] = ['TransformLink', 'Transform'].map((name) => matrixOf(record.child(name)));
  const place = bone && toBone && multiply(bone, toBone);
  return place?.every((entry, at) => (at % 4 === 3 ? entry === IDENTITY[at] : Math.abs(entry) < 1e30))
    ? place
    : undefined;
}

/** Each vertex's joints and weights. One that no bone moves has the joint after the last, which is the mesh's node. */
export function influencesOf(
  clusters: readonly Cluster[],
  { positions, origins: picks }: ControlPoints,
  budget: Budget,
): MeshOptions {
  const counts = new Uint32Array(positions.length / 3);
  const lists = clusters.map(({ record }) => ['Indexes', 'Weights'].map((name) => record.child(name)?.numbers() ?? []));
  for (const [indices] of lists) budget.spend('listed values', indices.length * 2);
  const eachInfluence = (visit: (position: number, joint: number, weight: number) => void): void => {
    lists.forEach(([indices, weights], joint) => {
      for (let at = 0; at < indices.length; at++)
        if (weights[at] > 0 && indices[at] in counts) visit(indices[at], joint, weights[at]);
    });
  };
  eachInfluence((position) => counts[position]++);
  const width = counts.reduce((most, count) => Math.max(most, count), 1);
  budget.unpack((counts.length + picks.length) * width * 8, 'the weights of its skins');
  const [joints, weights] = [new Uint32Array(counts.length * width), new Float32Array(counts.length * width)];
  for (let position = 0; position < counts.length; position++) {
    joints[position * width] = clusters.length;
    weights[position * width] = 1;
  }
  counts.fill(0);
  eachInfluence((position, joint, weight) => {
    const at = position * width + counts[position]++;
    joints[at] = joint;
    weights[at] = weight;
  });
  return {
    jointIndices: gather(joints, width, picks, Uint32Array),
    jointWeights: gather(weights, width, picks, Float32Array),
  };
}

/** One slider, from 0 to 100, with the shapes that it goes through. */
export interface BlendChannel {
  readonly input: readonly [object: FbxObject, property: string];
  /** Its value if the file has no such property. */
  readonly usual: number;
  readonly shapes: readonly BlendShape[];
}

function blendShapeOf(record: FbxRecord, peak: number): BlendShape {
  record.budget.spend('elements');
  return { offsets: record.child('Vertices')?.numbers() ?? [], indices: record.child('Indexes')?.numbers(), peak };
}

/** Version 6 keeps the shapes in the geometry, and their sliders among its properties. */
export function blendChannelsOf(geometry: FbxObject, isFromBlender: boolean): BlendChannel[] {
  const legacy = geometry.record
    .all('Shape')
    .map((record): BlendChannel => ({ input: [geometry, record.text()], usual: 0, shapes: [blendShapeOf(record, 1)] }));
  const channels = geometry.all('Deformer', 'BlendShape').flatMap((deformer) => {
    geometry.record.budget.spend('elements', deformer.sources.length);
    return deformer.all('Deformer', 'BlendShapeChannel');
  });
  return legacy.concat(
    channels.map((channel) => {
      const shapes = channel.all('Geometry', 'Shape');
      const percents = channel.record.child('FullWeights')?.numbers() ?? [];
      const shapeOf = ({ record }: FbxObject, index: number): BlendShape => {
        if (!isFromBlender) return blendShapeOf(record, percents[index] / 100 || (index + 1) / shapes.length);
        // Blender has no in-betweens, and gives in their place how far each vertex follows the shape.
        const shape = blendShapeOf(record, 1);
        record.budget.spend('listed values', shape.offsets.length);
        return {
          ...shape,
          offsets: Float64Array.from(
            shape.offsets,
            (offset, at) => (offset * (percents[Math.floor(at / 3)] ?? 100)) / 100,
          ),
        };
      };
      const usual = within(channel.record.child('DeformPercent')?.number() || 0, -1e9, 1e9);
      return { input: [channel, 'DeformPercent'], usual, shapes: shapes.map(shapeOf) };
    }),
  );
}

export function morphWeightsOf(channels: readonly BlendChannel[], moment: Moment): number[] {
  return channels.flatMap(({ input, usual, shapes }) => inBetweenWeights(shapes, moment(...input, [usual])[0] / 100));
}
