/** Serves the viewer, one model, and the files that the model refers to. No path is ever taken from a request. */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { readdir, readFile } from 'node:fs/promises';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { located, messageOf, type NinuaError } from '../errors.js';
import type { SideFiles } from '../formats/files/side-files.js';
import { fileNameOf, readSource, sideFilesOf } from '../formats/files/source.js';
import { readModel } from '../formats/load-model.js';
import type { ModelOptions } from '../formats/model-options.js';
import { occtFile } from '../formats/step/occt-library.js';
import { limits } from '../limits.js';
import { extname } from '../runtime/file-system.js';
import { Scene } from '../scene/nodes/scene.js';
import type { Session, SideFile } from '../view/viewer/session.js';

const LOOPBACK = '127.0.0.1';
const PAGE_FOLDER = new URL('./browser/', import.meta.url);
const TYPES: Record<string, string> = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' };
const HEADERS = {
  // The first two give the page threads.
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'require-corp',
  'cross-origin-resource-policy': 'same-origin',
  // The KTX2 transcoder makes its bindings with `new Function`.
  'content-security-policy':
    "default-src 'self'; script-src 'self' blob: 'unsafe-eval'; img-src data:; frame-ancestors 'none'",
  'referrer-policy': 'no-referrer',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
};

type Route = () => Promise<Uint8Array | string>;

function readGiven(path: string): Promise<Uint8Array> {
  return readSource(path, { filesRead: new Set() }).catch((error) => Promise.reject(located(error, path)));
}

/** Loads the model once, to see what it asks for. */
async function sideFilesUsed(path: string, options: ModelOptions, files: SideFiles): Promise<SideFile[]> {
  const used = new Map<string | undefined, SideFile>();
  const read: SideFiles['read'] = (reference) => {
    used.set(reference, { reference });
    return files.read(reference).catch((error: NinuaError) => {
      used.set(reference, { reference, problem: { code: error.code, message: error.message } });
      throw error;
    });
  };
  const scene = new Scene();
  await readModel(scene, path, { ...options, sideFiles: { read } }, new Set()).catch((error: NinuaError) =>
    used.set(undefined, { problem: { code: error.code, message: error.message } }),
  );
  scene.destroy();
  return [...used.values()];
}

async function routesFor(model: string, env: string | undefined, options: ModelOptions): Promise<Map<string, Route>> {
  const sideFiles = (): Promise<SideFiles> => sideFilesOf(model, { root: options.root, filesRead: new Set() });
  await Promise.all([readGiven(model), env === undefined || readGiven(env), sideFiles()]);
  const session: Session = {
    model: { path: model, name: fileNameOf(model) },
    environment: env === undefined ? undefined : { path: env, name: fileNameOf(env) },
    options,
    limits,
    shell: process.platform === 'win32' ? 'powershell' : 'posix',
  };
  const routes = new Map<string, Route>();
  for (const name of await readdir(PAGE_FOLDER)) routes.set(`/${name}`, () => readFile(new URL(name, PAGE_FOLDER)));
  for (const name of ['js', 'wasm'].map((kind) => `occt-import-js.${kind}`))
    routes.set(`/node_modules/occt-import-js/dist/${name}`, () => occtFile(name));
  routes.set('/session', async () => JSON.stringify(session));
  routes.set('/model', () => readGiven(model));
  if (env !== undefined) routes.set('/environment', () => readGiven(env));
  routes.set('/side-files', async () => {
    const files = await sideFiles();
    const used = await sideFilesUsed(model, options, files);
    for (const route of routes.keys()) if (route.startsWith('/side-files/')) routes.delete(route);
    for (const [index, { reference, problem }] of used.entries())
      if (reference !== undefined && !problem) routes.set(`/side-files/${index}`, () => files.read(reference));
    return JSON.stringify(used);
  });
  return routes;
}

async function answer(
  { headers, method, url = '' }: IncomingMessage,
  routes: Map<string, Route>,
  prefix: Buffer,
): Promise<[status: number, body: Uint8Array | string, type?: string]> {
  // Any other name is a site that has pointed its own at this machine. Any port will do, for the sake of tunnels.
  if (!/^(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?$/i.test(headers.host ?? '')) return [403, 'unknown host'];
  if (method !== 'GET' && method !== 'HEAD') return [405, 'only GET is allowed'];
  // Every user of the machine can reach the port, but only this one has been told the token.
  const start = Buffer.from(url).subarray(0, prefix.length);
  if (start.length < prefix.length || !timingSafeEqual(start, prefix))
    return [403, 'open the whole address that ninua view printed'];
  const path = url
    .slice(prefix.length - 1)
    .split('?')[0]
    .replace(/^\/$/, '/viewer.html');
  const route = routes.get(path);
  if (!route) return [404, 'not found'];
  try {
    return [200, await route(), TYPES[extname(path)] ?? 'application/octet-stream'];
  } catch (error) {
    return [500, messageOf(error)];
  }
}

/** Returns the viewer's address. Files are read for each request, so reloading the page shows an edited model. */
export async function serveViewer(
  model: string,
  env: string | undefined,
  options: ModelOptions,
  port: number,
): Promise<string> {
  const routes = await routesFor(model, env, options);
  const prefix = `/${randomBytes(16).toString('hex')}/`;
  const server = createServer(async (request, response) => {
    const [status, body, type = 'text/plain'] = await answer(request, routes, Buffer.from(prefix));
    response
      .writeHead(status, { ...HEADERS, 'content-type': type, 'content-length': Buffer.byteLength(body) })
      .end(body);
  });
  await once(server.listen(port, LOOPBACK), 'listening').catch((cause: NodeJS.ErrnoException) => {
    const reason = cause.code === 'EADDRINUSE' ? 'it is in use' : cause.message;
    throw new Error(`cannot listen on port ${port}: ${reason}; without --port, a free one is chosen`, { cause });
  });
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}${prefix}`;
}
