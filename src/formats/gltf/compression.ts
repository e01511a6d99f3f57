/** The geometry compression extensions. Each decoder is its makers' own, and is imported at first use. */

import type { Budget } from '../../budget.js';
import { messageOf, NinuaError } from '../../errors.js';
import { compiledOnce, emscriptenSettings } from '../../runtime/wasm-libraries.js';
import type { Json } from './json.js';

export const DRACO = 'KHR_draco_mesh_compression';
export const MESHOPT = ['KHR_meshopt_compression', 'EXT_meshopt_compression'];

export async function decodeMeshopt(extension: Json, compressed: Uint8Array, budget: Budget): Promise<Uint8Array> {
  const [count, stride] = [extension.get('count').count(), extension.get('byteStride').count()];
  budget.unpack(count * stride, extension.path);
  const mode = extension.get('mode').choice({ ATTRIBUTES: 'ATTRIBUTES', TRIANGLES: 'TRIANGLES', INDICES: 'INDICES' });
  const filterStrides = { NONE: [stride], OCTAHEDRAL: [4, 8], QUATERNION: [8], EXPONENTIAL: [stride], COLOR: [4, 8] };
  // The decoder trusts these.
  const fits = mode === 'ATTRIBUTES' ? stride > 0 && stride <= 256 && stride % 4 === 0 : stride === 2 || stride === 4;
  if (
    !fits ||
    !extension.get('filter').choice(filterStrides, 'NONE').includes(stride) ||
    (mode === 'TRIANGLES' && count % 3 !== 0)
  ) {
    throw extension.error(`has a byteStride or count that its mode and filter do not allow`);
  }
  const { MeshoptDecoder } = await import('meshoptimizer/decoder');
  await MeshoptDecoder.ready;
  const bytes = new Uint8Array(count * stride);
  try {
    MeshoptDecoder.decodeGltfBuffer(bytes, count, stride, compressed, mode, extension.get('filter').text('NONE'));
  } catch (error) {
    throw extension.error(`cannot be decoded: ${messageOf(error)}`);
  }
  return bytes;
}

/** One primitive's data: the numbers as they were stored, by attribute name. */
export interface DracoPrimitive {
  readonly vertexCount: number;
  readonly indices: Uint32Array;
  readonly attributes: Map<string, Float32Array>;
}

/** An instance's memory never shrinks, so each file gets its own. */
export async function createDracoDecoder(
  budget: Budget,
): Promise<(extension: Json, compressed: Uint8Array) => DracoPrimitive> {
  const wasm = compiledOnce('draco3dgltf/draco_decoder_gltf.wasm');
  const [{ default: create }, module] = await Promise.all([import('draco3dgltf/draco_decoder_gltf_nodejs.js'), wasm]);
  let refusal: unknown;
  const draco = await create(
    emscriptenSettings(module, undefined, (bytes) => {
      // The library takes any error for a lack of memory.
      try {
        budget.spend('decoder memory', bytes);
      } catch (error) {
        refusal = error;
        throw error;
      }
    }),
  );

  const copyOut = (bytes: number, fill: (address: number) => boolean): ArrayBuffer => {
    budget.unpack(bytes, 'a Draco array');
    const address = draco._malloc(bytes);
    if (!address || !fill(address)) throw new Error('an array cannot be read');
    const { buffer } = draco.HEAPU8.slice(address, address + bytes);
    draco._free(address);
    return buffer;
  };

  return (extension, compressed) => {
    try {
      const [decoder, mesh] = [new draco.Decoder(), new draco.Mesh()];
      const status = decoder.DecodeArrayToMesh(compressed, compressed.length, mesh);
      if (!status.ok()) throw new Error(status.error_msg());
      const [vertexCount, indexBytes] = [mesh.num_points(), mesh.num_faces() * 12];
      budget.spend('decoded triangles', mesh.num_faces());
      const indices = new Uint32Array(
        copyOut(indexBytes, (address) => decoder.GetTrianglesUInt32Array(mesh, indexBytes, address)),
      );
      const attributes = new Map<string, Float32Array>();
      for (const name of extension.get('attributes').keys()) {
        const attribute = decoder.GetAttributeByUniqueId(mesh, extension.get('attributes').get(name).count());
        if (!attribute.ptr) throw new Error(`it has no ${name}`);
        // Asking for floats would scale integers that Draco takes to be normalized, which is the accessor's to say.
        const isFloat = attribute.data_type() === draco.DT_FLOAT32;
        const bytes = vertexCount * attribute.num_components() * 4;
        const type = isFloat ? draco.DT_FLOAT32 : draco.DT_INT32;
        const buffer = copyOut(bytes, (address) =>
          decoder.GetAttributeDataArrayForAllPoints(mesh, attribute, type, bytes, address),
        );
        attributes.set(name, isFloat ? new Float32Array(buffer) : new Float32Array(new Int32Array(buffer)));
      }
      draco.destroy(mesh);
      draco.destroy(decoder);
      return { vertexCount, indices, attributes };
    } catch (error) {
      throw error instanceof NinuaError
        ? error
        : (refusal ?? extension.error(`cannot be decoded: ${messageOf(error)}`));
    }
  };
}
