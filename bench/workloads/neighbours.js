// What a costly job does to others: three Ducks started a second after it, and the memory that a large picture leaves.
import { readdirSync } from 'node:fs';
import { ms, printTable, runNodeApart } from '../support/measure.js';
import { corpus, project, shared } from '../support/places.js';

const DUCK = corpus('gltf', 'Duck.glb');
const START = `import { setTimeout as sleep } from 'node:timers/promises';
import { renderModel } from 'ninua';
const [duck, model, options] = JSON.parse(process.argv[1]);`;

const BESIDE = `${START}
let outcome = 'still going';
renderModel(model, options).then(() => (outcome = 'drawn'), ({ code }) => (outcome = code));
await sleep(1000);
const [began, before] = [performance.now(), outcome];
await Promise.all([1, 2, 3].map(() => renderModel(duck, { size: '256', timeout: 5 })));
console.log(JSON.stringify({ time: performance.now() - began, before }));
process.exit();`;

const AFTER = `${START}
const megabytes = (bytes) => Math.round(bytes / 1e6) + ' MB';
await renderModel(duck, { ...options, size: '256' });
const Before = megabytes(process.memoryUsage.rss());
await renderModel(model, options);
await sleep(15_000);
const Peak = megabytes(process.resourceUsage().maxRSS * 1024);
console.log(JSON.stringify({ Before, Peak, 'After 15 s': megabytes(process.memoryUsage.rss()) }));`;

const measure = (program, ...job) =>
  JSON.parse(
    runNodeApart(['--input-type=module', '-e', program, JSON.stringify([DUCK, ...job])], { cwd: project('.') }),
  );

export default function neighbours({ rows = ['ducks', 'memory'] }) {
  if (rows.includes('ducks')) {
    const jobs = [
      ...readdirSync(shared('costly')).map((name) => [name, shared('costly', name), { size: '256' }]),
      ['Path tracing', corpus('gltf', 'DamagedHelmet.glb'), { trace: 65_536 }],
      ['A 16384x16384 picture', DUCK, { size: '16384' }],
    ];
    const table = jobs.map(([Job, ...job]) => {
      const { time, before } = measure(BESIDE, ...job);
      return { Job, 'After a second': before, 'Three Ducks': ms(time) };
    });
    printTable('Three Ducks at 256x256, in a new process, a second after another job', table);
  }
  if (rows.includes('memory')) {
    const table = [undefined, 1].map((threads) => ({
      Threads: threads ?? 'all',
      ...measure(AFTER, DUCK, { size: '10000', threads }),
    }));
    printTable('A 10000x10000 picture', table);
  }
}
