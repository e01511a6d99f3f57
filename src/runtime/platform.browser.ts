/** `platform.ts` for a page. The browser build takes each `.browser.ts` file in place of its namesake. */
import { librarySources, wasmFiles, workerSource } from 'ninua:embedded';
import type { WorkerHandle } from './platform.js';
import { moduleUrl, type Request } from './worker-requests.js';

const compiled = new Map<string, Promise<WebAssembly.Module>>();
let workerUrl: string | undefined;

/** A worker is started from text, and gets its libraries from here, so no bundler has a file to find for it. */
async function supply({ kind, specifier, port }: Request): Promise<void> {
  try {
    port.postMessage({
      value: kind === 'wasm' ? await packagedWasm(specifier) : (await librarySources[specifier]()).default,
    });
  } catch (error) {
    port.postMessage({ error });
  }
}

export function startWorker<Message>(
  onMessage: (message: Message) => void,
  onDeath: (reason: string) => void,
): WorkerHandle {
  workerUrl ??= moduleUrl(workerSource);
  const worker = new Worker(workerUrl, { type: 'module', name: 'ninua' });
  worker.onmessage = ({ data }) => (data.port ? supply(data) : onMessage(data));
  worker.onerror = ({ message }) => {
    worker.terminate();
    onDeath(message ?? "it could not start; the page's Content-Security-Policy must allow blob: scripts");
  };
  return { send: (message) => worker.postMessage(message), keepAlive() {}, stop: () => worker.terminate() };
}

/** Lets input, painting and workers' messages run. A timer would wait 4 ms, and a second in a hidden tab. */
export function nextTurn(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(0);
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
  });
}

export function availableCores(): number {
  return navigator.hardwareConcurrency;
}

async function compileEmbedded(specifier: string): Promise<WebAssembly.Module> {
  const packed = new Blob([decodeBase64((await wasmFiles[specifier]()).default)]);
  const bytes = await new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).arrayBuffer();
  return WebAssembly.compile(bytes);
}

/** Compiles a WebAssembly file that the build has turned into a module of its own, once for all threads. */
export function packagedWasm(specifier: string): Promise<WebAssembly.Module> {
  const module = compiled.get(specifier) ?? compileEmbedded(specifier);
  compiled.set(specifier, module);
  return module;
}

/** As lenient as Node is: either alphabet, and anything else is passed over. */
export function decodeBase64(text: string): Uint8Array<ArrayBuffer> {
  const digits = text
    .split('=', 1)[0]
    .replaceAll('-', '+')
    .replaceAll('_', '/')
    .replace(/[^A-Za-z0-9+/]+/g, '');
  const characters = atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}
