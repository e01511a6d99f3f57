import { loadModel } from 'ninua';
import { expect, it, onTestFinished } from 'vitest';
import { servePages } from '../../bench/support/browser.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { useChromium, withNinua } from '../support/pages.js';
import { testScene } from '../support/pictures.js';

/** Between them: deflated arrays, base64 and binary images, a package, and a side file. */
const MODELS = [
  'fbx/maya_kenney_character_7700_binary.fbx',
  'fbx/maya_textured_cube_7500_ascii.fbx',
  'usd/CesiumMan.usdz',
  'usd/TextureCoordinateTest/TextureCoordinateTest.usda',
];

async function loadInPage({ loadModel, Scene }, paths) {
  const results = [];
  for (const path of paths) {
    const { bounds, warnings } = await loadModel(new Scene(), new URL(`corpus/${path}`, location.href));
    results.push({ bounds, warnings });
  }
  return results;
}

describeWithProgram('chromium')('FBX and USD in a page', () => {
  const open = useChromium();

  it('load from a URL as they do from a path', async () => {
    const server = await servePages();
    onTestFinished(() => server.close());
    const results = await withNinua(await open(server.address), loadInPage, MODELS);
    for (const [index, path] of MODELS.entries()) {
      const { bounds } = await loadModel(testScene(), corpus(path));
      expect(results[index], path).toEqual({ bounds, warnings: [] });
    }
  });
});
