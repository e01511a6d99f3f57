// Installs the dependencies if they are missing or out of date, then builds. `npm start` and `npm test` begin with it.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = new URL('..', import.meta.url);
const changedAt = (path) => statSync(new URL(path, root), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) {
  execSync('npm ci --ignore-scripts --include=dev', { cwd: fileURLToPath(root), stdio: 'inherit' });
}
await import('./build.mjs');
