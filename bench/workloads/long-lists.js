// Long lists: memory and resuming on one machine, a submitter's memory, and a queue that loses a worker and its Redis.
import { deepStrictEqual } from 'node:assert';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { linesIn, startNinua, startRedis, tinyModel } from '../support/farm.js';
import { ms, printTable, ratio, run } from '../support/measure.js';
import { drawThroughOutage } from '../support/outage.js';
import { needProgram, output } from '../support/places.js';

const pathOf = (number) => `models/${Math.floor(number / 1000)}/${number}.obj`;

function emptyFolder(name) {
  const folder = output('long-lists', name);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  return folder;
}

/** Runs a command until `isOver` resolves, and gives its time and its most memory in each quarter of that. */
async function watch(args, options, isOver) {
  const [began, command, sizes] = [performance.now(), startNinua(args, options), []];
  const timer = setInterval(() => {
    const size = /VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${command.child.pid}/status`, 'utf8'));
    if (size) sizes.push(Math.round(size[1] * 1.024e-3));
  }, 50);
  command.child.on('exit', () => clearInterval(timer));
  await isOver(command).finally(() => command.stop());
  const quarter = (index) => Math.max(...sizes.slice((index * sizes.length) / 4, ((index + 1) * sizes.length) / 4));
  return { time: performance.now() - began, memory: `${[0, 1, 2, 3].map(quarter).join(', ')} MB` };
}

async function local(count = 100_000) {
  const cwd = emptyFolder('local');
  const list = Array.from({ length: count }, (_, number) => pathOf(number));
  for (const [number, path] of list.entries()) {
    mkdirSync(join(cwd, dirname(path)), { recursive: true });
    writeFileSync(join(cwd, path), tinyModel(number % 100));
  }
  writeFileSync(join(cwd, 'list.txt'), list.join('\n'));
  const args = ['render', '--list=list.txt', '--size=32', '-o', 'out', '--resume', '--report=report.jsonl'];
  const render = () =>
    watch(args, { cwd, stdio: ['ignore', 'ignore', 'inherit'] }, async ({ exit }) => {
      deepStrictEqual([await exit, linesIn(readFileSync(join(cwd, 'report.jsonl'), 'utf8')).length], [0, count]);
    });
  const [first, again] = [await render(), await render()];
  return {
    Models: count,
    Time: ms(first.time),
    'Memory, by quarter': first.memory,
    Resuming: ms(again.time),
    Gain: ratio(first.time, again.time),
  };
}

async function submit(count = 1_000_000) {
  const cwd = emptyFolder('submit');
  writeFileSync(join(cwd, 'list.txt'), Array.from({ length: count }, (_, number) => pathOf(number)).join('\n'));
  const redis = await startRedis(cwd);
  try {
    const args = ['render', '--list=list.txt', '--size=512', '--redis', redis.address];
    const isQueued = (_, stderr) => stderr.includes('no worker is connected');
    const { time, memory } = await watch(args, { cwd }, (command) => command.until(isQueued));
    const ask = (...words) => run(needProgram('redis-cli'), ['-p', redis.port, ...words]);
    deepStrictEqual(Number(ask('llen', 'bull:ninua:wait')), count);
    const used = /used_memory:(\d+)/.exec(ask('info', 'memory'))[1];
    return { Models: count, Time: ms(time), 'Memory, by quarter': memory, Redis: `${Math.round(used / 1e6)} MB` };
  } finally {
    await redis.stop();
  }
}

async function outage(count = 500) {
  const { local, queued } = await drawThroughOutage(emptyFolder('outage'), count, { keepsData: true });
  deepStrictEqual(queued, local);
  return { 'Lines in both reports': queued.report.length, 'Files that are equal': Object.keys(queued.files).length };
}

/** `--row local=5000` runs one part with another number of models. */
export default async function longLists({ rows = ['local', 'submit', 'outage'] }) {
  for (const [name, count] of rows.map((row) => row.split('=')))
    printTable(`A long list: ${name}`, [await { local, submit, outage }[name](count && Number(count))]);
}
