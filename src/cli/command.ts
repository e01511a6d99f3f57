import type { Flag } from './flags.js';

export interface Command {
  readonly usage: string;
  readonly summary: string;
  readonly flags: readonly Flag[];
  readonly examples: readonly string[];
  /** Left out if it always needs one. */
  needsModel?(options: Record<string, unknown>): boolean;
  /** Returns the exit status. */
  run(models: string[], options: Record<string, unknown>): Promise<number>;
}
