import { expect, it, onTestFinished } from 'vitest';
import { sharpPicture, startViewer, whenLoaded } from '../../bench/support/viewer.js';
import { HOLLOW_BOX, trianglesOf } from '../parts/solids.js';
import { folderWith } from '../support/command.js';
import { binaryStlOf } from '../support/models.js';
import { describeWithProgram } from '../support/needs.js';
import { useChromium } from '../support/pages.js';

describeWithProgram('chromium')('the viewer', () => {
  const open = useChromium();

  it("draws, cuts and measures a part in its file's axes", async () => {
    const { address, close } = await startViewer(
      ['box.stl'],
      folderWith({ 'box.stl': binaryStlOf(trianglesOf(...HOLLOW_BOX)) }),
    );
    onTestFinished(close);
    const page = await open(address, {
      viewport: { width: 900, height: 640 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await whenLoaded(page);
    const pictures = [await sharpPicture(page)];
    for (const change of [
      () => page.locator('[name=style][value=drawing]').check(),
      () => page.locator('[name=section]').selectOption('z'),
      () => page.locator('[name=cut]').fill('0.75'),
    ]) {
      await change();
      await expect.poll(async () => pictures.includes(await sharpPicture(page))).toBe(false);
      pictures.push(await sharpPicture(page));
    }
    await page.getByRole('button', { name: 'Copy command' }).click();
    await expect
      .poll(() => page.evaluate(() => navigator.clipboard.readText()))
      .toMatch(/--style drawing .*--section z=4\.5/);
    await page.locator('#tree .node').first().click();
    expect(await page.textContent('#details')).toContain('Size10 × 8 × 6UpZ');

    await page
      .locator('#files')
      .setInputFiles({ name: 'b.obj', mimeType: '', buffer: Buffer.from('v 0 0 0\nv 1 0 0\nv 0 1 2\nf 1 2 3\n') });
    await expect.poll(() => page.textContent('#cut-at')).toBe('1.5');
    expect(await page.isHidden('#error')).toBe(true);
  });
});
