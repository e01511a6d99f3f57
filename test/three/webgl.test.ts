// Each scene runs unchanged on three.js's own renderer, in Chromium, and on ours.
import { writeFileSync } from 'node:fs';
import { installLoaders, NinuaRenderer, PMREMGenerator } from 'ninua/three';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { fromDataUrl, launchChromium, servePages, WEBGL_FLAGS } from '../../bench/support/browser.js';
import { output, project } from '../../bench/support/places.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { SCENES } from './scenes/index.js';

async function shrunk(file) {
  const overGrey = await sharp(file).flatten({ background: '#808080' }).png().toBuffer();
  return sharp(overGrey).resize(150, 150, { fit: 'fill' }).removeAlpha().raw().toBuffer();
}

const distance = (a, b) => Math.sqrt(a.reduce((sum, byte, at) => sum + (byte - b[at]) ** 2, 0) / a.length);

async function drawInNinua(name) {
  const renderer = new NinuaRenderer({ antialias: true });
  renderer.setSize(400, 300);
  await SCENES[name]({ renderer, PMREMGenerator, corpus: corpus() });
  renderer.dispose();
  return renderer.encode('png');
}

describeWithProgram('chromium')("NinuaRenderer gives WebGLRenderer's picture (both are in out/three)", () => {
  const distances = [];
  let [server, browser, page] = [];
  beforeAll(async () => {
    installLoaders();
    server = await servePages({ more: { scenes: project('test/three/scenes') } });
    browser = await launchChromium(WEBGL_FLAGS.SwiftShader);
    page = await browser.newPage();
    await page.goto(server.address);
  });
  afterAll(async () => {
    await browser?.close();
    server?.close();
  });

  it.each(Object.keys(SCENES))('%s, within a distance of 4', async (name) => {
    const inWebGl = page.evaluate(`import('/scenes/in-webgl.js').then(({ drawInWebGl }) => drawInWebGl('${name}'))`);
    const files = await Promise.all([inWebGl.then(fromDataUrl), drawInNinua(name)]);
    for (const [index, by] of ['webgl', 'ninua'].entries())
      writeFileSync(output('three', `${name}-${by}.png`), files[index]);
    const [theirs, ours] = await Promise.all(files.map(shrunk));
    // A picture of the background alone must not pass.
    expect(
      distance(
        theirs,
        theirs.map((_, at) => theirs[at % 3]),
      ),
    ).toBeGreaterThan(8);
    distances.push(distance(theirs, ours));
    expect(distances.at(-1)).toBeLessThanOrEqual(4);
  });

  it('has a median distance of at most 2, over at least 50 scenes', () => {
    expect(distances.length).toBeGreaterThanOrEqual(50);
    expect(distances.sort((a, b) => a - b)[distances.length >> 1]).toBeLessThanOrEqual(2);
  });
});
