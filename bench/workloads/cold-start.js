import { basename } from 'node:path';
import { median, ms, printTable, ratio, run, runNodeApart, timeEach } from '../support/measure.js';
import { corpus, needProgram, output, project } from '../support/places.js';

const MODELS = ['gltf/DamagedHelmet.glb', 'gltf/Duck.glb', 'ply/dragon.ply', 'stl/featuretype.STL'];
const ROUNDS = 7;
const PRINT_PEAK = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

export default async function coldStart({ peers }) {
  const rows = [];
  let product = 1;
  for (const model of MODELS) {
    const name = basename(model);
    const command = [project('dist/cli.js'), 'render', corpus(model), '-o', output('cold-start', `${name}-ninua.png`)];
    const f3d = ['--output', output('cold-start', `${name}-f3d.png`), '--resolution', '1024,1024', '-t', '-a'];
    const programs = [[process.execPath, command]];
    if (peers) programs.push([needProgram('xvfb-run'), ['-a', needProgram('f3d'), corpus(model), ...f3d]]);
    // They take turns, so that a busy spell of the machine slows both.
    const times = await timeEach(ROUNDS * programs.length, (turn) => run(...programs[turn % programs.length]));
    const [ours, theirs] = programs.map((_, index) =>
      median(times.filter((_, turn) => turn % programs.length === index)),
    );
    const peaks = Array.from({ length: ROUNDS }, () => runNodeApart(['--import', PRINT_PEAK, ...command])).map(
      (printed) => Math.round((printed.trim().split('\n').at(-1) * 1024) / 1e6),
    );
    rows.push({ Model: name, ninua: ms(ours), 'Peak memory (highest)': `${median(peaks)} MB (${Math.max(...peaks)})` });
    if (!peers) continue;
    Object.assign(rows.at(-1), { f3d: ms(theirs), Lead: ratio(theirs, ours) });
    product *= theirs / ours;
  }
  printTable('Cold start, from file to a 1024x1024 PNG (pictures in out/cold-start)', rows);
  if (peers) console.log(`\nGeometric mean of the leads: ${ratio(product ** (1 / MODELS.length), 1)}`);
}
