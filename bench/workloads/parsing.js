import { existsSync, renameSync, statSync } from 'node:fs';
import { median, ms, printTable, ratio, run } from '../support/measure.js';
import { ridgedTorus, WRITERS, writePieces } from '../support/mesh-files.js';
import { output, project } from '../support/places.js';

const TRIANGLES = 2_000_000;
/** Runs that take longer than this in all are not repeated further. */
const [MOST_ROUNDS, ENOUGH_MILLISECONDS] = [5, 3000];

/** The files of one size, by kind. They are kept in out/parsing, as writing them takes longer than the benchmark. */
export function filesOf(triangles) {
  let mesh;
  return Object.keys(WRITERS).map((kind) => {
    const path = output('parsing', `${triangles}-${kind}`);
    if (existsSync(path)) return path;
    mesh ??= ridgedTorus(triangles);
    writePieces(`${path}.part`, WRITERS[kind](mesh));
    renameSync(`${path}.part`, path);
    return path;
  });
}

function measure(reader, path) {
  const runs = [];
  while (runs.length < MOST_ROUNDS && runs.length * (runs[0]?.milliseconds ?? 0) < ENOUGH_MILLISECONDS)
    runs.push(
      JSON.parse(
        run(process.execPath, ['--max-old-space-size=8192', project('bench/support/parse-once.js'), reader, path]),
      ),
    );
  const middle = (key) => median(runs.map((each) => each[key]));
  return {
    time: middle('milliseconds'),
    withNormals: middle('withNormals'),
    memory: `${Math.round(middle('megabytes'))} MB`,
    triangles: runs[0].triangles,
  };
}

export default function parsing({ peers }) {
  const [large, small] = [filesOf(TRIANGLES), filesOf(TRIANGLES / 10)];
  const rows = Object.keys(WRITERS).map((kind, index) => {
    const [ours, tenth] = [measure('ninua', large[index]), measure('ninua', small[index])];
    const row = {
      File: kind,
      Size: `${Math.round(statSync(large[index]).size / 2 ** 20)} MB`,
      ninua: ms(ours.time),
      Memory: ours.memory,
      'A tenth': ms(tenth.time),
      Growth: ratio(ours.time, tenth.time),
    };
    if (!peers) return row;
    const theirs = measure('three', large[index]);
    if (theirs.triangles !== ours.triangles) throw new Error(`the readers disagree on the triangles of ${kind}`);
    return {
      ...row,
      'three.js': ms(theirs.time),
      'Its memory': theirs.memory,
      Lead: ratio(theirs.time, ours.time),
      'Lead if it adds missing normals': ratio(theirs.withNormals, ours.time),
    };
  });
  printTable(
    "Parsing 2 million triangles in a new process, with its peak memory. ninua's times include any normals that it generates",
    rows,
  );
}
