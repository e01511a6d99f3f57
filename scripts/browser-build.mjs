// Bundles src/ for browsers. Workers and WebAssembly become plain modules that `import()` loads, because that is the
// one thing that every bundler, development server and CDN handles with no configuration.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, relative, sep } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build } from 'esbuild';
import { buildThree } from './three-build.mjs';

const require = createRequire(import.meta.url);
const matchesIn = (text, pattern) => [...new Set(Array.from(text.matchAll(pattern), (match) => match[1]))];

/** Takes `name.KIND.ts` in place of `name.ts`, for the first of `kinds` that exists. */
const twins = (...kinds) => ({
  name: 'twins',
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const twin = kinds.map((kind) => join(resolveDir, path.replace(/js$/, `${kind}.ts`))).find(existsSync);
      return twin && { path: twin };
    });
  },
});

/** Emscripten's output has branches for Node, and for finding its own .wasm file, which are never taken. */
const withoutNode = {
  name: 'without-node',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(?:node:|fs$|path$)/ }, ({ path, importer }) =>
      importer.includes('node_modules') ? { path, namespace: 'empty' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'empty' }, () => ({ contents: '' }));
  },
};

/** The worker's text, and that of each library and decoder that it imports on demand. */
async function buildWorker(common) {
  const librariesApart = {
    name: 'libraries-apart',
    setup({ onResolve }) {
      onResolve({ filter: /./ }, ({ kind, path, importer, resolveDir }) => {
        if (kind !== 'dynamic-import' || importer.includes('node_modules')) return undefined;
        const own = `./${relative(common.absWorkingDir, join(resolveDir, path)).replaceAll(sep, '/')}`;
        return { external: true, path: path.startsWith('.') ? own : path };
      });
    },
  };
  const plugins = [librariesApart, twins('worker', 'browser'), ...common.plugins];
  const texts = new Map([['src/worker.ts', '']]);
  // The loop also comes to the libraries that it adds.
  for (const specifier of texts.keys()) {
    const { outputFiles } = await build({ ...common, plugins, entryPoints: [specifier] });
    const text = outputFiles[0].text.replace(/\bimport\((?=")/g, 'importLibrary(');
    texts.set(specifier, text);
    for (const library of matchesIn(text, /importLibrary\("([^"]+)"\)/g))
      if (!texts.has(library)) texts.set(library, '');
  }
  const [[, source], ...libraries] = texts;
  return { source, libraries: new Map(libraries) };
}

/** Makes the module that src/runtime/embedded.d.ts describes. */
function embedded(worker, wasmPaths) {
  const lazy = (kind, specifiers) =>
    `{${specifiers.map((specifier) => `'${specifier}': () => import('ninua:${kind}/${specifier}')`)}}`;
  const texts = worker.libraries;
  const contents = `export const workerSource = ${JSON.stringify(worker.source)};
    export const librarySources = ${lazy('text', [...texts.keys()])};
    export const wasmFiles = ${lazy('wasm', [...wasmPaths.keys()])};`;
  return {
    name: 'embedded',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^ninua:/ }, ({ path }) => ({ path: path.slice('ninua:'.length), namespace: 'ninua' }));
      onLoad({ filter: /./, namespace: 'ninua' }, ({ path }) => {
        const [, kind, specifier] = /^(\w+)\/?(.*)/.exec(path);
        if (kind === 'wasm') return { contents: gzipSync(readFileSync(wasmPaths.get(specifier))), loader: 'base64' };
        return kind === 'text' ? { contents: texts.get(specifier), loader: 'text' } : { contents };
      });
    },
  };
}

/** Returns the files of dist/browser, and the inputs that went into them. `ownWasm` has the paths of files in dist. */
export async function buildForBrowsers(root, plugins, ownWasm) {
  const common = {
    plugins: [withoutNode, ...plugins],
    absWorkingDir: root,
    bundle: true,
    format: 'esm',
    target: 'es2022',
    mainFields: ['module', 'main'],
    minify: true,
    define: { 'import.meta.url': '"file:///"', process: 'undefined' },
    logOverride: { 'assign-to-define': 'silent' },
    metafile: true,
    write: false,
  };
  const sources = readdirSync(join(root, 'src'), { recursive: true }).filter((name) => name.endsWith('.ts'));
  const allText = sources.map((name) => readFileSync(join(root, 'src', name), 'utf8')).join('');
  const wasmPaths = new Map(
    matchesIn(allText, /'([^'\s]+\.wasm)'/g).map((name) => [name, ownWasm[name] ?? require.resolve(name)]),
  );

  // With each public module as an entry, the chunks fall so that a bundler can leave out whole those that are unused.
  const index = readFileSync(join(root, 'src/index.ts'), 'utf8');
  const parts = matchesIn(index, /^export \{[^}]*\} from '\.\/(.*)\.js'/gm);
  const { outputFiles, metafile } = await build({
    ...common,
    plugins: [embedded(await buildWorker(common), wasmPaths), twins('browser'), ...common.plugins],
    entryPoints: [
      { in: 'src/index.ts', out: 'index' },
      { in: 'src/view/viewer/main.ts', out: 'viewer' },
      { in: 'src/view/viewer/viewer.css', out: 'viewer' },
      { in: 'src/view/viewer/viewer.html', out: 'viewer' },
      ...parts.map((part) => ({ in: `src/${part}.ts`, out: `part-${part.replaceAll('/', '-')}` })),
    ],
    outdir: join(root, 'dist/browser'),
    loader: { '.html': 'copy' },
    splitting: true,
  });
  const imported = Object.values(metafile.outputs).flatMap(({ imports }) => imports.map(({ path }) => basename(path)));
  const isNeeded = (name) => !name.startsWith('part-') || imported.includes(name);
  const three = await buildThree({ ...common, plugins: [twins('browser')], outdir: join(root, 'dist/browser') });
  return { files: [...outputFiles.filter(({ path }) => isNeeded(basename(path))), ...three], inputs: metafile.inputs };
}
