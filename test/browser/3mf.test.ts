import { readdirSync } from 'node:fs';
import { inspectModel } from 'ninua';
import { expect, it, onTestFinished } from 'vitest';
import { servePages } from '../../bench/support/browser.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { useChromium, withNinua } from '../support/pages.js';

/** three.js's loader has no beams, plates or modifiers, is slow on the large ones, and fails on the metallic one. */
const NOT_COMPARED = /beam|kuwait|Modifiers|benchy|metallic/;
const METRES = { 'unit_meters.3mf': 1, 'multiprop-opaque.3mf': 0.01 };

/** Runs in the page. The test runner would rewrite a plain `import()`. */
async function boundsByBoth({ loadModel, Scene }, names) {
  const [{ Box3 }, { ThreeMFLoader }] = await Promise.all([
    new Function("return import('three')")(),
    new Function("return import('three/addons/loaders/3MFLoader.js')")(),
  ]);
  const results = [];
  for (const name of names) {
    const bytes = await (await fetch(`corpus/3mf/${name}`)).arrayBuffer();
    const { min, max } = new Box3().setFromObject(new ThreeMFLoader().parse(bytes), true);
    results.push({
      ours: (await loadModel(new Scene(), bytes, { up: 'y' })).bounds,
      theirs: { min: min.toArray(), max: max.toArray() },
    });
  }
  return results;
}

describeWithProgram('chromium')('3MF in the corpus', () => {
  const open = useChromium();

  it("has in a page the bounds that three.js's loader finds", async () => {
    const server = await servePages();
    onTestFinished(() => server.close());
    const names = readdirSync(corpus('3mf')).filter((name) => !NOT_COMPARED.test(name));
    const page = await open(server.address);
    const results = await withNinua(page, boundsByBoth, names);
    // Its loader remarks on the extensions that it lacks.
    page.problems.length = 0;
    for (const [index, { ours, theirs }] of results.entries()) {
      const size = Math.max(...theirs.max.map((high, axis) => high - theirs.min[axis]));
      const gaps = ['min', 'max'].flatMap((end) =>
        ours[end].map((value, axis) => Math.abs(value / (METRES[names[index]] ?? 0.001) - theirs[end][axis])),
      );
      expect(Math.max(...gaps) / size, names[index]).toBeLessThan(1e-5);
    }
  });

  it('loads the others too', async () => {
    for (const name of readdirSync(corpus('3mf')).filter((each) => NOT_COMPARED.test(each))) {
      const { triangles, warnings } = await inspectModel(corpus('3mf', name));
      expect([triangles > 0, warnings.length], name).toEqual([true, Number(name.includes('Modifiers'))]);
    }
  });
});
