import { existsSync, renameSync, statSync } from 'node:fs';
import { median, ms, printTable, ratio, runNodeApart } from '../support/measure.js';
import { ridgedTorus, WRITERS, writePieces } from '../support/mesh-files.js';
import { output, project } from '../support/places.js';

const TRIANGLES = 2_000_000;
/** Runs that take longer than this in all are not repeated further. */
const [MOST_ROUNDS, ENOUGH_MILLISECONDS] = [5, 3000];

/** The files of one size. They are kept in out/parsing, as writing them takes longer than the benchmark. */
function filesOf(kinds, triangles) {
  let mesh;
  return kinds.map((kind) => {
    const path = output('parsing', `${triangles}-${kind}`);
    if (existsSync(path)) return path;
    mesh ??= ridgedTorus(triangles);
    writePieces(`${path}.part`, WRITERS[kind](mesh));
    renameSync(`${path}.part`, path);
    return path;
  });
}

/** The time and the peak memory from the start until the file is `parsed`, and until it has normals to be `lit` by. */
function measure(reader, path) {
  const program =
    reader === 'three' && path.endsWith('.3mf')
      ? [project('bench/support/parse-in-page.js')]
      : ['--max-old-space-size=8192', project('bench/support/parse-once.js'), reader];
  const runs = [];
  while (runs.length < MOST_ROUNDS && runs.length * (runs[0]?.lit.milliseconds ?? 0) < ENOUGH_MILLISECONDS)
    runs.push(JSON.parse(runNodeApart([...program, path])));
  const [parsed, lit] = ['parsed', 'lit'].map((stage) => ({
    time: median(runs.map((run) => run[stage].milliseconds)),
    memory: `${Math.round(median(runs.map((run) => run[stage].megabytes)))} MB`,
  }));
  return { parsed, lit, triangles: runs[0].triangles };
}

export default function parsing({ peers, rows: kinds = Object.keys(WRITERS) }) {
  const unknown = kinds.find((kind) => !Object.hasOwn(WRITERS, kind));
  if (unknown) throw new Error(`there is no row "${unknown}"; choose from ${Object.keys(WRITERS).join(', ')}`);
  const [large, small] = [filesOf(kinds, TRIANGLES), filesOf(kinds, TRIANGLES / 10)];
  const results = kinds.map((kind, index) => {
    const [ours, tenth] = [measure('ninua', large[index]), measure('ninua', small[index])];
    const theirs = peers && measure('three', large[index]);
    if (theirs && theirs.triangles !== ours.triangles)
      throw new Error(`the readers disagree on the triangles of ${kind}`);
    return { ours, tenth, theirs };
  });
  const rowsOf = (stage) =>
    results.map(({ ours, tenth, theirs }, index) => ({
      File: kinds[index],
      Size: `${Math.round(statSync(large[index]).size / 2 ** 20)} MB`,
      ninua: ms(ours[stage].time),
      Memory: ours[stage].memory,
      'A tenth': ms(tenth[stage].time),
      Growth: ratio(ours[stage].time, tenth[stage].time),
      ...(theirs && {
        'three.js': ms(theirs[stage].time),
        'Its memory': theirs[stage].memory,
        Lead: ratio(theirs[stage].time, ours[stage].time),
      }),
    }));
  printTable('Parsing 2 million triangles in a new process, with its peak memory', rowsOf('parsed'));
  printTable(
    'The same, and then the normals: ninua makes creased ones at the first draw, for any STL too; three.js makes plain ones if the file has none',
    rowsOf('lit'),
  );
}
