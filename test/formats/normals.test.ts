import { Camera, DataArray, Framebuffer, Mesh, memoryUsage, raycast, render, Shaders } from 'ninua';
import { describe, expect, test } from 'vitest';
import { areaVectors, atCorners, binaryStlOf, bytesOf, dot, load, objOf, prism, rounded } from '../support/models.js';
import { difference, pictureOf, testScene } from '../support/pictures.js';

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
      await pictureOf(bytesOf(objOf(globe(12))), { samples: 4 }),
      await pictureOf(bytesOf(objOf(jumbled(globe(12)))), { samples: 4 }),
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

describe('a crease angle', () => {
  const triangles = ({ positions, faces }) => ({
    positions: positions.flat(),
    indices: faces.flatMap(([first, ...rest]) => rest.slice(1).flatMap((last, at) => [first, rest[at], last])),
  });

  test("decides which edges are kept, and leaves the mesh's arrays alone", () => {
    const mesh = new Mesh(testScene(), triangles(prism(6)));
    expect(mesh.cornerNormals()).toBeNull();
    mesh.creaseAngle = 59;
    expect(worstAngle(mesh, flat)).toBeLessThan(0.1);
    mesh.creaseAngle = 61;
    expect(worstAngle(mesh, cylinder)).toBeLessThan(0.1);
    expect([mesh.normals, mesh.positions.length]).toEqual([null, 36]);
  });

  test('follows positions that are written or morphed', () => {
    const mesh = new Mesh(testScene(), { positions: [0, 0, 0, 1, 0, 0, 0, 1, 0], creaseAngle: 40 });
    const first = () => rounded(mesh.cornerNormals().subarray(0, 3));
    expect(first()).toEqual([0, 0, 1]);
    mesh.positions.write([0, 0, 1], 6);
    expect(first()).toEqual([0, -1, 0]);
    Object.assign(mesh, { morphPositions: [0, 0, 0, -1, 1, 0, 0, 0, 0], morphWeights: [1] });
    expect(first()).toEqual([1, 0, 0]);
  });

  test('gives the same normals with indices and without, in any order of triangles', () => {
    const { positions, indices } = triangles(globe(60));
    const count = indices.length / 3;
    const shuffled = indices.map((_, at) => indices[((Math.floor(at / 3) * 7919) % count) * 3 + (at % 3)]);
    const repeated = shuffled.flatMap((vertex) => positions.slice(vertex * 3, vertex * 3 + 3));
    const [one, other] = [{ positions, indices: shuffled }, { positions: repeated }].map((arrays) =>
      new Mesh(testScene(), { ...arrays, creaseAngle: 40 }).cornerNormals(),
    );
    expect(one.reduce((most, value, at) => Math.max(most, Math.abs(value - other[at])), 0)).toBeLessThan(1e-4);
  });

  test("gives vertices on a crease their colours and their shaders' attributes", async () => {
    const pixelsOf = async (options, dress) => {
      const [scene, frame] = [testScene(), new Framebuffer(32, 32)];
      const shape = triangles(prism(4));
      const tints = shape.positions.map((value) => Math.abs(value) / 2);
      dress(new Mesh(scene, { ...shape, ...options }), tints);
      const camera = new Camera(scene, { position: [3, 2, 4] });
      camera.lookAt([0, 0, 1]);
      await render(scene, camera, frame);
      return frame;
    };
    const withColors = (mesh, tints) => Object.assign(mesh, { colors: tints });
    const withShaders = (mesh, tints) => {
      mesh.shaders = new Shaders(mesh, {
        vertex: `in vec3 position; in vec3 tint; out vec3 color;
          void main() { color = tint; gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0); }`,
        fragment: 'in vec3 color; out vec4 result; void main() { result = vec4(color, 1.0); }',
        variables: { tint: new DataArray(mesh, tints) },
      });
    };
    for (const dress of [withColors, withShaders]) {
      const [creased, faceted] = [await pixelsOf({ creaseAngle: 40 }, dress), await pixelsOf({}, dress)];
      expect(new Set(creased.pixels).size).toBeGreaterThan(20);
      expect(difference(creased, faceted).largest).toBeLessThan(2);
    }
  });
});

describe('stored normals', () => {
  const withNormals = (shape) =>
    objOf(shape, shape.positions.map((at) => `vn ${at.join(' ')}`).join('\n')).replace(/^f .*/gm, (line) =>
      line.replace(/\d+/g, '$&//$&'),
    );

  test('light faces that are wound against them', async () => {
    const [tidy, mixed] = [
      await pictureOf(bytesOf(withNormals(globe(12))), { samples: 4 }),
      await pictureOf(bytesOf(withNormals(jumbled(globe(12)))), { samples: 4 }),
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

test('a mesh without indices is drawn from welded vertices, and from its own where colours or a style need them', async () => {
  const ball = globe(60);
  const positions = ball.faces.flatMap(([a, b, c, d]) => [a, b, c, a, c, d].flatMap((at) => ball.positions[at]));
  const [scene, frames] = [testScene(), [0, 1].map(() => new Framebuffer(48, 48))];
  const [plain, white] = [0, 1].map(() => new Mesh(scene, { positions, creaseAngle: 40 }));
  white.colors = new Float32Array(positions.length).fill(1);
  const before = memoryUsage().bytes;
  expect(plain.cornerNormals().length).toBe(positions.length);
  expect(memoryUsage().bytes - before).toBeLessThan(0.75 * 4 * positions.length);
  for (const [at, only] of [plain, white].entries())
    await render(scene, new Camera(scene, { position: [0, 0, 3], meshes: [only] }), frames[at]);
  expect(difference(...frames).largest).toBe(0);

  // Instances of both kinds each need a BVH of their own.
  Object.assign(plain.copyInstance(scene), { position: [5, 0, 0], style: 'edges' });
  white.destroy();
  for (const x of [0, 5])
    expect(raycast(scene, { origin: [x, 0.01, 3], direction: [0, 0, -1] }).distance).toBeCloseTo(2, 2);
});

test('a sparse cloud is drawn as a closed surface, unless a size is given', async () => {
  const positions = Array.from({ length: 160 * 160 }, (_, at) => [at % 160, Math.floor(at / 160), 0]);
  const seeThrough = async (options) => {
    const { pixels } = await pictureOf(bytesOf(objOf({ positions, faces: [] })), {
      size: '800x800',
      orbit: [0, 90],
      ...options,
    });
    return Array.from({ length: 400 }, (_, at) => pixels[(400 * 800 + 200 + at) * 4 + 3]).some((alpha) => alpha < 255);
  };
  expect([await seeThrough({}), await seeThrough({ pointSize: 3 })]).toEqual([false, true]);
});

test('a cloud of bare points is shaded by the surface that it lies on', async () => {
  const steps = Array.from({ length: 3600 }, (_, at) => [(at % 60) / 60, Math.floor(at / 60) / 60]);
  const [floor, wall] = [steps.map(([a, b]) => [a, 0, b]), steps.map(([a, b]) => [2, a, b])];
  const colors = atCorners((await load(objOf({ positions: [...floor, ...wall], faces: [] }))).mesh, 'colors');
  const [onFloor, onWall] = [colors[1830][0], colors[3600 + 1830][0]];
  expect(onFloor).toBeGreaterThan(onWall * 2);
  expect(colors[1000][0]).toBeCloseTo(onFloor, 2);
});
