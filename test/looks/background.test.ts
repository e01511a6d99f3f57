import { renderModel } from 'ninua';
import { expect, it } from 'vitest';
import { asGlb, triangle } from '../support/gltf.ts';

const withMaterial = (material) =>
  asGlb(
    triangle((json) => {
      json.materials = [material];
      json.meshes[0].primitives[0].material = 0;
    }),
  );

it.each(['jpeg', 'gif'])('makes a %s without a background the same file as with a white one', async (format) => {
  const glass = withMaterial({
    pbrMetallicRoughness: { baseColorFactor: [1, 0.2, 0.1, 1], metallicFactor: 0 },
    extensions: { KHR_materials_transmission: { transmissionFactor: 1 } },
  });
  const options = { format, size: '32x32', ground: true, draft: true };
  const [plain, white] = [
    await renderModel(glass, options),
    await renderModel(glass, { ...options, background: 'white' }),
  ];
  expect(Buffer.compare(plain.bytes, white.bytes)).toBe(0);
});
