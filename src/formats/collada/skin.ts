/** A `<skin>`: its joints, how they were bound, and their weights on each position. */
import { fromColumns, IDENTITY, type Matrix4, multiply } from '../../math/matrix.js';
import type { MeshOptions } from '../../scene/nodes/mesh.js';
import { type LoadContext, quoted } from '../load-context.js';
import type { Shape } from '../mesh/shape.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';
import { inputOf, namesOf, type Sources } from './sources.js';
import { matrixOf } from './transforms.js';

export interface Skin {
  /** The nodes that move it. The last is the scene itself, for positions that stay with the bind shape. */
  readonly joints: readonly (XmlElement | 'scene')[];
  /** `entries` has each of the shape's vertices' number among the geometry's positions. */
  options(shape: Shape, entries: Uint32Array): MeshOptions;
}

const nodesBySid = new WeakMap<XmlElement, Map<string | undefined, XmlElement>>();

function findJoint(name: string, roots: readonly XmlElement[], document: XmlDocument): XmlElement | undefined {
  for (const root of [...roots, document.root]) {
    const nodes =
      nodesBySid.get(root) ??
      new Map(
        root
          .descendants()
          .reverse()
          .filter(({ tag }) => tag === 'node')
          .map((node) => [node.attributes.sid, node]),
      );
    nodesBySid.set(root, nodes);
    if (nodes.has(name)) return nodes.get(name);
  }
  return document.find('node', name);
}

export function bindShapeOf(skin: XmlElement): Matrix4 {
  const stated = skin.child('bind_shape_matrix')?.numbers(16);
  return stated ? matrixOf((index) => stated[index]) : IDENTITY;
}

/** Undefined, with a warning, if it lacks a joint or its weights. */
export function readSkin(
  skin: XmlElement,
  skeletons: readonly XmlElement[],
  document: XmlDocument,
  sources: Sources,
  context: LoadContext,
): Skin | undefined {
  const lacks = (what: string): undefined => {
    context.warn(skin.describe(`is shown as it was bound, since the file lacks ${what}`));
    return undefined;
  };
  const names = namesOf(inputOf(skin.child('joints'), 'JOINT'), document);
  context.budget.spend('posed joints', names.length);
  context.budget.spend('listed values', names.length * skeletons.length);
  const nodes = names.flatMap((name) => findJoint(name, skeletons, document) ?? []);
  if (nodes.length < names.length)
    return lacks(`its joint ${quoted(names.find((name) => !findJoint(name, skeletons, document)) ?? '')}`);
  const inverses = sources.of(inputOf(skin.child('joints'), 'INV_BIND_MATRIX'));
  if (names.length === 0 || !inverses || inverses.count < names.length)
    return lacks('its joints or their bind matrices');
  const table = skin.child('vertex_weights');
  const [jointInput, weightInput] = [inputOf(table, 'JOINT'), inputOf(table, 'WEIGHT')];
  const [weights, counts, pairs] = [
    sources.of(weightInput),
    table?.child('vcount')?.numbers(),
    table?.child('v')?.numbers(),
  ];
  if (!jointInput || !weightInput || !weights || !counts || !pairs) return lacks('its weights');

  const [jointOffset, weightOffset] = [jointInput.count('offset', 0), weightInput.count('offset', 1)];
  const stride = Math.max(jointOffset, weightOffset) + 1;
  const starts = [0];
  for (const count of counts) {
    const end = starts[starts.length - 1] + count * stride;
    if (count >>> 0 !== count || end > pairs.length) throw skin.error('has fewer weights than its <vcount> gives');
    starts.push(end);
  }
  const width = counts.reduce((most, count) => Math.max(most, count), 1);
  const bindShape = bindShapeOf(skin);
  const binds = [
    ...nodes.map((_, joint) =>
      multiply(
        matrixOf((index) => inverses.get(joint, index)),
        bindShape,
      ),
    ),
    bindShape,
  ];

  const options: Skin['options'] = ({ options: { position } }, entries) => {
    context.budget.unpack(entries.length * width * 8, 'the weights of its skins');
    const [jointIndices, jointWeights] = [
      new Uint32Array(entries.length * width),
      new Float32Array(entries.length * width),
    ];
    entries.forEach((entry, vertex) => {
      let to = vertex * width;
      for (let at = starts[entry]; at < starts[entry + 1]; at += stride) {
        const [joint, weight] = [pairs[at + jointOffset], weights.get(pairs[at + weightOffset], 0)];
        if (!weight) continue;
        // Joint -1 is the bind shape itself.
        jointIndices[to] = joint in nodes ? joint : nodes.length;
        jointWeights[to++] = weight;
      }
      if (to === vertex * width) [jointIndices[to], jointWeights[to]] = [nodes.length, 1];
    });
    // The vertices of a far mesh have been moved near the origin.
    const back = fromColumns([1, 0, 0], [0, 1, 0], [0, 0, 1], position);
    return { jointIndices, jointWeights, inverseBindMatrices: binds.flatMap((bind) => multiply(bind, back)) };
  };
  return { joints: [...nodes, 'scene'], options };
}
