/** Finds the files that ninua loads as it runs: its threads' entry files, and WebAssembly. A bundler leaves them behind. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { NinuaError } from '../errors.js';

/** A part of ninua itself cannot be loaded, so no model or texture is to blame. */
function missingPart(what: string, cause?: unknown): NinuaError {
  return new NinuaError(
    'BROKEN_INSTALLATION',
    `ninua cannot load ${what}. If the program is bundled, mark ninua external (esbuild: --external:ninua; webpack: ` +
      'externals) and ship node_modules/ninua and its dependencies with it; otherwise install ninua again',
    { cause },
  );
}

let found: { readonly folder: string; readonly version: string } | undefined;

/** The folder of this code. Files beside a bundle are the program's own, whatever their names, and must not be run. */
export function installation(): NonNullable<typeof found> {
  try {
    if (found) return found;
    const folder = dirname(fileURLToPath(import.meta.url));
    const { name, version } = JSON.parse(readFileSync(join(folder, '../package.json'), 'utf8'));
    if (name !== 'ninua') throw new Error(`${folder} is not in ninua's package`);
    found = { folder, version };
    return found;
  } catch (cause) {
    throw missingPart('its own files', cause);
  }
}

/** A file of ours, or of one of our dependencies. */
export function packagedFile(specifier: string): Uint8Array<ArrayBuffer> {
  try {
    return readFileSync(createRequire(import.meta.url).resolve(specifier));
  } catch (cause) {
    throw missingPart(specifier, cause);
  }
}
