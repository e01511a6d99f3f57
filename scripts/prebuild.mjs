// Makes the file that src/runtime/prebuilt.ts reads: draws a few tiny pictures, and keeps the kernels and tables they needed.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const keeping = {
  name: 'keeping',
  setup({ onLoad }) {
    const contents = `export const kept = new Map();
      export const prebuiltKernels = () => [];
      export const prebuilt = () => undefined;
      export const keepForBuild = (key, bytes) => (kept.set(key, bytes.slice()), bytes);`;
    onLoad({ filter: /runtime.prebuilt\.ts$/ }, () => ({ contents }));
  },
};

const aligned = (length) => Math.ceil(length / 8) * 8;

/** `options` are esbuild's, for Node. */
export async function prebuild(options) {
  const { outputFiles } = await build({
    ...options,
    plugins: [keeping, ...options.plugins],
    entryPoints: ['scripts/usual-jobs.mjs'],
    splitting: false,
  });
  // It lies in dist/ while it runs, to find the packages that it imports.
  const [{ path, contents }] = outputFiles;
  writeFileSync(path, contents);
  const { kept, kernels } = await import(pathToFileURL(path)).finally(() => rmSync(path));

  let end = 0;
  const entries = {};
  for (const [key, { length }] of kept) {
    entries[key] = [end, end + length];
    end += aligned(length);
  }
  // Copies into shared memory are quick only from an aligned place.
  const json = JSON.stringify({ kernels, entries });
  const index = Buffer.alloc(aligned(4 + Buffer.byteLength(json)) - 4, ' ').fill(json, 0, Buffer.byteLength(json));
  const parts = [...kept.values()].map((bytes) => Buffer.concat([bytes], aligned(bytes.length)));
  const length = Buffer.alloc(4);
  length.writeUInt32LE(index.length);
  writeFileSync(join(options.outdir, 'prebuilt.bin'), Buffer.concat([length, index, ...parts]));
}
