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
  };
}

export async function thumbnail(picture) {
  const { data, info } = await sharp(picture)
    .flatten({ background: '#808080' })
    .raw()
    .toBuffer({ resolveWithObject: true });
  return sharp(data, { raw: info }).resize(256, 256, { fit: 'fill', kernel: 'lanczos3' }).raw().toBuffer();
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
