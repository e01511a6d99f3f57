/** `ninua/batch`: long lists of models, on one machine or many. It is for Node only. */
export { readList } from './jobs/batches/list-file.js';
export { type ListOptions, type ModelList, renderList } from './jobs/batches/render-list.js';
export type { QueueAddress } from './jobs/queue/connection.js';
export { type QueueWorker, startWorker, type WorkerOptions } from './jobs/queue/queue-worker.js';
export { type QueueHooks, RenderQueue } from './jobs/queue/render-queue.js';
