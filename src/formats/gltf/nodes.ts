import { NinuaError } from '../../errors.js';
import { IDENTITY } from '../../math/matrix.js';
import type { Quaternion } from '../../math/rotation.js';
import { Group } from '../../scene/group.js';
import type { Object3DOptions } from '../../scene/object-3d.js';
import type { LoadContext } from '../load-context.js';
import { createCamera, createLight } from './fixtures.js';
import type { Json } from './json.js';
import type { Meshes } from './meshes.js';

function transformOf(node: Json): Object3DOptions {
  const matrix = node.get('matrix');
  // The last row is fixed by the specification, whatever an exporter's rounding left there.
  if (matrix.exists)
    return { matrix: matrix.numbers(IDENTITY).map((entry, index) => (index % 4 === 3 ? IDENTITY[index] : entry)) };
  const [translation, rotation, scale] = ['translation', 'rotation', 'scale'].map((key) => node.get(key));
  const quaternion = rotation.numbers<Quaternion>([0, 0, 0, 1]);
  return {
    position: translation.exists ? translation.numbers([0, 0, 0]) : undefined,
    quaternion: rotation.exists && quaternion.some(Boolean) ? quaternion : undefined,
    scale: scale.exists ? scale.numbers([1, 1, 1]) : undefined,
  };
}

/** The default scene's nodes, or in a file with no scenes, all that are nobody's child. */
function rootsOf(json: Json): number[] {
  const [scenes, nodes] = [json.get('scenes'), json.get('nodes')];
  const indices = (list: Json): number[] => list.items().map((item) => item.indexInto(nodes));
  if (scenes.length > 0)
    return indices((json.get('scene').exists ? json.get('scene').itemOf(scenes) : scenes.at(0)).get('nodes'));
  const children = new Set(nodes.items().flatMap((node) => indices(node.get('children'))));
  return nodes
    .items()
    .map((_, index) => index)
    .filter((index) => !children.has(index));
}

/** Builds a group for each node, with its meshes, camera and light as children. */
export async function buildNodes(json: Json, root: Group, meshes: Meshes, context: LoadContext): Promise<void> {
  const nodes = json.get('nodes');
  const groups = new Map<number, Group>();
  const pending = rootsOf(json)
    .reverse()
    .map((index) => ({ index, parent: root }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { index, parent } = next;
    const node = nodes.at(index);
    const known = groups.get(index);
    if (known) {
      // glTF forbids a second parent, but what it means is clear unless it closes a loop.
      try {
        parent.add(known);
      } catch (error) {
        throw error instanceof NinuaError && error.code === 'CYCLE' ? node.error('is its own ancestor') : error;
      }
      continue;
    }
    const group = new Group(parent, { name: node.name, ...transformOf(node) });
    groups.set(index, group);
    const [mesh, camera, light] = [
      node.get('mesh'),
      node.get('camera'),
      node.extension('KHR_lights_punctual').get('light'),
    ];
    if (mesh.exists)
      for (const primitive of await meshes.get(mesh.itemOf(json.get('meshes')))) primitive.copyInstance(group);
    if (camera.exists) createCamera(group, camera.itemOf(json.get('cameras')), camera.itemOf(json.get('cameras')).name);
    if (light.exists) createLight(group, light.itemOf(json.extension('KHR_lights_punctual').get('lights')));
    for (const child of node.get('children').items().reverse())
      pending.push({ index: child.indexInto(nodes), parent: group });
    await context.checkpoint({ stage: 'parse', done: groups.size, total: nodes.length });
  }
}
