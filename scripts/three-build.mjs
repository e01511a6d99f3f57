// Bundles `ninua/three`. It imports the engine from the package's own index, as any other client does.
import { build } from 'esbuild';

const engineApart = {
  name: 'engine-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^(?:\.\.\/)+index\.js$/ }, () => ({ path: './index.js', external: true }));
  },
};

/** Returns the files to write. `options` are esbuild's, for Node or for browsers. */
export async function buildThree({ plugins = [], ...options }) {
  const entryPoints = [{ in: 'src/three/index.ts', out: 'three' }];
  const settings = {
    ...options,
    plugins: [engineApart, ...plugins],
    entryPoints,
    external: ['three'],
    splitting: false,
  };
  return (await build(settings)).outputFiles;
}
