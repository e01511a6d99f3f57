import { spawnSync } from 'node:child_process';
import { project } from './places.js';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Milliseconds that each of `count` calls takes. `work` gets the call's number. */
export async function timeEach(count, work) {
  const times = [];
  for (let round = 0; round < count; round++) {
    const start = performance.now();
    await work(round);
    times.push(performance.now() - start);
  }
  return times;
}

/** Runs a program to its end and returns what it printed. */
export function run(program, args, options) {
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    encoding: 'utf8',
    maxBuffer: 1 << 28,
    ...options,
  });
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} failed: ${error ?? stderr}`);
  return stdout;
}

/** Runs Node from a small shell. A direct child would report this process's peak memory as the least of its own. */
export const runNodeApart = (args, options) =>
  run('sh', ['-c', '"$@"; exit $?', 'sh', process.execPath, ...args], options);

/** `ninua render` in a new process: the median of three runs' milliseconds, and of their peak megabytes. */
export function renderApart(flags) {
  const report = 'data:text/javascript,process.on("exit", () => console.log(process.resourceUsage().maxRSS))';
  const args = ['--import', report, project('dist/cli.js'), 'render', ...flags];
  const rounds = [0, 1, 2].map(() => {
    const start = performance.now();
    const kilobytes = runNodeApart(args, { timeout: 120_000 }).trim().split('\n').at(-1);
    return [performance.now() - start, kilobytes / 1024];
  });
  return [0, 1].map((column) => median(rounds.map((round) => round[column])));
}

export const ms = (value) => `${value < 10 ? value.toFixed(2) : Math.round(value)} ms`;
export const ratio = (peer, ours) => `${(peer / ours).toFixed(2)}x`;

/** Prints rows of objects as a Markdown table. */
export function printTable(title, rows) {
  const lines = [Object.keys(rows[0]), Object.keys(rows[0]).map(() => '---'), ...rows.map(Object.values)];
  console.log(`\n${title}\n\n${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}`);
}
