import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import {
  Camera,
  createBox,
  Environment,
  Group,
  loadModel,
  Material,
  memoryUsage,
  PointLight,
  renderModel,
  Scene,
} from 'ninua';
import { toScene } from 'ninua/three';
import * as THREE from 'three';
import { describe, expect, it } from 'vitest';
import { project } from '../../bench/support/places.js';
import { folderWith } from '../support/command.js';
import { decode } from '../support/pictures.js';
import { sampleFiles } from '../support/samples.js';

const file = (await sampleFiles())['model.glb'];
const QUICK = { size: '64', draft: true, threads: 1 };
const bytesOf = async (source, options = {}) =>
  Buffer.from((await renderModel(source, { ...QUICK, ...options })).bytes);
const middleOf = async (source, options = {}) => [
  ...(await decode(await bytesOf(source, options))).pixels.subarray((32 * 64 + 32) * 4).subarray(0, 4),
];

describe('renderModel of your own nodes', () => {
  it.each([
    {},
    { ground: true, shadows: true },
    { time: 0.5, eye: [0, 1, 6], target: [0, 0, 0] },
    { up: 'z', normalize: true },
  ])('draws a scene, a group and a model like their file, with %j', async (options) => {
    using scene = new Scene();
    const group = new Group(scene);
    const model = await loadModel(group, file);
    const expected = await bytesOf(file, options);
    for (const source of [scene, group, model]) expect(await bytesOf(source, options)).toEqual(expected);
  });

  it('changes nothing and keeps nothing, even when it fails', async () => {
    using scene = new Scene();
    const box = createBox(scene);
    const material = new Material(box, { baseColor: 'red' });
    box.material = material;
    const light = new PointLight(scene, { position: [0, 3, 0] });
    const { nodes } = memoryUsage();
    await bytesOf(scene, { color: 'blue', shadows: true, ground: true, turntable: 2, fog: 0.1, envIntensity: 2 });
    await expect(bytesOf(scene, { eye: [0, 0, 5], target: [0, 0, 9] })).rejects.toThrow(/Scene.*behind the camera/);
    await expect(bytesOf(scene, { variant: 0 })).rejects.toThrow('variant is an option for files');
    expect(scene.children.map((child) => [box, light].indexOf(child))).toEqual([0, 1]);
    expect(box.material).toBe(material);
    expect([light.castShadow, scene.fog, scene.environmentIntensity]).toEqual([false, null, 1]);
    expect(memoryUsage().nodes).toBe(nodes);
  });

  it('draws the scene as it is at the call, with threads and a timeout too', async () => {
    const scene = new Scene();
    createBox(scene);
    const expected = await bytesOf(scene);
    const pending = bytesOf(scene, { threads: 2, timeout: 600 });
    scene.destroy();
    expect(await pending).toEqual(expected);
  });

  it("keeps a scene's environment and cameras, and a node's place in the world", async () => {
    using scene = new Scene();
    const box = createBox(new Group(scene, { position: [10, 0, 0] }));
    scene.environment = new Environment(scene, { width: 1, height: 1, pixels: [0, 1, 0] });
    new Camera(scene, { name: 'near', position: [10, 0, 3] });
    const [red, green] = await middleOf(scene, { camera: 'near' });
    expect(green).toBeGreaterThan(red + 80);
    scene.environmentIntensity = 0;
    expect(await middleOf(scene)).toEqual([0, 0, 0, 255]);
    expect((await middleOf(box, { eye: [10, 0, 3], target: [10, 0, 0] }))[3]).toBe(255);
  });

  it('draws what toScene makes of a three.js object', async () => {
    const map = new THREE.DataTexture(Uint8Array.of(255, 0, 0, 255), 1, 1);
    map.needsUpdate = true;
    using scene = toScene(new THREE.Mesh(new THREE.BoxGeometry(), new THREE.MeshStandardMaterial({ map })));
    const [red, green] = await middleOf(scene, { ground: true });
    expect(red).toBeGreaterThan(green + 100);
  });
});

describe('the model -', () => {
  const piped = (args, input, cwd?) => spawnSync(process.execPath, [project('dist/cli.js'), ...args], { input, cwd });
  const FLAGS = ['--size', '64', '--draft'];

  it('is read from standard input', async () => {
    expect(piped(['render', '-', '-o', '-', ...FLAGS], file).stdout).toEqual(await bytesOf(file));
    const cwd = folderWith();
    piped(['render', '-', ...FLAGS], file, cwd);
    expect(readdirSync(cwd)).toEqual(['stdin.render.png']);
    const { stdout } = piped(['info', '-', '--json', '--limit', 'triangles=1e6'], file);
    expect(JSON.parse(stdout.toString()).format).toBe('gltf');
  });

  it.each([
    [['-'], '', 'stdin: the file is empty'],
    [['-', '--limit', 'fileBytes=3'], 'solid', 'the size of standard input'],
    [['-', 'other.glb'], '', 'only one'],
  ])('is refused with %j', (args, input, message) => {
    expect(piped(['render', ...args], input, folderWith()).stderr.toString()).toContain(message);
  });
});
