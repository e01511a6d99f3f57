import { Camera, createBox, Group, Material, Mesh, memoryUsage, Scene } from 'ninua';
import { describe, expect, it } from 'vitest';
import { runScript, WITH_GC } from '../support/command.js';
import { corpus, describeWithShared } from '../support/needs.js';
import { draw } from '../support/pictures.js';

/** Runs `body` where the collector can be forced, and returns what it returns. */
function collected(body) {
  const { stdout, stderr } = runScript(
    `import { Camera, createBox, Environment, Framebuffer, Group, loadModel, Material, memoryUsage, render, Scene, Texture } from 'ninua';
    const collect = async () => {
      for (let round = 0; round < 6; round++) { await new Promise((done) => setTimeout(done, 5)); gc(); }
    };
    const draw = (scene) => render(scene, new Camera(scene, { position: [0, 0, 3] }), new Framebuffer(32, 32));
    const warm = new Scene();
    await draw(warm);
    warm.destroy();
    console.log(JSON.stringify(await (async () => { ${body} })()));`,
    WITH_GC,
  );
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

describe('the collector', () => {
  it('frees a dropped scene that used a library node', () => {
    const { before, during, after, parents, end } = collected(`
      const library = new Scene();
      const steel = new Material(library);
      const bolt = createBox(library, { material: steel });
      const before = memoryUsage();
      const during = await (async () => {
        const scene = new Scene();
        createBox(scene, { material: steel });
        bolt.copyInstance(scene);
        scene.add(bolt);
        const own = createBox(scene, { material: new Material(scene) }).material;
        const texture = new Texture(own, { image: new Framebuffer(64, 64) });
        Object.assign(own, { baseColorMap: texture, alphaMap: texture, bumpMap: texture });
        scene.environment = new Environment(scene, { width: 8, height: 4 });
        createBox(scene, { style: 'edges' });
        await draw(scene);
        return memoryUsage();
      })();
      await collect();
      const [after, parents] = [memoryUsage(), steel.parents.length];
      library.destroy();
      return { before, during, after, parents, end: [memoryUsage().nodes, steel.destroyed] };`);
    expect(during.bytes).toBeGreaterThan(before.bytes + 64 * 64 * 4);
    expect(after).toEqual(before);
    expect([parents, ...end]).toEqual([2, 0, true]);
  });

  it('never destroys a node that is still held', () => {
    const result = collected(`
      const box = createBox(new Group(new Scene()));
      await collect();
      const scene = new Scene();
      scene.add(box);
      return [box.parents.length, (await draw(scene)).visible];`);
    expect(result).toEqual([1, true]);
  });
});

describeWithShared('500 rounds of load, render and destroy', () => {
  it('leave both heaps flat', () => {
    const [early, late] = collected(`
      const marks = [];
      for (let round = 1; round <= 500; round++) {
        const scene = new Scene();
        await loadModel(scene, ${JSON.stringify(corpus('gltf/BoxTextured.glb'))});
        await draw(scene);
        scene.destroy();
        if (round !== 100 && round !== 500) continue;
        const usage = memoryUsage();
        await collect();
        marks.push({ usage, ...process.memoryUsage() });
      }
      return marks;`);
    expect(late.usage).toEqual({ nodes: 0, bytes: early.usage.bytes });
    expect(late.heapUsed - early.heapUsed).toBeLessThan(1.5e6);
    // Each round decodes a texture of 256 kB, so holding on to them would take 100 MB.
    expect(late.rss - early.rss).toBeLessThan(50e6);
  });
});

describe('a chain 100,000 deep', () => {
  const DEPTH = 100_000;

  it('is built, measured, drawn, copied and destroyed', async () => {
    const start = memoryUsage().nodes;
    const scene = new Scene();
    let last = scene;
    for (let depth = 0; depth < DEPTH; depth++) last = new Group(last, { position: [0, 0, -1] });
    const box = createBox(last, { name: 'end' });
    expect(scene.find('end')).toBe(box);
    expect(scene.bounds.max[2]).toBe(0.5 - DEPTH);
    const frame = await draw(scene, new Camera(scene, { position: [0, 0, 3 - DEPTH] }), 8);
    expect(frame.getPixel(4, 4)[3]).toBe(255);
    expect(() => last.add(scene.children[0])).toThrow(/below it/);
    scene.children[0].copy(scene);
    scene.destroy();
    expect(memoryUsage().nodes).toBe(start);
  });

  it('is built of meshes', () => {
    const scene = new Scene();
    const { positions } = createBox(scene);
    let last = scene;
    for (let depth = 0; depth < DEPTH; depth++) last = new Mesh(last, { positions });
    expect(positions.parents.length).toBe(DEPTH + 1);
    scene.destroy();
    expect(last.destroyed).toBe(true);
  });

  it('is joined from branches that have children and materials', () => {
    const scene = new Scene();
    const mesh = createBox(scene);
    let last = scene;
    for (let depth = 0; depth < DEPTH / 2; depth++) {
      const branch = new Group(scene);
      const link = mesh.copyInstance(branch);
      new Material(link);
      branch.reparent(scene, last);
      last = link;
    }
    expect(last.paths()[0].nodes.length).toBe(DEPTH + 1);
    scene.destroy();
    expect(last.destroyed).toBe(true);
  });
});
