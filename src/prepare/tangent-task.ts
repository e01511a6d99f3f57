/** Runs meshoptimizer's MikkTSpace tangent generator on a worker thread. */
import { gather } from '../math/gather.js';
import { faceNormals } from '../math/weld.js';
import { heapArray } from '../runtime/heap.js';
import type { Task } from '../runtime/task.js';

interface TangentInput {
  readonly positions: number;
  readonly uvs: number;
  readonly normals: number | undefined;
  readonly indices: number | undefined;
  readonly tangents: number;
  readonly corners: number;
  readonly vertexCount: number;
}

export const tangentTask: Task<TangentInput> = {
  name: 'tangents',
  async run(input) {
    const { MeshoptTangents } = await import('meshoptimizer/tangents');
    await MeshoptTangents.ready;
    const floats = (address: number, components: number): Float32Array =>
      heapArray(Float32Array, address, input.vertexCount * components);
    const generate = (
      corners: Uint32Array | null,
      positions: Float32Array,
      normals: Float32Array,
      uvs: Float32Array,
    ): Float32Array => MeshoptTangents.generateTangents(corners, positions, 3, normals, 3, uvs, 2, ['Compatible']);
    const [positions, uvs] = [floats(input.positions, 3), floats(input.uvs, 2)];
    const indices = input.indices ? heapArray(Uint32Array, input.indices, input.corners) : null;

    const forFlatFaces = (): Float32Array => {
      const inOrder = new Uint32Array(input.corners).map((_, corner) => corner);
      const corners = indices ?? inOrder;
      const normals = gather(
        faceNormals(positions, corners),
        3,
        inOrder.map((corner) => corner / 3),
        Float32Array,
      );
      return generate(
        null,
        gather(positions, 3, corners, Float32Array),
        normals,
        gather(uvs, 2, corners, Float32Array),
      );
    };
    const tangents = input.normals ? generate(indices, positions, floats(input.normals, 3), uvs) : forFlatFaces();
    // MikkTSpace's v runs up and glTF's runs down.
    for (let at = 3; at < tangents.length; at += 4) tangents[at] = -tangents[at];
    heapArray(Float32Array, input.tangents, input.corners * 4).set(tangents);
  },
};
