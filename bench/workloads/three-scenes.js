import { writeFileSync } from 'node:fs';
import { installLoaders, NinuaRenderer } from 'ninua/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { HDRLoader } from 'three/addons/loaders/HDRLoader.js';
import { movingMeshes } from '../pages/three-scenes.js';
import { fromDataUrl, WEBGL_FLAGS, withWebGl } from '../support/browser.js';
import { median, ms, printTable, ratio, run, timeEach } from '../support/measure.js';
import { withMesa } from '../support/native-peers.js';
import { corpus, output, project } from '../support/places.js';
import { COMMON, eyeAt, stageOurs, VIEWS } from './warm-frame.js';

const [STARTS, MOVING_FRAMES, WARM_UP] = [5, 15, 5];
const picture = (name) => output('three-scenes', `${name}.png`);

/** The median milliseconds of each of `works`, after `skipped` rounds. They take turns, so that a busy spell slows all. */
async function inTurns(rounds, skipped, works) {
  const times = await timeEach(rounds * works.length, (turn) =>
    works[turn % works.length](Math.floor(turn / works.length)),
  );
  return works.map((_, index) => median(times.filter((_, turn) => turn % works.length === index).slice(skipped)));
}

function checkDriver(backEnd, name) {
  if (!name.includes(backEnd)) throw new Error(`asked for ${backEnd}, but Chromium used ${name}`);
}

function rowOf(Work, ours, theirs) {
  const peers = theirs.map((time, index) => [Object.keys(WEBGL_FLAGS)[index], ms(time)]);
  return {
    Work,
    ninua: ms(ours),
    ...Object.fromEntries(peers),
    ...(theirs.length > 0 && { Lead: ratio(Math.min(...theirs), ours) }),
  };
}

async function overhead(name, view) {
  const renderer = new NinuaRenderer({ antialias: true, alpha: true });
  renderer.setSize(COMMON.width, COMMON.height);
  renderer.toneMapping = THREE.NeutralToneMapping;
  const scene = new THREE.Scene().add((await new GLTFLoader().loadAsync(corpus(view.model))).scene);
  scene.environment = await new HDRLoader().loadAsync(corpus(COMMON.env));
  scene.environment.mapping = THREE.EquirectangularReflectionMapping;
  const distance = new THREE.Vector3(...view.eye).distanceTo(new THREE.Vector3(...view.target));
  const camera = new THREE.PerspectiveCamera(45, COMMON.width / COMMON.height, distance / 100, distance * 100);
  const own = await stageOurs(view);
  const [direct, adapted] = await inTurns(COMMON.frames, 1, [
    own.draw,
    (round) => {
      camera.position.set(...eyeAt(view, round));
      camera.lookAt(...view.target);
      return renderer.render(scene, camera);
    },
  ]);
  writeFileSync(picture(`${name}-render`), await own.frame.encode('png'));
  writeFileSync(picture(`${name}-adapter`), await renderer.encode('png'));
  own.scene.destroy();
  renderer.dispose();
  return { Model: name, render: ms(direct), NinuaRenderer: ms(adapted), Ratio: ratio(adapted, direct) };
}

async function coldCube(backEnds, env) {
  const node = (script, ...args) => run(process.execPath, [project('bench', script), ...args], { env });
  const [ours, ...theirs] = await inTurns(STARTS, 0, [
    () => node('support/three-cube.js', picture('cube-ninua')),
    ...backEnds.map(
      (backEnd) => () => checkDriver(backEnd, node('peers/playwright-cube.js', backEnd, picture(`cube-${backEnd}`))),
    ),
  ]);
  return rowOf('A lit cube at 800x600, from a new process to a PNG', ours, theirs);
}

async function moving(colors, backEnds) {
  const renderer = new NinuaRenderer({ antialias: true });
  const [ours] = await inTurns(MOVING_FRAMES, WARM_UP, [movingMeshes(renderer, { colors })]);
  writeFileSync(picture(`moving-${colors}-ninua`), await renderer.encode('png'));
  renderer.dispose();
  const theirs = [];
  for (const backEnd of backEnds) {
    const input = { scene: 'movingMeshes', frames: MOVING_FRAMES, colors };
    const drawn = await withWebGl(backEnd, (call) => call('three-scenes.js', 'inWebGl', input));
    checkDriver(backEnd, drawn.name);
    writeFileSync(picture(`moving-${colors}-${backEnd}`), fromDataUrl(drawn.picture));
    theirs.push(median(drawn.times.slice(WARM_UP)));
  }
  return rowOf(`A frame of 5,000 moving boxes at 1280x720, with ${colors} materials`, ours, theirs);
}

export default async function threeScenes({ peers, rows = ['models', 'cube', 'moving'] }) {
  installLoaders();
  const [models, others] = [[], []];
  if (rows.includes('models')) {
    for (const [name, view] of Object.entries(VIEWS)) models.push(await overhead(name, view));
    printTable('The warm frame through the adapter (pictures in out/three-scenes)', models);
  }
  const compare = async (backEnds, env) => {
    if (rows.includes('cube')) others.push(await coldCube(backEnds, env));
    if (rows.includes('moving')) for (const colors of [10, 5000]) others.push(await moving(colors, backEnds));
  };
  await (peers ? withMesa((env) => compare(Object.keys(WEBGL_FLAGS), env)) : compare([]));
  if (others.length > 0) printTable('Beside three.js in Chromium (pictures in out/three-scenes)', others);
}
