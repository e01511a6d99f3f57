/** Starts the decoders that come as WebAssembly files. */
import { packagedWasm } from './platform.js';

const modules = new Map<string, Promise<WebAssembly.Module>>();

export function compiledOnce(specifier: string): Promise<WebAssembly.Module> {
  const module = modules.get(specifier) ?? packagedWasm(specifier);
  modules.set(specifier, module);
  return module;
}

/** Makes an Emscripten library use a module that is already compiled, and keeps it from printing. */
export function emscriptenSettings(module: WebAssembly.Module, onMessage: (text: string) => void = () => {}): object {
  return {
    noInitialRun: true,
    print: onMessage,
    printErr: onMessage,
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): WebAssembly.Exports {
      const instance = new WebAssembly.Instance(module, imports);
      done(instance);
      return instance.exports;
    },
  };
}
