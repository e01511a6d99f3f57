import { expect, it } from 'vitest';
import { runScript } from '../support/command.ts';

it('adds no global to the program, whichever image codecs it uses', () => {
  const { status, stdout, stderr } = runScript(`
    const before = new Set(Reflect.ownKeys(globalThis));
    const { Framebuffer, Scene, loadTexture } = await import('ninua');
    const widths = [];
    for (const format of ['png', 'jpeg', 'webp'])
      widths.push((await loadTexture(new Scene(), await new Framebuffer(9, 5).encode(format))).image.width);
    const added = Object.getOwnPropertyNames(globalThis).filter((name) => !before.has(name));
    console.log(JSON.stringify({ widths, added }));`);
  expect([status, stderr]).toEqual([0, '']);
  expect(JSON.parse(stdout)).toEqual({ widths: [9, 9, 9], added: [] });
});
