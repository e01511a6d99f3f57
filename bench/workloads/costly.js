// What small files can cost under the default limits: for each kind, the one that asks for too much, then halves of it
// until one is drawn.
import { writeFileSync } from 'node:fs';
import { COSTLY, costlyFile } from '../support/costly-files.js';
import { printTable, runNodeApart } from '../support/measure.js';
import { output, project } from '../support/places.js';

const JOB = `import { renderModel } from 'ninua';
const outcome = await renderModel(process.argv[1], JSON.parse(process.argv[2])).then(
  () => 'drawn',
  (error) => /"(\\w+)" limit/.exec(error.message)?.[1] ?? error.message,
);
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
console.log(JSON.stringify({ outcome, seconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS * 1.024e-3 }));`;

async function measure(kind, count) {
  const { files, options } = await costlyFile(kind, count);
  for (const [name, bytes] of Object.entries(files)) writeFileSync(output('costly', name), bytes);
  const args = ['--input-type=module', '-e', JOB, output('costly', 'model'), JSON.stringify(options)];
  return JSON.parse(runNodeApart(args, { cwd: project('.'), timeout: 120_000 }));
}

export default async function costly({ rows: kinds = Object.keys(COSTLY) }) {
  const rows = [];
  for (const Kind of kinds) {
    let count = COSTLY[Kind][0];
    const runs = [await measure(Kind, count)];
    while (runs.at(-1).outcome !== 'drawn' && count > 1) {
      count = Math.ceil(count / 2);
      runs.push(await measure(Kind, count));
    }
    const most = (figure) => Math.max(...runs.map((run) => run[figure]));
    rows.push({
      Kind,
      'Refused by': runs[0].outcome,
      'Drawn at': count,
      'Most processor time': `${most('seconds').toFixed(1)} s`,
      'Most memory': `${Math.round(most('megabytes'))} MB`,
    });
  }
  printTable('Files under a megabyte, at 256x256', rows);
}
