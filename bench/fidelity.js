// npm run fidelity -- [SCENARIO...]
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { judge, scenarios, usableGoldens } from './support/fidelity.js';
import { median, printTable } from './support/measure.js';
import { corpus, output } from './support/places.js';

const wanted = process.argv.slice(2);
const results = [];
const sections = [];
const figure = (source, caption) =>
  `<figure><img loading="lazy" src="${source}"><figcaption>${caption}</figcaption></figure>`;

for (const scenario of scenarios().filter(({ name }) => wanted.length === 0 || wanted.includes(name))) {
  const { name, goldens } = scenario;
  const result = await judge(scenario).catch((error) => ({
    nearest: error.message,
    score: Infinity,
    limit: 4,
    agrees: false,
  }));
  if (result.bytes) writeFileSync(output('fidelity', `${name}.png`), result.bytes);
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
  output('fidelity', 'index.html'),
  `<!doctype html><meta charset="utf-8"><title>Fidelity</title><style>${style}</style><h1>${summary}</h1>${sections.join('\n')}`,
);
printTable(
  'Fidelity (pictures beside the goldens in out/fidelity/index.html)',
  results.map(({ name, score, limit, nearest, agrees }) => ({
    Scenario: name,
    Score: score.toFixed(1),
    Limit: limit.toFixed(1),
    Nearest: nearest,
    Agrees: agrees ? 'yes' : 'NO',
  })),
);
console.log(`\n${summary}.`);
