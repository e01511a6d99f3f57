/** Whether a command may load a model on its own thread, which saves the time to start a job thread. */
import { statSync } from 'node:fs';
import { limits } from '../limits.js';

/** A smaller heap could be filled by a tiny file that the default limits allow. */
const AMPLE_HEAP_BYTES = 2e9;
/** Instances are the densest case: twelve bytes of a file become a node, with its share of the tables. */
const HEAP_PER_FILE_BYTE = 256;
const DEFAULT_LIMITS = JSON.stringify(limits);

/** Infinite for a pipe. A file that cannot be found takes no memory. */
function sizeOf(path: string): number {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : Infinity;
  } catch {
    return 0;
  }
}

/** If JavaScript's memory runs out on the main thread, the process aborts, while a job thread only ends. */
export function isSafeHere(model: string | File): boolean {
  const { heap_size_limit: heap } = process.getBuiltinModule('node:v8').getHeapStatistics();
  const size =
    typeof model !== 'string' ? model.size : Math.max(sizeOf(model), sizeOf(model.replace(/\.gltf$/i, '.bin')));
  return heap >= Math.max(AMPLE_HEAP_BYTES, size * HEAP_PER_FILE_BYTE) && JSON.stringify(limits) === DEFAULT_LIMITS;
}
