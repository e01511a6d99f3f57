// Gaussian splats: the picture and a warm frame beside Spark, and three million splats beside a tenth of them.
import { closeSync, openSync, rmSync, writeFileSync, writeSync } from 'node:fs';
import { basename } from 'node:path';
import { Camera, Framebuffer, loadModel, render, Scene } from 'ninua';
import { fromDataUrl, withWebGl } from '../support/browser.js';
import { distance, thumbnail } from '../support/fidelity.js';
import { median, ms, printTable, ratio, renderApart } from '../support/measure.js';
import { corpus, output } from '../support/places.js';
import { splatTorus } from '../support/splat-files.js';

const [SIDE, FOV] = [512, 45];
const around = ([x, y, z], radius, ...angles) =>
  angles.map(([turn, rise]) => [
    x + radius * Math.cos(rise) * Math.sin(turn),
    y + radius * Math.sin(rise),
    z + radius * Math.cos(rise) * Math.cos(turn),
  ]);
const VIEWS = [
  [0, 0.1],
  [2.4, 0.5],
  [4.2, 1],
  [3.3, 0],
];
const MOVING = Array.from({ length: 6 }, (_, frame) => [3.3 + 0.02 * frame, 0.1]);

/** Draws from eyes that just hold the model in view. Returns both programs' frames. */
async function drawBoth(file, angles, name, peers) {
  const scene = new Scene();
  const model = await loadModel(scene, corpus(file));
  const { min, max } = model.bounds;
  const target = min.map((low, axis) => (low + max[axis]) / 2);
  const eyes = around(target, 1.5 * Math.max(...max.map((high, axis) => high - min[axis])), ...angles);
  const [camera, frame, ours] = [new Camera(scene, { fov: FOV, near: 0.01 }), new Framebuffer(SIDE, SIDE), []];
  for (const position of eyes) {
    const start = performance.now();
    await render(scene, Object.assign(camera, { position }).lookAt(target), frame, { background: '#808080' });
    ours.push({ milliseconds: performance.now() - start, picture: await frame.encode('png') });
  }
  const input = { file, yDown: model.placement.up === '-y', side: SIDE, fov: FOV, eyes, target };
  scene.destroy();
  const drawn = peers ? await withWebGl('SwiftShader', (call) => call('spark.js', 'draw', input)) : [];
  const spark = drawn.map((each) => ({ ...each, picture: fromDataUrl(each.picture) }));
  for (const [program, frames] of Object.entries({ ninua: ours, spark }))
    for (const [index, { picture }] of frames.entries())
      writeFileSync(output('splats', `${basename(file)}-${name}-${index}-${program}.png`), picture);
  return { ours, spark };
}

const ROWS = {
  async pictures(peers) {
    const rows = [];
    for (const file of peers ? ['splat/playbot-8k.ply', 'splat/st-peter.spz'] : []) {
      const { ours, spark } = await drawBoth(file, VIEWS, 'view', peers);
      const row = { File: basename(file) };
      for (const [view, { picture }] of spark.entries())
        row[`View ${view + 1}`] = distance(await thumbnail(picture), await thumbnail(ours[view].picture)).toFixed(2);
      rows.push(row);
    }
    if (peers) printTable("Distance from Spark's picture (pictures in out/splats)", rows);
  },

  async frame(peers) {
    const frames = await drawBoth('splat/st-peter.spz', MOVING, 'frame', peers);
    const [ours, spark] = [frames.ours, frames.spark].map((all) =>
      median(all.slice(1).map((each) => each.milliseconds)),
    );
    printTable('A warm frame of st-peter.spz', [
      { ninua: ms(ours), ...(peers && { Spark: ms(spark), Lead: ratio(spark, ours) }) },
    ]);
  },

  async scale() {
    const rows = [3e5, 3e6].map((count) => {
      const [model, picture] = ['ply', 'png'].map((extension) => output('splats', `torus-${count}.${extension}`));
      const file = openSync(model, 'w');
      for (const piece of splatTorus(count, 3)) writeSync(file, piece);
      closeSync(file);
      const [time, peak] = renderApart([model, '--size', '1920x1080', '-o', picture]);
      rmSync(model);
      return { Splats: count.toLocaleString('en'), Time: ms(time), Peak: `${Math.round(peak)} MB` };
    });
    printTable('Degree 3 at 1920x1080, from file to PNG', rows);
  },
};

export default async function splats({ peers, rows = Object.keys(ROWS) }) {
  for (const row of rows) await ROWS[row](peers);
}
