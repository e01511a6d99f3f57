/** Each sampler against its own density. These run kernels from the source, since no picture shows a density. */
import { describe, expect, it } from 'vitest';
import { F32x4, I32, I32x4, LANES, Mask, pointer, transpose, Vec2, Vec3 } from '../../src/kernel/index.js';
import { Block, ResourceScope } from '../../src/runtime/block.js';
import { heapView } from '../../src/runtime/heap.js';
import { kernelAt } from '../../src/runtime/kernel-table.js';
import { kernel } from '../../src/runtime/kernels.js';
import { Brdf } from '../../src/shading/bsdf/brdf.js';
import { Scattering } from '../../src/shading/bsdf/scattering.js';
import { hash, toFraction } from '../../src/trace/hash.js';
import { accumulate, sampleDiscrete } from '../../src/trace/integrator/lights/distribution.js';
import { sampleSky, skyDensity, tabulateSky } from '../../src/trace/integrator/lights/environment-light.js';
import { IntegratorRecord } from '../../src/trace/integrator/path-records.js';
import { reverseBits, Sequence } from '../../src/trace/integrator/sobol.js';
import { randomNumbers } from '../support/rays.js';

let kernels = 0;

/** Four floats for each number below `count`. `body` gets four numbers at a time. */
function evaluate(count, body) {
  const block = Block.allocate(count * 16);
  const slot = kernel('test', kernels++, { first: I32 }, ({ first }) => {
    const parts = body(I32x4.of(LANES).add(first));
    for (const [lane, packed] of transpose(LANES.map((part) => parts[part] ?? F32x4.of(0))).entries())
      pointer(first.add(lane).shl(4).add(block.address)).store(packed);
  });
  for (let first = 0; first < count; first += 4) kernelAt(slot)(first);
  return block.view(Float32Array).slice();
}

const [SAMPLES, BINS, FINE] = [1 << 18, 16, 64];
const uniform = (index, salt) => toFraction(hash(hash(index).add(salt)));

/** Pearson's test over bins of equal area. Each bin's expected count is the density, integrated on a fine grid. */
function expectToMatch(draw, density) {
  const drawn = evaluate(
    SAMPLES,
    (index) => draw(new Vec2(uniform(index, 1), uniform(index, 2)), uniform(index, 3)).parts,
  );
  const counts = new Array(BINS * BINS).fill(0);
  const binOf = (share) => Math.min(BINS - 1, Math.floor(share * BINS));
  for (let at = 0; at < drawn.length; at += 4)
    counts[
      binOf((Math.max(-1, drawn[at + 1]) + 1) / 2) * BINS +
        binOf(Math.atan2(drawn[at + 2], drawn[at]) / (2 * Math.PI) + 0.5)
    ]++;

  const side = BINS * FINE;
  const grid = new Float32Array(side * side * 3);
  for (let cell = 0; cell < side * side; cell++) {
    const [y, round] = [
      (2 * (Math.floor(cell / side) + 0.5)) / side - 1,
      (((cell % side) + 0.5) / side - 0.5) * 2 * Math.PI,
    ];
    grid.set([Math.sqrt(1 - y * y) * Math.cos(round), y, Math.sqrt(1 - y * y) * Math.sin(round)], cell * 3);
  }
  const directions = Block.from(grid);
  const densities = evaluate(side * side, (index) => {
    const rows = LANES.map((lane) => pointer(index.lane(lane).mul(12).add(directions.address)).load(F32x4));
    return [density(Vec3.from(transpose(rows)))];
  });
  directions.release();
  const expected = new Array(BINS * BINS).fill(0);
  for (let cell = 0; cell < side * side; cell++)
    expected[Math.floor(cell / side / FINE) * BINS + Math.floor((cell % side) / FINE)] +=
      (densities[cell * 4] * SAMPLES * 4 * Math.PI) / (side * side);

  expect(expected.reduce((a, b) => a + b) / SAMPLES).toBeCloseTo(1, 2);
  const used = expected.filter((count) => count > 5).length;
  const chiSquared = expected.reduce((sum, count, bin) => sum + (counts[bin] - count) ** 2 / Math.max(count, 5), 0);
  expect(chiSquared).toBeLessThan(used + 5 * Math.sqrt(2 * used));
}

