/** What the engine holds, on this thread and on the job thread. */
import { heapUsage } from '../runtime/block.js';
import { liveNodeCount } from '../scene/graph/owned.js';

/** @internal What the job thread held when it last ended a job. */
export const jobThreadUsage = { nodes: 0, bytes: 0 };

/**
 * What is alive in all scenes: the number of nodes, and the heap bytes that they, their prepared tables
 * and frames being drawn hold.
 */
export function memoryUsage(): { nodes: number; bytes: number } {
  return { nodes: liveNodeCount() + jobThreadUsage.nodes, bytes: heapUsage().bytes + jobThreadUsage.bytes };
}
