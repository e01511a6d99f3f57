// node --expose-gc scene-graph-trial.js ninua|three COUNT
// One process for each trial, so that no engine's garbage or warm code counts for another.
import { median, timeEach } from './measure.js';

const ENGINES = {
  async ninua() {
    const { Camera, createBox, Framebuffer, Material, memoryUsage, render, Scene } = await import('ninua');
    const scene = new Scene();
    const mesh = createBox(scene);
    mesh.material = new Material(mesh);
    await render(scene, new Camera(scene), new Framebuffer(8, 8), { threads: 1 });
    // The step of `render` that turns the scene into tables, without the drawing.
    const prepared = scene.cache.get('prepared', 0);
    const look = { style: 'shaded', lineColor: [0.01, 0.01, 0.01] };
    return {
      add(x, y, z) {
        mesh.copyInstance(scene).position = [x, y, z];
      },
      prepare: () => prepared.update(scene, look, 1),
      kernelBytes: () => memoryUsage().bytes,
    };
  },
  async three() {
    const { BoxGeometry, Mesh, MeshStandardMaterial, Scene } = await import('three');
    const scene = new Scene();
    const mesh = new Mesh(new BoxGeometry(), new MeshStandardMaterial());
    return {
      add(x, y, z) {
        const clone = mesh.clone();
        clone.position.set(x, y, z);
        scene.add(clone);
      },
      prepare: () => scene.updateMatrixWorld(),
      kernelBytes: () => 0,
    };
  },
};

const [engine, count] = [await ENGINES[process.argv[2]](), Number(process.argv[3])];

async function bytesInUse() {
  for (let round = 0; round < 3; round++) {
    await new Promise((resolve) => setTimeout(resolve));
    globalThis.gc();
  }
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers + engine.kernelBytes();
}

const before = await bytesInUse();
const [make] = await timeEach(1, () => {
  for (let index = 0; index < count; index++) engine.add(index * 0.37, (index % 101) * 0.13, (index % 7) * 0.71);
});
const [first] = await timeEach(1, engine.prepare);
const unchanged = median(await timeEach(9, engine.prepare));
const bytes = ((await bytesInUse()) - before) / count;
console.log(JSON.stringify({ make, first, unchanged, bytes }));
