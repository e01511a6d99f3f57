import fc from 'fast-check';
import {
  Camera,
  createBox,
  createSphere,
  Framebuffer,
  Group,
  Material,
  memoryUsage,
  PointLight,
  Surface,
  trace,
} from 'ninua';
import { expect, it } from 'vitest';
import { draw, testScene } from '../support/pictures.js';

it('prepares again only what has changed', async () => {
  const scene = testScene();
  const [near, far] = [new Group(scene), new Group(scene)];
  const box = createBox(near, { material: new Material(scene) });
  const other = createBox(near, { material: new Material(scene) });
  for (let index = 0; index < 50; index++) box.copyInstance(far);
  const camera = new Camera(scene, { position: [0, 0, 5] });
  const workAfter = async (change) => {
    change();
    await draw(scene, camera, 8);
    return scene.cache.get('prepared', 0).work;
  };
  expect(await workAfter(() => {})).toEqual({ flattened: true, meshes: 2, placed: 56 });
  expect(await workAfter(() => {})).toEqual({ flattened: false, meshes: 0, placed: 0 });
  expect(await workAfter(() => camera.move([1, 0, 0]))).toEqual({ flattened: false, meshes: 0, placed: 1 });
  expect(await workAfter(() => near.turn([0, 9, 0]))).toEqual({ flattened: false, meshes: 0, placed: 3 });
  const recolour = () => Object.assign(other.material, { baseColor: 'red' });
  expect(await workAfter(recolour)).toEqual({ flattened: false, meshes: 1, placed: 1 });
  const hide = () => Object.assign(other, { visible: false });
  expect(await workAfter(hide)).toEqual({ flattened: true, meshes: 0, placed: 0 });
  expect(await workAfter(() => createBox(near))).toEqual({ flattened: true, meshes: 1, placed: 1 });
  expect(await workAfter(() => box.copyInstance(far))).toEqual({ flattened: true, meshes: 0, placed: 1 });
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
  (node, _, amount) => new PointLight(node, { position: [amount, 1, 2], intensity: 5, castShadow: amount > 0.5 }),
  (node, _, amount) => createSphere(node, { position: [0, amount, 1], material: new Material(node) }),
  (node, other) => node.positions && other.material && Object.assign(node, { material: other.material }),
  (node, _, amount) => node.material && Object.assign(node.material, { baseColor: [0.2, 0.8, 0.2, amount * amount] }),
  (node, _, amount) =>
    node.material && Object.assign(node.material, { alphaMode: 'mask', alphaCutoff: amount * amount }),
  (node, _, amount) => node.material && Object.assign(node.material, { emissive: [0, 0, amount * amount] }),
  (node, _, amount) =>
    node.positions && Object.assign(node, { surface: new Surface(node, { length: 18 + 12 * amount }) }),
  (node, _, amount) =>
    node.positions &&
    Object.assign(node, { morphPositions: node.positions.read().map((value) => value / 2), morphWeights: [amount] }),
  (node) => node.positions && Object.assign(node, { castShadow: !node.castShadow }),
];

const edits = fc.array(fc.tuple(fc.nat(CHANGES.length - 1), fc.nat(), fc.nat(), fc.integer({ min: -4, max: 4 })), {
  minLength: 1,
  maxLength: 3,
});

function twoBoxes() {
  const scene = testScene();
  for (const x of [-1, 1]) createBox(new Group(scene, { position: [x, 0, 0] }), { material: new Material(scene) });
  return scene;
}

/** Makes the same random edits to two scenes, a few at a time. One keeps its tables, and the other's are thrown away. */
function compareThroughEdits(pictureOf, numRuns) {
  return fc.assert(
    fc.asyncProperty(fc.array(edits, { minLength: 6, maxLength: 12 }), async (rounds) => {
      const [kept, fresh] = [twoBoxes(), twoBoxes()];
      const camera = new Camera(testScene(), { position: [0.5, 1, 7] });
      let expected = await pictureOf(fresh, camera);
      for (const round of rounds) {
        // Still being drawn when the edits come, and when the next frame updates the tables.
        const inFlight = pictureOf(kept, camera);
        for (const scene of [kept, fresh]) {
          for (const [kind, first, second, amount] of round) {
            const nodes = scene.findAll((node) => node !== scene && 'visible' in node);
            if (nodes.length > 0) CHANGES[kind](nodes[first % nodes.length], nodes[second % nodes.length], amount / 4);
          }
        }
        const edited = await pictureOf(kept, camera);
        expect(await inFlight).toBe(expected);
        fresh.cache.release();
        expected = await pictureOf(fresh, camera);
        expect(edited).toBe(expected);
        const copy = kept.copy();
        // A target with several parents is found along its first, and a copy may list them in another order.
        if (!kept.findAll((node) => node.target?.paths().length > 1).length) expect(kept.bounds).toEqual(copy.bounds);
        copy.destroy();
      }
    }),
    { numRuns, seed: 13 },
  );
}

const hex = ({ pixels }) => Buffer.from(pixels).toString('hex');

it('draws the same bytes from tables kept through random edits as from fresh ones', () =>
  compareThroughEdits(async (scene, camera) => hex(await draw(scene, camera, 24)), 150));

it('traces the same bytes from them too', () =>
  compareThroughEdits(async (scene, camera) => {
    const frame = new Framebuffer(12, 12);
    await trace(scene, camera, frame, { samples: 1, bounces: 1, denoise: false });
    return hex(frame);
  }, 10));

it('turns a mesh back when its target, in another group, is destroyed', async () => {
  const [scene, untouched] = [twoBoxes(), twoBoxes()];
  const camera = new Camera(testScene(), { position: [0.5, 1, 7] });
  const target = new Group(scene, { position: [3, 3, 3] });
  scene.children[0].children[0].target = target;
  await draw(scene, camera, 24);
  target.destroy();
  expect(hex(await draw(scene, camera, 24))).toBe(hex(await draw(untouched, camera, 24)));
});

it('keeps its tables from growing while meshes come and go', async () => {
  const scene = testScene();
  const camera = new Camera(scene, { position: [0, 0, 5] });
  const bytesAfter = async (rounds) => {
    for (let round = 0; round < rounds; round++) {
      const box = createBox(scene);
      box.material = new Material(box);
      await draw(scene, camera, 8);
      box.destroy();
    }
    return memoryUsage().bytes;
  };
  const early = await bytesAfter(3);
  expect(await bytesAfter(50)).toBeLessThanOrEqual(early);
});
