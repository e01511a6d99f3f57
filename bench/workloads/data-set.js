// Twelve views with depth of each of eight models: beside VTK, through a queue, and on one and two workers.
import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { linesIn, start, startNinua, startRedis } from '../support/farm.js';
import { median, ms, printTable, ratio, timeEach } from '../support/measure.js';
import { runVtk, withMesa } from '../support/native-peers.js';
import { needProgram, output, project, shared } from '../support/places.js';

export const MODELS = [
  ...['DamagedHelmet', 'Duck', 'CesiumMilkTruck', 'GlamVelvetSofa'].map((name) => `corpus/gltf/${name}.glb`),
  ...['WaterBottle', 'Avocado', 'SheenChair', 'ToyCar'].map((name) => `corpus/gltf/${name}/${name}.gltf`),
];
export const ENVIRONMENT = 'corpus/fidelity/environments/lightroom_14b.hdr';
const FLAGS = ['--draft', '--size=512', '--turntable=12', '--pass=depth', '--env', ENVIRONMENT];
const ROUNDS = 3;

const at = (name) => output('data-set', name);

async function render(list, ...flags) {
  writeFileSync(at('list.txt'), list.join('\n'));
  const command = startNinua(['render', '--list', at('list.txt'), ...FLAGS, ...flags], { cwd: shared() });
  if ((await command.exit) !== 0) throw new Error(command.stderr);
}

/** Times a list on new workers that are waiting for it. `prefixes` has the start of each worker's command. */
async function timeQueue(list, prefixes, ...flags) {
  rmSync(at('queued'), { recursive: true, force: true });
  const redis = await startRedis(at('.'));
  const worker = [process.execPath, project('dist/cli.js'), 'worker', '--redis', redis.address, '--root', shared()];
  const workers = prefixes.map((prefix) => {
    const [program, ...args] = [...prefix, ...worker, '-o', at('queued'), ...flags];
    return start(program, args);
  });
  try {
    await Promise.all(workers.map((each) => each.until((_, stderr) => stderr.includes('waiting for jobs'))));
    return (await timeEach(1, () => render(list, '--redis', redis.address)))[0];
  } finally {
    await Promise.all([...workers, redis].map((each) => each.stop()));
  }
}

/** Both sides write to an empty folder: some file systems flush a file that replaces another. */
function emptied(name) {
  rmSync(at(name), { recursive: true, force: true });
  mkdirSync(at(name), { recursive: true });
  return at(name);
}

async function timeLocal() {
  const folder = emptied('local');
  return (await timeEach(1, () => render(MODELS, '-o', folder)))[0];
}

async function besideVtk(peers) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await timeLocal());
  const ours = median(times);
  const row = { ninua: ms(ours), 'For each model': ms(ours / MODELS.length) };
  if (!peers) return row;
  const runs = await withMesa((env) =>
    Array.from({ length: ROUNDS }, () =>
      linesIn(runVtk('vtk-data-set.py', [ENVIRONMENT, emptied('vtk'), ...MODELS], { env, cwd: shared() })),
    ),
  );
  if (readdirSync(at('vtk')).length !== 24 * MODELS.length) throw new Error('VTK did not write all its files');
  const theirs = median(runs.map(([time]) => Number(time)));
  return { ...row, VTK: ms(theirs), Lead: ratio(theirs, ours), Driver: runs[0][1] };
}

async function throughQueue() {
  const [local, queued] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    local.push(await timeLocal());
    queued.push(await timeQueue(MODELS, [[]]));
  }
  return { Local: ms(median(local)), Queued: ms(median(queued)), Ratio: ratio(median(queued), median(local)) };
}

/** Each worker is held to one core, as a machine of its own would be. */
async function onTwoWorkers() {
  // Each spelling of a path is another model. With only a few, starting up and the last job would decide the time.
  const list = [0, 1, 2, 3, 4, 5].flatMap((detours) => MODELS.map((model) => 'corpus/../'.repeat(detours) + model));
  const onCores = (...cores) => cores.map((core) => [needProgram('taskset'), '-c', core]);
  const one = await timeQueue(list, onCores('0'), '--threads=1');
  const two = await timeQueue(list, onCores('0', '1'), '--threads=1');
  return { Models: list.length, 'One worker': ms(one), 'Two workers': ms(two), Gain: ratio(one, two) };
}

export default async function dataSet({ peers, rows }) {
  const parts = { vtk: () => besideVtk(peers), queue: throughQueue, workers: onTwoWorkers };
  for (const name of rows ?? Object.keys(parts))
    printTable(`A data set: ${name} (pictures in out/data-set)`, [await parts[name]()]);
}
