// 2,000 jobs, twice over, 8 at a time, some damaged and some aborted. Prints the process's memory after each hundred.
import { memoryUsage, NinuaError, renderModel } from 'ninua';
import { jobFor, mutate, randomFrom } from '../../bench/support/mutations.js';
import { seedModels } from '../../bench/support/seed-models.js';

const [JOBS, AT_ONCE] = [2000, 8];
const models = await seedModels();
const [outcomes, megabytes] = [{}, []];

async function outcomeOf(seed) {
  const random = randomFrom(seed);
  const model = random(models);
  const [file, options, hooks] = jobFor(random(4) === 0 ? mutate(model, random) : model, random);
  const controller = new AbortController();
  let steps = random(5) === 0 ? 1 + random(6) : Infinity;
  const onProgress = () => --steps === 0 && controller.abort('aborted');
  try {
    await renderModel(
      file,
      { ...options, timeout: 300, threads: 2 },
      { ...hooks, signal: controller.signal, onProgress },
    );
    return 'drawn';
  } catch (error) {
    return error instanceof NinuaError && !/TIMEOUT|WORKER|MEMORY/.test(error.code) ? 'refused' : String(error);
  }
}

let next = 0;
async function work() {
  while (next < 2 * JOBS) {
    const seed = next++ % JOBS;
    const outcome = await outcomeOf(seed);
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    if (seed % 100 !== 99) continue;
    globalThis.gc();
    megabytes.push(Math.round(process.memoryUsage.rss() / 2 ** 20));
  }
}

await Promise.all(Array.from({ length: AT_ONCE }, work));
// An aborted job rejects before it is freed, and the count is brought up to date when a job ends.
for (let tries = 0; tries < 1000 && (tries === 0 || memoryUsage().nodes > 0); tries++)
  await renderModel(Buffer.from('v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3'), { size: '8' });
console.log(JSON.stringify({ outcomes, megabytes, usage: memoryUsage() }));
