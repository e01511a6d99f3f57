// Takes the outlines of Inter at build time, so that drawing text needs no font parser.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

export const FONT_PACKAGE = 'node_modules/@fontsource/inter';
const SUBSETS = ['latin', 'latin-ext', 'vietnamese', 'greek', 'cyrillic'];
/** Signs that these subsets lack, and the letters that look like them. */
const STAND_INS = { '⌀': 'Ø', '∅': 'Ø', '∆': 'Δ' };

async function fontModule(root) {
  const entryPoints = [join(root, 'src/image/text/read-font.ts')];
  const reader = await build({ entryPoints, bundle: true, format: 'esm', mainFields: ['module'], write: false });
  const { readFont } = await import(
    `data:text/javascript;base64,${Buffer.from(reader.outputFiles[0].contents).toString('base64')}`
  );
  const fonts = SUBSETS.map((name) =>
    readFont(readFileSync(join(root, FONT_PACKAGE, `files/inter-${name}-400-normal.woff`))),
  );
  const jsonOf = (font, character) =>
    JSON.stringify(font.glyph(character), (_, value) => (typeof value === 'number' ? Math.round(value) : value));
  const glyphs = { '': jsonOf(fonts[0], '\u{10fffd}') };
  for (const font of fonts) for (const character of font.characters) glyphs[character] ??= jsonOf(font, character);
  for (const [sign, letter] of Object.entries(STAND_INS)) glyphs[sign] ??= glyphs[letter];
  const { unitsPerEm, ascent, descent, capHeight } = fonts[0];
  return `export const metrics = ${JSON.stringify({ unitsPerEm, ascent, descent, capHeight })};
    export const glyphs = ${JSON.stringify(glyphs)};`;
}

/** Makes the module that src/image/text/libraries.d.ts describes. */
export function embeddedFont(root) {
  const contents = fontModule(root);
  return {
    name: 'font',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^embedded-font$/ }, ({ path }) => ({ path, namespace: 'font' }));
      onLoad({ filter: /./, namespace: 'font' }, async () => ({ contents: await contents }));
    },
  };
}
