import { basename } from 'node:path';
import { median, ms, printTable, ratio, run, runNodeApart, timeEach } from '../support/measure.js';
import { withMesa } from '../support/native-peers.js';
import { corpus, needProgram, output, project } from '../support/places.js';

const MODELS = ['gltf/DamagedHelmet.glb', 'gltf/Duck.glb', 'ply/dragon.ply', 'stl/featuretype.STL'];
/** f3d's `-q` adds ambient occlusion. */
const MODES = [
  { name: 'defaults', ours: [], theirs: ['-q'] },
  { name: 'draft', ours: ['--draft'], theirs: [] },
];
const ROUNDS = 7;
const MEMORY_ROUNDS = 3;
const PRINT_PEAK = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';

async function measure(model, mode, env) {
  const picture = (program) => output('cold-start', `${basename(model)}-${mode.name}-${program}.png`);
  const command = [project('dist/cli.js'), 'render', corpus(model), '-o', picture('ninua'), ...mode.ours];
  const f3d = [corpus(model), '--output', picture('f3d'), '--resolution', '1024,1024', '-t', '-a', ...mode.theirs];
  const programs = [[process.execPath, command]];
  if (env) programs.push([needProgram('f3d'), f3d, { env }]);
  // They take turns, so that a busy spell of the machine slows both.
  const times = await timeEach(ROUNDS * programs.length, (turn) => run(...programs[turn % programs.length]));
  const [ours, theirs] = programs.map((_, index) =>
    median(times.filter((_, turn) => turn % programs.length === index)),
  );
  const peaks = Array.from({ length: MEMORY_ROUNDS }, () => runNodeApart(['--import', PRINT_PEAK, ...command])).map(
    (printed) => Math.round((printed.trim().split('\n').at(-1) * 1024) / 1e6),
  );
  return { ours, theirs, memory: `${median(peaks)} MB (${Math.max(...peaks)})` };
}

/** `env` is f3d's. Without it, ninua is timed alone. */
async function compare(modes, env) {
  for (const mode of modes) {
    const rows = [];
    let product = 1;
    for (const model of MODELS) {
      const { ours, theirs, memory } = await measure(model, mode, env);
      rows.push({ Model: basename(model), ninua: ms(ours), 'Peak memory (highest)': memory });
      if (!env) continue;
      Object.assign(rows.at(-1), { f3d: ms(theirs), Lead: ratio(theirs, ours) });
      product *= theirs / ours;
    }
    printTable(`Cold start to a 1024x1024 PNG: ${mode.name} (pictures in out/cold-start)`, rows);
    if (env) console.log(`\nGeometric mean of the leads: ${ratio(product ** (1 / MODELS.length), 1)}`);
  }
}

export default function coldStart({ peers, rows }) {
  const modes = MODES.filter(({ name }) => !rows || rows.includes(name));
  return peers ? withMesa((env) => compare(modes, env)) : compare(modes);
}
