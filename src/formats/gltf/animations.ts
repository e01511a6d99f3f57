import { Clip, type TrackOptions } from '../../animation/clip.js';
import { NinuaError } from '../../errors.js';
import type { Node } from '../../scene/nodes/node.js';
import type { LoadContext } from '../load-context.js';
import type { Json } from './json.js';
import type { Nodes } from './nodes.js';
import type { ArrayReader } from './primitive-data.js';

const INTERPOLATIONS = { STEP: 'step', LINEAR: 'linear', CUBICSPLINE: 'cubic' } as const;
const PATHS = {
  translation: { property: 'position', type: 'VEC3' },
  rotation: { property: 'quaternion', type: 'VEC4' },
  scale: { property: 'scale', type: 'VEC3' },
  weights: { property: 'morphWeights', type: 'SCALAR' },
} as const;

async function tracksOf(animation: Json, json: Json, nodes: Nodes, arrays: ArrayReader): Promise<TrackOptions[]> {
  const tracks: TrackOptions[] = [];
  for (const channel of animation.get('channels').items()) {
    const node = channel.get('target').get('node');
    // A channel without a node belongs to an extension.
    if (!node.exists) continue;
    const index = node.indexInto(json.get('nodes'));
    const group = nodes.groups.get(index);
    if (!group) continue;
    const { property, type } = channel.get('target').get('path').choice<(typeof PATHS)[keyof typeof PATHS]>(PATHS);
    const sampler = channel.get('sampler').itemOf(animation.get('samplers'));
    const interpolation = sampler.get('interpolation').choice(INTERPOLATIONS, 'LINEAR');
    const [times, values] = [
      await arrays.values(sampler.get('input'), ['SCALAR']),
      await arrays.values(sampler.get('output'), [type]),
    ];
    for (const target of property === 'morphWeights' ? (nodes.meshes.get(index) ?? []) : [group]) {
      tracks.push({ target, property, interpolation, times, values });
    }
  }
  return tracks;
}

/** A broken animation is a warning and an empty clip: the model can still be shown, and the others keep their indices. */
export async function addClips(
  json: Json,
  parent: Node,
  nodes: Nodes,
  arrays: ArrayReader,
  context: LoadContext,
): Promise<void> {
  for (const animation of json.get('animations').items()) {
    try {
      new Clip(parent, { name: animation.name, tracks: await tracksOf(animation, json, nodes, arrays) });
    } catch (error) {
      if (!(error instanceof NinuaError && ['INVALID_FILE', 'INVALID_ARGUMENT'].includes(error.code))) throw error;
      context.warn(`${animation.path} is left out: ${error.message}`);
      new Clip(parent, { name: animation.name, tracks: [] });
    }
  }
}
