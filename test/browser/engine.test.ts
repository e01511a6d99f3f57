import { once } from 'node:events';
import { createServer } from 'node:http';
import * as ninua from 'ninua';
import sharp from 'sharp';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { ISOLATING, servePages } from '../../bench/support/browser.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { useChromium, withNinua } from '../support/pages.js';

/** Between them, these need every decoder. */
const MODELS = [
  'gltf/DamagedHelmet.glb',
  'gltf/Duck-Draco/Duck.gltf',
  'gltf/Duck-Embedded/Duck.gltf',
  'gltf/BoxTextured-Meshopt.glb',
  'gltf/CesiumBoxWebp-Required/CesiumBoxWebp-Required.gltf',
  'gltf/AnisotropyBarnLamp-KTX2-Basisu/AnisotropyBarnLamp.gltf',
  'gltf/Fox.glb',
  'stl/featuretype.STL',
  '../cases/dae-polylist/input.dae',
  '../cases/obj-concave-ngon/input.obj',
];

/** Runs in Node and in the page. */
async function hashFrames(engine, { sources, env }) {
  const hashes = [];
  const frame = new engine.Framebuffer(200, 150);
  const note = async () => hashes.push(new Uint8Array(await crypto.subtle.digest('SHA-1', frame.pixels)).join());
  const scene = new engine.Scene();
  const camera = new engine.Camera(scene, { position: [0.7, 0.5, 1.3] }).lookAt([0, 0, 0]);
  new engine.DirectionalLight(scene, { position: [1, 2, 1], castShadow: true }).lookAt([0, 0, 0]);
  for (const source of sources) {
    const model = await engine.loadModel(scene, source, { center: true, normalize: true });
    model.animations[0]?.apply(0.3);
    hashes.push([(await engine.render(scene, camera, frame)).visible, ...model.warnings]);
    await note();
    model.destroy();
  }
  scene.environment = await engine.loadEnvironment(scene, env);
  const ball = engine.createSphere(scene);
  await engine.trace(scene, camera, frame, { samples: 2, skybox: true });
  await note();
  ball.shaders = new engine.Shaders(ball, {
    fragment: 'void main() { gl_FragColor = vec4(sin(gl_FragCoord.xyx), 1.0); }',
  });
  await engine.render(scene, camera, frame);
  await note();
  scene.destroy();
  return hashes;
}

describeWithProgram('chromium')('the engine in a page', () => {
  const open = useChromium();
  const servers = {};
  const inputs = (place) => ({ sources: MODELS.map(place), env: place('fidelity/environments/lightroom_14b.hdr') });
  let inNode: Promise<unknown[]>;
  beforeAll(async () => {
    const more = { cases: corpus('../cases') };
    Object.assign(servers, {
      plain: await servePages({ more }),
      isolated: await servePages({ more, headers: ISOLATING }),
    });
    inNode = hashFrames(
      ninua,
      inputs((path) => corpus(path)),
    );
  });
  afterAll(() => Promise.all([inNode, servers.plain.close(), servers.isolated.close()]));

  it.each(['plain', 'isolated'])('draws the same bytes as Node, on a page that is %s', async (kind) => {
    const page = await open(servers[kind].address);
    const frames = await withNinua(
      page,
      hashFrames,
      inputs((path) => `corpus/${path}`),
    );
    expect(frames).toEqual(await inNode);
    expect(frames.filter(Array.isArray)).toEqual(MODELS.map(() => [true]));
    const cores = await page.evaluate(() => navigator.hardwareConcurrency);
    await expect.poll(() => page.workers()).toHaveLength(kind === 'plain' ? 0 : Math.min(cores, 16) - 1);
    expect(await page.evaluate(() => document.createElement('canvas').getContext('webgl'))).toBeNull();
  });

  it('reads a URL, a File, a Blob, bytes, and blob: and data: addresses', async () => {
    const outcomes = await withNinua(await open(servers.plain.address), async ({ loadModel, Scene }) => {
      const url = new URL('corpus/gltf/Box.glb', location.href);
      const blob = await (await fetch(url)).blob();
      const bytes = new Uint8Array(await blob.arrayBuffer());
      const data = `data:;base64,${btoa(String.fromCharCode(...bytes))}`;
      const broken = [new File(['?'], 'bad.glb'), 'ftp://localhost/a.glb'];
      const sources = [url, new File([blob], 'mine.glb'), blob, bytes, URL.createObjectURL(blob), data, ...broken];
      const describe = (model) => `${model.name} ${model.bounds.max[0]}`;
      return Promise.all(sources.map((source) => loadModel(new Scene(), source).then(describe, ({ code }) => code)));
    });
    expect(outcomes).toEqual([
      'Box.glb 0.5',
      'mine.glb 0.5',
      ...Array(4).fill(' 0.5'),
      'INVALID_FILE',
      'INVALID_ARGUMENT',
    ]);
  });

  it('encodes pictures, and says that it cannot write files', async () => {
    const { files, refusal } = await withNinua(await open(servers.plain.address), async ({ renderModel }) => {
      const job = (options) => renderModel('corpus/gltf/Box.glb', { size: '64', ...options });
      const results = await Promise.all(['png', 'jpeg', 'webp', 'gif'].map((format) => job({ format })));
      return { files: results.map(({ bytes }) => [...bytes]), refusal: await job({ output: 'a.png' }).catch(String) };
    });
    for (const [index, format] of ['png', 'jpeg', 'webp', 'gif'].entries()) {
      const { bytes } = await ninua.renderModel(corpus('gltf/Box.glb'), { size: '64', format });
      const [theirs, ours] = await Promise.all(
        [files[index], bytes].map((file) => sharp(Buffer.from(file)).raw().toBuffer()),
      );
      expect(theirs.equals(ours), format).toBe(true);
    }
    expect(refusal).toMatch(/cannot write files/);
  });

  it("follows a model's redirect, but requests nothing outside its folder for a side file", async () => {
    const requested = [];
    const redirects = { '/models/a.obj': '/models/b.obj', '/models/moved.mtl': '/private/moved.mtl' };
    const server = createServer(({ url }, response) => {
      requested.push(url);
      const headers = { 'access-control-allow-origin': '*', ...(redirects[url] && { location: redirects[url] }) };
      response
        .writeHead(redirects[url] ? 302 : 200, headers)
        .end('mtllib moved.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close());
    const warnings = await withNinua(
      await open(servers.plain.address),
      async ({ loadModel, Scene }, address) => (await loadModel(new Scene(), address)).warnings,
      `http://127.0.0.1:${server.address().port}/models/a.obj`,
    );
    expect(warnings.join()).toMatch(/moved.mtl.*it redirects/);
    expect(requested).toContain('/models/b.obj');
    expect(requested.filter((url) => !url.startsWith('/models/'))).toEqual([]);
  });
});
