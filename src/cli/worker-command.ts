import { NinuaError } from '../errors.js';
import type { WorkerOptions } from '../jobs/queue/queue-worker.js';
import type { Command } from './command.js';
import { type Flag, number } from './flags.js';
import { printEntry } from './print-entry.js';
import { complain } from './terminal.js';

export const QUEUE_FLAG: Flag = { name: 'queue', value: 'NAME', help: "the queue's name in Redis (ninua)" };

const SIGNALS = ['SIGINT', 'SIGTERM'] as const;

/** After the first, a signal ends the process as usual. */
function firstSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      for (const name of SIGNALS) process.off(name, stop);
      resolve();
    };
    for (const name of SIGNALS) process.on(name, stop);
  });
}

export const workerCommand: Command = {
  usage: 'ninua worker --redis URL --root DIR -o DIR [flags]',
  summary: 'Draw the models that ninua render --redis puts on a queue. SIGTERM or Ctrl+C finishes the current ones.',
  flags: [
    { name: 'redis', value: 'URL', help: 'as in redis://HOST; NINUA_REDIS_PASSWORD may hold the password' },
    QUEUE_FLAG,
    { name: 'root', value: 'DIR', help: 'the folder that all files are read from' },
    { name: 'output', short: 'o', value: 'DIR', help: 'the folder that all files are written under' },
    { name: 'threads', value: 'N', help: 'threads for all its jobs together (the cores available)', parse: number },
    { name: 'timeout', value: 'SECONDS', help: 'the most that a job may take', parse: number },
    { name: 'stall', value: 'SECONDS', help: "when a silent worker's jobs go to others (30)", parse: number },
  ],
  examples: ['ninua worker --redis redis://HOST --root /data/models -o /data/out'],
  needsModel: () => false,
  async run(operands, options) {
    if (operands.length > 0 || !options.redis || !options.root || !options.output)
      throw new NinuaError('INVALID_ARGUMENT', `usage: ${this.usage}`);
    const { startWorker } = await import('../jobs/queue/queue-worker.js');
    const worker = await startWorker({
      ...(options as object as WorkerOptions),
      onModel: printEntry,
      onNotice: complain,
    });
    const stopped = firstSignal();
    complain('waiting for jobs');
    await stopped;
    complain('finishing the current jobs; another signal stops at once');
    await worker.close();
    return 0;
  },
};
