/** Small files that ask for a lot, and ordinary ones to render after them. */
import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import { asGlb, triangle } from './gltf.js';

export const plainModel = () => asGlb(triangle());

/** A triangle for each image. */
export function modelWithImages(images) {
  return asGlb(
    triangle((json, _, view) => {
      const [primitive] = json.meshes[0].primitives;
      json.images = images.map((bytes) => ({ bufferView: view(bytes) }));
      json.textures = images.map((_, source) => ({ source }));
      json.materials = images.map((_, index) => ({ pbrMetallicRoughness: { baseColorTexture: { index } } }));
      json.meshes[0].primitives = images.map((_, material) => ({ ...primitive, material }));
    }),
  );
}

export const flatPng = (side, background = 'orange') =>
  sharp({ create: { width: side, height: side, channels: 3, background } })
    .png()
    .toBuffer();

/** A PNG of one pixel whose header states another size. */
export async function pngStating(width, height) {
  const bytes = await flatPng(1);
  bytes.writeUInt32BE(width, 16);
  bytes.writeUInt32BE(height, 20);
  bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29);
  return bytes;
}

/** A few hundred bytes that draw a triangle `count` times. */
export function instancedModel(count) {
  return asGlb(
    triangle((json, accessor) => {
      const TRANSLATION = accessor([0, 0, 0], 'VEC3', { count, bufferView: undefined });
      json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } };
    }),
  );
}
