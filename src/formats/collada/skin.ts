/** Poses a skinned mesh as its joints stand in the file, before any animation. */
import { column, IDENTITY, type Matrix4, multiply } from '../../math/matrix.js';
import { cross } from '../../math/vector.js';
import type { Vertices } from '../mesh/vertices.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';
import { inputOf, type Sources } from './sources.js';
import { matrixOf, worldMatrix } from './transforms.js';

/** The matrix that moves each of a geometry's positions. */
export type SkinMatrices = (position: number) => Matrix4;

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

/** With its joints, the pose is in the scene's space. If any is missing, it is the bind shape, in its node's space. */
export function skinMatricesOf(
  skin: XmlElement,
  skeletons: readonly XmlElement[],
  document: XmlDocument,
  sources: Sources,
): { pose: SkinMatrices; inScene: boolean } {
  const stated = skin.child('bind_shape_matrix')?.numbers(16);
  const bindShape = stated ? matrixOf((index) => stated[index]) : IDENTITY;
  const names = document.find('source', inputOf(skin.child('joints'), 'JOINT')?.attributes.source);
  const joints = ((names?.child('Name_array') ?? names?.child('IDREF_array'))?.text.match(/\S+/g) ?? []).map((name) =>
    findJoint(name, skeletons, document),
  );
  const inverses = sources.of(inputOf(skin.child('joints'), 'INV_BIND_MATRIX'));
  const table = skin.child('vertex_weights');
  const [jointInput, weightInput] = [inputOf(table, 'JOINT'), inputOf(table, 'WEIGHT')];
  const [weights, counts, pairs] = [
    sources.of(weightInput),
    table?.child('vcount')?.numbers(),
    table?.child('v')?.numbers(),
  ];
  const hasJoints = joints.length > 0 && joints.every((joint) => joint !== undefined);
  if (
    !hasJoints ||
    !inverses ||
    inverses.count < joints.length ||
    !jointInput ||
    !weightInput ||
    !weights ||
    !counts ||
    !pairs
  )
    return { pose: () => bindShape, inScene: false };

  const matrices = joints.map((joint, at) =>
    multiply(
      multiply(
        worldMatrix(joint),
        matrixOf((index) => inverses.get(at, index)),
      ),
      bindShape,
    ),
  );
  const [jointOffset, weightOffset] = [jointInput.count('offset', 0), weightInput.count('offset', 1)];
  const stride = Math.max(jointOffset, weightOffset) + 1;
  const starts = [0];
  for (const count of counts) {
    const end = starts[starts.length - 1] + count * stride;
    if (count >>> 0 !== count || end > pairs.length) throw skin.error('has fewer weights than its <vcount> gives');
    starts.push(end);
  }
  const blend = (position: number): Matrix4 => {
    const sum = IDENTITY.map(() => 0);
    for (let at = starts[position]; at < starts[position + 1]; at += stride) {
      // Joint -1 is the bind shape itself.
      const [matrix, weight] = [
        matrices[pairs[at + jointOffset]] ?? bindShape,
        weights.get(pairs[at + weightOffset], 0) || 0,
      ];
      for (let index = 0; index < 16; index++) sum[index] += matrix[index] * weight;
    }
    return sum[15] > 0 ? sum.map((entry) => entry / sum[15]) : bindShape;
  };
  return { pose: blend, inScene: true };
}

/** `entries` has the number that each of the raw mesh's positions has in its source. */
export function applySkin(vertices: Vertices, entries: Uint32Array, pose: SkinMatrices): void {
  const { positions, origins, arrays } = vertices;
  for (let vertex = 0, at = 0; vertex < vertices.count; vertex++, at += 3) {
    const matrix = pose(entries[origins?.[vertex] ?? vertex]);
    const axes = [0, 1, 2].map((axis) => column(matrix, axis));
    const move = (
      values: Float32Array | Float64Array,
      columns: readonly (readonly number[])[],
      shift: number,
    ): void => {
      const [x, y, z] = values.subarray(at, at + 3);
      for (let axis = 0; axis < 3; axis++)
        values[at + axis] =
          columns[0][axis] * x + columns[1][axis] * y + columns[2][axis] * z + matrix[12 + axis] * shift;
    };
    move(positions, axes, 1);
    // Cofactors keep a normal on the front of its triangle, even through a mirror.
    if (arrays.normals)
      move(
        arrays.normals,
        axes.map((_, axis) => cross(axes[(axis + 1) % 3], axes[(axis + 2) % 3])),
        0,
      );
  }
}
