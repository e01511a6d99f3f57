// Draws the README's gallery into docs/images, from public models in ../shared/corpus.
import { fileURLToPath } from 'node:url';
import { renderModel } from 'ninua';
import sharp from 'sharp';
import { corpus } from '../bench/support/places.js';

const MODELS = [
  'gltf/ToyCar/ToyCar.gltf',
  'gltf/SheenChair/SheenChair.gltf',
  'gltf/GlassVaseFlowers.glb',
  'gltf/WaterBottle/WaterBottle.gltf',
  'step/SW_Kailh_Choc_V1.stp',
  'stl/featuretype.STL',
  'splat/playbot-250k/meta.json',
  'gltf/IridescentDishWithOlives/IridescentDishWithOlives.gltf',
];
const [SIDE, COLUMNS] = [400, 4];

const pictures = [];
for (const [index, model] of MODELS.entries()) {
  const { bytes } = await renderModel(corpus(model), { size: `${SIDE}` });
  pictures.push({ input: bytes, left: (index % COLUMNS) * SIDE, top: Math.floor(index / COLUMNS) * SIDE });
}
const size = { width: COLUMNS * SIDE, height: Math.ceil(MODELS.length / COLUMNS) * SIDE };
await sharp({ create: { ...size, channels: 4, background: '#0000' } })
  .composite(pictures)
  .webp({ quality: 90 })
  .toFile(fileURLToPath(new URL('../docs/images/gallery.webp', import.meta.url)));
