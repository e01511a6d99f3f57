import fc from 'fast-check';
import { Camera, createBox, Group, Material, PointLight } from 'ninua';
import { expect, it } from 'vitest';
import { draw, testScene } from '../support/pictures.js';

it('prepares again only what has changed', async () => {
  const scene = testScene();
  const [near, far] = [new Group(scene), new Group(scene)];
  const box = createBox(near, { material: new Material(scene) });
  for (let index = 0; index < 50; index++) box.copyInstance(far);
  const camera = new Camera(scene, { position: [0, 0, 5] });
  const workAfter = async (change) => {
    change();
    await draw(scene, camera, 8);
    return scene.cache.get('prepared', 0).work;
  };
  expect(await workAfter(() => {})).toEqual({ flattened: true, submeshes: true, placed: 55 });
  expect(await workAfter(() => {})).toEqual({ flattened: false, submeshes: false, placed: 0 });
  expect(await workAfter(() => camera.move([1, 0, 0]))).toEqual({ flattened: false, submeshes: false, placed: 1 });
  expect(await workAfter(() => near.turn([0, 9, 0]))).toEqual({ flattened: false, submeshes: false, placed: 2 });
  expect(await workAfter(() => Object.assign(box.material, { roughness: 1 }))).toEqual({
    flattened: false,
    submeshes: true,
    placed: 0,
  });
});

const CHANGES = [
  (node, _, amount) => node.move([amount, 0.3, 0]),
  (node, _, amount) => node.turn([40 * amount, 20, 0]),
  (node) => Object.assign(node, { visible: !node.visible }),
  (node, other) => Object.assign(node, { target: other }),
  (node, other) => node.copyInstance(other).move([0, -1, 0]),
  (node) => node.destroy(),
  (node, other) => !node.findAll((below) => below === other).length && other.add(node),
  (node, _, amount) => node.material && Object.assign(node.material, { baseColor: [amount * amount, 0.2, 0.2] }),
  (node) => node.positions && Object.assign(node, { material: new Material(node, { baseColor: 'teal' }) }),
  (node, _, amount) => node.positions?.write([amount, 1, 1]),
  (node) => node.positions && Object.assign(node, { style: node.style ? null : 'wireframe' }),
  (node) => new PointLight(node, { position: [0, 1, 2], intensity: 5 }),
];

it('draws and measures a changed scene exactly as a fresh copy of it', async () => {
  const change = fc.tuple(fc.nat(CHANGES.length - 1), fc.nat(), fc.nat(), fc.integer({ min: -4, max: 4 }));
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 6, maxLength: 12 }), async (changes) => {
      const scene = testScene();
      const camera = new Camera(testScene(), { position: [0.5, 1, 7] });
      for (const x of [-1, 1]) createBox(new Group(scene, { position: [x, 0, 0] }), { material: new Material(scene) });
      for (const [kind, first, second, amount] of changes) {
        const nodes = scene.findAll((node) => node !== scene && 'visible' in node);
        if (nodes.length === 0) return;
        CHANGES[kind](nodes[first % nodes.length], nodes[second % nodes.length], amount / 4);
        const fresh = scene.copy();
        const [kept, rebuilt] = [await draw(scene, camera, 24), await draw(fresh, camera, 24)];
        expect(Buffer.compare(Buffer.from(kept.pixels), Buffer.from(rebuilt.pixels))).toBe(0);
        expect(scene.bounds).toEqual(fresh.bounds);
        fresh.destroy();
      }
    }),
    { numRuns: 150 },
  );
});
