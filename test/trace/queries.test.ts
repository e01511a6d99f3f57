import {
  Camera,
  createBox,
  createPlane,
  createSphere,
  createTorus,
  Framebuffer,
  Group,
  Material,
  Mesh,
  memoryUsage,
  occluded,
  occludedMany,
  pick,
  prepareRays,
  raycast,
  raycastMany,
  render,
  Scene,
  Surface,
  SurfaceMulti,
  Texture,
} from 'ninua';
import { describe, expect, it } from 'vitest';
import { square, squareCamera, testScene } from '../support/pictures.js';
import { bruteForce, dot, minus, randomNumbers, unit, worldTriangles } from '../support/rays.js';

const DOWN = { origin: [0.25, 0.5, 5], direction: [0, 0, -2] };
const around = (random, size) => [0, 1, 2].map(() => (random() - 0.5) * size);

function soup(parent, random, triangles, options = {}) {
  const positions = Array.from({ length: triangles }, () => {
    const [centre, size] = [around(random, 4), random() ** 3 * 3];
    return [0, 1, 2].flatMap(() => minus(centre, around(random, size)));
  });
  return new Mesh(parent, { positions: positions.flat(), ...options });
}

function expectBruteForce(scene, meshes, random, count = 300) {
  const rays = Array.from({ length: count }, (_, ray) => {
    const origin = around(random, 10);
    const alongAxis = [0, 1, 2].map((axis) => (axis === ray % 3 ? -Math.sign(origin[axis]) : 0));
    return { origin, direction: ray % 5 === 0 ? alongAxis : unit(minus(around(random, 4), origin)) };
  });
  const batch = { origins: rays.flatMap((ray) => ray.origin), directions: rays.flatMap((ray) => ray.direction) };
  const [hits, blocked, triangles] = [raycastMany(scene, batch), occludedMany(scene, batch), worldTriangles(meshes)];
  rays.forEach(({ origin, direction }, ray) => {
    const expected = bruteForce(triangles, origin, direction);
    expect(blocked[ray]).toBe(expected ? 1 : 0);
    expect(hits.appearanceOf(hits.instances[ray])?.mesh === expected?.mesh).toBe(true);
    expect(hits.triangles[ray]).toBe(expected?.triangle ?? -1);
    expect(hits.distances[ray]).toBeCloseTo(expected?.distance ?? Infinity, 3);
    if (!expected) return;
    expect(hits.barycentrics[ray * 2]).toBeCloseTo(expected.u, 2);
    expect(hits.barycentrics[ray * 2 + 1]).toBeCloseTo(expected.v, 2);
    const mirrored = expected.mesh.scale.reduce((a, b) => a * b) < 0;
    expect(dot(hits.normals.subarray(ray * 3), expected.normal)).toBeCloseTo(mirrored ? -1 : 1, 3);
  });
  return blocked.reduce((a, b) => a + b);
}

describe('traversal equals brute force', () => {
  it.each([1, 2, 4, 5, 17, 300, 2500])('in a mesh of %i triangles', (triangles) => {
    const [scene, random] = [testScene(), randomNumbers(triangles)];
    const hits = expectBruteForce(scene, [soup(scene, random, triangles)], random);
    expect(hits).toBeGreaterThanOrEqual(Math.floor(triangles / 20));
  });

  it('among turned, stretched and mirrored instances, and overlapping meshes in one place', () => {
    const [scene, random] = [testScene(), randomNumbers(7)];
    const group = new Group(scene, { rotation: [20, 30, 40] });
    const meshes = Array.from({ length: 6 }, () => soup(group, random, 150));
    for (let copy = 0; copy < 12; copy++) {
      const instance = meshes[0].copyInstance(scene);
      Object.assign(instance, { position: around(random, 6), rotation: around(random, 360), scale: around(random, 2) });
      meshes.push(instance);
    }
    expect(expectBruteForce(scene, meshes, random)).toBeGreaterThan(200);
  });

  it('after vertices are written, with the tree refitted', () => {
    const [scene, random] = [testScene(), randomNumbers(8)];
    const mesh = soup(scene, random, 500);
    prepareRays(scene);
    mesh.positions.write(mesh.positions.read().map((value) => value * 1.2 + random() * 0.1));
    expect(prepareRays(scene)).toEqual({ built: 0, refitted: 1, top: true });
    expect(expectBruteForce(scene, [mesh], random)).toBeGreaterThan(50);
  });

  it('after vertices are scrambled, with the tree built again', () => {
    const [scene, random] = [testScene(), randomNumbers(9)];
    const mesh = soup(scene, random, 2000);
    prepareRays(scene);
    mesh.positions = soup(testScene(), random, 2000).positions.read();
    expect(prepareRays(scene).built).toBe(1);
    expect(expectBruteForce(scene, [mesh], random, 100)).toBeGreaterThan(50);
  });

  it('beside triangles that are not finite, or all alike', () => {
    const [scene, random] = [testScene(), randomNumbers(10)];
    const mesh = soup(scene, random, 400);
    mesh.positions.write([Number.NaN, 0, 0, 1, 1, 1, 2, 0, 0, Infinity, 0, 0, 1, 1, 1, 2, 0, 0]);
    mesh.positions.write(new Array(900).fill(1), 18);
    expect(expectBruteForce(scene, [mesh], random)).toBeGreaterThan(50);
  });
});

