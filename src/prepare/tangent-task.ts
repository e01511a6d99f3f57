import { gather } from '../math/gather.js';
import { faceNormals } from '../math/weld.js';
import { heapArray } from '../runtime/heap.js';
import type { Task } from '../runtime/task.js';

interface TangentJob {
  readonly positions: number;
  readonly uvs: number;
  readonly normals: number | undefined;
  readonly indices: number | undefined;
  readonly tangents: number;
  readonly corners: number;
  readonly vertexCount: number;
}

export const tangentTask: Task<TangentJob> = {
  name: 'tangents',
  async run(job) {
    const { MeshoptTangents } = await import('meshoptimizer/tangents');
    await MeshoptTangents.ready;
    const floats = (address: number, components: number): Float32Array =>
      heapArray(Float32Array, address, job.vertexCount * components);
    const generate = (
      corners: Uint32Array | null,
      positions: Float32Array,
      normals: Float32Array,
      uvs: Float32Array,
    ): Float32Array => MeshoptTangents.generateTangents(corners, positions, 3, normals, 3, uvs, 2, ['Compatible']);
    const [positions, uvs] = [floats(job.positions, 3), floats(job.uvs, 2)];
    const indices = job.indices ? heapArray(Uint32Array, job.indices, job.corners) : null;

    const forFlatFaces = (): Float32Array => {
      const inOrder = new Uint32Array(job.corners).map((_, corner) => corner);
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
    const tangents = job.normals ? generate(indices, positions, floats(job.normals, 3), uvs) : forFlatFaces();
    // MikkTSpace's v runs up and glTF's runs down.
    for (let at = 3; at < tangents.length; at += 4) tangents[at] = -tangents[at];
    heapArray(Float32Array, job.tangents, job.corners * 4).set(tangents);
  },
};
