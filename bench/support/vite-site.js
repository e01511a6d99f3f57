import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { build, createServer, preview } from 'vite';
import { run } from './measure.js';
import { project } from './places.js';

export const CUBE_PAGE = `<!doctype html><link rel="icon" href="data:,"><canvas></canvas><script type="module">
  import { Camera, createBox, DirectionalLight, Material, Scene, View } from 'ninua';
  const scene = new Scene();
  const cube = createBox(scene);
  cube.material = new Material(cube, { baseColor: 'tomato' });
  new DirectionalLight(scene, { position: [1, 2, 1] }).lookAt([0, 0, 0]);
  const camera = new Camera(scene, { position: [1.5, 1, 2] }).lookAt([0, 0, 0]);
  window.view = new View(document.querySelector('canvas'), scene, camera);
</script>`;

/** A project with no configuration that has the package as `npm pack` makes it, and `files`. */
export function createSite(files) {
  const root = mkdtempSync(join(tmpdir(), 'ninua-site-'));
  const [source, installed] = [join(root, 'node_modules/.source'), join(root, 'node_modules/ninua')];
  // Packing the checkout itself would build it again, under whatever else is running.
  const { scripts: _, ...manifest } = JSON.parse(readFileSync(project('package.json'), 'utf8'));
  cpSync(project('dist'), join(source, 'dist'), { recursive: true });
  writeFileSync(join(source, 'package.json'), JSON.stringify(manifest));
  const archive = run('npm', ['pack', '--silent'], { cwd: source }).trim();
  mkdirSync(installed);
  run('tar', ['-xzf', join(source, archive), '-C', installed, '--strip-components=1']);
  for (const [name, contents] of Object.entries({ 'package.json': '{}', ...files }))
    writeFileSync(join(root, name), contents);
  return { root, remove: () => rmSync(root, { recursive: true, force: true }) };
}

/** Serves one page of a site, in `'development'` or from a `'production'` build. `warnings` are Vite's. */
export async function serveSite(root, page, mode, headers) {
  const warnings = [];
  const note = (message) => warnings.push(message);
  const customLogger = { info() {}, warn: note, warnOnce: note, error: note, clearScreen() {}, hasErrorLogged() {} };
  const listening = { host: '127.0.0.1', port: 0, headers };
  const config = {
    root,
    customLogger,
    logLevel: 'warn',
    server: listening,
    preview: listening,
    // A build that is slow, as on a busy machine, would be a warning.
    build: { rollupOptions: { input: join(root, page), checks: { bundlerTimings: false } } },
  };
  if (mode === 'production') await build(config);
  const server = mode === 'production' ? await preview(config) : await (await createServer(config)).listen();
  return { address: server.resolvedUrls.local[0] + page, warnings, close: () => server.close() };
}

/** All that a page and its workers fetch until its view has settled, each file gzipped. */
export async function gzippedBytesOf(page, address) {
  const bodies = [];
  page.context().on('response', (response) => response.url().startsWith('http') && bodies.push(response.body()));
  await page.goto(address);
  await page.evaluate(() => window.view.settled());
  return (await Promise.all(bodies)).reduce((sum, body) => sum + gzipSync(body).length, 0);
}
