/** The files that the manual's programs expect to find. */
import { ridgedTorus } from '../../bench/support/mesh-files.js';
import { asGlb, buildGltf } from './gltf.js';
import { pngOf } from './models.js';

export async function sampleFiles() {
  const grain = Array.from({ length: 64 * 64 }, (_, pixel) => [170 + ((pixel * 7) % 32), 110, 60, 255]);
  const wood = await pngOf(64, 64, grain.flat());
  const { positions, normals, uvs, faces } = ridgedTorus(2000);
  const extreme = (pick) => [0, 1, 2].map((axis) => pick(...positions.map((position) => position[axis])));
  const model = buildGltf((accessor, view) => {
    const attributes = {
      POSITION: accessor(positions.flat(), 'VEC3', { min: extreme(Math.min), max: extreme(Math.max) }),
      NORMAL: accessor(normals.flat(), 'VEC3'),
      TEXCOORD_0: accessor(uvs.flat(), 'VEC2'),
    };
    const sampler = { input: accessor([0, 1]), output: accessor([0, 0, 0, 0, 1, 0], 'VEC3') };
    return {
      meshes: [{ primitives: [{ attributes, indices: accessor(Uint16Array.from(faces.flat())), material: 0 }] }],
      scenes: [{ nodes: [0] }],
      materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 } }],
      textures: [{ source: 0 }],
      images: [{ bufferView: view(wood), mimeType: 'image/png' }],
      animations: [{ samplers: [sampler], channels: [{ sampler: 0, target: { node: 0, path: 'translation' } }] }],
    };
  });
  // A bright ceiling over a dim floor.
  const light = Array.from({ length: 8 }, (_, pixel) => [200, 190, 170, pixel < 4 ? 129 : 127]);
  const room = Buffer.concat([
    Buffer.from('#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 2 +X 4\n'),
    Buffer.from(light.flat()),
  ]);
  return { 'model.glb': asGlb(model), 'room.hdr': room, 'wood.png': wood };
}
