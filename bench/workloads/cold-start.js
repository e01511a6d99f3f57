import { basename } from 'node:path';
import { median, ms, printTable, ratio, run, timeEach } from '../support/measure.js';
import { corpus, needProgram, output, project } from '../support/places.js';

const MODELS = ['gltf/DamagedHelmet.glb', 'gltf/Duck.glb', 'ply/dragon.ply', 'stl/featuretype.STL'];
const ROUNDS = 7;
const PRINT_PEAK = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

export default async function coldStart({ peers }) {
  const rows = [];
  let product = 1;
  for (const model of MODELS) {
    const name = basename(model);
    const time = async (program, args) => median(await timeEach(ROUNDS, () => run(program, args)));
    const command = [project('dist/cli.js'), 'render', corpus(model), '-o', output('cold-start', `${name}-ninua.png`)];
    const ours = await time(process.execPath, command);
    const peaks = Array.from({ length: ROUNDS }, () => run(process.execPath, ['--import', PRINT_PEAK, ...command])).map(
      (printed) => Math.round((printed.trim().split('\n').at(-1) * 1024) / 1e6),
    );
    rows.push({ Model: name, ninua: ms(ours), 'Peak memory (highest)': `${median(peaks)} MB (${Math.max(...peaks)})` });
    if (!peers) continue;
    const f3d = [
      needProgram('f3d'),
      corpus(model),
      '--output',
      output('cold-start', `${name}-f3d.png`),
      '--resolution',
      '1024,1024',
      '-t',
      '-a',
    ];
    const theirs = await time(needProgram('xvfb-run'), ['-a', ...f3d]);
    Object.assign(rows.at(-1), { f3d: ms(theirs), Lead: ratio(theirs, ours) });
    product *= theirs / ours;
  }
  printTable('Cold start, from file to a 1024x1024 PNG (pictures in out/cold-start)', rows);
  if (peers) console.log(`\nGeometric mean of the leads: ${ratio(product ** (1 / MODELS.length), 1)}`);
}