describe('the BRDF draws directions with the density that it reports', () => {
  const one = (value) => F32x4.of(value);
  const glass = (volume) => () => ({
    transmission: {
      amount: one(0.9),
      ior: one(1.5),
      volume: volume ? { thickness: one(1), absorption: new Vec3(0) } : undefined,
    },
  });
  const LAYERS = {
    plastic: () => ({}),
    metal: () => ({ metallic: one(1) }),
    brushed: () => ({ metallic: one(1), anisotropy: { direction: new Vec3(0.6, 0.8, 0), strength: one(0.7) } }),
    coated: () => ({ coat: { amount: one(1), roughness: one(0.35), normal: new Vec3(0, 0.28, 0.96) } }),
    cloth: () => ({ sheen: { color: new Vec3(1), roughness: one(0.5) } }),
    'thin glass': glass(false),
    'into glass': glass(true),
    'out of glass': glass(true),
  };
  it.each(
    Object.keys(LAYERS).flatMap((name) => [
      [name, 0.9],
      [name, 0.3],
    ]),
  )('%s, seen at a cosine of %d', (name, cosine) => {
    const scattering = () => {
      const surface = {
        view: new Vec3(Math.sqrt(1 - cosine * cosine), 0, cosine),
        normal: new Vec3(0, 0, 1),
        roughness: one(0.55),
        baseColor: new Vec3(0.3, 0.2, 0.1),
        metallic: one(0),
        metalColor: new Vec3(0.9),
        f0: new Vec3(0.04),
        f90: one(1),
        emissive: new Vec3(0),
      };
      return new Scattering(new Brdf({ ...surface, ...LAYERS[name]() }), Mask.of(name === 'out of glass'));
    };
    expectToMatch(
      (random, choice) => scattering().sample(random, choice),
      (light) => scattering().towards(light).density,
    );
  });
});

it('the sky draws directions with the density that it reports', async () => {
  const [random, scope] = [randomNumbers(1), new ResourceScope()];
  const pixels = scope.own(Block.from(new Float32Array(32 * 16 * 3).map(() => random() ** 6))).address;
  const lighting = { panorama: { pixels, width: 32, height: 16 }, intensity: 1 };
  const skyCells = await tabulateSky(lighting, { studio: false, rotated: false }, scope, 1);
  const job = scope.allocate(IntegratorRecord.size);
  IntegratorRecord.write(heapView(), job, { skyCells });
  expectToMatch(
    (pair) => sampleSky(IntegratorRecord.at(job), pair).direction,
    (direction) => skyDensity(IntegratorRecord.at(job), direction),
  );
  const ratios = evaluate(1024, (index) => {
    const { direction, density } = sampleSky(IntegratorRecord.at(job), new Vec2(uniform(index, 1), uniform(index, 2)));
    return LANES.map(() => density.div(skyDensity(IntegratorRecord.at(job), direction)));
  });
  expect(ratios.filter((ratio) => Math.abs(ratio - 1) < 1e-3).length).toBeGreaterThan(ratios.length * 0.995);
  scope.release();
});

it('a distribution draws each entry by its weight, and never one without any', () => {
  const weights = [0, 3, 0, 0, 1, 4, 0];
  const totals = Float32Array.of(0, ...weights);
  expect(accumulate(totals)).toBe(8);
  const table = Block.from(totals);
  const drawn = evaluate(8, (number) => {
    const { index, probability } = sampleDiscrete(table.address, weights.length, number.toFloat().div(8));
    return [index.toFloat(), probability.mul(8)];
  });
  table.release();
  expect(Array.from(drawn.filter((_, at) => at % 4 === 0))).toEqual([1, 1, 1, 4, 5, 5, 5, 5]);
  expect(Array.from(drawn.filter((_, at) => at % 4 === 1))).toEqual([3, 3, 3, 1, 4, 4, 4, 4]);
});

it.each([0, 3, 40])("a pixel's first 256 samples put one point of pair %i in every box of area 1/256", (pair) => {
  const points = evaluate(256, (sample) => new Sequence(I32x4.of(1234 + pair), reverseBits(sample)).pair(pair).parts);
  for (let columns = 1; columns <= 256; columns *= 2) {
    const boxOf = (at) =>
      Math.floor(points[at * 4] * columns) + columns * Math.floor((points[at * 4 + 1] * 256) / columns);
    expect(new Set(Array.from({ length: 256 }, (_, at) => boxOf(at))).size).toBe(256);
  }
});
