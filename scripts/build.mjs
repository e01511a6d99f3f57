// Bundles src/ into dist/. A few large files start much faster than two hundred small ones, in every thread.
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

const { metafile, outputFiles } = buildSync({
  absWorkingDir: root,
  entryPoints: ['src/index.ts', 'src/cli.ts', 'src/worker.ts'],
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
});

mkdirSync(dist, { recursive: true });
for (const name of readdirSync(dist)) if (name.endsWith('.js')) rmSync(join(dist, name));
for (const { path, contents } of outputFiles) writeFileSync(path, contents);
chmodSync(join(dist, 'cli.js'), 0o755);

const bundled = new Set(
  Object.keys(metafile.inputs).flatMap((path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []),
);
const notices = [...bundled].sort().map((name) => {
  const folder = join(root, 'node_modules', name);
  const licence = readdirSync(folder).find((file) => /^licen[sc]e/i.test(file));
  return `# ${name}\n\n${readFileSync(join(folder, licence), 'utf8')}`;
});
writeFileSync(join(dist, 'THIRD-PARTY-NOTICES.md'), notices.join('\n'));
