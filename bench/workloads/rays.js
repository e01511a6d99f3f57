import { writeFileSync } from 'node:fs';
import { loadModel, Mesh, prepareRays, raycastMany, Scene } from 'ninua';
import { BufferAttribute, BufferGeometry, DoubleSide, Matrix4, Ray, Vector3 } from 'three';
import { MeshBVH, SAH } from 'three-mesh-bvh';
import { ms, printTable, run, timeEach } from '../support/measure.js';
import { corpus, needProgram, output, project } from '../support/places.js';

const SIDE = 1024;
/** Each program builds its tree and casts the camera rays once to warm up. Then it gets the best of this many runs. */
const ROUNDS = 3;
const MODELS = {
  Sponza: { model: 'gltf/Sponza/Sponza.gltf', eye: [9, 2, -0.3], target: [0, 3, -0.3] },
  dragon: { model: 'ply/dragon.ply' },
};

function cameraRays(scene, view) {
  const { min, max } = scene.worldBounds();
  const size = new Vector3(...max).distanceTo(new Vector3(...min));
  const target = view.target ? new Vector3(...view.target) : new Vector3(...min).lerp(new Vector3(...max), 0.5);
  const eye = view.eye ? new Vector3(...view.eye) : new Vector3(0.2, 0.2, 0.85).multiplyScalar(size).add(target);
  const turn = new Matrix4().lookAt(eye, target, new Vector3(0, 1, 0));
  const [origins, directions] = [0, 1].map(() => new Float32Array(SIDE * SIDE * 3));
  const [direction, depth] = [new Vector3(), SIDE / 2 / Math.tan(Math.PI / 8)];
  for (let ray = 0; ray < SIDE * SIDE; ray++) {
    direction.set((ray % SIDE) + 0.5 - SIDE / 2, SIDE / 2 - Math.floor(ray / SIDE) - 0.5, -depth);
    direction.transformDirection(turn).toArray(directions, ray * 3);
    eye.toArray(origins, ray * 3);
  }
  return { rays: { origins, directions }, size };
}

/** One cosine-weighted direction from each hit. */
function bounceRays(rays, { distances, normals }, clearance) {
  let state = 1;
  const random = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  const [origins, directions] = [[], []];
  const [point, along, normal, bounce] = [0, 1, 2, 3].map(() => new Vector3());
  distances.forEach((distance, ray) => {
    if (distance === Infinity) return;
    along.fromArray(rays.directions, ray * 3);
    normal.fromArray(normals, ray * 3).multiplyScalar(normal.dot(along) > 0 ? -1 : 1);
    point
      .fromArray(rays.origins, ray * 3)
      .addScaledVector(along, distance)
      .addScaledVector(normal, clearance);
    origins.push(...point);
    directions.push(
      ...bounce
        .setFromSphericalCoords(0.999, Math.acos(2 * random() - 1), 2 * Math.PI * random())
        .add(normal)
        .normalize(),
    );
  });
  return { origins: Float32Array.from(origins), directions: Float32Array.from(directions) };
}

/** The peers get all triangles as one mesh in world space, which is their best case. */
function worldCorners(scene) {
  const point = new Vector3();
  const corners = scene
    .findAll((node) => node instanceof Mesh)
    .flatMap((mesh) => {
      const [positions, matrix] = [mesh.positions.read(), new Matrix4().fromArray(mesh.worldMatrix())];
      return Array.from(mesh.indices.read()).flatMap((index) =>
        point
          .fromArray(positions, index * 3)
          .applyMatrix4(matrix)
          .toArray(),
      );
    });
  return Float32Array.from(corners);
}

const fastest = async (work) => Math.min(...(await timeEach(ROUNDS, work)));

function summary(distances) {
  const found = distances.filter(Number.isFinite);
  return { hits: found.length, distance: found.reduce((a, b) => a + b, 0) };
}

