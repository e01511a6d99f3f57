import { Block } from '../runtime/block.js';
import { Derived } from '../runtime/derived.js';
import { runTask } from '../runtime/pool.js';
import { type Geometry, versionOf } from '../scene/geometry.js';
import { tangentTask } from './tangent-task.js';

/** MikkTSpace tangents, one for each corner, as glTF asks for a normal-mapped mesh that has none. */
export function generatedTangents(geometry: Geometry, uvs: Block, threads: number): Derived {
  const { positions, indices, normals, vertexCount } = geometry;
  const sources = [positions, uvs, normals, indices];
  const key = `tangents ${uvs === geometry.uvs ? 0 : 1}`;
  return geometry.cache.get(key, versionOf(...sources), () => {
    const corners = indices ? indices.size / 4 : vertexCount;
    const addresses = {
      positions: positions.address,
      uvs: uvs.address,
      normals: normals?.address,
      indices: indices?.address,
    };
    return new Derived(
      Block.allocate(corners * 16),
      sources.filter((block) => block !== undefined),
      (tangents) => runTask(tangentTask, { ...addresses, tangents, corners, vertexCount }, 1, threads),
    );
  });
}
