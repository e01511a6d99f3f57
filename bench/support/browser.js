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

const TYPES = { '.js': 'text/javascript', '.wasm': 'application/wasm' };
const IMPORTS = { three: '/three/build/three.module.js', 'three/addons/': '/three/examples/jsm/' };

async function serve() {
  const folders = { three: project('node_modules/three'), corpus: corpus(), pages: project('bench/pages') };
  const server = createServer(async (request, response) => {
    const [, folder, ...rest] = normalize(decodeURIComponent(request.url)).split('/');
    if (!folder) {
      response.setHeader('content-type', 'text/html');
      response.end(`<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`);
      return;
    }
    const body = folders[folder] && (await readFile(join(folders[folder], ...rest)).catch(() => undefined));
    response
      .writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(request.url)] ?? 'application/octet-stream' })
      .end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server;
}

/** Mesa needs an X display even without a window. */
async function startDisplay() {
  const server = spawn(needProgram('Xvfb'), ['-displayfd', '1', '-nolisten', 'tcp'], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [number] = await once(server.stdout, 'data');
  return { server, env: { ...process.env, DISPLAY: `:${String(number).trim()}` } };
}

/**
 * Opens an empty page in Chromium with one of the software WebGL back ends. `work` gets a function that calls
 * an export of a module in bench/pages. The page can import three.js, and fetch the corpus from /corpus.
 */
export async function withWebGl(backEnd, work) {
  const server = await serve();
  const display = backEnd === 'llvmpipe' ? await startDisplay() : undefined;
  let browser;
  try {
    browser = await chromium.launch({
      executablePath: needProgram('chromium'),
      args: [...QUIET, ...WEBGL_FLAGS[backEnd]],
      env: display?.env,
    });
    const page = await browser.newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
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