async function timeOurs(scene, sets) {
  // A full copy has its own trees.
  const copies = Array.from({ length: ROUNDS }, () => scene.copy());
  const build = await fastest((round) => prepareRays(copies[round]));
  for (const copy of copies) copy.destroy();
  const results = [];
  for (const rays of sets) {
    let hits;
    const time = await fastest(() => {
      hits = raycastMany(scene, rays);
    });
    results.push({ time, ...summary(hits.distances) });
  }
  return { build, sets: results };
}

function timeEmbree(corners, sets) {
  const program = output('rays', 'embree');
  run(needProgram('cc'), ['-O2', project('bench/peers/embree.c'), '-o', program, '-lembree3', '-lm']);
  const interleaved = sets.map(({ origins, directions }) =>
    new Float32Array(origins.length * 2).map(
      (_, at) => (at % 6 < 3 ? origins : directions)[Math.floor(at / 6) * 3 + (at % 3)],
    ),
  );
  const files = [corners, ...interleaved].map((values, index) => {
    const path = output('rays', `input-${index}.bin`);
    writeFileSync(path, values);
    return path;
  });
  return JSON.parse(run(program, files));
}

async function timeThree(corners, sets) {
  const geometries = Array.from({ length: ROUNDS + 1 }, () =>
    new BufferGeometry().setAttribute('position', new BufferAttribute(corners, 3)),
  );
  const treeOf = (round) => new MeshBVH(geometries[round], { strategy: SAH });
  const [tree, ray] = [treeOf(ROUNDS), new Ray()];
  const cast = ({ origins, directions }) =>
    new Float32Array(origins.length / 3).map((_, index) => {
      ray.origin.fromArray(origins, index * 3);
      ray.direction.fromArray(directions, index * 3);
      return tree.raycastFirst(ray, DoubleSide)?.distance ?? Infinity;
    });
  cast(sets[0]);
  const [build, results] = [await fastest(treeOf), []];
  for (const rays of sets) {
    let distances;
    const time = await fastest(() => {
      distances = cast(rays);
    });
    results.push({ time, ...summary(distances) });
  }
  return { build, sets: results };
}

function checkAgreement(peer, theirs, ours) {
  for (const key of ['hits', 'distance']) {
    if (Math.abs(theirs[key] / ours[key] - 1) > 1e-3)
      throw new Error(`${peer} found ${key} of ${theirs[key]}, not ${ours[key]}`);
  }
}

export default async function rays({ peers, rows: names = Object.keys(MODELS) }) {
  const rows = [];
  for (const name of names) {
    const [scene, view] = [new Scene(), MODELS[name]];
    if (!view) throw new Error(`there is no row "${name}"; choose from ${Object.keys(MODELS).join(', ')}`);
    await loadModel(scene, corpus(view.model));
    const { rays: fromCamera, size } = cameraRays(scene, view);
    // This is ninua's warm-up.
    const sets = [fromCamera, bounceRays(fromCamera, raycastMany(scene, fromCamera), size * 1e-5)];
    const ours = await timeOurs(scene, sets);
    const corners = worldCorners(scene);
    const others = peers ? { Embree: timeEmbree(corners, sets), 'three-mesh-bvh': await timeThree(corners, sets) } : {};
    const row = (work, timeOf, show) => {
      const cells = Object.entries(others).map(([peer, result]) => [
        peer,
        `${show(timeOf(result))} (${(timeOf(result) / timeOf(ours)).toFixed(2)}x)`,
      ]);
      rows.push({ Model: name, Work: work, ninua: show(timeOf(ours)), ...Object.fromEntries(cells) });
    };
    row(`Build, ${corners.length / 9} triangles`, ({ build }) => build, ms);
    ['Camera rays', 'Bounce rays'].forEach((work, set) => {
      for (const [peer, result] of Object.entries(others)) checkAgreement(peer, result.sets[set], ours.sets[set]);
      row(
        work,
        (result) => result.sets[set].time,
        (time) => `${(sets[set].origins.length / 3000 / time).toFixed(2)} M/s`,
      );
    });
    scene.destroy();
  }
  printTable("Nearest hits on one thread (in brackets, ninua's speed over the peer's)", rows);
}
