import { hasSignature } from '../../bytes.js';
import { NinuaError } from '../../errors.js';
import { determinant, fromRows, IDENTITY, sameMatrix } from '../../math/matrix.js';
import { scale, vector3 } from '../../math/vector.js';
import { Group } from '../../scene/nodes/group.js';
import type { FileSpace, Reader } from '../formats.js';
import type { LoadContext } from '../load-context.js';
import { addClip } from '../sampled-tracks.js';
import { createUnitlessLights, type UnitlessLight } from '../unitless-lights.js';
import { type Driver, drivenTracks } from './animation/drivers.js';
import { type Motion, sampleMotions, type TreeNode } from './animation/poses.js';
import { readTakes } from './animation/read-takes.js';
import { Take } from './animation/take.js';
import { AT_REST, FbxDocument, type FbxObject } from './document.js';
import { createCamera, fieldOfView, LENS_PROPERTIES, lightOf } from './fixtures.js';
import { Meshes } from './meshes.js';
import { ModelGroups, treeOf } from './nodes.js';
import { SkinAnchors } from './skin-anchors.js';
import { parseBinary } from './syntax/binary.js';
import { parseText } from './syntax/text.js';
import { inheritsVisibility, isCoarserLevel, isShown, isVisible, VISIBILITY } from './visibility.js';

const OLDEST_VERSION = 6000;

/** The loader knows Y up and Z up. A file that also faces another way, or is left-handed, gets a group that turns it. */
function spaceOf(
  { settings }: FbxDocument,
  root: Group,
): Required<Pick<FileSpace, 'up' | 'metresPerUnit'>> & { top: Group } {
  const [right, up, front] = ['CoordAxis', 'UpAxis', 'FrontAxis'].map((name, usual) =>
    vector3((axis) => (axis === settings.number(name, usual) ? Math.sign(settings.number(`${name}Sign`, 1)) : 0)),
  );
  const isZUp = up[2] !== 0;
  const matrix = fromRows([right, isZUp ? scale(front, -1) : up, isZUp ? up : front, [0, 0, 0, 1]]);
  const centimetres = settings.number('UnitScaleFactor', 1);
  return {
    up: isZUp ? 'z' : 'y',
    metresPerUnit: centimetres > 1e-20 ? centimetres / 100 : 0.01,
    top: sameMatrix(matrix, IDENTITY) || determinant(matrix) === 0 ? root : new Group(root, { matrix }),
  };
}

async function motionsOf(
  nodes: readonly TreeNode[],
  take: Take,
  context: LoadContext,
  rest?: Map<TreeNode, Motion>,
): Promise<Map<TreeNode, Motion>> {
  context.budget.spend('joints', nodes.length);
  const motions = new Map<TreeNode, Motion>();
  for (const [node, motion] of sampleMotions(nodes, take, rest)) {
    motions.set(node, motion);
    await context.checkpoint({ stage: 'parse', done: motions.size, total: nodes.length });
  }
  return motions;
}

export const readFbx: Reader = async (bytes, root, context) => {
  const file = await (hasSignature(bytes, 'Kaydara FBX Binary')
    ? parseBinary(bytes, context)
    : parseText(bytes, context));
  if (file.version < OLDEST_VERSION)
    throw new NinuaError('UNSUPPORTED', `it is FBX version ${file.version}; convert it to version 6100 or later`);
  const document = new FbxDocument(file, context);
  const { top, ...space } = spaceOf(document, root);
  const nodes = treeOf(document);
  const takes = await readTakes(document, context);
  const rest = await motionsOf(nodes, new Take('', undefined, 1, context.budget), context);
  const moved: Map<TreeNode, Motion>[] = [];
  for (const take of takes) moved.push(await motionsOf(nodes, take, context, rest));

  // Building from the leaves up keeps each change from climbing a long chain of parents.
  const built = new Map<FbxObject, ModelGroups>();
  const groupsOf = ({ model }: TreeNode): ModelGroups => built.get(model) as ModelGroups;
  const holders = new Map<TreeNode, Group>();
  const drivers: Driver[] = [];
  for (const node of nodes.toReversed()) {
    const { model, children } = node;
    const groups = new ModelGroups(
      model,
      [rest, ...moved].flatMap((motions) => motions.get(node) ?? []),
      context,
    );
    built.set(model, groups);
    const hideable = children.every(inheritsVisibility) ? groups.group : new Group(groups.group);
    for (const child of children)
      groupsOf(child).outer.reparent(context.staging, inheritsVisibility(child) ? hideable : groups.group);
    if (isCoarserLevel(node) || !isVisible(model, AT_REST)) hideable.visible = false;
    holders.set(node, isShown(model) ? hideable : new Group(hideable, { visible: false }));
    const value: Driver['value'] = (moment) => [Number(isVisible(model, moment))];
    if (!isCoarserLevel(node))
      drivers.push({ target: hideable, property: 'visible', inputs: [[model, VISIBILITY]], value });
    await context.checkpoint({ stage: 'build', done: built.size, total: nodes.length });
  }

  for (const node of nodes) if (!node.parent) groupsOf(node).outer.reparent(context.staging, top);
  const anchors = new SkinAnchors(document.isFromMaya ? nodes : [], moved, top);
  const meshes = new Meshes(document, (model) => built.get(model)?.group, anchors, context);
  const lights: UnitlessLight[] = [];
  for (const node of nodes) {
    const { model } = node;
    const holder = holders.get(node) as Group;
    meshes.request(model, holder);
    // In version 6 a model is its own camera or light.
    const [attribute = model] = model.all('NodeAttribute');
    const light = attribute.subtype === 'Light' && lightOf(holder, model.name, attribute);
    if (light) lights.push(light);
    // The views of MotionBuilder's own windows are written as cameras too.
    if (attribute.subtype !== 'Camera' || model.name.startsWith('Producer ')) continue;
    const camera = createCamera(
      groupsOf(node).group,
      model.name,
      attribute,
      space.metresPerUnit,
      document.isFromBlender,
    );
    const target = model.sources.find(({ property }) => property === 'LookAtProperty');
    camera.target = (target && built.get(target.object)?.group) ?? null;
    const inputs = LENS_PROPERTIES.map((name) => [attribute, name] as const);
    drivers.push({ target: camera, property: 'fov', inputs, value: (moment) => [fieldOfView(attribute, moment)] });
  }
  await meshes.build();
  createUnitlessLights(lights, root, space.metresPerUnit);

  takes.forEach((take, index) => {
    for (const object of take.changing)
      if (
        object.type === 'Material' ||
        object.type === 'Texture' ||
        (object.type !== 'Model' && object.subtype === 'Light')
      )
        context.warn(object.describe('is shown without its animation'));
    const tracks = [...moved[index]].flatMap(([node, motion]) => groupsOf(node).tracks(motion));
    addClip(
      root,
      {
        name: take.name,
        start: take.span?.[0],
        tracks: tracks.concat(drivenTracks(drivers.concat(meshes.drivers), take)),
      },
      context,
    );
  });
  return space;
};
