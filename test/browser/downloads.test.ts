import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import * as ninua from 'ninua';
import sharp from 'sharp';
import { expect, it, onTestFinished } from 'vitest';
import { ISOLATING, servePages } from '../../bench/support/browser.js';
import { folderWith } from '../support/command.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { useChromium, withNinua } from '../support/pages.js';

/** A gzipped model in a zip in a zip, with enough textures of each kind that workers get some. */
async function download() {
  const picture = () => sharp(corpus('../cases/zip-download/plain.png')).resize(256, 256);
  const images = [
    await picture().avif({ effort: 0 }).toBuffer(),
    await picture().tiff().toBuffer(),
    await picture().tiff({ compression: 'deflate' }).toBuffer(),
    await picture().gif().toBuffer(),
    await picture().toColourspace('cmyk').jpeg().toBuffer(),
    readFileSync(corpus('../cases/ktx2-uncompressed/t.ktx2')),
  ].flatMap((image) => Array(4).fill(image));
  const uses = images.map((_, at) => `newmtl m${at}\nmap_Kd ${at}.png\nusemtl m${at}\nf 1/1 2/1 3/1\n`);
  const model = gzipSync(`v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\n${uses.join('')}`);
  return zipSync({
    'source/a.zip': zipSync({ 'a.obj.gz': model }),
    ...Object.fromEntries(images.map((image, at) => [`textures/${at}.png`, image])),
  });
}

/** Runs in Node and in the page. */
async function contentsOf({ loadEnvironment, loadModel, Scene }, { source, env }) {
  const scene = new Scene();
  const model = await loadModel(scene, source, { threads: 2 });
  const arrays = [
    ...model.children[0].material.items.map((each) => each.diffuseMap.image.read()),
    (await loadEnvironment(scene, env)).read(),
  ];
  const hashes = await Promise.all(arrays.map((array) => crypto.subtle.digest('SHA-1', array)));
  const { warnings } = model;
  scene.destroy();
  return { warnings, hashes: hashes.map((hash) => new Uint8Array(hash).join()) };
}

describeWithProgram('chromium')('a download in a page', () => {
  const open = useChromium();

  it('gives the same textures and environment as in Node', async () => {
    const folder = folderWith({ 'a.zip': await download() });
    const server = await servePages({ more: { made: folder }, headers: ISOLATING });
    onTestFinished(() => server.close());
    const env = 'exr/studio_dwab.exr';
    const inPage = await withNinua(await open(server.address), contentsOf, {
      source: 'made/a.zip',
      env: `corpus/${env}`,
    });
    expect(inPage).toEqual({
      ...(await contentsOf(ninua, { source: `${folder}/a.zip`, env: corpus(env) })),
      warnings: [],
    });
  });
});
