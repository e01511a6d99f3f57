const callbacks = new WeakMap<AbortSignal, Set<() => void>>();

function callAll(this: AbortSignal): void {
  for (const callback of callbacks.get(this) ?? []) callback();
}

/**
 * Calls back when the signal is aborted, or now if it has been, and returns a function that stops listening. All jobs
 * on one signal share a listener, because Node takes more than ten for a leak.
 */
export function onAbort(signal: AbortSignal | undefined, callback: () => void): () => void {
  if (signal?.aborted) callback();
  if (!signal || signal.aborted) return () => {};
  const waiting = callbacks.get(signal) ?? new Set();
  callbacks.set(signal, waiting.add(callback));
  signal.addEventListener('abort', callAll);
  return () => {
    waiting.delete(callback);
    if (waiting.size === 0) signal.removeEventListener('abort', callAll);
  };
}

/** Settles as `pending` does, or with the signal's reason as soon as that is aborted. */
export function untilAborted<T>(pending: T | Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopListening = onAbort(signal, () => reject(signal?.reason));
    Promise.resolve(pending).then(resolve, reject).finally(stopListening);
  });
}
