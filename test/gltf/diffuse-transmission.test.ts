import sharp from 'sharp';
import { expect, it } from 'vitest';
import { asGlb, triangle } from '../support/gltf.ts';
import { load } from '../support/models.ts';
import { pictureOf } from '../support/pictures.js';

const EXTENSION = 'KHR_materials_diffuse_transmission';
const png = await sharp(Uint8Array.of(255, 188, 0, 128), { raw: { width: 1, height: 1, channels: 4 } })
  .png()
  .toBuffer();

function leaf(extension) {
  return asGlb(
    triangle((json, accessor) => {
      json.extensionsRequired = [EXTENSION];
      json.images = [{ uri: `data:image/png;base64,${png.toString('base64')}` }];
      json.textures = [{ source: 0 }];
      const extensions = { [EXTENSION]: extension, KHR_materials_specular: { specularFactor: 0 } };
      json.materials = [{ pbrMetallicRoughness: { baseColorFactor: [0, 0, 0, 1], metallicFactor: 0 }, extensions }];
      json.meshes[0].primitives[0].material = 0;
      json.meshes[0].primitives[0].attributes.TEXCOORD_0 = accessor([0, 0, 1, 0, 0, 1], 'VEC2');
    }),
  );
}

it('reads its factors', async () => {
  const { material } = await load(
    leaf({ diffuseTransmissionFactor: 0.25, diffuseTransmissionColorFactor: [1, 0.5, 0] }),
  );
  expect([material.diffuseTransmission, ...material.diffuseTransmissionColor.slice(0, 3)]).toEqual([0.25, 1, 0.5, 0]);
});

it("takes the amount from its map's alpha, and the colour from its map in sRGB", async () => {
  const maps = { diffuseTransmissionTexture: { index: 0 }, diffuseTransmissionColorTexture: { index: 0 } };
  const middleOf = async (extension) => {
    const { pixels } = await pictureOf(leaf(extension), { size: '16x16', view: 'front', tone: 'linear', draft: true });
    return [...pixels.subarray((11 * 16 + 4) * 4, (11 * 16 + 5) * 4)];
  };
  const plain = await middleOf({ diffuseTransmissionFactor: 128 / 255, diffuseTransmissionColorFactor: [1, 0.503, 0] });
  expect(plain[0]).toBeGreaterThan(50);
  expect(await middleOf({ diffuseTransmissionFactor: 1, ...maps })).toEqual(
    plain.map((byte) => expect.closeTo(byte, -0.5)),
  );
});
