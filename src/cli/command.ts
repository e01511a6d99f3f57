import { type Flag, word } from './flags.js';

export interface Command {
  readonly usage: string;
  readonly summary: string;
  readonly flags: readonly Flag[];
  readonly examples: readonly string[];
  /** Returns the exit status. */
  run(models: string[], options: Record<string, unknown>): Promise<number>;
}

/** The flags of every command that reads a model. */
export const MODEL_FLAGS: readonly Flag[] = [
  { name: 'up', value: 'y|z', help: "the file's axis that points up", parse: word },
  { name: 'center', help: "move the model's middle to the origin" },
  { name: 'normalize', help: "scale the model's longest side to 1" },
  { name: 'scene', value: 'NAME|INDEX', help: "one of the file's scenes" },
  { name: 'variant', value: 'NAME|INDEX', help: "one of the file's material variants" },
  { name: 'root', value: 'DIR', help: "allow side files from under DIR, not only the model's folder" },
  { name: 'strict', help: 'make any warning an error' },
];
