import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { project } from './places.js';

/** Starts `ninua view`, and returns the address that it prints. */
export async function startViewer(args, cwd = undefined) {
  const server = spawn(process.execPath, [project('dist/cli.js'), 'view', ...args], {
    cwd,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [printed] = await Promise.race([once(server.stdout, 'data'), once(server, 'exit')]);
  if (!Buffer.isBuffer(printed)) throw new Error(`ninua view ${args.join(' ')} ended with status ${printed}`);
  return { address: String(printed).trim(), close: () => server.kill() };
}

/** The canvas's picture as a data URL, once it has as many pixels as the screen. */
export async function sharpPicture(page) {
  const picture = await page.waitForFunction(() => {
    const canvas = document.querySelector('canvas');
    return canvas.width === canvas.clientWidth * devicePixelRatio && canvas.toDataURL();
  });
  return picture.jsonValue();
}

/** Waits until the viewer has loaded and drawn its model. */
export async function whenLoaded(page) {
  await page.locator('#save:enabled').waitFor();
  await page.locator('#loading').waitFor({ state: 'hidden' });
  await sharpPicture(page);
}
