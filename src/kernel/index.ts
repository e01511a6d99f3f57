/**
 * The kernel language. Code written with these names runs once, in JavaScript, and records a WebAssembly SIMD
 * function. A plain `if` or `for` therefore specialises or unrolls; `when` and `forRange` happen at run time.
 */
export { MAX_PAGES } from './assemble.js';
export * from './compile.js';
export {
  block,
  callKernel,
  choose,
  doWhile,
  forRange,
  type Jump,
  loop,
  Variable,
  variable,
  when,
} from './control.js';
export * from './functions.js';
export * from './lanes.js';
export * from './memory.js';
export * from './narrow.js';
export * from './packed.js';
export type { Value, ValueType } from './recorder.js';
export * from './scalars.js';
export * from './struct.js';
export * from './vectors.js';
