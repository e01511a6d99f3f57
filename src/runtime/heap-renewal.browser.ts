/** A page keeps its heap. */
export function renewHeapWhenIdle(): void {}