describe('no ray escapes a closed mesh', () => {
  /** A bumpy ball whose triangles share their vertices exactly. */
  function ball(parent, random, radius, options) {
    const [rings, around] = [24, 32];
    const positions = [0, radius, 0, 0, -radius, 0];
    const indices = [];
    const vertex = (ring, step) => (ring === 0 ? 0 : ring === rings ? 1 : 2 + (ring - 1) * around + (step % around));
    for (let ring = 0; ring < rings; ring++) {
      for (let step = 0; step < around; step++) {
        const [down, turn, size] = [(ring / rings) * Math.PI, (step / around) * 2 * Math.PI, radius * (1 + random())];
        if (ring > 0)
          positions.push(
            ...[Math.sin(down) * Math.cos(turn), Math.cos(down), Math.sin(down) * Math.sin(turn)].map(
              (part) => part * size,
            ),
          );
        indices.push(vertex(ring, step), vertex(ring + 1, step + 1), vertex(ring + 1, step));
        indices.push(vertex(ring, step), vertex(ring, step + 1), vertex(ring + 1, step + 1));
      }
    }
    return new Mesh(parent, { positions, indices, ...options });
  }

  it.each([1e-3, 1, 1e3])('aimed at its vertices and edges, at a radius of %d m', (radius) => {
    const random = randomNumbers(11);
    for (const options of [{}, { position: [6e6, -2e6, 1e3], rotation: [10, 20, 30], scale: [1, 2, -1.5] }]) {
      const scene = testScene();
      const mesh = ball(scene, random, radius, options);
      const [origins, directions] = [[], []];
      for (const { corners } of worldTriangles([mesh])) {
        for (const along of [0, 0, 0, 0.5, random(), random(), random(), random()]) {
          const origin = minus(mesh.position, around(random, along === 0.5 ? 0 : radius));
          origins.push(...origin);
          directions.push(
            ...minus(
              corners[0].map((part, axis) => part + along * (corners[1][axis] - part)),
              origin,
            ),
          );
        }
      }
      expect(raycastMany(scene, { origins, directions }).instances.indexOf(-1)).toBe(-1);
      expect(occludedMany(scene, { origins, directions }).indexOf(0)).toBe(-1);
    }
  });

  it('along the faces, edges and diagonals of a box', () => {
    const scene = testScene();
    createBox(scene, { size: 2 });
    const steps = [-1, 0, 1].flatMap((x) => [-1, 0, 1].flatMap((y) => [-1, 0, 1].map((z) => [x, y, z])));
    for (const direction of steps.filter((step) => step.some(Boolean)))
      expect(raycast(scene, { origin: [0, 0, 0], direction }).distance).toBeCloseTo(Math.hypot(...direction), 5);
  });
});

