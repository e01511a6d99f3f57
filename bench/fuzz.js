// npm run fuzz -- [--count N] [--from N] [--only TEXT] [--processes N] [--save FOLDER]
//
// Draws seeded mutations of small files in every format. Each must end in a picture or a NinuaError, within the caps on
// time and memory. `--only` keeps the seeds whose names hold that text; `--save` writes the files of each fault.
import { spawn } from 'node:child_process';
import { mkdirSync, writeFileSync, writeSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { basename, extname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { printTable } from './support/measure.js';
import { jobFor, mutate, randomFrom } from './support/mutations.js';
import { seedModels } from './support/seed-models.js';

const [MOST_SECONDS, MOST_BYTES] = [10, 1.5e9];
/** A process that has grown this much is replaced, so that no file is blamed for what earlier ones left. */
const WORN_BYTES = 5e8;
/** By the clock, so it is far above the cap on processor time. */
const HUNG_SECONDS = 120;
/** These stand for a trap and a runaway allocation. */
const FAULTS = ['WORKER_FAILED', 'OUT_OF_MEMORY'];

const text = { type: 'string' };
const { values } = parseArgs({
  options: { count: text, from: text, only: text, processes: text, save: text, child: { type: 'boolean' } },
});
const [from, count] = [Number(values.from ?? 0), Number(values.count ?? 100_000)];
const nameOf = (model) => model.keys().next().value;
const models = (await seedModels()).filter((model) => nameOf(model).includes(values.only ?? ''));

const extensions = [...new Set(models.map((model) => extname(nameOf(model))))];
const byExtension = extensions.map((extension) => models.filter((model) => extname(nameOf(model)) === extension));

/** Every other one goes by extension, so that a format with few seeds still gets its share. */
function seedOf(number) {
  const [turn, among] = [number >> 1, number % 2 === 0 ? byExtension : [models]];
  const seeds = among[turn % among.length];
  return seeds[Math.floor(turn / among.length) % seeds.length];
}

function mutation(number) {
  const random = randomFrom(number);
  const model = mutate(seedOf(number), random);
  return { model, job: jobFor(model, random) };
}

/** Prints a line for each mutation. The write is synchronous, so the line after the last is the one that hangs. */
async function drawMutations() {
  const { memoryUsage, NinuaError, renderModel } = await import('ninua');
  for (let number = from; number < from + count; number++) {
    const [file, options, hooks] = mutation(number).job;
    const start = process.cpuUsage();
    let outcome = await renderModel(file, { ...options, threads: 1 }, hooks).then(
      () => 'pictures',
      (error) =>
        error instanceof NinuaError && !FAULTS.includes(error.code) ? 'refusals' : `${error?.stack ?? error}`,
    );
    const { user, system } = process.cpuUsage(start);
    const [seconds, bytes] = [(user + system) / 1e6, process.resourceUsage().maxRSS * 1024];
    const left = memoryUsage();
    if (seconds > MOST_SECONDS || bytes > MOST_BYTES) outcome = `it took ${seconds} s and ${bytes} bytes`;
    else if (left.nodes + left.bytes > 0) outcome = `it left ${JSON.stringify(left)} behind`;
    writeSync(1, `${JSON.stringify({ outcome, seconds, bytes })}\n`);
    if (bytes > WORN_BYTES || left.nodes + left.bytes > 0) process.exit();
  }
}

const rows = new Map();

function note(number, { outcome, seconds = 0, bytes = 0 }) {
  const name = nameOf(seedOf(number));
  const seed = extname(name);
  const row = rows.get(seed) ?? { seed, pictures: 0, refusals: 0, faults: 0, 'most ms': 0, 'most MB': 0 };
  rows.set(seed, row);
  row['most ms'] = Math.max(row['most ms'], Math.round(seconds * 1000));
  row['most MB'] = Math.max(row['most MB'], Math.round(bytes / 1e6));
  const isFault = outcome !== 'pictures' && outcome !== 'refusals';
  row[isFault ? 'faults' : outcome]++;
  if (!isFault) return;
  process.exitCode = 1;
  const { model, job } = mutation(number);
  console.log(`mutation ${number}, of ${name} with ${Object.keys(job[1])}: ${outcome}`);
  if (!values.save) return;
  const folder = join(values.save, String(number));
  mkdirSync(folder, { recursive: true });
  for (const [path, contents] of model) writeFileSync(join(folder, basename(path)), contents);
}

/** Has one process after another work through a range, going on after any mutation that ends one. */
async function watch(first, end) {
  for (let next = first; next < end; ) {
    const args = [process.argv[1], '--child', `--from=${next}`, `--count=${end - next}`, `--only=${values.only ?? ''}`];
    const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
    const ended = new Promise((resolve) => child.on('close', (code, signal) => resolve(signal ?? code)));
    const watchdog = setTimeout(() => child.kill('SIGKILL'), HUNG_SECONDS * 1000);
    const before = next;
    for await (const line of createInterface({ input: child.stdout })) {
      watchdog.refresh();
      note(next++, JSON.parse(line));
    }
    const status = await ended;
    clearTimeout(watchdog);
    if (status !== 0 || next === before) note(next++, { outcome: `its process hung or died (${status})` });
  }
}

if (values.child) {
  await drawMutations();
} else {
  const processes = Number(values.processes ?? availableParallelism());
  const startOf = (share) => from + Math.round((count * share) / processes);
  const report = () => {
    const done = [...rows.values()].reduce((sum, row) => sum + row.pictures + row.refusals + row.faults, 0);
    printTable(`${done} mutations of ${models.length} seeds`, [...rows.values()]);
  };
  // A run that is stopped early still tells what it found. Its processes end at their next line.
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.on(signal, () => {
      if (rows.size > 0) report();
      process.exit(1);
    });
  }
  await Promise.all(Array.from({ length: processes }, (_, share) => watch(startOf(share), startOf(share + 1))));
  report();
}
