import {
  Camera,
  createBox,
  DataArray,
  Framebuffer,
  Group,
  Material,
  MaterialMulti,
  Mesh,
  memoryUsage,
  PhongMaterial,
  render,
  Scene,
  Shaders,
  Texture,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { draw, square, squareCamera, testScene } from '../support/pictures.js';

const RED = { unlit: true, baseColor: [1, 0, 0] };
const GREEN = { unlit: true, baseColor: [0, 1, 0] };
const dot = (pixels) => ({ image: { width: 1, height: 1, pixels } });
const withCode = (code) => expect.objectContaining({ code });
const middleOf = async (scene) => (await draw(scene, squareCamera(scene), 8)).getPixel(4, 4);
const names = (nodes) => nodes.map(({ name }) => name);

describe('owners', () => {
  it('makes arrays into nodes of the mesh, and holders into parents', () => {
    const scene = testScene();
    const mesh = new Mesh(scene, { name: 'mesh', positions: new Float32Array(9) });
    expect(mesh.positions).toBeInstanceOf(DataArray);
    expect(names(mesh.positions.parents)).toEqual(['mesh']);
    mesh.material = new Material(new Group(scene, { name: 'shelf' }));
    mesh.copyInstance(scene).name = 'twin';
    expect(names(mesh.material.parents)).toEqual(['shelf', 'mesh', 'twin']);
  });

  it('needs a parent for all but a scene, and leaves nothing of a refused node', () => {
    const scene = testScene();
    const start = memoryUsage();
    expect(() => new Group()).toThrow(/parent of a Group/);
    expect(() => scene.add(testScene())).toThrow(/root/);
    expect(() => new Mesh(scene, { positions: new Float32Array(9), indices: [0, 1, 7] })).toThrow(/index 7/);
    expect(() => new Mesh(scene, { positions: new Float32Array(9), material: 3 })).toThrow(/material/);
    expect(memoryUsage()).toEqual({ ...start, nodes: start.nodes + 1 });
  });

  it("lists a class's own options beside a misspelt one, and wants an object of them", () => {
    const scene = testScene();
    expect(() => createBox(scene, { sise: 2 })).toThrow(/"sise"; the options are size, /);
    expect(() => new PhongMaterial(scene, { presets: 'gold' })).toThrow(/the options are preset, /);
    for (const options of [null, 'gold']) expect(() => new PhongMaterial(scene, options)).toThrow(/must be an object/);
  });

  it('frees a replaced material, and says how to keep one', () => {
    const mesh = square(testScene(), { name: 'old paint' });
    const old = mesh.material;
    mesh.material = new Material(mesh);
    expect(old.destroyed).toBe(true);
    expect(() => old.roughness).toThrow(/"old paint".*replaced.*another parent/);
    expect(() => Object.assign(mesh, { material: old })).toThrow(withCode('NODE_DESTROYED'));
  });

  it('keeps one texture in two maps until both let go', () => {
    const material = new PhongMaterial(testScene());
    const texture = new Texture(material, dot([1, 2, 3, 4]));
    const { image } = texture;
    Object.assign(material, { diffuseMap: texture, specularMap: texture });
    material.diffuseMap = null;
    expect(texture.destroyed).toBe(false);
    material.specularMap = null;
    expect([texture.destroyed, image.destroyed]).toEqual([true, true]);
  });

  it('swaps two materials that something else owns, and explains a swap that loses one', () => {
    const scene = testScene();
    const [a, b] = [square(scene, { name: 'a' }), square(scene, { name: 'b' })];
    const swap = () => {
      [a.material, b.material] = [b.material, a.material];
    };
    const held = scene.add(a.material);
    swap();
    scene.remove(held);
    expect(names([a.material, b.material])).toEqual(['b', 'a']);
    expect(held.parents).toEqual([b]);
    expect(swap).toThrow(/"b".*scene\.add\(node\)/);
  });

  it('lets a node deep in one root outlive it in another', async () => {
    const [library, scene] = [new Scene(), testScene()];
    const mesh = scene.add(square(new Group(new Group(library)), RED));
    library.destroy();
    expect(mesh.parents).toEqual([scene]);
    expect(await middleOf(scene)).toEqual([255, 0, 0, 255]);
  });

  it('refuses a cycle and changes nothing', () => {
    const scene = testScene();
    const top = new Group(scene);
    const bottom = new Group(new Group(top));
    for (const attempt of [() => bottom.add(top), () => top.add(top), () => top.reparent(scene, bottom)])
      expect(attempt).toThrow(withCode('CYCLE'));
    expect([top.parents.length, bottom.children.length]).toEqual([1, 0]);
  });

  it('does not own through references, which forget the destroyed', () => {
    const scene = testScene();
    const [a, b] = [new Mesh(scene), new Mesh(scene)];
    const camera = new Camera(scene, { target: a, meshes: [a, b] });
    scene.remove(a);
    expect([a.destroyed, camera.target, camera.meshes.length]).toEqual([true, null, 1]);
  });

  it('disposes of a scene', () => {
    const scene = new Scene();
    const group = new Group(scene);
    scene[Symbol.dispose]();
    expect(group.destroyed).toBe(true);
  });
});

describe('destroy', () => {
  it('leaves each parent in a defined state', async () => {
    const scene = testScene();
    const mesh = square(scene, { unlit: true });
    mesh.material.baseColorMap = new Texture(mesh.material, dot([0, 0, 255, 255]));
    expect(await middleOf(scene)).toEqual([0, 0, 255, 255]);
    mesh.material.baseColorMap.image.destroy();
    expect(await middleOf(scene)).toEqual([255, 255, 255, 255]);
    mesh.material.baseColorMap.destroy();
    expect(mesh.material.baseColorMap).toBe(null);
    mesh.material.destroy();
    const bare = testScene();
    square(bare, {}).material = null;
    expect(await middleOf(scene)).toEqual(await middleOf(bare));
    mesh.positions.destroy();
    expect(await middleOf(scene)).toEqual([0, 0, 0, 0]);
    expect(mesh.bounds).toBe(null);
  });

  it('drops a node from lists and variables', () => {
    const scene = testScene();
    const [list, shaders] = [new MaterialMulti(scene), new Shaders(scene)];
    shaders.variables.map = new Texture(shaders);
    new Material(list).destroy();
    shaders.variables.map.destroy();
    expect([list.length, Object.keys(shaders.variables)]).toEqual([0, []]);
  });

  it('is harmless twice, and makes any other use an error that names the node', async () => {
    const scene = testScene();
    const mesh = createBox(scene, { name: 'crate' });
    const { positions } = mesh;
    mesh.destroy();
    mesh.destroy();
    const calls = ['copy', 'copyInstance', 'add', 'remove', 'reparent', 'find', 'paths', 'worldMatrix', 'worldBounds'];
    const reads = ['name', 'parents', 'children', 'bounds', 'position', 'matrix', 'material'];
    const uses = [
      ...calls.map((name) => () => mesh[name](scene, scene)),
      ...reads.map((name) => () => mesh[name]),
      () => mesh.cornerNormals(),
      ...['move', 'turn', 'lookAt'].map((name) => () => mesh[name]([1, 0, 0])),
      () => scene.add(mesh),
      () => new Group(mesh),
    ];
    for (const use of uses) expect(use).toThrow(/Mesh "crate" cannot be used/);
    expect(() => positions.read()).toThrow(/DataArray "positions"/);
  });

  it('frees the memory of a mesh that has been drawn at once', async () => {
    const scene = testScene();
    const mesh = square(scene, {});
    mesh.material.baseColorMap = new Texture(mesh.material, { image: new Framebuffer(512, 512) });
    await middleOf(scene);
    const { bytes } = memoryUsage();
    mesh.destroy();
    expect(bytes - memoryUsage().bytes).toBeGreaterThan(512 * 512 * 4);
  });

  it('shows only in the next frame when a frame is being drawn, like any change', async () => {
    const scene = testScene();
    const [mesh, camera] = [square(scene, { unlit: true }), squareCamera(scene)];
    mesh.material.baseColorMap = new Texture(mesh.material, dot([255, 0, 0, 255]));
    const frames = [0, 1, 2, 3].map(() => new Framebuffer(200, 200));
    const drawing = [render(scene, camera, frames[0])];
    mesh.material.baseColorMap.image.write([0, 255, 0, 255]);
    drawing.push(render(scene, camera, frames[1]));
    mesh.positions.write(new Float32Array(12));
    drawing.push(render(scene, camera, frames[2]));
    square(scene, { unlit: true });
    drawing.push(render(scene, camera, frames[3], { passes: ['id'] }));
    scene.destroy();
    new DataArray(testScene(), new Float32Array(1 << 18).fill(Number.NaN));
    await Promise.all(drawing);
    expect(frames.map((frame) => frame.getPixel(99, 99).join())).toEqual([
      '255,0,0,255',
      '0,255,0,255',
      '0,0,0,0',
      '255,255,255,255',
    ]);
  });
});

describe('sharing', () => {
  it('draws a node once for each path', async () => {
    const scene = testScene();
    const [left, right] = [-0.5, 0.5].map((x) => new Group(scene, { position: [x, 0, 0] }));
    const mesh = right.add(square(left, RED, { scale: 0.25 }));
    const frame = await draw(scene, squareCamera(scene), 16);
    expect([4, 8, 12].map((x) => frame.getPixel(x, 8)[3])).toEqual([255, 0, 255]);
    expect(mesh.paths().map((path) => mesh.worldPosition(path)[0])).toEqual([-0.5, 0.5]);
    expect(() => mesh.worldPosition()).toThrow(/several places/);
  });

  it('shows a write in place to all sharers, and a replacement only to instances', () => {
    const scene = testScene();
    const mesh = new Mesh(scene, { positions: [0, 0, 0, 1, 0, 0, 0, 1, 0] });
    const family = [mesh, mesh.copyInstance(scene), new Mesh(scene, { positions: mesh.positions }), mesh.copy(scene)];
    const reaches = () => family.map(({ bounds }) => bounds.max[0]);
    expect(reaches()).toEqual([1, 1, 1, 1]);
    mesh.positions.write([2], 3);
    expect(reaches()).toEqual([2, 2, 2, 1]);
    mesh.positions = [0, 0, 0, 3, 0, 0, 0, 1, 0];
    expect(reaches()).toEqual([3, 3, 2, 1]);
  });

  it.each(['copy', 'copyInstance'])('%s keeps what children share, and redirects inner references', async (mode) => {
    const scene = testScene();
    const [rig, outside] = [new Group(scene), new Group(scene)];
    const [a, b] = [square(rig, RED), square(rig, GREEN)];
    b.material = a.material;
    b.add(new Group(a));
    new Camera(rig, { target: a, meshes: [b, outside] });
    const [a2, b2, camera] = rig[mode](scene).children;
    const same = [
      [a2.material, b2.material],
      [a2.children[0], b2.children[0]],
      [camera.target, a2],
      [camera.meshes[0], b2],
      [camera.meshes[1], outside],
    ];
    expect(same.map(([x, y]) => x === y)).toEqual([true, true, true, true, true]);
    expect(a2.children[0]).not.toBe(a.children[0]);
    expect(a2.material === a.material).toBe(mode === 'copyInstance');
    rig.destroy();
    expect(await middleOf(scene)).toEqual([255, 0, 0, 255]);
  });

  it('shows an item added to a list on its instances but not its copies', () => {
    const scene = testScene();
    const list = new MaterialMulti(scene);
    const family = [list, list.copyInstance(scene), list.copy(scene)];
    new Material(family[1]);
    expect(family.map(({ length }) => length)).toEqual([1, 1, 0]);
  });
});
