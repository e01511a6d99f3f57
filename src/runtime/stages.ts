/** A renderer is split into stages: kernels that pass each other a record that all threads share, and one thread's own. */
import { callKernel, type I32 } from '../kernel/index.js';
import type { ResourceScope } from './block.js';
import type { Slot } from './kernel-table.js';
import { callee, heldCallee } from './kernels.js';

export type StageOf<Records> = Records & {
  /** Runs another stage. */
  call(slot: Slot | I32, value?: I32 | number): void;
};

type Body<Records> = (stage: StageOf<Records>, value: I32) => void;

export interface Stages<Records> {
  stageAt(shared: I32, own: I32): StageOf<Records>;
  /** A kernel that stages call, with one value of its own. */
  stageKernel(name: string, variant: unknown, body: Body<Records>): Slot;
  /** One that is specialised on a material or a shader. `heldCallee` has its rules. */
  heldStageKernel(scope: ResourceScope, name: string, variant: unknown, body: Body<Records>): Slot;
}

export function stagesOf<Records>(recordsAt: (shared: I32, own: I32) => Records): Stages<Records> {
  const stageAt: Stages<Records>['stageAt'] = (shared, own) => ({
    ...recordsAt(shared, own),
    call: (slot, value = 0) => callKernel(slot, shared, own, value),
  });
  const staged = (body: Body<Records>) => (shared: I32, own: I32, value: I32) => body(stageAt(shared, own), value);
  return {
    stageAt,
    stageKernel: (name, variant, body) => callee(name, variant, staged(body)),
    heldStageKernel: (scope, name, variant, body) => heldCallee(scope, name, variant, staged(body)),
  };
}
