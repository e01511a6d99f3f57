// npm run fidelity -- [SCENARIO...] [--trace [--samples N]]

import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { CYCLES, judge, judgeTraced, scenarios, usableGoldens } from './support/fidelity.js';
import { median, printTable } from './support/measure.js';
import { corpus, output } from './support/places.js';

const { values, positionals: wanted } = parseArgs({
  options: { trace: { type: 'boolean' }, samples: { type: 'string', default: '128' } },
  allowPositionals: true,
});
const folder = values.trace ? 'fidelity-traced' : 'fidelity';
const isWanted = (scenario) =>
  (wanted.length === 0 || wanted.includes(scenario.name)) &&
  (!values.trace || usableGoldens(scenario).includes(CYCLES));
const results = [];
const sections = [];
const figure = (source, caption) =>
  `<figure><img loading="lazy" src="${source}"><figcaption>${caption}</figcaption></figure>`;

for (const scenario of scenarios().filter(isWanted)) {
  const { name, goldens } = scenario;
  const result = await (values.trace ? judgeTraced(scenario, Number(values.samples)) : judge(scenario)).catch(
    (error) => ({
      nearest: error.message,
      score: Infinity,
      limit: 4,
      agrees: false,
    }),
  );
  if (result.bytes) writeFileSync(output(folder, `${name}.png`), result.bytes);
  results.push({ name, ...result });
  const others = usableGoldens(scenario).map((golden) => figure(pathToFileURL(corpus(goldens[golden])), golden));
  sections.push(
    `<h2>${name}: ${result.score.toFixed(1)}${result.agrees ? '' : ', a miss'}</h2><div>${figure(`${name}.png`, 'ninua')}${others.join('')}</div>`,
  );
}

const summary = `${results.filter(({ agrees }) => agrees).length} of ${results.length} agree; the median score is ${median(results.map(({ score }) => score)).toFixed(2)}`;
const style =
  'body{font-family:sans-serif}div{display:grid;grid-template-columns:repeat(6,1fr)}figure{margin:2px}img{width:100%;background:#808080}';
writeFileSync(
  output(folder, 'index.html'),
  `<!doctype html><meta charset="utf-8"><title>Fidelity</title><style>${style}</style><h1>${summary}</h1>${sections.join('\n')}`,
);
printTable(
  `Fidelity (pictures beside the goldens in out/${folder}/index.html)`,
  results.map(({ name, score, limit, nearest, agrees }) => ({
    Scenario: name,
    Score: score.toFixed(1),
    Limit: limit.toFixed(1),
    Nearest: nearest,
    Agrees: agrees ? 'yes' : 'NO',
  })),
);
console.log(`\n${summary}.`);
