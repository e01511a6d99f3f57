import { basename } from 'node:path';
import { renderModel } from 'ninua';
import sharp from 'sharp';
import { distance } from '../support/fidelity.js';
import { printTable } from '../support/measure.js';
import { corpus, output } from '../support/places.js';

const MODELS = [
  ['gltf/DamagedHelmet.glb'],
  ['gltf/CesiumMilkTruck.glb'],
  ['gltf/ToyCar/ToyCar.gltf'],
  ['gltf/GlassVaseFlowers.glb'],
  ['gltf/Sponza/Sponza.gltf', { eye: [9, 1, -0.3], target: [0, 1.5, -0.3] }],
];
const [SIDE, FACTOR] = [384, 4];
const SETTINGS = { Defaults: {}, '--draft': { draft: true } };

async function rgbOf(model, options, side, name) {
  const path = output('sharpness', `${basename(model)}-${name}-${side}.png`);
  await renderModel(corpus(model), { ...options, fov: 45, background: 'white', size: [side, side], output: path });
  return sharp(path).removeAlpha().raw().toBuffer();
}

function averageBlocks(large) {
  const small = new Float64Array(SIDE * SIDE * 3);
  large.forEach((value, at) => {
    const pixel = Math.floor(at / 3);
    const [x, y] = [pixel % (SIDE * FACTOR), pixel / (SIDE * FACTOR)].map((place) => Math.floor(place / FACTOR));
    small[(y * SIDE + x) * 3 + (at % 3)] += value / (FACTOR * FACTOR);
  });
  return small;
}

export default async function sharpness() {
  const rows = [...MODELS.map(([model]) => ({ Model: basename(model) })), { Model: 'Geometric mean' }];
  for (const [name, settings] of Object.entries(SETTINGS)) {
    let product = 1;
    for (const [index, [model, view]] of MODELS.entries()) {
      const draw = (side) => rgbOf(model, { ...view, ...settings }, side, name.replace('--', ''));
      const error = distance(await draw(SIDE), averageBlocks(await draw(SIDE * FACTOR)));
      rows[index][name] = error.toFixed(2);
      product *= error;
    }
    rows.at(-1)[name] = (product ** (1 / MODELS.length)).toFixed(2);
  }
  printTable('Difference from a picture drawn four times as large and averaged (pictures in out/sharpness)', rows);
}
