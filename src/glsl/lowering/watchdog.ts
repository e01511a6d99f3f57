/** Ends loops that would never end. */
import { I32, type IntField, type Jump, type Variable, variable, when } from '../../kernel/index.js';
import { limits } from '../../limits.js';
import { overLimit, type Position, type ShaderSource, type StageName } from '../syntax/tokens.js';

export interface Alarm {
  /** Shared by all shaders of a frame. */
  readonly raised: IntField;
  /** Takes the place of the loop that is to blame. */
  readonly report: IntField;
}

/** A loop's place as a number above 0. */
function codeOf({ source, offset }: Position): number {
  return offset * 2 + (source.stage === 'vertex' ? 1 : 2);
}

/** Fails if a kernel has reported a loop. */
export function checkReport(code: number, sourceOf: (stage: StageName) => ShaderSource): void {
  if (code === 0) return;
  const at = { source: sourceOf(code % 2 === 1 ? 'vertex' : 'fragment'), offset: (code - 1) >> 1 };
  overLimit(at, 'shaderSteps', 'this loop seems endless: its work for one vertex or pixel');
}

/** Counts down the work of one run of a shader. Once a loop has been reported, later runs skip all of theirs. */
export class Watchdog {
  private readonly budget = Math.min(limits.shaderSteps, 2 ** 31 - 1);
  private readonly left: Variable<I32>;
  private readonly blamed = variable(0);
  private nesting = 0;

  constructor(private readonly alarm: Alarm) {
    this.left = variable(alarm.raised.get().select(I32.of(-1), I32.of(this.budget)));
  }

  /** `loop` must call `charge` in each round. The innermost loop that took half of the budget gets the blame. */
  watch(at: Position, cost: number, loop: (charge: (leave: Jump) => void) => void): void {
    const couldBeEndless = this.left.get().ge(this.nesting++ === 0 ? 0 : this.budget >> 1);
    loop((leave) => {
      leave(this.left.get().lt(0));
      this.left.update((steps) => steps.sub(Math.ceil(cost)));
    });
    this.nesting--;
    when(this.left.get().lt(0).and(couldBeEndless).and(this.blamed.get().not()), () => {
      this.blamed.set(I32.of(1));
      this.alarm.report.set(codeOf(at));
      this.alarm.raised.set(1);
    });
  }
}
