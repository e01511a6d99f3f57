import { inspectModel } from 'ninua';
import { expect, it, onTestFinished } from 'vitest';
import { servePages } from '../../bench/support/browser.js';
import { project } from '../../bench/support/places.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { useChromium, withNinua } from '../support/pages.js';

describeWithProgram('chromium')('STEP in a page', () => {
  const open = useChromium();

  it('says what it lacks, and then reads as Node does', async () => {
    const server = await servePages({ more: { occt: project('node_modules/occt-import-js/dist') } });
    onTestFinished(() => server.close());
    const page = await open(server.address);
    const [refusal, info] = await withNinua(page, async ({ inspectModel }) => [
      await inspectModel('corpus/step/screw.step').catch(({ message }) => message),
      await inspectModel('corpus/step/screw.step', { occtUrl: '/occt/' }),
    ]);
    expect(page.problems.splice(0).filter((problem) => !problem.includes('404'))).toEqual([]);
    expect(refusal).toMatch(/npm install occt-import-js/);
    expect(info).toEqual(await inspectModel(corpus('step/screw.step')));
  });
});
