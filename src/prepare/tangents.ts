/** Generated tangents, cached with the geometry and skinned along with it. */
import { mix } from '../math/weld.js';
import { Block } from '../runtime/block.js';
import { Derived } from '../runtime/derived.js';
import { kernelAt } from '../runtime/kernel-table.js';
import { runTask } from '../runtime/pool.js';
import { deformKernel } from '../scene/geometry/deform-kernel.js';
import { type Geometry, versionOf } from '../scene/geometry/geometry.js';
import { tangentTask } from './tangent-task.js';

/** MikkTSpace tangents, one for each corner, as glTF asks for a normal-mapped mesh that has none. */
export function generatedTangents(geometry: Geometry, uvs: Block, threads: number): Derived {
  const { pose, indices } = geometry;
  // Without normals, tangents follow the posed faces, so they are generated afresh.
  if (!pose || !geometry.normals) return tangentsOf(geometry, uvs, threads);
  const atRest = tangentsOf(pose.rest, uvs, threads);
  const source = atRest.blockFrom(uvs);
  return geometry.cache.get(`posed tangents ${source.version}`, 0, () => {
    const [corners, indicesAt] = [source.size / 16, indices?.address ?? 0];
    geometry.budget?.spend('posed vertices', corners);
    geometry.budget?.spend('influences', corners * pose.influences);
    return new Derived(
      Block.allocate(source.size),
      [source, ...pose.inputs, indices ?? source],
      async (target, [from, record]) => {
        await atRest.ready;
        kernelAt(deformKernel('tangents'))(record, from, target, 0, corners, indicesAt);
      },
    );
  });
}

/** MikkTSpace compares all corners that have one position and UV with each other. This is at least their number of pairs. */
function cornerPairs({ positions, indices, vertexCount }: Geometry, uvs: Block): number {
  const [places, coordinates] = [positions.view(Float32Array), uvs.view(Float32Array)];
  const corners = indices?.view(Uint32Array);
  const count = corners?.length ?? vertexCount;
  const buckets = new Uint32Array(count);
  const values = new Float32Array(5);
  const bits = new Int32Array(values.buffer);
  let pairs = 0;
  for (let corner = 0; corner < count; corner++) {
    const vertex = corners ? corners[corner] : corner;
    let hash = 0;
    for (let part = 0; part < 5; part++) {
      // Both zeros are one value, and a NaN's bits depend on the engine.
      values[part] = (part < 3 ? places[vertex * 3 + part] : coordinates[vertex * 2 + part - 3]) || 0;
      hash = mix(hash + bits[part]);
    }
    pairs += buckets[(hash >>> 0) % count]++;
  }
  return pairs;
}

function tangentsOf(geometry: Geometry, uvs: Block, threads: number): Derived {
  const { positions, indices, normals, vertexCount } = geometry;
  const sources = [positions, uvs, normals, indices];
  const key = `tangents ${uvs === geometry.uvs ? 0 : 1}`;
  return geometry.cache.get(key, versionOf(...sources), () => {
    const corners = indices ? indices.size / 4 : vertexCount;
    geometry.budget?.spend('generated tangents', corners);
    geometry.budget?.spend('triangles around one vertex', cornerPairs(geometry, uvs));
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
