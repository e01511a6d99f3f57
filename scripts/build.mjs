// Bundles src/ into dist/. A few large files start much faster than two hundred small ones, in every thread.

import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import peggy from 'peggy';
import { buildForBrowsers } from './browser-build.mjs';
import { embeddedFont, FONT_PACKAGE } from './embedded-font.mjs';
import { noticesFor } from './notices.mjs';
import { checkPatchesApplied, patching } from './patches.mjs';
import { prebuild } from './prebuild.mjs';
import { buildThree } from './three-build.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const basis = join(root, 'node_modules/three/examples/jsm/libs/basis/basis_transcoder');
// Binomial's transcoder is a classic script. As a module it has no `require`, which only its branch for Node calls.
const basisAsModule = patching(/basis_transcoder\.js$/, [
  [/ENVIRONMENT_IS_NODE=[^;]+/, 'ENVIRONMENT_IS_NODE=false'],
  [/if \(typeof exports === 'object'[^}]*$/, 'export default BASIS;'],
]);

const ownWasm = {
  './basis_transcoder.wasm': `${basis}.wasm`,
  './avif_dec.wasm': join(root, 'node_modules/@jsquash/avif/codec/dec/avif_dec.wasm'),
};

// These libraries print to standard output, where a picture may be going.
const printing = [/\bconsole\.\w+(?=\()/g, 'void (() => {})'];
const gifMended = patching(/omggif\.js$/, [printing]);
const exrMended = patching(/parse-exr.index\.js$/, [
  printing,
  // It would look for the end of a name for ever in a file that is cut short.
  ['endOffset] != 0', 'endOffset] > 0'],
  // Lossy files must decode alike in every engine.
  [/Math\.pow\((?!2,)/g, 'pow('],
  [/Math\.cos\((.*)\);/g, 'sinCos(degreesOf($1))[1];'],
  [/^/, `import { degreesOf, pow, sinCos } from ${JSON.stringify(join(root, 'src/math/elementary.ts'))};`],
]);

const grammarAsParser = {
  name: 'grammar',
  setup({ onLoad }) {
    const options = { output: 'source', format: 'es', allowedStartRules: ['Shader', 'Condition'] };
    onLoad({ filter: /\.peggy$/ }, ({ path }) => ({ contents: peggy.generate(readFileSync(path, 'utf8'), options) }));
  },
};

// jSquash's glue reads and writes the global object. Each instance gets one of its own, as its `globals` setting.
const squooshApart = patching(/@jsquash.*codec.*\.js$/, [
  ['var readyPromiseResolve', 'var globalThis=Module.globals;$&'],
  // It is handed its compiled module, but a user's bundler would look for this file.
  [/new URL\("\w+\.wasm",import\.meta\.url\)\.href/, '""'],
]);
const squooshBundled = {
  name: 'squoosh',
  setup({ onResolve }) {
    onResolve({ filter: /^@jsquash\/.*\.js$/ }, ({ path }) => ({ path: fileURLToPath(import.meta.resolve(path)) }));
  },
};

// gl-matrix's index exports whole namespaces, from which esbuild cannot drop the functions that are unused.
const byModule = (_, names) => names.replace(/(\w+),? ?/g, "import * as $1 from 'gl-matrix/$1';");
const matricesByModule = patching(/src.math.(?:affine|matrix|rotation|vector)\.ts$/, [
  [/^import \{ (.*) \} from 'gl-matrix';/m, byModule],
]);

// Only colord's parser is used, but no bundler can drop a class's other methods.
const colordTrimmed = patching(/colord.index\.mjs$/, [
  [/,\w+\.prototype\.(?!isValid=|toRgb=)\w+=function\(.*?\}(?=,\w+\.prototype\.|,\w+\}\(\))/g, ''],
]);
const colorNamesTrimmed = patching(/colord.plugins.names\.mjs$/, [[/,\w+=\{\};for\(.*\}\}(?=;\w+\.string\.push)/, '']]);

// esbuild makes a file for each set of importers, and Node takes half a millisecond to load each. When every part that is
// imported on demand imports all that a job needs, that stays in one file.
const engineInOneFile = {
  name: 'engine',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) =>
      kind === 'dynamic-import' ? { path: relative(root, join(resolveDir, path)), namespace: 'on-demand' } : undefined,
    );
    // A wrapper does it, because the part may itself be in the engine, where a cycle would change the order of evaluation.
    onLoad({ filter: /./, namespace: 'on-demand' }, ({ path }) => ({
      contents: `import './src/jobs/perform-job.js'; export * from ${JSON.stringify(`./${path}`)};`,
      resolveDir: root,
    }));
  },
};

// The transcoder's script comes from three.js's package, which is otherwise an optional peer and left out.
const basisBundled = {
  name: 'basis',
  setup({ onResolve }) {
    onResolve({ filter: /basis_transcoder\.js$/ }, () => ({ path: `${basis}.js` }));
  },
};

const plugins = [
  basisBundled,
  embeddedFont(root),
  matricesByModule,
  colordTrimmed,
  colorNamesTrimmed,
  grammarAsParser,
  basisAsModule,
  squooshBundled,
  squooshApart,
  gifMended,
  exrMended,
];
const forNode = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  // Node parses all of a file before it runs any. Names are kept, and lines short, so that a stack trace still reads.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 160,
  mainFields: ['module', 'main'],
  // The small libraries among the development dependencies are bundled, for the same reason.
  external: Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies }),
  metafile: true,
  write: false,
};
const { metafile, outputFiles } = await build({
  ...forNode,
  plugins: [...plugins, engineInOneFile],
  logOverride: { 'ignored-bare-import': 'silent' },
  entryPoints: ['src/index.ts', 'src/batch.ts', 'src/cli.ts', 'src/job-worker.ts'],
});
// A worker shares no module with the thread that starts it, so it gets only the code that it runs.
const worker = await build({ ...forNode, plugins, entryPoints: ['src/worker.ts'] });
outputFiles.push(...worker.outputFiles, ...(await buildThree(forNode)));

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (name.endsWith('.js')) rmSync(join(dist, name));
for (const { path, contents } of outputFiles) writeFileSync(path, contents);
chmodSync(join(dist, 'cli.js'), 0o755);
for (const [name, path] of Object.entries(ownWasm)) copyFileSync(path, join(dist, name));
await prebuild({ ...forNode, plugins });

const browser = await buildForBrowsers(root, plugins, ownWasm);
rmSync(join(dist, 'browser'), { recursive: true, force: true });
mkdirSync(join(dist, 'browser'));
for (const { path, contents } of browser.files) writeFileSync(path, contents);

checkPatchesApplied();

const inputs = [FONT_PACKAGE, ...Object.keys({ ...metafile.inputs, ...browser.inputs })];
writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.md'), noticesFor(root, inputs));
