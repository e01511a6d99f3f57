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

function perCorner(values: Float32Array, components: number, corners: Uint32Array): Float32Array {
  const result = new Float32Array(corners.length * components);
  for (let corner = 0, at = 0; corner < corners.length; corner++) {
    for (let part = 0; part < components; part++) {
      const value = values[corners[corner] * components + part];
      // The library's welding does not end on values that are not finite.
      result[at++] = Number.isFinite(value) ? value : 0;
    }
  }
  return result;
}

export const tangentTask: Task<TangentJob> = {
  name: 'tangents',
  async run(job) {
    const { generateTangents } = await import('mikktspace');
    const floats = (address: number, components: number): Float32Array =>
      heapArray(Float32Array, address, job.vertexCount * components);
    const inOrder = (): Uint32Array => new Uint32Array(job.corners).map((_, corner) => corner);
    const corners = job.indices ? heapArray(Uint32Array, job.indices, job.corners) : inOrder();
    const positions = floats(job.positions, 3);
    const normals = job.normals
      ? perCorner(floats(job.normals, 3), 3, corners)
      : perCorner(
          faceNormals(positions, corners),
          3,
          inOrder().map((corner) => corner / 3),
        );
    const tangents = generateTangents(
      perCorner(positions, 3, corners),
      normals,
      perCorner(floats(job.uvs, 2), 2, corners),
    );
    // MikkTSpace's v runs up and glTF's runs down.
    for (let at = 3; at < tangents.length; at += 4) tangents[at] = -tangents[at];
    heapArray(Float32Array, job.tangents, job.corners * 4).set(tangents);
  },
};
