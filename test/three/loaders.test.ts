import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { installLoaders } from 'ninua/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';
import { expect, it, onTestFinished } from 'vitest';
import { folderWith, runScript } from '../support/command.js';
import { pngOf } from '../support/models.js';
import { sampleFiles } from '../support/samples.js';
import { BLUE, RED, setUp, square } from './support.js';

installLoaders();
const files = await sampleFiles();
const PIXELS = [...RED, 255, ...BLUE, 255];
const flag = await pngOf(1, 2, PIXELS);

it('changes no global, and no loader, until it is called', () => {
  const { stdout, stderr } = runScript(`import { FileLoader } from 'three';
    const state = () => [Reflect.ownKeys(globalThis).map(String).join(), FileLoader.prototype.load];
    const [before, { installLoaders }] = [state(), await import('ninua/three')];
    const kept = () => state().map((part, index) => part === before[index]);
    console.log(...kept(), ...(installLoaders(), kept()));`);
  expect([stdout, stderr]).toEqual(['true true false false\n', '']);
});

it('reads a name in each form that a page would use', async () => {
  const folder = folderWith({ 'maps/a flag.png': flag, '100%.png': flag });
  const names = ['maps/a flag.png', 'maps/a%20flag.png', '.\\maps\\a flag.png', 'maps/a flag.png?v=2', '100%.png'];
  const addresses = [
    ...names.map((name) => `${folder}/${name}`),
    pathToFileURL(join(folder, names[0])).href,
    `data:image/png;base64,${Buffer.from(flag).toString('base64')}`,
  ];
  for (const address of addresses)
    expect([...(await new THREE.TextureLoader().loadAsync(address)).image.data], address).toEqual(PIXELS);
});

it("sends the loader's headers to a server, and reports a refusal", async () => {
  const server = createServer(({ headers }, response) => response.writeHead(headers.word ? 200 : 403).end('[1]'));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const [loader, address] = [
    new THREE.FileLoader().setResponseType('json'),
    `http://127.0.0.1:${server.address().port}`,
  ];
  await expect(loader.loadAsync(address)).rejects.toThrow(/answered 403/);
  expect(await loader.setRequestHeader({ word: 'please' }).loadAsync(address)).toEqual([1]);
});

it('draws a texture upright once its manager says that it has loaded', async () => {
  const { scene, colorAt } = setUp();
  const path = join(folderWith({ 'flag.png': flag }), 'flag.png');
  await new Promise((onLoad) => {
    scene.add(square({ map: new THREE.TextureLoader(new THREE.LoadingManager(onLoad)).load(path) }, 2));
  });
  expect([await colorAt(0, 0.9), await colorAt(0, -0.9)]).toEqual([RED, BLUE]);
});

it("reads a model with the image in it, and a panorama's light", async () => {
  const folder = `${folderWith(files)}/`;
  const { scene } = await new GLTFLoader().setPath(folder).loadAsync('model.glb');
  const { width, data } = scene.children[0].material.map.image;
  expect([width, ...data.subarray(0, 4)]).toEqual([64, 170, 110, 60, 255]);
  const { image } = await new HDRLoader().setDataType(THREE.FloatType).loadAsync(`${folder}room.hdr`);
  expect(image.data[0]).toBeCloseTo(200 / 128, 1);
});

it('rejects for a file that is missing or is no image', async () => {
  const loader = new THREE.TextureLoader().setPath(`${folderWith({ 'words.png': 'words' })}/`);
  await expect(loader.loadAsync('absent.png')).rejects.toMatchObject({ code: 'FILE_NOT_FOUND' });
  await expect(loader.loadAsync('words.png')).rejects.toMatchObject({ name: 'NinuaError' });
});

it('ends a program that has no callback for the failure', () => {
  const { status, stderr } = runScript(`import { installLoaders } from 'ninua/three';
    import { TextureLoader } from 'three';
    installLoaders();
    new TextureLoader().load('absent.png');`);
  expect([status, stderr]).toEqual([1, expect.stringContaining('absent.png: there is no such file')]);
});
