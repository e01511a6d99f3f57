import { compile, I32, MAX_PAGES, pointer } from '../../src/kernel/index.ts';

const memory = new WebAssembly.Memory({ initial: 1, maximum: MAX_PAGES });
export const table = new WebAssembly.Table({ element: 'anyfunc', initial: 4 });
export const heap = memory.buffer;

export function build(parameters, body) {
  const module = new WebAssembly.Module(compile('test', parameters, body, false));
  return new WebAssembly.Instance(module, { env: { memory, kernels: table } }).exports.run;
}

/** Compiles `body` for inputs of the given types. The result takes typed arrays, and returns one of type `Result`. */
export function evaluator(types, body, Result, length) {
  const run = build({ base: I32 }, ({ base }) => {
    pointer(base).store(
      body(
        ...types.map((type, index) =>
          pointer(base)
            .plus(16 * (index + 1))
            .load(type),
        ),
      ),
    );
  });
  return (...inputs) => {
    inputs.forEach((input, index) => {
      new Uint8Array(heap, 16 * (index + 1)).set(new Uint8Array(input.buffer));
    });
    run(0);
    return [...new Result(heap, 0, length)];
  };
}
