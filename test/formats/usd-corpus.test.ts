/** Real files, against the glTF files that they were converted from. */
import { readdirSync } from 'node:fs';
import { Camera, loadModel, Texture } from 'ninua';
import { expect, test } from 'vitest';
import { corpus, describeWithShared } from '../support/needs.js';
import { difference, draw, testScene } from '../support/pictures.js';
import { mismatch, worldCorners } from '../support/twins.js';

/** With each, any height by which its converter has moved it. */
const ORIGINALS = [
  ['AnimatedTriangle.usdz', 'AnimatedTriangle/AnimatedTriangle.gltf'],
  ['BoxAnimated.usdz', 'BoxAnimated.glb'],
  ['CesiumMan.usdz', 'CesiumMan.glb'],
  ['InterpolationTest.usdz', 'InterpolationTest.glb'],
  ['RiggedFigure.usdz', 'RiggedFigure.glb'],
  // Its animation has zeros for the translation of the first joint, which the original leaves at -4.18.
  ['RiggedSimple.usdz', 'RiggedSimple.glb', 4.18033],
];

describeWithShared('USD files', () => {
  test.each(ORIGINALS)('%s has the shape and the poses of its original', async (name, original, lift = 0) => {
    const models = await Promise.all(
      [`usd/${name}`, `gltf/${original}`].map((path) => loadModel(testScene(), corpus(path))),
    );
    models[1].position = [0, lift, 0];
    // InterpolationTest has keys at these frames. Between them, its converter has turned one cube by another curve.
    for (const frame of [10, 21, 30]) {
      for (const clip of models.flatMap(({ animations }) => animations)) clip.apply(frame / 24);
      const [ours, truth] = models.map(worldCorners);
      expect(mismatch(ours, truth), `frame ${frame}`).toBeLessThan(0.001);
    }
  });

  test.each([
    ['CesiumMan.usdz', 'CesiumMan.glb'],
    ['InterpolationTest.usdz', 'InterpolationTest.glb'],
    ['TextureCoordinateTest/TextureCoordinateTest.usda', 'TextureCoordinateTest.glb'],
  ])('%s has the textures of its original', async (name, original) => {
    const pictures = [];
    for (const path of [`usd/${name}`, `gltf/${original}`]) {
      const scene = testScene();
      const model = await loadModel(scene, corpus(path));
      for (const clip of model.animations) clip.apply(1.25);
      // USD has no say in how a texture is filtered.
      for (const texture of model.findAll((node) => node instanceof Texture)) texture.quality = 'trilinear';
      const { min, max } = model.bounds;
      const position = [0, (min[1] + max[1]) / 2, 20];
      pictures.push(
        await draw(scene, new Camera(scene, { projection: 'orthographic', height: max[1] - min[1], position }), 128),
      );
    }
    expect(difference(...pictures).rms).toBeLessThan(1);
  });

  test.each(['Elephant/SoC-ElephantWithMonochord.usdc', 'skintest.usdc'])('%s has a skin', async (name) => {
    const model = await loadModel(testScene(), corpus(`usd/${name}`));
    expect(model.findAll((node) => node.joints?.length > 0)).not.toEqual([]);
  });

  test('all load with no warning, and all but the libraries of materials have something to draw', async () => {
    for (const name of readdirSync(corpus('usd'), { recursive: true }).filter((file) => /\.usd[acz]?$/.test(file))) {
      const { bounds, warnings } = await loadModel(testScene(), corpus(`usd/${name}`), { root: corpus('usd') });
      expect([warnings, bounds === null], name).toEqual([[], name.includes('materials/')]);
    }
  });
});
