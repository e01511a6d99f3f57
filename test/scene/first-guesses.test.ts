/** What people type before they read the manual works, or says what to type. */
import { inspect } from 'node:util';
import * as ninua from 'ninua';
import sharp from 'sharp';
import { expect, it } from 'vitest';
import { asGlb, buildGltf } from '../support/gltf.js';

const { Camera, createBox, DirectionalLight, Framebuffer, Group, Material, Mesh, PhongMaterial, Scene } = ninua;

it('takes one number as a size, a number as a colour, and jpg as a format', async () => {
  using scene = new Scene();
  createBox(scene);
  const { bytes } = await ninua.renderModel(scene, { size: 24, background: 0x2194ce, draft: true });
  const { data, info } = await sharp(bytes).raw().toBuffer({ resolveWithObject: true });
  expect([info.width, info.height, ...data.subarray(0, 4)]).toEqual([24, 24, 0x21, 0x94, 0xce, 255]);

  const frame = new Framebuffer(2, 2).reset(0x2194ce);
  expect(frame.getPixel(0, 0)).toEqual([0x21, 0x94, 0xce, 255]);
  expect(await frame.encode('jpg')).toEqual(await frame.encode('jpeg'));

  const [material, { baseColor }] = [new Material(scene), new Material(scene, { baseColor: '#2194ce' })];
  expect(new Material(scene, { baseColor: 0x2194ce }).baseColor).toEqual(baseColor);
  ninua.tween(material, { to: { baseColor: 0x2194ce } });
  ninua.advanceTweens(scene, 1);
  expect(material.baseColor).toEqual(baseColor);
  for (const wrong of [0.5, -1, 0x2194ceff, Number.NaN])
    expect(() => new Material(scene, { baseColor: wrong })).toThrow('such as 0x2194ce');
});

it('refuses bytes as a scene colour, but not a bright emission or what a file states', async () => {
  using scene = new Scene();
  const red = [255, 0, 0];
  const advice = 'linear numbers from 0 to 1, or for bytes "rgb(255 0 0)"';
  expect(() => new Material(scene, { baseColor: red })).toThrow(`baseColor must be ${advice}`);
  expect(() => new DirectionalLight(scene, { color: [...red, 1] })).toThrow(advice);
  expect(() => ninua.tween(new Material(scene), { to: { baseColor: red } })).toThrow(advice);
  await expect(ninua.renderModel(scene, { background: red })).rejects.toThrow(advice);
  expect(new Material(scene, { emissive: [40, 40, 40], baseColor: [2, 1, 0] }).emissive).toEqual([40, 40, 40]);

  const file = buildGltf((accessor) => ({
    meshes: [
      { primitives: [{ attributes: { POSITION: accessor([0, 0, 0, 1, 0, 0, 0, 1, 0], 'VEC3') }, material: 0 }] },
    ],
    materials: [{ name: 'paint', pbrMetallicRoughness: { baseColorFactor: [...red, 1] } }],
  }));
  const paint = (await ninua.loadModel(scene, asGlb(file))).find('paint', Material);
  expect(new Material(scene, { baseColor: paint.baseColor }).baseColor).toEqual([...red, 1]);
  expect(() => Object.assign(paint, { baseColor: red })).toThrow(advice);
});

it.each([
  [Material, 'color', 'baseColor'],
  [Material, 'metalness', 'metallic'],
  [Material, 'transparent', 'alphaMode'],
  [PhongMaterial, 'color', 'diffuseColor'],
  [Mesh, 'color', "its material's baseColor"],
])("says what to use in place of another engine's name (%#)", (Class, name, right) => {
  using scene = new Scene();
  const message = `has no ${name}; use ${right}`;
  expect(() => Object.assign(new Class(scene), { [name]: 'red' })).toThrow(message);
  expect(() => new Class(scene, { [name]: 'red' })).toThrow(message);
});

it('names the argument that is wrong when a camera is aimed or fitted', () => {
  using scene = new Scene();
  const camera = new Camera(scene);
  expect(() => camera.lookAt(0, 0, 0)).toThrow('point must be 3 finite numbers in an array, not 0');
  expect(() => ninua.fitCamera(camera, createBox(scene))).toThrow('frame must be a Framebuffer or { width, height }');
});

it('finds a node by its name and class', () => {
  using scene = new Scene();
  const door = createBox(new Group(scene, { name: 'door' }), { name: 'door' });
  expect([scene.find('door', Mesh) === door, scene.find('door', Camera)]).toEqual([true, null]);
});

it('prints a node as its class and what has been set', () => {
  using scene = new Scene();
  const mesh = new Mesh(scene, { name: 'fin', positions: new Float32Array(900), position: [1, 2, 3] });
  mesh.material = new Material(mesh, { name: 'steel', metallic: 1 });
  mesh.target = new Camera(scene, { target: mesh });
  const printed = (node) => inspect(node, { breakLength: Infinity });
  expect(printed(mesh)).toBe(
    'Mesh "fin" { position: [ 1, 2, 3 ], target: [Camera], positions: [DataArray(900) "positions"], material: [Material "steel"] }',
  );
  expect(printed(mesh.material)).toBe('Material "steel" { metallic: 1 }');
  for (let count = 0; count < 100; count++) mesh.copyInstance(scene);
  expect(printed(scene)).toMatch(/^Scene \{\s+children: .{100,200} 94 more items\s+\]\s+\}$/s);
  mesh.destroy();
  expect(printed(mesh)).toBe('Mesh (destroyed)');
});

it("names classes in the errors of the browser's build, which is minified", async () => {
  const minified = await import('../../dist/browser/index.js');
  const scene = new minified.Scene();
  const [mesh, frame] = [minified.createBox(scene), new minified.Framebuffer(1, 1)];
  for (const [value, name] of [
    [mesh, 'Mesh'],
    [frame, 'Framebuffer'],
    [mesh.paths()[0], 'NodePath'],
    [minified.Material, 'Function'],
    [Promise.resolve(), 'Promise'],
  ])
    expect(() => Object.assign(mesh, { material: value })).toThrow(new RegExp(`not a value of type ${name}$`));
  scene.destroy();
});