describe('trees', () => {
  it('are built only for a ray, shared by 10,000 instances, and left alone when one moves', async () => {
    const scene = testScene();
    const first = createTorus(scene);
    const copies = Array.from({ length: 9999 }, (_, index) =>
      Object.assign(first.copyInstance(scene), { position: [3 + (index % 100) * 3, 0, Math.floor(index / 100) * 3] }),
    );
    const camera = new Camera(scene, { position: [0, 9, 0], far: 1 });
    await render(scene, camera, new Framebuffer(8, 8));
    expect(prepareRays(scene)).toEqual({ built: 1, refitted: 0, top: true });
    camera.position = [0, 8, 0];
    expect(prepareRays(scene)).toEqual({ built: 0, refitted: 0, top: false });
    copies[1234].position = [0, 50, 0];
    expect(prepareRays(scene)).toEqual({ built: 0, refitted: 0, top: true });
    expect(raycast(scene, { origin: [9, 50, 0], direction: [-1, 0, 0] }).mesh).toBe(copies[1234]);
    first.material = new Material(first, { roughness: 0.2 });
    expect(prepareRays(scene).built).toBe(0);
  });

  it('follow morphs and skins by refitting, each instance in its own pose', () => {
    const scene = testScene();
    const joint = new Group(scene);
    const morphed = square(scene, {}, { morphPositions: [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1], morphWeights: [1] });
    const twin = Object.assign(morphed.copyInstance(scene), { position: [3, 0, 0], morphWeights: [2] });
    const skin = { joints: [joint], jointIndices: [0, 0, 0, 0], jointWeights: [1, 1, 1, 1] };
    square(scene, {}, skin);
    joint.position = [6, 0, 3];
    const heights = () => [0, 3, 6].map((x) => raycast(scene, { ...DOWN, origin: [x, 0.5, 5] }).point[2]);
    expect(heights()).toEqual([1, 2, 3]);
    twin.morphWeights = [0.5];
    joint.position = [6, 0, -1];
    expect(prepareRays(scene)).toEqual({ built: 0, refitted: 2, top: true });
    expect(heights()).toEqual([1, 0.5, -1]);
  });

  it('are freed with their mesh and scene', () => {
    const before = memoryUsage().bytes;
    const scene = new Scene();
    const sphere = createSphere(scene, { segments: 128 });
    const withoutTree = memoryUsage().bytes;
    prepareRays(scene);
    expect(memoryUsage().bytes).toBeGreaterThan(withoutTree + 500_000);
    sphere.destroy();
    expect(memoryUsage().bytes).toBeLessThan(before + 2000);
    expect(raycast(scene, DOWN)).toBeNull();
    scene.destroy();
    expect(memoryUsage().bytes).toBe(before);
  });
});

