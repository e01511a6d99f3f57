/** The view's own tests run in Firefox too. */
import { expect, it, onTestFinished } from 'vitest';
import { ISOLATING, servePages } from '../../bench/support/browser.js';
import { project } from '../../bench/support/places.js';
import { startViewer } from '../../bench/support/viewer.js';
import committed from '../determinism/hashes.json';
import { folderWith } from '../support/command.js';
import { useFirefox } from '../support/firefox.js';
import { corpus, describeWithProgram } from '../support/needs.js';
import { countDifferences, pixelsOfCommand, pixelsOfPage } from '../support/viewer-pictures.js';

describeWithProgram('firefox-esr')('in Firefox', () => {
  const open = useFirefox();

  it.each([
    [1, {}],
    [2, ISOLATING],
  ])('the pinned hashes are the same on %i threads', async (threads, headers) => {
    const server = await servePages({ headers, more: { pinned: project('test/determinism') } });
    onTestFinished(() => server.close());
    const page = await open(server.address);
    const hashes = await page.evaluate(
      `import('/pinned/hash-scenes.js').then(({ hashScenes }) => hashScenes(${threads}))`,
    );
    expect(hashes).toEqual(committed);
  });

  it('the viewer shows what its command draws, and selects what is clicked', async () => {
    const { address, close } = await startViewer([corpus('gltf/Duck-Draco/Duck.gltf')]);
    onTestFinished(close);
    const page = await open(address, { viewport: { width: 400, height: 500 } });
    await page.waitForSelector('#save:enabled');
    await page.keyboard.press('ArrowLeft');
    await page.evaluate('navigator.clipboard.writeText = async (text) => { window.command = text; }');
    await page.click('#copy');
    const command = await page.evaluate('command');
    expect(command).toContain('--orbit 41,63,');
    const rendered = await pixelsOfCommand(command, folderWith({}));
    await expect
      .poll(async () => countDifferences(await pixelsOfPage(page), rendered), { interval: 500 })
      .toBeLessThan(100);
    await page.mouse.click(200, 220);
    expect(await page.$eval('#details', ({ textContent }) => textContent)).toContain('Triangles4,212');
  });
});
