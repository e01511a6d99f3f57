import { median, ms, printTable, ratio, run } from '../support/measure.js';
import { project } from '../support/places.js';

const COUNT = 100_000;

function measure(engine, count, rounds) {
  const script = project('bench/support/scene-graph-trial.js');
  const trials = Array.from({ length: rounds }, () =>
    JSON.parse(run(process.execPath, ['--expose-gc', script, engine, count])),
  );
  return Object.fromEntries(Object.keys(trials[0]).map((key) => [key, median(trials.map((trial) => trial[key]))]));
}

const row = (Engine, count, { make, bytes, first, unchanged }) => ({
  Engine,
  Instances: count.toLocaleString('en'),
  Make: ms(make),
  'Bytes each': Math.round(bytes),
  Prepare: ms(first),
  'Prepare unchanged': ms(unchanged),
});

export default function sceneGraph({ peers }) {
  const [ours, tenfold] = [measure('ninua', COUNT, 5), measure('ninua', 10 * COUNT, 1)];
  const theirs = peers && measure('three', COUNT, 3);
  printTable('Instances of one mesh, each placed; memory is the JavaScript heap, buffers and prepared tables', [
    row('ninua', COUNT, ours),
    row('ninua', 10 * COUNT, tenfold),
    ...(theirs ? [row('three.js', COUNT, theirs)] : []),
  ]);
  console.log(`\nPreparing unchanged: ${((100 * ours.unchanged) / ours.first).toFixed(3)}% of the first time`);
  console.log(
    `Ten times as many: ${ratio(tenfold.make, ours.make)} to make, ${ratio(tenfold.first, ours.first)} to prepare`,
  );
  if (theirs)
    console.log(
      `Lead over three.js: ${ratio(theirs.make, ours.make)} in time, ${ratio(theirs.bytes, ours.bytes)} in memory`,
    );
}
