import fc from 'fast-check';
import { Camera, createBox, createCylinder, createPlane, createSphere, createTorus, Group } from 'ninua';
import { Euler, Matrix4 } from 'three';
import { describe, expect, it } from 'vitest';
import { draw, square, squareCamera, testScene } from '../support/pictures.js';

const near = (values, digits = 9) => [...values].map((value) => expect.closeTo(value, digits));
const angle = fc.oneof(fc.integer({ min: -400, max: 400 }), fc.constantFrom(0, 90, -90, 180));

describe.each(['XYZ', 'XZY', 'YXZ', 'YZX', 'ZXY', 'ZYX'])('the rotation order %s', (rotationOrder) => {
  it.each(['local', 'world'])('agrees with three.js in %s space, in all three forms', (rotationSpace) => {
    const scene = testScene();
    const make = (options) => new Group(scene, { rotationOrder, rotationSpace, ...options });
    const order = rotationSpace === 'local' ? rotationOrder : [...rotationOrder].reverse().join('');
    fc.assert(
      fc.property(fc.tuple(angle, angle, angle), (rotation) => {
        const euler = new Euler(...rotation.map((degrees) => (degrees * Math.PI) / 180), order);
        const expected = near(new Matrix4().makeRotationFromEuler(euler).elements, 6);
        const node = make({ rotation });
        expect(node.matrix).toEqual(expected);
        for (const given of [make({ quaternion: node.quaternion }), make({ matrix: node.matrix })])
          expect(make({ rotation: given.rotation }).matrix).toEqual(expected);
      }),
      { numRuns: 40 },
    );
  });
});

it('keeps any affine matrix, mirrored, sheared or flat', () => {
  const node = new Group(testScene(), { pivot: [1, 2, 3] });
  fc.assert(
    fc.property(fc.array(fc.integer({ min: -2, max: 2 }), { minLength: 12, maxLength: 12 }), (values) => {
      const matrix = [0, 1, 2, 3].flatMap((column) => [...values.slice(column * 3, column * 3 + 3), +(column === 3)]);
      node.matrix = matrix;
      expect(node.matrix).toEqual(near(matrix));
    }),
    { numRuns: 500 },
  );
});

it('moves and turns in its own space or its parent’s', () => {
  const make = () => new Group(testScene(), { rotation: [0, 90, 0] });
  expect(make().move([0, 0, 1]).position).toEqual(near([1, 0, 0]));
  expect(make().move([0, 0, 1], 'world').position).toEqual([0, 0, 1]);
  expect(make().turn([90, 0, 0]).matrix.slice(8, 11)).toEqual(near([0, -1, 0]));
  expect(make().turn([90, 0, 0], 'world').matrix.slice(8, 11)).toEqual(near([1, 0, 0]));
});

it('turns and scales about its pivot', () => {
  const { min, max } = createBox(testScene(), { pivot: [-0.5, 0, 0], rotation: [0, 90, 0], scale: 2 }).bounds;
  expect([...min, ...max]).toEqual(near([-1.5, -1, -2, 0.5, 1, 0]));
});

it('keeps facing a target that moves, from under a turned parent', () => {
  const scene = testScene();
  const target = new Group(scene, { position: [5, 0, 0] });
  const arm = new Group(scene, { rotation: [0, 90, 0] });
  const [camera, beam] = [new Camera(arm, { target }), createBox(arm, { size: [1, 1, 4], target })];
  expect(camera.project([5, 0, 0], { width: 10, height: 10 })).toEqual(near([5, 5, 5]));
  expect(beam.worldBounds().max).toEqual(near([2, 0.5, 0.5]));
  expect(beam.bounds.max).toEqual(near([0.5, 0.5, 2]));
  target.position = [0, 0, 3];
  expect(camera.project([0, 0, 3], { width: 10, height: 10 })).toEqual(near([5, 5, 3]));
  expect(scene.bounds.max).toEqual(near([0.5, 0.5, 2]));
});

it('finds the nearest node of a name', () => {
  const scene = testScene();
  new Group(new Group(scene), { name: 'wheel' });
  const nearest = new Group(scene, { name: 'wheel' });
  expect(scene.find('wheel')).toBe(nearest);
  expect([scene.findAll('wheel').length, scene.find('door')]).toEqual([2, null]);
});

it('draws only the meshes that a camera lists, if it lists any', async () => {
  const scene = testScene();
  const [, right] = [-0.5, 0.5].map((x) => square(scene, {}, { position: [x, 0, 0], scale: 0.25 }));
  const camera = squareCamera(scene);
  const shown = async () => draw(scene, camera, 16).then((frame) => [4, 12].map((x) => frame.getPixel(x, 8)[3]));
  expect(await shown()).toEqual([255, 255]);
  camera.meshes = [right];
  expect(await shown()).toEqual([0, 255]);
});

describe('shapes', () => {
  /** By the divergence theorem, so it is right only for a closed surface that is wound outwards. */
  function volumeOf(mesh) {
    const [positions, normals, indices] = [mesh.positions.read(), mesh.normals.read(), mesh.indices.read()];
    let volume = 0;
    for (let at = 0; at < indices.length; at += 3) {
      const [a, b, c] = [0, 1, 2].map((corner) => positions.subarray(indices[at + corner] * 3));
      for (let axis = 0, facing = 0; axis < 3; axis++) {
        const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        const area = (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]);
        volume += (area * (a[axis] + 1)) / 6;
        facing += area * normals[indices[at] * 3 + axis];
        if (axis === 2 && facing <= 0) throw new Error(`triangle ${at / 3} faces away from its normal`);
      }
    }
    return volume;
  }

  it.each([
    ['box', createBox, { size: [1, 2, 3] }, 6],
    ['sphere', createSphere, { radius: 2 }, (32 * Math.PI) / 3],
    ['cylinder', createCylinder, { radius: 1, height: 3 }, 3 * Math.PI],
    ['cone', createCylinder, { radius: 1, topRadius: 0, height: 3 }, Math.PI],
    ['torus', createTorus, { radius: 2, tubeRadius: 0.5 }, Math.PI * Math.PI],
    ['plane', createPlane, { size: [2, 3], segments: 4 }, 2],
  ])('a %s encloses its volume', (_, create, options, volume) => {
    expect(Math.abs(volumeOf(create(testScene(), options)) / volume - 1)).toBeLessThan(0.01);
  });
});
