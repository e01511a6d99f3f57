/** Starts the decoders that come as WebAssembly files. */
import { packagedWasm } from './platform.js';

const modules = new Map<string, Promise<WebAssembly.Module>>();

export function compiledOnce(specifier: string): Promise<WebAssembly.Module> {
  const module = modules.get(specifier) ?? packagedWasm(specifier);
  modules.set(specifier, module);
  return module;
}

const PAGE_BYTES = 65_536;

/**
 * Makes an Emscripten library use a module that is already compiled, and keeps it from printing. `beforeGrowth` may
 * throw to deny it more memory, which is the only bound on a decoder that allocates what a file's header says.
 */
export function emscriptenSettings(
  module: WebAssembly.Module,
  onMessage: (text: string) => void = () => {},
  beforeGrowth?: (bytes: number, total: number) => void,
): object {
  return {
    noInitialRun: true,
    print: onMessage,
    printErr: onMessage,
    instantiateWasm(imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void): WebAssembly.Exports {
      const instance = new WebAssembly.Instance(module, imports);
      const memory = Object.values(instance.exports).find((item) => item instanceof WebAssembly.Memory);
      if (memory && beforeGrowth) {
        const grow = memory.grow.bind(memory);
        memory.grow = (pages) => {
          beforeGrowth(pages * PAGE_BYTES, memory.buffer.byteLength + pages * PAGE_BYTES);
          return grow(pages);
        };
      }
      done(instance);
      return instance.exports;
    },
  };
}
