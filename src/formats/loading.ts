/** What loading any kind of file involves. */
import { abortSignal, callback } from '../checks.js';
import { located } from '../errors.js';
import { withScope } from '../runtime/block.js';
import { nextTurn } from '../runtime/platform.js';
import { nodeOf } from '../scene/graph/attributes.js';
import { Node } from '../scene/nodes/node.js';
import { Scene } from '../scene/nodes/scene.js';
import type { Resolver } from './files/side-files.js';
import { checkSource, nameOf, type Source } from './files/source.js';
import type { Checkpoint, Progress } from './load-context.js';

/** The options of a load or job that are not plain data. */
export interface Hooks {
  /** Aborting it rejects the call with the signal's reason, and leaves nothing behind. */
  signal?: AbortSignal | undefined;
  onProgress?: ((progress: Progress) => void) | undefined;
  /** Supplies side files, in place of the model's folder. Bytes have no other way to them. */
  resolve?: Resolver | undefined;
}

/** How a job gives way to others that share the machine's memory. */
export interface Turn {
  /** Resolves when the job may go on and allocate `bytes`, or is aborted. */
  wait(bytes?: number): Promise<void>;
  /** Waits for something outside the engine, such as a download, and lets others by if it takes long. */
  outside<T>(pending: Promise<T>): Promise<T>;
}

/** The hooks of a load that is part of a job. */
export interface JobHooks extends Hooks {
  turn?: Turn | undefined;
}

export const HOOK_CHECKS = {
  signal: abortSignal,
  onProgress: callback<(progress: Progress) => void>,
  resolve: callback<Resolver>,
};

const TURN_MILLISECONDS = 25;

export function checkpointFor({ signal, onProgress, turn }: JobHooks): Checkpoint {
  let lastTurn = performance.now();
  return async (progress, bytes) => {
    onProgress?.(progress);
    if (performance.now() - lastTurn > TURN_MILLISECONDS) {
      await nextTurn();
      lastTurn = performance.now();
    }
    await turn?.wait(bytes);
    signal?.throwIfAborted();
  };
}

/**
 * Builds a node in a scene of its own, and moves it to `parent` only when it is complete. So a frame never shows
 * half a model, and a failure leaves nothing behind. Errors get the source's name.
 */
export async function loadInto<T extends Node>(
  parent: Node,
  source: Source,
  build: (staging: Scene) => Promise<T>,
): Promise<T> {
  nodeOf<Node>('a node', Node)(parent, 'parent');
  checkSource(source, 'source');
  const staging = new Scene();
  try {
    // The scope keeps the heap from being renewed under a reader that waits for a file.
    const node = await withScope(() => build(staging));
    parent.takeNew(node);
    return node;
  } catch (error) {
    throw located(error, nameOf(source));
  } finally {
    staging.destroy();
  }
}
