/** V8 starts a collection when this much has been allocated outside its own heap since the last. */
const PRESSURE_BYTES = 64 << 20;

/**
 * WebAssembly memory is freed only by a collection, and the collector does not know how much that is. It does count an
 * `ArrayBuffer`, whose pages cost nothing while they are untouched.
 */
export function addMemoryPressure(): void {
  new ArrayBuffer(PRESSURE_BYTES);
}
