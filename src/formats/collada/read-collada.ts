import { checkLimit } from '../../limits.js';
import { IDENTITY } from '../../math/matrix.js';
import { checkAppearances } from '../../scene/graph/appearances.js';
import { Group } from '../../scene/nodes/group.js';
import type { Reader } from '../formats.js';
import { type LoadContext, quoted } from '../load-context.js';
import { parseXml, type XmlDocument, XmlElement } from '../xml/xml.js';
import { addClips } from './animations.js';
import { createCamera, createLights, type LightUse } from './fixtures.js';
import { Meshes } from './meshes.js';
import { Sources } from './sources.js';
import { conversion, spaceOf, usedSpace } from './spaces.js';
import { localMatrix, visibilityOf } from './transforms.js';

const isMeshInstance = ({ tag }: XmlElement): boolean => tag === 'instance_geometry' || tag === 'instance_controller';

/** A file that has no scene shows each of its geometries once. */
function sceneOf(document: XmlDocument): XmlElement {
  const { root } = document;
  const named = document.find('visual_scene', root.child('scene', 'instance_visual_scene')?.attributes.url);
  const scene = named ?? root.child('library_visual_scenes', 'visual_scene');
  if (scene) return scene;
  const stand = new XmlElement('visual_scene', {}, root, 1);
  for (const { attributes } of root.all('library_geometries').flatMap((library) => library.all('geometry')))
    stand.children.push(new XmlElement('instance_geometry', { url: `#${attributes.id}` }, stand, 1));
  return stand;
}

/** What an `<instance_…>` names, among elements with one of `tags`. */
function instanced(
  instance: XmlElement,
  tags: string[],
  document: XmlDocument,
  context: LoadContext,
): XmlElement | undefined {
  const { url = '' } = instance.attributes;
  const target = tags.map((tag) => document.find(tag, url)).find(Boolean);
  if (!target) context.warn(instance.describe(`is left out: ${quoted(url)} is not in this file`));
  return target;
}

/** The scene and each node that it reaches, once, with its child nodes. Children come before their parents. */
function reachedNodes(scene: XmlElement, document: XmlDocument, context: LoadContext): Map<XmlElement, XmlElement[]> {
  const childrenOf = (node: XmlElement): XmlElement[] =>
    node.children.flatMap((child) => {
      if (child.tag !== 'instance_node') return child.tag === 'node' ? child : [];
      return instanced(child, ['node', 'visual_scene'], document, context) ?? [];
    });
  const finished = new Map<XmlElement, XmlElement[]>();
  const entered = new Set([scene]);
  const path = [{ node: scene, children: childrenOf(scene), next: 0 }];
  for (let last = path.at(-1); last; last = path.at(-1)) {
    const child = last.children[last.next++];
    if (!child) {
      finished.set(last.node, last.children);
      path.pop();
    } else if (!finished.has(child)) {
      if (entered.has(child)) throw child.error('is its own ancestor');
      entered.add(child);
      checkLimit('nesting', path.length, 'the depth of its nodes');
      path.push({ node: child, children: childrenOf(child), next: 0 });
    }
  }
  return finished;
}

export const readCollada: Reader = async (bytes, root, context) => {
  const document = await parseXml(bytes, context);
  if (document.root.tag !== 'COLLADA') throw document.root.error('is not the root of a COLLADA document');
  const scene = sceneOf(document);
  const space = spaceOf(scene);
  const kinematics = document.root.child('scene', 'instance_kinematics_scene');
  if (kinematics) context.warn(kinematics.describe('is left out: the nodes stand as the visual scene has them'));
  const nodes = reachedNodes(scene, document, context);
  const sources = new Sources(document);
  const meshes = new Meshes(document, sources, context);
  await meshes.loadEffects([...nodes.keys()].flatMap(({ children }) => children.filter(isMeshInstance)));

  // Building from the leaves up keeps each change from climbing a long chain of parents.
  const groups = new Map<XmlElement, Group>();
  const lights: LightUse[] = [];
  for (const [node, children] of nodes) {
    const matrix = localMatrix(node);
    const group =
      node === scene
        ? root
        : new Group(context.staging, {
            name: node.name,
            matrix: matrix === IDENTITY ? undefined : matrix,
            visible: /^\s*(?:0|false)\s*$/i.test(visibilityOf(node)?.text ?? '') ? false : undefined,
          });
    groups.set(node, group);
    for (const child of node.children) {
      if (isMeshInstance(child)) await meshes.place(child, group);
      const camera = child.tag === 'instance_camera' && instanced(child, ['camera'], document, context);
      if (camera) createCamera(group, camera, usedSpace(camera, node, document.root).metresPerUnit);
      const light = child.tag === 'instance_light' && instanced(child, ['light'], document, context);
      if (light) lights.push({ parent: group, node, light });
    }
    for (const child of children) {
      // A node's matrix leads to the space of its library, which may not be that of the node that instances it.
      const from = spaceOf(child) === spaceOf(document.root) ? spaceOf(node) : spaceOf(child.parent);
      const change = conversion(from, spaceOf(node));
      (change === IDENTITY ? group : new Group(group, { matrix: change })).add(groups.get(child) as Group);
    }
    await context.checkpoint({ stage: 'build', done: groups.size, total: nodes.size });
  }
  checkAppearances(root);
  meshes.bindSkins(groups, root);
  createLights(lights, root, space.metresPerUnit);
  addClips(root, { groups, morphed: meshes.morphed }, document, sources, context);
  return space;
};
