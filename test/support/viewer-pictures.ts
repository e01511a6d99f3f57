/** Compares the viewer's canvas with what its copied command writes. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import sharp from 'sharp';
import { fromDataUrl } from '../../bench/support/browser.js';
import { project } from '../../bench/support/places.js';

export const pixelsOf = (file) => sharp(file).ensureAlpha().raw().toBuffer();

/** Runs it in a shell, with `-o out.png`. */
export function pixelsOfCommand(command, cwd, file = 'out.png') {
  execFileSync(
    'sh',
    ['-c', `ninua() { "${process.execPath}" "${project('dist/cli.js')}" "$@"; }; ${command} -o out.png`],
    { cwd },
  );
  return pixelsOf(join(cwd, file));
}

export async function pixelsOfPage(page) {
  return pixelsOf(fromDataUrl(await page.evaluate(`document.querySelector('canvas').toDataURL()`)));
}

/** The bytes that differ by more than 1. A command's numbers are rounded, which may move an edge past a sample. */
export function countDifferences(ours, theirs) {
  return ours.length === theirs.length
    ? ours.filter((byte, index) => Math.abs(byte - theirs[index]) > 1).length
    : Infinity;
}
