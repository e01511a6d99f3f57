/** What the engine holds, on this thread and on job threads. */
import { heapUsage } from '../runtime/block.js';
import { liveNodeCount } from '../scene/graph/owned.js';

export interface MemoryUsage {
  nodes: number;
  bytes: number;
}

/** @internal What each job thread held when it last ended a job. */
export const jobThreadUsage = /* @__PURE__ */ new Map<object, MemoryUsage>();

/**
 * What is alive in all scenes: the number of nodes, and the heap bytes that they, their prepared tables
 * and frames being drawn hold.
 */
export function memoryUsage(): MemoryUsage {
  return [...jobThreadUsage.values()].reduce(
    (sum, { nodes, bytes }) => ({ nodes: sum.nodes + nodes, bytes: sum.bytes + bytes }),
    { nodes: liveNodeCount(), bytes: heapUsage().bytes },
  );
}
