/** Scores pictures against Khronos's render-fidelity goldens. docs/performance.md gives the rule. */
import { readFileSync } from 'node:fs';
import { renderModel } from 'ninua';
import sharp from 'sharp';
import { corpus } from './places.js';

const REAL_TIME = ['filament', 'gltf-sample-viewer', 'model-viewer', 'babylon'];

export function scenarios() {
  const { scenarios: all } = JSON.parse(readFileSync(corpus('fidelity/scenarios.json'), 'utf8'));
  return all.map((scenario) => ({ ...scenario, name: scenario.name.replace('khronos-', '') }));
}

export function optionsFor({ dimensions, target, orbit, verticalFoV, lighting, renderSkybox }) {
  return {
    size: [dimensions.width * 2, dimensions.height * 2],
    target: [target.x, target.y, target.z],
    orbit: [orbit.theta, orbit.phi, orbit.radius],
    fov: verticalFoV,
    env: corpus(lighting),
    skybox: renderSkybox,
    tone: 'aces',
    occlusion: false,
  };
}

const SIDE = 256;

function lanczos(x) {
  const angle = Math.PI * x;
  return x === 0 ? 1 : Math.abs(x) < 3 ? (3 * Math.sin(angle) * Math.sin(angle / 3)) / angle ** 2 : 0;
}

/** Resizes each row of RGB bytes to `SIDE` pixels and writes it as a column, so doing it twice resizes the picture. */
function resizeRows(pixels, width, height) {
  const resized = new Uint8ClampedArray(SIDE * height * 3);
  const spread = Math.max(1, width / SIDE);
  for (let x = 0; x < SIDE; x++) {
    const centre = ((x + 0.5) * width) / SIDE - 0.5;
    const [first, last] = [
      Math.max(0, Math.ceil(centre - 3 * spread)),
      Math.min(width - 1, Math.floor(centre + 3 * spread)),
    ];
    const weights = Float64Array.from({ length: last - first + 1 }, (_, tap) =>
      lanczos((first + tap - centre) / spread),
    );
    const total = weights.reduce((a, b) => a + b);
    for (let y = 0; y < height; y++) {
      for (let channel = 0; channel < 3; channel++) {
        let sum = 0;
        for (let tap = 0; tap < weights.length; tap++)
          sum += weights[tap] * pixels[(y * width + first + tap) * 3 + channel];
        resized[(x * height + y) * 3 + channel] = sum / total;
      }
    }
  }
  return resized;
}

/** libvips does not use Lanczos to enlarge, and shifts what it enlarges, which wide goldens would suffer from. */
export async function thumbnail(picture) {
  const { data, info } = await sharp(picture)
    .flatten({ background: '#808080' })
    .raw()
    .toBuffer({ resolveWithObject: true });
  return resizeRows(resizeRows(data, info.width, info.height), info.height, SIDE);
}

export function distance(a, b) {
  return Math.sqrt(a.reduce((sum, value, at) => sum + (value - b[at]) ** 2, 0) / a.length);
}

export function usableGoldens({ goldens, exclude, knownGoldenDefects }) {
  return Object.keys(goldens).filter((name) => !exclude.includes(name) && !(name in knownGoldenDefects));
}

export async function judge(scenario) {
  const { bytes } = await renderModel(corpus(scenario.model), optionsFor(scenario));
  const goldens = await Promise.all(
    usableGoldens(scenario).map(async (name) => ({ name, pixels: await thumbnail(corpus(scenario.goldens[name])) })),
  );
  const nearestTo = (pixels, except) =>
    goldens
      .filter(({ name }) => name !== except)
      .map((golden) => ({ name: golden.name, score: distance(pixels, golden.pixels) }))
      .reduce((best, next) => (next.score < best.score ? next : best));
  const { name: nearest, score } = nearestTo(await thumbnail(bytes));
  const spreads = goldens
    .filter(({ name }) => REAL_TIME.includes(name))
    .map(({ name, pixels }) => nearestTo(pixels, name).score);
  const limit = Math.max(4, ...spreads);
  return { bytes, nearest, score, limit, agrees: score <= limit };
}

export const CYCLES = 'blender-cycles';

/** Path-traces a scenario at its goldens' size, and measures it against the Cycles golden alone. */
export async function judgeTraced(scenario, samples) {
  const { width, height } = scenario.goldenSize;
  const options = { ...optionsFor(scenario), size: [width, height], trace: samples };
  const { bytes } = await renderModel(corpus(scenario.model), options);
  const score = distance(await thumbnail(bytes), await thumbnail(corpus(scenario.goldens[CYCLES])));
  return { bytes, nearest: CYCLES, score, limit: 5, agrees: score <= 5 };
}
