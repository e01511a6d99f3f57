/** `platform.ts` for a browser's worker. */
import { askPage, moduleUrl } from './worker-requests.js';

const libraries = new Map<string, Promise<unknown>>();

export function answerOrders<Order>(answer: (order: Order) => Promise<unknown>): void {
  // A rejection would go unseen, while a reported error reaches the page as the worker's death.
  self.onmessage = ({ data }) => answer(data).then((report) => postMessage(report), reportError);
}

export function packagedWasm(specifier: string): Promise<WebAssembly.Module> {
  return askPage('wasm', specifier);
}

/** The build turns each `import()` in a worker into a call of this. */
function importLibrary(specifier: string): Promise<unknown> {
  const library =
    libraries.get(specifier) ?? askPage<string>('script', specifier).then((source) => import(moduleUrl(source)));
  libraries.set(specifier, library);
  return library;
}

// A library has its own copy of this file, but must share the worker's list of what is loaded.
if (!('importLibrary' in self)) Object.assign(self, { importLibrary });
