import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join, normalize } from 'node:path';
import { chromium } from 'playwright-core';
import { corpus, needProgram, project } from './places.js';

const QUIET = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export const WEBGL_FLAGS = {
  SwiftShader: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'],
  llvmpipe: ['--use-angle=gl-egl', '--ignore-gpu-blocklist', '--enable-gpu'],
};

const NO_WEBGL = ['--disable-3d-apis', '--disable-gpu'];

const TYPES = { '.js': 'text/javascript', '.wasm': 'application/wasm', '.html': 'text/html', '.css': 'text/css' };
const IMPORTS = {
  three: '/three/build/three.module.js',
  'three/addons/': '/three/examples/jsm/',
  '@sparkjsdev/spark': '/spark/spark.module.js',
  ninua: '/dist/browser/index.js',
  'ninua/three': '/dist/browser/three.js',
};
export const ISOLATING = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
};

/** Serves an empty page that can import three.js and ninua, and each of `more` folders under its name. */
export async function servePages({ headers = {}, more = {} } = {}) {
  const folders = {
    three: project('node_modules/three'),
    spark: project('node_modules/@sparkjsdev/spark/dist'),
    corpus: corpus(),
    pages: project('bench/pages'),
    dist: project('dist'),
    ...more,
  };
  const server = createServer(async (request, response) => {
    const [, folder, ...rest] = normalize(decodeURIComponent(request.url)).split('/');
    if (!folder) {
      response.writeHead(200, { ...headers, 'content-type': 'text/html' });
      const importMap = `<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;
      response.end(`<!doctype html><link rel="icon" href="data:,">${importMap}<body style="margin: 0">`);
      return;
    }
    const body = folders[folder] && (await readFile(join(folders[folder], ...rest)).catch(() => undefined));
    const type = TYPES[extname(request.url)] ?? 'application/octet-stream';
    response.writeHead(body ? 200 : 404, { ...headers, 'content-type': type }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { address: `http://127.0.0.1:${server.address().port}/`, close: () => server.close() };
}

/** By default, it has no WebGL. */
export function launchChromium(flags = NO_WEBGL, env = undefined) {
  return chromium.launch({ executablePath: needProgram('chromium'), args: [...QUIET, ...flags], env });
}

/** Mesa needs an X display even without a window. Without `-noreset`, it would start over after each client. */
export async function startDisplay() {
  const flags = ['-displayfd', '1', '-nolisten', 'tcp', '-noreset', '-screen', '0', '1920x1080x24'];
  const server = spawn(needProgram('Xvfb'), flags, { stdio: ['ignore', 'pipe', 'ignore'] });
  const [number] = await once(server.stdout, 'data');
  return { server, env: { ...process.env, DISPLAY: `:${String(number).trim()}` } };
}

/**
 * Opens an empty page in Chromium with one of the software WebGL back ends. `work` gets a function that calls
 * an export of a module in bench/pages. The page can import three.js, and fetch the corpus from /corpus.
 */
export async function withWebGl(backEnd, work) {
  const server = await servePages();
  const display = backEnd === 'llvmpipe' ? await startDisplay() : undefined;
  let browser;
  try {
    browser = await launchChromium(WEBGL_FLAGS[backEnd], display?.env);
    const page = await browser.newPage();
    await page.goto(server.address);
    return await work((module, name, input) =>
      page.evaluate(`import('/pages/${module}').then((exports) => exports.${name}(${JSON.stringify(input)}))`),
    );
  } finally {
    await browser?.close();
    display?.server.kill();
    server.close();
  }
}

/** The bytes of a picture that a page returned from `toDataURL`. */
export function fromDataUrl(url) {
  return Buffer.from(url.slice(url.indexOf(',') + 1), 'base64');
}