describe('raycast', () => {
  it('describes the hit, and names the path and surface', () => {
    const scene = testScene();
    const [left, right] = [-10, 10].map((x) => new Group(scene, { position: [x, 0, 1], scale: [2, 2, 2] }));
    const mesh = square(left, {}, { normals: [0, 0.6, 0.8, 0, 0.6, 0.8, 0, 0.6, 0.8, 0, 0.6, 0.8] });
    right.add(mesh);
    const surfaces = [0, 3].map((start) => new Surface(mesh, { start, length: 3 }));
    mesh.surface = new SurfaceMulti(mesh, { items: surfaces });
    const hit = raycast(scene, { origin: [11, 1, 5], direction: [0, 0, -3] });
    expect(hit).toMatchObject({ triangle: 1, distance: 4, point: [11, 1, 1], uv: [0.75, 0.25] });
    expect([hit.mesh === mesh, hit.surface === surfaces[1], hit.path.nodes[1] === right]).toEqual([true, true, true]);
    expect(dot(hit.normal, [0, 0.6, 0.8])).toBeCloseTo(1, 6);
  });

  it('keeps to near, far and meshes, and passes over hidden meshes, helpers and lines', () => {
    const scene = testScene();
    const [front, back] = [2, 0].map((z) => square(scene, {}, { position: [0, 0, z] }));
    for (const options of [{ visible: false }, { inPasses: false }, { mode: 'lines' }])
      square(scene, {}, { position: [0, 0, 4], ...options });
    expect(raycast(scene, DOWN).mesh).toBe(front);
    expect(raycast(scene, { ...DOWN, near: 3.5 }).mesh).toBe(back);
    expect(raycast(scene, { ...DOWN, meshes: [back] }).mesh).toBe(back);
    expect(raycast(scene, { ...DOWN, meshes: [] })).toBeNull();
    expect([2.9, 3.1].map((far) => occluded(scene, { ...DOWN, far }))).toEqual([false, true]);
  });

  it('hits a mesh that is scaled flat, and misses one that is scaled to nothing', () => {
    const scene = testScene();
    const box = createBox(scene, { size: 2, scale: [1, 1, 0] });
    expect(raycast(scene, DOWN).distance).toBeCloseTo(5, 4);
    box.scale = [0, 0, 0];
    expect(raycast(scene, DOWN)).toBeNull();
  });

  it('finds millimetres above a floor of 10 km, far from the origin', () => {
    const scene = testScene();
    createPlane(scene, { size: 1e4, position: [5e6, 100, 5e6] });
    const hit = raycast(scene, { origin: [5e6 + 1234, 100.001, 5e6 + 7], direction: [Math.sqrt(3), -1, 0] });
    expect(hit.distance).toBeCloseTo(0.002, 8);
  });

  it('refuses what is not a ray', () => {
    const scene = testScene();
    expect(() => raycast(scene, { origin: [0, 0, 0], direction: [0, 0, 0] })).toThrow(
      'direction must be longer than 0',
    );
    expect(() => raycast(scene, { direction: [0, 0, 1] })).toThrow('origin must be 3 finite numbers');
    expect(() => raycast(scene, { ...DOWN, fra: 1 })).toThrow('unknown option "fra"');
    expect(() => raycastMany(scene, { origins: [0, 0, 0], directions: [] })).toThrow('the length of directions');
    const directions = [0, 0, 1, 0, Number.NaN, 1];
    expect(() => raycastMany(scene, { origins: new Float32Array(6), directions })).toThrow('ray 1 needs');
    expect(raycastMany(scene, { origins: [], directions: [] }).distances).toHaveLength(0);
  });
});

describe('pick', () => {
  it.each(['perspective', 'orthographic'])(
    'agrees with the depth that the rasterizer draws, in %s',
    async (projection) => {
      const [scene, random] = [testScene(), randomNumbers(12)];
      soup(scene, random, 400);
      const camera = new Camera(scene, { projection, height: 5, position: [0, 0, 7], near: 6, far: 8.5 });
      const frame = new Framebuffer(48, 32);
      const { depth } = await render(scene, camera, frame, { passes: ['depth'] });
      const picked = Array.from(depth, (_, pixel) =>
        pick(scene, camera, (pixel % 48) + 0.5, Math.floor(pixel / 48) + 0.5, frame),
      );
      const agrees = (hit, pixel) =>
        hit ? Math.abs(7 - hit.point[2] - depth[pixel]) < 0.02 : !(depth[pixel] > 0 && depth[pixel] < 9);
      expect(picked.filter(Boolean).length).toBeGreaterThan(200);
      expect(picked.filter(agrees).length).toBeGreaterThan(depth.length - 8);
    },
  );

  it.each(['mask', 'blend'])('sees through the clear parts of a %s material', (alphaMode) => {
    const scene = testScene();
    const image = { width: 2, height: 1, pixels: [9, 9, 9, 0, 9, 9, 9, 200] };
    const leaf = square(scene, { alphaMode, baseColorMap: new Texture(scene, { image }) }, { position: [0, 0, 1] });
    const wall = square(scene, {});
    const seen = [0.5, 1.5].map((x) => pick(scene, squareCamera(scene), x, 1, { width: 2, height: 2 }).mesh);
    expect([seen[0] === wall, seen[1] === leaf]).toEqual([true, true]);
    expect(raycast(scene, { origin: [-0.5, 0, 5], direction: [0, 0, -1] }).mesh).toBe(leaf);
  });

  it('undoes camera.project, in a flipped frame too', () => {
    const scene = testScene();
    square(scene, {});
    const camera = new Camera(scene, { position: [1, 2, 3] }).lookAt([0, 0, 0]);
    for (const flipped of [false, true]) {
      const frame = { width: 300, height: 200, flipped };
      const [x, y] = camera.project([0.5, 0.25, 0], frame);
      expect(Math.hypot(...minus(pick(scene, camera, x, y, frame).point, [0.5, 0.25, 0]))).toBeLessThan(1e-5);
    }
  });
});
