import { CALLEE_PARAMETERS } from './assemble.js';
import { unsigned } from './encoding.js';
import { F32x4, type Lanes, type Mask } from './lanes.js';
import { effect, type Local, operation, recorder, type Scope, type Value, type ValueType } from './recorder.js';
import { I32 } from './scalars.js';
import { Vector } from './vectors.js';

const NO_RESULT = 0x40;
const OPENERS = { block: 0x02, loop: 0x03, if: 0x04 };

/** A value that changes: the only kind that outlives a branch or goes round a loop. */
export class Variable<T extends Value | Vector> {
  private readonly locals: Local[];

  constructor(private readonly initial: T) {
    this.locals = partsOf(initial).map((part) => recorder().local(typeOf(part).wasmType));
    this.set(initial);
  }

  get(): T {
    const { initial, locals } = this;
    if (initial instanceof Vector) return initial.map((_, index) => readLocal(F32x4, locals[index])) as T;
    return readLocal(typeOf(initial), locals[0]) as T;
  }

  set(value: T): void {
    partsOf(value).forEach((part, index) => {
      effect([0x21, ...unsigned(this.locals[index].index)], part);
    });
  }

  update(change: (value: T) => T): void {
    this.set(change(this.get()));
  }

  /** Sets only the lanes where `condition` holds. */
  setWhere(this: Variable<T & (Lanes | Vector)>, condition: Mask, value: T & (Lanes | Vector)): void {
    const old = this.get();
    const merged =
      value instanceof Vector ? value.where(condition, old as never) : condition.select(value, old as Lanes);
    this.set(merged as typeof value);
  }
}

function partsOf(value: Value | Vector): readonly Value[] {
  return value instanceof Vector ? value.parts : [value];
}

function typeOf(value: Value): ValueType {
  return value.constructor as ValueType;
}

export function readLocal<T extends Value>(type: ValueType<T>, local: Local): T {
  return operation(type, [0x20, ...unsigned(local.index)]);
}

export function variable(initial: number): Variable<I32>;
export function variable<T extends Value | Vector>(initial: T): Variable<T>;
export function variable(initial: Value | Vector | number): Variable<Value | Vector> {
  return new Variable(typeof initial === 'number' ? I32.of(initial) : initial);
}

function scoped(kind: keyof typeof OPENERS, inputs: Value[], body: (scope: Scope) => void): void {
  effect([OPENERS[kind], NO_RESULT], ...inputs);
  body(recorder().open(kind));
  recorder().close();
  effect([0x0b]);
}

function branch(target: Scope, condition: I32 | undefined): void {
  const depth = unsigned(recorder().depthOf(target));
  if (condition) effect([0x0d, ...depth], condition);
  else effect([0x0c, ...depth]);
}

/** Jumps if the condition holds, or always without one. */
export type Jump = (condition?: I32) => void;

export function when(condition: I32, then: () => void, otherwise?: () => void): void {
  scoped('if', [condition], () => {
    then();
    if (!otherwise) return;
    recorder().close();
    effect([0x05]);
    recorder().open('if');
    otherwise();
  });
}

/** Computes only one of two values. */
export function choose<T extends Value | Vector>(condition: I32, then: () => T, otherwise: () => T): T {
  let result!: Variable<T>;
  when(
    condition,
    () => {
      result = variable(then());
    },
    () => result.set(otherwise()),
  );
  return result.get();
}

/** Runs `body` once; `leave` skips the rest of it. */
export function block(body: (leave: Jump) => void): void {
  scoped('block', [], (scope) => body((condition) => branch(scope, condition)));
}

/** Repeats `body` until it calls `leave`. */
export function loop(body: (leave: Jump) => void): void {
  block((leave) =>
    scoped('loop', [], (scope) => {
      body(leave);
      branch(scope, undefined);
    }),
  );
}

/** Runs `body`, then again while the condition that it returns holds. */
export function doWhile(body: () => I32): void {
  scoped('loop', [], (scope) => branch(scope, body()));
}

/** Counts from `start` up to, but not including, `end`. `next` skips the rest of one round. */
export function forRange(
  start: I32 | number,
  end: I32 | number,
  step: I32 | number,
  body: (index: I32, next: Jump) => void,
): void {
  const counter = variable(I32.of(start));
  when(counter.get().lt(end), () =>
    doWhile(() => {
      const index = counter.get();
      block((next) => body(index, next));
      counter.set(index.add(step));
      return counter.get().lt(end);
    }),
  );
}

/** Calls the kernel in `slot` of the runtime's table. It must have been declared with `callee`. */
export function callKernel(slot: I32 | number, ...values: (I32 | number)[]): void {
  const parameters = Array.from({ length: CALLEE_PARAMETERS }, (_, index) => I32.of(values[index] ?? 0));
  recorder().callsKernels = true;
  if (typeof slot === 'number') recorder().callees.push(slot);
  effect([0x11, 0, 0], ...parameters, I32.of(slot));
}
