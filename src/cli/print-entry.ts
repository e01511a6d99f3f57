import type { BatchEntry } from '../jobs/batches/batch.js';
import { complain, say } from './terminal.js';

/** Tells how one model went: its files on standard output, and all else on standard error. */
export function printEntry({ model, files, warnings, error, timings }: BatchEntry): void {
  const stages = Object.entries(timings ?? {}).map(([stage, time]) => `${stage} ${time.toFixed(0)} ms`);
  if (timings) complain(`${model}: ${stages.join(', ')}; ${performance.now().toFixed(0)} ms since the program began`);
  for (const warning of warnings) complain(`warning: ${model}: ${warning}`);
  if (error) complain(error.message);
  for (const file of files) say(file);
}
