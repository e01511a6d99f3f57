/** SketchUp and ShapeNet store each face once for each side. Each side must show the face that is turned to it. */
import { Camera, Framebuffer, Material, Mesh, render, trace } from 'ninua';
import { describe, expect, test } from 'vitest';
import { bytesOf } from '../support/models.ts';
import { difference, pictureOf, testScene } from '../support/pictures.ts';

const SIDES = 24;
const tilted = ([x, y, z]) => [
  0.8 * x + 0.6 * z,
  0.96 * y + 0.28 * (0.8 * z - 0.6 * x),
  0.96 * (0.8 * z - 0.6 * x) - 0.28 * y,
];
const corner = (side, y) => tilted([Math.cos((side / SIDES) * 2 * Math.PI), y, Math.sin((side / SIDES) * 2 * Math.PI)]);
/** An open tube, of which a picture shows both sides. */
const quads = Array.from({ length: SIDES }, (_, side) => [
  corner(side, 0),
  corner(side, 1),
  corner(side + 1, 1),
  corner(side + 1, 0),
]);
const middleOf = (a, b) => a.map((value, axis) => (value + b[axis]) / 2);

const BACKS = {
  'are exact twins': ([a, b, c, d]) => [
    [a, c, b],
    [a, d, c],
  ],
  'have the other diagonal': ([a, b, c, d]) => [
    [b, a, d],
    [b, d, c],
  ],
  'are cut finer': (quad) => quad.map((at, index) => [middleOf(quad[0], quad[2]), quad[(index + 1) % 4], at]),
};

/** The number of pixels that differ between drawing both sides of each face, and only its front. */
async function wrongPixels(sides, lens, draw) {
  const [both, culled] = [new Framebuffer(256, 256), new Framebuffer(256, 256)];
  for (const frame of [both, culled]) {
    const scene = testScene();
    for (const { baseColor, triangles } of sides) {
      const material = new Material(scene, { baseColor, unlit: true, doubleSided: frame === both });
      new Mesh(scene, { material, positions: triangles.flat(2).map((value) => Number(value.toFixed(6))) });
    }
    await draw(scene, new Camera(scene, { ...lens, position: [2, 3, 3] }).lookAt([0, 0.5, 0]), frame);
  }
  return both.pixels.filter((red, at) => at % 4 === 0 && Math.abs(red - culled.pixels[at]) > 100).length;
}

describe.each([
  ['the rasterizer', {}, render],
  ['the rasterizer without perspective', { projection: 'orthographic', height: 3 }, render],
  ['the path tracer', {}, (scene, camera, frame) => trace(scene, camera, frame, { samples: 4 })],
])('in %s', (_, lens, draw) => {
  test.each(Object.keys(BACKS))('backs that %s show only from behind, whichever comes first', async (kind) => {
    const sides = [
      {
        baseColor: 'red',
        triangles: quads.flatMap(([a, b, c, d]) => [
          [a, b, c],
          [a, c, d],
        ]),
      },
      { baseColor: 'blue', triangles: quads.flatMap(BACKS[kind]) },
    ];
    // Rounding parts the copies by more than the bias only where they are seen almost edge-on.
    for (const order of [sides, sides.toReversed()]) expect(await wrongPixels(order, lens, draw)).toBeLessThan(5);
  });
});

test('transparent copies in groups of their own are each seen from one side', async () => {
  const resolve = () => bytesOf('newmtl red\nKd 1 0 0\nd 0.5\nnewmtl blue\nKd 0 0 1\nd 0.5\n');
  const front = 'mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\ng front\nusemtl red\nf 1 2 3\n';
  const [both, one] = await Promise.all(
    [`${front}g back\nusemtl blue\nf 3 2 1\n`, front].map((text) => pictureOf(bytesOf(text), {}, { resolve })),
  );
  expect(difference(both, one).largest).toBeLessThan(2);
});
