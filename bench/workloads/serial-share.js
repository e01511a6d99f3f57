// The share of each kind of work that one thread does alone, and the most that more cores can therefore gain (Amdahl's law).
import { readFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { Camera, Framebuffer, loadEnvironment, loadModel, renderModel, renderModels, Scene, trace } from 'ninua';
import { printTable, run, timeEach } from '../support/measure.js';
import { corpus, output, project, shared } from '../support/places.js';
import { ENVIRONMENT, MODELS } from './data-set.js';
import { COMMON, stageOurs, VIEWS } from './warm-frame.js';

const CORES = [4, 16];
const DATA_SET = { draft: true, size: '512', turntable: 12, pass: ['depth'] };

/** After a task's `run` has waited, it is at the root of the stack. */
const isTask = ({ functionName, url }) => url.includes('/dist/') && ['takeItems', 'run'].includes(functionName);

/** From a profile of one thread doing everything. Other threads could have taken whatever ran in a task. */
function serialShare({ nodes, samples, timeDeltas }) {
  const [byId, parallel] = [new Map(nodes.map((node) => [node.id, node])), new Set()];
  const visit = ({ id, callFrame, children = [] }, isWithin) => {
    if (isWithin || isTask(callFrame)) parallel.add(id);
    for (const child of children) visit(byId.get(child), parallel.has(id));
  };
  visit(nodes[0], false);
  if (parallel.size === 0) throw new Error('the profile shows no task; has takeItems been renamed?');
  // Each sample lasts until the next. The first and the last hold the profiler's own start and end.
  const times = samples.slice(1, -1).map((id, at) => [id, timeDeltas[at + 2]]);
  const total = (some) => some.reduce((sum, [, time]) => sum + time, 0);
  return total(times.filter(([id]) => !parallel.has(id))) / total(times);
}

async function profiled(work) {
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.start');
  await work();
  const { profile } = await session.post('Profiler.stop');
  session.disconnect();
  return serialShare(profile);
}

async function warmFrame(name) {
  const { scene, draw } = await stageOurs(VIEWS[name], 1);
  await timeEach(3, draw);
  return profiled(() => timeEach(COMMON.frames, draw)).finally(() => scene.destroy());
}

async function firstTrace() {
  const { model, eye, target } = VIEWS.Sponza;
  const scene = new Scene();
  await loadModel(scene, corpus(model));
  scene.environment = await loadEnvironment(scene, corpus(COMMON.env));
  const camera = new Camera(scene, { fov: 45, position: eye }).lookAt(target);
  const options = { samples: 8, bounces: 4, threads: 1 };
  return profiled(() => trace(scene, camera, new Framebuffer(640, 360), options)).finally(() => scene.destroy());
}

function coldStart() {
  const [folder, name] = [output('serial-share', '.'), 'cold.cpuprofile'];
  const command = [
    'render',
    corpus(VIEWS.DamagedHelmet.model),
    '--threads=1',
    '-o',
    output('serial-share', 'cold.png'),
  ];
  run(process.execPath, [
    '--cpu-prof',
    `--cpu-prof-dir=${folder}`,
    `--cpu-prof-name=${name}`,
    project('dist/cli.js'),
    ...command,
  ]);
  return serialShare(JSON.parse(readFileSync(output('serial-share', name), 'utf8')));
}

/** A scene is drawn on the calling thread, where the profiler is. */
async function batchJobs() {
  const library = new Scene();
  const environment = await loadEnvironment(library, shared(ENVIRONMENT));
  return profiled(async () => {
    for (const model of MODELS) {
      const scene = new Scene();
      scene.environment = environment;
      await loadModel(scene, shared(model), { threads: 1 });
      await renderModel(scene, { ...DATA_SET, threads: 1 });
      scene.destroy();
    }
  }).finally(() => library.destroy());
}

/** All of a batch's jobs pass through the calling thread, which writes their files. */
async function batchCaller() {
  const [before, idle] = [process.cpuUsage(), performance.eventLoopUtilization()];
  const options = { ...DATA_SET, env: shared(ENVIRONMENT), output: output('serial-share', 'batch/') };
  await renderModels(
    MODELS.map((model) => shared(model)),
    options,
  );
  const { user, system } = process.cpuUsage(before);
  return performance.eventLoopUtilization(idle).active / ((user + system) / 1000);
}

export default async function serialShares({ rows }) {
  const works = {
    ...Object.fromEntries(Object.keys(VIEWS).map((name) => [name, () => warmFrame(name)])),
    trace: firstTrace,
    'cold start': coldStart,
    'batch jobs': batchJobs,
    'batch caller': batchCaller,
  };
  const table = [];
  for (const name of rows ?? Object.keys(works)) {
    const share = await works[name]();
    const gains = CORES.map((cores) => [`${cores} cores`, `${(1 / (share + (1 - share) / cores)).toFixed(1)}x`]);
    table.push({ Work: name, Serial: `${(100 * share).toFixed(1)}%`, ...Object.fromEntries(gains) });
  }
  printTable('The serial share, and the most that more cores can gain over one', table);
}
