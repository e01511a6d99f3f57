// Bundles src/ into dist/. A few large files start much faster than two hundred small ones, in every thread.
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import peggy from 'peggy';
import { buildForBrowsers } from './browser-build.mjs';
import { noticesFor } from './notices.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

// Binomial's transcoder is a classic script. Hiding the names that it probes for makes it a module for any host.
const basis = join(root, 'node_modules/three/examples/jsm/libs/basis/basis_transcoder');
const basisAsModule = {
  name: 'basis',
  setup({ onLoad }) {
    const contents = `var process, module, exports, define, require, __filename;${readFileSync(`${basis}.js`)}export default BASIS;`;
    onLoad({ filter: /basis_transcoder\.js$/ }, () => ({ contents }));
  },
};

const grammarAsParser = {
  name: 'grammar',
  setup({ onLoad }) {
    const options = { output: 'source', format: 'es', allowedStartRules: ['Shader', 'Condition'] };
    onLoad({ filter: /\.peggy$/ }, ({ path }) => ({ contents: peggy.generate(readFileSync(path, 'utf8'), options) }));
  },
};

// jSquash's glue reads and writes the global object. Each instance gets one of its own, as its `globals` setting.
const squooshApart = {
  name: 'squoosh',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^@jsquash\/.*\.js$/ }, ({ path }) => ({ path: fileURLToPath(import.meta.resolve(path)) }));
    onLoad({ filter: /@jsquash.*codec.*\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace('var readyPromiseResolve', 'var globalThis=Module.globals;$&'),
    }));
  },
};

// gl-matrix's index exports whole namespaces, from which esbuild cannot drop the functions that are unused.
const matricesByModule = {
  name: 'matrices',
  setup({ onLoad }) {
    const byModule = (_, names) => names.replace(/(\w+),? ?/g, "import * as $1 from 'gl-matrix/$1';");
    onLoad({ filter: /src.math.[\w-]+\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(/^import \{ (.*) \} from 'gl-matrix';/m, byModule),
      loader: 'ts',
    }));
  },
};

// esbuild makes a file for each set of importers, and Node takes half a millisecond to load each. When every part that is
// imported on demand imports all that a job needs, that stays in one file.
const engineInOneFile = {
  name: 'engine',
  setup({ onResolve, onLoad }) {
    const onDemand = new Set();
    onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind === 'dynamic-import') onDemand.add(join(resolveDir, path.replace(/js$/, 'ts')));
    });
    const importEngine = `import ${JSON.stringify(join(root, 'src/jobs/render-job.ts'))};`;
    onLoad({ filter: /\.ts$/ }, ({ path }) =>
      onDemand.has(path) ? { contents: readFileSync(path, 'utf8') + importEngine, loader: 'ts' } : undefined,
    );
  },
};

const plugins = [matricesByModule, grammarAsParser, basisAsModule, squooshApart];
const forNode = {
  absWorkingDir: root,
  outdir: dist,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  // The small libraries among the development dependencies are bundled, for the same reason.
  external: Object.keys(manifest.dependencies),
  metafile: true,
  write: false,
};
const { metafile, outputFiles } = await build({
  ...forNode,
  plugins: [...plugins, engineInOneFile],
  logOverride: { 'ignored-bare-import': 'silent' },
  entryPoints: ['src/index.ts', 'src/cli.ts', 'src/job-worker.ts'],
});
// A worker shares no module with the thread that starts it, so it gets only the code that it runs.
const worker = await build({ ...forNode, plugins, entryPoints: ['src/worker.ts'] });
outputFiles.push(...worker.outputFiles);

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (name.endsWith('.js')) rmSync(join(dist, name));
for (const { path, contents } of outputFiles) writeFileSync(path, contents);
chmodSync(join(dist, 'cli.js'), 0o755);
copyFileSync(`${basis}.wasm`, join(dist, 'basis_transcoder.wasm'));

const browser = await buildForBrowsers(root, plugins, { './basis_transcoder.wasm': `${basis}.wasm` });
rmSync(join(dist, 'browser'), { recursive: true, force: true });
mkdirSync(join(dist, 'browser'));
for (const { path, contents } of browser.files) writeFileSync(path, contents);

const inputs = Object.keys({ ...metafile.inputs, ...browser.inputs });
writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.md'), noticesFor(root, inputs));
