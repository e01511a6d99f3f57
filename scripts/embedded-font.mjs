// Takes the outlines of Inter at build time, so that drawing text needs no font parser.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

export const FONT_PACKAGE = 'node_modules/@fontsource/inter';
const SUBSETS = ['latin', 'latin-ext', 'vietnamese', 'greek', 'cyrillic'];
/** Signs that these subsets lack, and the letters that look like them. */
const STAND_INS = { '⌀': 'Ø', '∅': 'Ø', '∆': 'Δ' };

/** As JSON the outlines are half as large again, and over the size at which Vite warns of a chunk. */
function pack([advance, ...contours]) {
  const digitsOf = (value) => (Math.round(value) + 10_000).toString(36);
  const packed = contours.map((contour) => contour.map((segment) => segment.map(digitsOf).join('')).join(','));
  return [Math.round(advance), ...packed].join(' ');
}

async function fontModule(root) {
  const entryPoints = [join(root, 'src/image/text/read-font.ts')];
  const reader = await build({ entryPoints, bundle: true, format: 'esm', mainFields: ['module'], write: false });
  const { readFont } = await import(
    `data:text/javascript;base64,${Buffer.from(reader.outputFiles[0].contents).toString('base64')}`
  );
  const fonts = SUBSETS.map((name) =>
    readFont(readFileSync(join(root, FONT_PACKAGE, `files/inter-${name}-400-normal.woff`))),
  );
  const glyphs = { '': pack(fonts[0].glyph('\u{10fffd}')) };
  for (const font of fonts) for (const character of font.characters) glyphs[character] ??= pack(font.glyph(character));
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
