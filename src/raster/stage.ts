/** How the rasterizer's kernels are declared: each is given the pass's record and its thread's scratch memory. */

import type { I32 } from '../kernel/index.js';
import { type StageOf, stagesOf } from '../runtime/stages.js';
import { PassRecord, type PassView, Scratch, type ScratchView } from './records.js';

/** The records that every stage of the rasterizer works with. */
export type Stage = StageOf<{ readonly pass: PassView; readonly scratch: ScratchView }>;

export const { stageAt, stageKernel, heldStageKernel } = stagesOf((pass, scratch) => ({
  pass: PassRecord.at(pass),
  scratch: Scratch.at(scratch),
}));

/** The stage of a kernel that a task runs on thread number `thread`. */
export function stageOnThread(pass: I32, thread: I32): Stage {
  return stageAt(pass, PassRecord.at(pass).scratch.get().add(thread.mul(Scratch.size)));
}
