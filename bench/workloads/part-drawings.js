import { renderModel } from 'ninua';
import { median, ms, printTable, ratio } from '../support/measure.js';
import { ridgedTorus, WRITERS } from '../support/mesh-files.js';
import { corpus } from '../support/places.js';

const SHEET = { sheet: true, ortho: true };

async function compare(Job, source, plain, added, rounds) {
  const times = [[], []];
  for (let round = 0; round <= rounds; round++) {
    for (const [index, options] of [plain, { ...plain, ...added }].entries()) {
      const start = performance.now();
      await renderModel(source, options);
      if (round > 0) times[index].push(performance.now() - start);
    }
  }
  const [shaded, drawn] = times.map(median);
  return { Job, Shaded: ms(shaded), Drawing: ms(drawn), Ratio: ratio(drawn, shaded) };
}

export default async function partDrawings() {
  const [part, annotate] = [corpus('stl/featuretype.STL'), ['labels', 'axes', 'dimensions']];
  const million = Buffer.concat([...WRITERS['binary.stl'](ridgedTorus(1e6))].map((piece) => Buffer.from(piece)));
  const rows = [];
  for (const draft of [false, true]) {
    const suffix = draft ? ', draft' : '';
    rows.push(await compare(`Annotated sheet${suffix}`, part, { ...SHEET, draft }, { style: 'drawing', annotate }, 5));
    rows.push(await compare(`A million triangles${suffix}`, million, { draft }, { style: 'drawing' }, 2));
  }
  printTable('renderModel, from an STL file to a PNG of 1024x1024', rows);
}
