/** Whether a command may load a model on its own thread, which saves the time to start a job thread. */
import { statSync } from 'node:fs';
import { limits } from '../limits.js';

const SMALL_FILE_BYTES = 32 << 20;
const AMPLE_HEAP_BYTES = 2e9;
const DEFAULT_LIMITS = JSON.stringify(limits);

/**
 * If JavaScript's memory runs out on the main thread, the process aborts, while a job thread only ends. Under the
 * default limits, a small file cannot fill a large heap.
 */
export function isSafeHere(model: string): boolean {
  try {
    const stats = statSync(model);
    if (!stats.isFile() || stats.size > SMALL_FILE_BYTES) return false;
  } catch {
    return true;
  }
  const { heap_size_limit: heap } = process.getBuiltinModule('node:v8').getHeapStatistics();
  return heap >= AMPLE_HEAP_BYTES && JSON.stringify(limits) === DEFAULT_LIMITS;
}
