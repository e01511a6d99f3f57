import { writeFileSync } from 'node:fs';
import { Camera, Framebuffer, loadEnvironment, loadModel, render, Scene } from 'ninua';
import { fromDataUrl, WEBGL_FLAGS, withWebGl } from '../support/browser.js';
import { median, ms, printTable, ratio, timeEach } from '../support/measure.js';
import { runVtk, withMesa } from '../support/native-peers.js';
import { corpus, output } from '../support/places.js';

/** Each side draws as many frames, and its first is left out. */
export const COMMON = { env: 'fidelity/environments/lightroom_14b.hdr', width: 1920, height: 1080, frames: 8 };
export const VIEWS = {
  DamagedHelmet: { model: 'gltf/DamagedHelmet.glb', eye: [1.2, 0.6, 3], target: [0, 0, 0] },
  Sponza: { model: 'gltf/Sponza/Sponza.gltf', eye: [9, 2, -0.3], target: [0, 3, -0.3] },
  MetalRoughSpheresNoTextures: {
    model: 'gltf/MetalRoughSpheresNoTextures.glb',
    eye: [0.003, 0.003, 0.011],
    target: [0.003, 0.003, 0],
  },
};

/** The camera comes slowly down to the stated place, so no frame repeats the one before. */
export const eyeAt = ({ eye }, round) => [eye[0], eye[1] * (1 + (COMMON.frames - 1 - round) * 1e-3), eye[2]];

export async function stageOurs(view, threads) {
  const scene = new Scene();
  await loadModel(scene, corpus(view.model));
  scene.environment = await loadEnvironment(scene, corpus(COMMON.env));
  const camera = new Camera(scene, { fov: 45 });
  const frame = new Framebuffer(COMMON.width, COMMON.height);
  const draw = (round) => {
    camera.position = eyeAt(view, round);
    return render(scene, camera.lookAt(view.target), frame, { threads });
  };
  return { scene, frame, draw };
}

async function timeOurs(name, view, threads) {
  const { scene, frame, draw } = await stageOurs(view, threads);
  const times = await timeEach(COMMON.frames, draw);
  writeFileSync(output('warm-frame', `${name}-ninua.png`), await frame.encode('png'));
  scene.destroy();
  return median(times.slice(1));
}

async function timeThree(name, view, backEnd) {
  const {
    times,
    picture,
    name: renderer,
  } = await withWebGl(backEnd, (call) => call('three-viewer.js', 'drawModel', { ...COMMON, ...view }));
  if (!renderer.includes(backEnd)) throw new Error(`asked for ${backEnd}, but Chromium used ${renderer}`);
  console.log(`${name}: three.js ran on ${renderer}`);
  writeFileSync(output('warm-frame', `${name}-${backEnd}.png`), fromDataUrl(picture));
  return median(times.slice(1));
}

function timeVtk(name, view, env) {
  const args = [JSON.stringify({ ...COMMON, ...view }), output('warm-frame', `${name}-VTK.png`)];
  const { times, name: driver } = JSON.parse(runVtk('vtk-warm-frame.py', args, { env, cwd: corpus() }));
  console.log(`${name}: VTK ran on ${driver}`);
  return median(times.slice(1));
}

/** `env` is VTK's. Without it, ninua is timed alone. */
async function compare(names, env) {
  const rows = [];
  for (const name of names) {
    const view = VIEWS[name];
    const [ours, alone] = [await timeOurs(name, view), await timeOurs(name, view, 1)];
    const row = { Model: name, ninua: ms(ours), 'One thread': `${ms(alone)} (${ratio(alone, ours)})` };
    rows.push(row);
    if (!env) continue;
    const times = { VTK: timeVtk(name, view, env) };
    for (const backEnd of Object.keys(WEBGL_FLAGS)) times[backEnd] = await timeThree(name, view, backEnd);
    for (const [peer, time] of Object.entries(times)) row[peer] = ms(time);
    row.Lead = ratio(Math.min(...Object.values(times)), ours);
  }
  printTable('Warm frame, 1920x1080 with 4 samples (pictures in out/warm-frame)', rows);
}

export default function warmFrame({ peers, rows = Object.keys(VIEWS) }) {
  return peers ? withMesa((env) => compare(rows, env)) : compare(rows);
}
