// The cost of one edit to a scene of many distinct meshes. The picture is tiny, so that preparing is what shows.
import { Camera, createBox, Framebuffer, Material, render, Scene } from 'ninua';
import { median, ms, printTable, ratio } from '../support/measure.js';

const [BOXES, WARM_UP, ROUNDS] = [2000, 100, 100];

export default async function edits() {
  const scene = new Scene();
  const addBox = (index) =>
    createBox(scene, {
      position: [(index % 50) * 2 - 49, Math.floor(index / 50) * 2 - 39, 0],
      material: new Material(scene, { baseColor: [(index % 97) / 97, 0.5, 0.5] }),
    });
  const boxes = Array.from({ length: BOXES }, (_, index) => addBox(index));
  const [camera, frame] = [new Camera(scene, { position: [0, 0, 130] }), new Framebuffer(8, 8)];
  const timeFrame = async () => {
    const start = performance.now();
    await render(scene, camera, frame, { threads: 1 });
    return performance.now() - start;
  };

  // Each edit may return what undoes it, so that every round has the same scene.
  const EDITS = {
    None: () => {},
    'One recoloured': (box, round) => {
      box.material.baseColor = [0.5, round / (WARM_UP + ROUNDS), 0.5];
    },
    'One hidden': (box) => {
      box.visible = false;
      return () => Object.assign(box, { visible: true });
    },
    'One added': (_, round) => {
      const box = addBox(round);
      return () => [box.material, box].map((node) => node.destroy());
    },
    'All moved': () => {
      for (const box of boxes) box.turn([0, 0, 90]);
    },
  };
  const times = Object.fromEntries(Object.keys(EDITS).map((name) => [name, []]));
  for (let round = 0; round < WARM_UP + ROUNDS; round++) {
    for (const [name, edit] of Object.entries(EDITS)) {
      const undo = edit(boxes[(round * 37) % BOXES], round);
      times[name].push(await timeFrame());
      undo?.();
      await timeFrame();
    }
  }
  const timeOf = (name) => median(times[name].slice(WARM_UP));
  printTable(
    `${BOXES} boxes, each with its own geometry and material, at 8x8 on one thread`,
    Object.keys(EDITS).map((Edit) => ({
      Edit,
      Frame: ms(timeOf(Edit)),
      'Over none': ratio(timeOf(Edit), timeOf('None')),
    })),
  );
}
