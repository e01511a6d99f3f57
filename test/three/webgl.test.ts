// Each scene runs unchanged on three.js's own renderer, in Chromium, and on ours.
import { writeFileSync } from 'node:fs';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, it } from 'vitest';
import { fromDataUrl, launchChromium, servePages, WEBGL_FLAGS } from '../../bench/support/browser.js';
import { output, project } from '../../bench/support/places.js';
import { runNode } from '../support/command.js';
import { describeWithProgram } from '../support/needs.js';
import { drawInNinua } from './scenes/in-ninua.js';
import { SCENES } from './scenes/index.js';

async function shrunk(file) {
  const overGrey = await sharp(file).flatten({ background: '#808080' }).png().toBuffer();
  return sharp(overGrey).resize(150, 150, { fit: 'fill' }).removeAlpha().raw().toBuffer();
}

const distance = (a, b) => Math.sqrt(a.reduce((sum, byte, at) => sum + (byte - b[at]) ** 2, 0) / a.length);

/** Opens Chromium for the suite, with the package `three` as three.js. Returns a check of one scene, which gives its distance. */
function comparer(three, drawOurs) {
  let [server, browser, page] = [];
  beforeAll(async () => {
    server = await servePages({
      more: { scenes: project('test/three/scenes'), three: project('node_modules', three) },
    });
    browser = await launchChromium(WEBGL_FLAGS.SwiftShader);
    page = await browser.newPage();
    await page.goto(server.address);
  });
  afterAll(async () => {
    await browser?.close();
    server?.close();
  });
  return async (name) => {
    const inWebGl = page.evaluate(`import('/scenes/in-webgl.js').then(({ drawInWebGl }) => drawInWebGl('${name}'))`);
    const files = await Promise.all([inWebGl.then(fromDataUrl), drawOurs(name)]);
    for (const [index, by] of ['webgl', 'ninua'].entries())
      writeFileSync(output(three, `${name}-${by}.png`), files[index]);
    const [theirs, ours] = await Promise.all(files.map(shrunk));
    // A picture of the background alone must not pass.
    const background = theirs.map((_, at) => theirs[at % 3]);
    expect(distance(theirs, background)).toBeGreaterThan(8);
    expect(distance(theirs, ours)).toBeLessThanOrEqual(4);
    return distance(theirs, ours);
  };
}

describeWithProgram('chromium')("NinuaRenderer gives WebGLRenderer's picture (both are in out/three)", () => {
  const [compare, distances] = [comparer('three', drawInNinua), []];

  it.each(Object.keys(SCENES))('%s, within a distance of 4', async (name) => {
    distances.push(await compare(name));
  });

  it('has a median distance of at most 2, over at least 50 scenes', () => {
    expect(distances.length).toBeGreaterThanOrEqual(50);
    expect(distances.sort((a, b) => a - b)[distances.length >> 1]).toBeLessThanOrEqual(2);
  });
});

/** The scenes that lean most on what changes between releases: shader chunks, loaders and private fields. */
const OLDER = [
  ...['litCube', 'toonMaterial', 'reflectionAndRefraction', 'roomEnvironment', 'batchedMesh', 'fatLines', 'points'],
  ...['shaderWithLightsAndFog', 'shadowMaterial', 'animatedFox'],
];

describeWithProgram('chromium')('and that of three.js r180, with r180 installed (both are in out/three-r180)', () => {
  const drawn = {};
  beforeAll(() => {
    const { stdout, stderr } = runNode([project('test/three/scenes/with-r180.js'), ...OLDER]);
    expect(stderr).toBe('');
    Object.assign(drawn, JSON.parse(stdout));
    expect(drawn.revision).toBe('180');
  });
  const compare = comparer('three-r180', (name) => Buffer.from(drawn[name], 'base64'));
  it.each(OLDER)('%s, within a distance of 4', async (name) => void (await compare(name)));
});
