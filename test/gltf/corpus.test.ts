import { readdirSync } from 'node:fs';
import { renderModel } from 'ninua';
import { expect, it } from 'vitest';
import { fromDataUrl, withWebGl } from '../../bench/support/browser.js';
import { judge, scenarios } from '../../bench/support/fidelity.js';
import { corpus, describeWithProgram, describeWithShared } from '../support/needs.ts';
import { decode, difference, pictureOf } from '../support/pictures.ts';

describeWithShared('the glTF corpus', () => {
  const models = () => readdirSync(corpus('gltf'), { recursive: true }).filter((path) => /\.gl(?:b|tf)$/.test(path));
  const pathOf = (item) =>
    corpus(
      'gltf',
      models().find((path) => path === item || path.startsWith(`${item}/`)),
    );

  it('renders without a warning', async () => {
    expect(models().length).toBeGreaterThan(80);
    for (const model of models())
      expect((await renderModel(corpus('gltf', model), { size: '64' })).warnings, model).toEqual([]);
  });

  it.each([
    ['AnimatedMorphCube-Quantized', 'AnimatedMorphCube.glb'],
    ['Box-Draco', 'Box.glb'],
    ['BoxTextured-Embedded', 'BoxTextured.glb'],
    ['BoxTextured-Meshopt.glb', 'BoxTextured.glb'],
    ['CesiumBoxWebp-Required', 'CesiumBoxWebp-WithFallbackPNG'],
    ['CesiumMan-Draco', 'CesiumMan.glb'],
    ['CesiumMilkTruck-Draco', 'CesiumMilkTruck.glb'],
    ['Duck-Draco', 'Duck.glb'],
    ['Duck-Embedded', 'Duck.glb'],
    ['Duck-Quantized', 'Duck.glb'],
    ['MorphPrimitivesTest-Draco', 'MorphPrimitivesTest.glb'],
    ['Sponza-Draco-WebP.glb', 'Sponza'],
  ])('%s matches %s', async (variant, plain) => {
    const [a, b] = await Promise.all([variant, plain].map((item) => pictureOf(pathOf(item), { draft: true })));
    // Quantized vertices move edges by a fraction of a pixel, and some of these textures are sampled unfiltered.
    expect(difference(a, b).rms).toBeLessThan(3);
  });

  it("agrees with Khronos's goldens", async () => {
    // docs/performance.md says why each of these misses.
    const caps = { AlphaBlendModeTest: 5.3, AnisotropyBarnLamp: 22.5, InterpolationTest: 4.9 };
    for (const scenario of scenarios()) {
      const { score, limit } = await judge(scenario);
      expect(score, scenario.name).toBeLessThanOrEqual(caps[scenario.name] ?? limit);
    }
  });
});

describeWithProgram('chromium')('beside three.js', () => {
  it('poses models alike in mid-animation', async () => {
    const shots = [
      { model: 'gltf/Fox.glb', animation: 2, time: 0.4, eye: [170, 70, 90], target: [0, 35, 0] },
      { model: 'gltf/CesiumMan.glb', animation: 0, time: 0.7, eye: [1.6, 1, 1.6], target: [0, 0.75, 0] },
      { model: 'gltf/AnimatedMorphCube.glb', animation: 0, time: 1.7, eye: [3, 2, 3], target: [0, 0, 0] },
    ];
    const [env, size] = ['fidelity/environments/lightroom_14b.hdr', { width: 256, height: 256 }];
    await withWebGl('SwiftShader', async (call) => {
      for (const { model, ...shot } of shots) {
        const theirs = await decode(
          fromDataUrl((await call('three-viewer.js', 'drawModel', { model, env, ...size, ...shot })).picture),
        );
        const [ours, atStart] = await Promise.all(
          [shot.time, 0].map((time) =>
            pictureOf(corpus(model), { ...shot, time, env: corpus(env), size: '256', draft: true }),
          ),
        );
        const silhouetteError = ({ pixels }) =>
          pixels.filter((value, at) => at % 4 === 3 && Math.abs(value - theirs.pixels[at]) > 128).length;
        expect(silhouetteError(ours), model).toBeLessThan(10);
        expect(difference(ours, theirs).rms, model).toBeLessThan(4);
        expect(silhouetteError(atStart), `${model} must really move`).toBeGreaterThan(500);
      }
    });
  });
});
