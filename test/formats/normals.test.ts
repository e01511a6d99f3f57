import { describe, expect, test } from 'vitest';
import { areaVectors, atCorners, binaryStlOf, bytesOf, dot, load, objOf, prism, rounded } from '../support/models.js';
import { difference, pictureOf } from '../support/pictures.js';

/** A unit sphere of quads, whose seam and poles repeat their vertices with rounding errors. */
function globe(steps) {
  const [positions, faces] = [[], []] as number[][][];
  for (let row = 0; row <= steps; row++) {
    for (let column = 0; column <= steps * 2; column++) {
      const [down, around, at] = [(row / steps) * Math.PI, (column / steps) * Math.PI, positions.length];
      positions.push([Math.sin(down) * Math.cos(around), Math.sin(down) * Math.sin(around), Math.cos(down)]);
      if (row < steps && column < steps * 2) faces.push([at, at + steps * 2 + 1, at + steps * 2 + 2, at + 1]);
    }
  }
  return { positions, faces };
}

const jumbled = ({ positions, faces }) => ({
  positions,
  faces: faces.map(([first, ...rest], at) => [first, ...(at % 3 === 0 ? rest.toReversed() : rest)]),
});

/** The largest angle in degrees between a corner's normal and the true one, on the front of its triangle. */
function worstAngle(mesh, trueNormal) {
  const [positions, normals, faces] = [atCorners(mesh, 'positions'), atCorners(mesh, 'normals'), areaVectors(mesh)];
  const cosines = normals.map((normal, corner) => {
    const face = faces[Math.floor(corner / 3)];
    const truth = trueNormal(positions[corner], face);
    return Math.hypot(...face) < 1e-9 ? 1 : (dot(normal, truth) * Math.sign(dot(face, truth))) / Math.hypot(...truth);
  });
  return (Math.acos(Math.min(1, ...cosines)) * 180) / Math.PI;
}

const radial = (position) => position;
const flat = (_, face) => face;
const cylinder = ([x, y], face) => (Math.abs(face[2]) > 1e-6 ? face : [x, y, 0]);

describe('generated normals', () => {
  test('are smooth on a sphere, across its seam and at its poles', async () => {
    expect(worstAngle((await load(objOf(globe(24)))).mesh, radial)).toBeLessThan(2);
  });

  test('are exact on a cylinder, whose caps stay flat', async () => {
    expect(worstAngle((await load(objOf(prism(16)))).mesh, cylinder)).toBeLessThan(0.1);
  });

  test.each([4, 8])('keep the edges of a prism with %i sides', async (sides) => {
    expect(worstAngle((await load(objOf(prism(sides)))).mesh, flat)).toBeLessThan(0.1);
  });

  test.each([1e-12, 1e12])('do not depend on a scale of %d', async (scale) => {
    const { positions, faces } = prism(16);
    const scaled = await load(objOf({ positions: positions.map((at) => at.map((value) => value * scale)), faces }));
    expect(rounded(atCorners(scaled.mesh, 'normals'))).toEqual(
      rounded(atCorners((await load(objOf(prism(16)))).mesh, 'normals')),
    );
  });

  test('are the same far from the origin, even with a stray vertex left there', async () => {
    const { positions, faces } = globe(24);
    const far = [...positions.map(([x, y, z]) => [x + 612345, y + 5412345, z + 300]), [0, 0, 0]];
    const { mesh } = await load(objOf({ positions: far, faces }));
    const centre = [612345, 5412345, 300].map((value, axis) => value - mesh.position[axis]);
    expect(worstAngle(mesh, (position) => position.map((value, axis) => value - centre[axis]))).toBeLessThan(2);
  });

  test('are smooth across faces that are wound the other way', async () => {
    expect(worstAngle((await load(objOf(jumbled(globe(24))))).mesh, radial)).toBeLessThan(2);
    const [tidy, mixed] = [
      await pictureOf(bytesOf(objOf(globe(12)))),
      await pictureOf(bytesOf(objOf(jumbled(globe(12))))),
    ];
    expect(difference(tidy, mixed).largest).toBeLessThan(2);
  });

  test('are smooth on a sheet that is stored once for each side', async () => {
    const { positions, faces } = globe(24);
    const backs = faces.map(([first, ...rest]) => [first, ...rest.toReversed()]);
    expect(worstAngle((await load(objOf({ positions, faces: [...faces, ...backs] }))).mesh, radial)).toBeLessThan(2);
  });

  test('are smooth across the groups of an OBJ', async () => {
    let face = 0;
    const { meshes } = await load(objOf(globe(16)).replace(/^f /gm, () => `g ${face++ % 3}\nf `));
    expect(meshes).toHaveLength(3);
    for (const mesh of meshes) expect(worstAngle(mesh, radial)).toBeLessThan(3);
  });

  test('are smooth in an STL, whatever normals it stores', async () => {
    const { positions, faces } = globe(24);
    const triangles = faces
      .flatMap(([a, b, c, d]) => [
        [a, b, c],
        [a, c, d],
      ])
      .map((face) => face.map((vertex) => positions[vertex]));
    for (const normal of [
      [0, 0, 0],
      [1, 0, 0],
      [Number.NaN, 0, 0],
    ])
      expect(worstAngle((await load(binaryStlOf(triangles, { normal }))).mesh, radial)).toBeLessThan(2);
  });

  test('follow smoothing groups in place of the angle', async () => {
    expect(worstAngle((await load(objOf(prism(16), 's off'))).mesh, flat)).toBeLessThan(0.1);
    let face = 0;
    const grouped = objOf(prism(4)).replace(/^f /gm, () => `s ${face++ < 4 ? 1 : 2}\nf `);
    expect(worstAngle((await load(grouped)).mesh, cylinder)).toBeLessThan(0.1);
  });
});

describe('stored normals', () => {
  const withNormals = (shape) =>
    objOf(shape, shape.positions.map((at) => `vn ${at.join(' ')}`).join('\n')).replace(/^f .*/gm, (line) =>
      line.replace(/\d+/g, '$&//$&'),
    );

  test('light faces that are wound against them', async () => {
    const [tidy, mixed] = [
      await pictureOf(bytesOf(withNormals(globe(12)))),
      await pictureOf(bytesOf(withNormals(jumbled(globe(12))))),
    ];
    expect(difference(tidy, mixed).largest).toBeLessThan(2);
  });

  test('are kept, while zero, NaN and missing ones beside them are generated', async () => {
    const { mesh } = await load(
      'v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nvn 0.6 0 0.8\nvn 0 0 0\nvn nan -nan -1.#IND00\nf 1//1 2//2 3//3 4\n',
    );
    expect(rounded(atCorners(mesh, 'normals'))).toEqual([
      [0.6, 0, 0.8],
      [0, 0, 1],
      [0, 0, 1],
      [0.6, 0, 0.8],
      [0, 0, 1],
      [0, 0, 1],
    ]);
  });
});

test('a cloud of bare points is shaded by the surface that it lies on', async () => {
  const steps = Array.from({ length: 3600 }, (_, at) => [(at % 60) / 60, Math.floor(at / 60) / 60]);
  const [floor, wall] = [steps.map(([a, b]) => [a, 0, b]), steps.map(([a, b]) => [2, a, b])];
  const colors = atCorners((await load(objOf({ positions: [...floor, ...wall], faces: [] }))).mesh, 'colors');
  const [onFloor, onWall] = [colors[1830][0], colors[3600 + 1830][0]];
  expect(onFloor).toBeGreaterThan(onWall * 2);
  expect(colors[1000][0]).toBeCloseTo(onFloor, 2);
});
