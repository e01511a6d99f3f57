/** WebAssembly's value types, by their binary codes. */
export const WasmType = { i32: 0x7f, f32: 0x7d, f64: 0x7c, v128: 0x7b } as const;
export type WasmType = (typeof WasmType)[keyof typeof WasmType];

/** A function body, branch or loop. A value is usable only while its scope is open. */
export interface Scope {
  readonly kind: 'function' | 'block' | 'loop' | 'if';
  readonly parent: Scope | undefined;
  readonly start: number;
  end: number | undefined;
}

/** A parameter or variable: a local that keeps its number for the whole function. */
export interface Local {
  readonly type: WasmType;
  readonly index: number;
}

/** One step of a kernel, in single-assignment form. */
export interface Instruction {
  readonly code: readonly number[];
  readonly inputs: readonly Instruction[];
  /** The result's type. Without one, the step is kept for its effect. */
  readonly type: WasmType | undefined;
  /** Constants have no scope: their code is repeated at each use. */
  readonly scope: Scope | undefined;
  /** Keeps a step whose result nobody reads. */
  readonly hasEffect: boolean;
  /** Its place among the kernel's steps, or -1 for a constant. */
  readonly index: number;
}

/** Collects the steps of the kernel that is being written. */
export class Recorder {
  readonly instructions: Instruction[] = [];
  readonly locals: Local[] = [];
  callsKernels = false;
  /** The slots that it calls as constants. */
  readonly callees: number[] = [];
  scope: Scope = { kind: 'function', parent: undefined, start: 0, end: undefined };

  local(type: WasmType): Local {
    const local = { type, index: this.locals.length };
    this.locals.push(local);
    return local;
  }

  add(code: readonly number[], inputs: readonly Instruction[], type?: WasmType, hasEffect = !type): Instruction {
    for (let index = 0; index < inputs.length; index++) {
      if (inputs[index].scope?.end === undefined) continue;
      throw new Error('A kernel value was used after its branch or loop ended; keep it in a variable.');
    }
    const instruction = { code, inputs, type, scope: this.scope, hasEffect, index: this.instructions.length };
    this.instructions.push(instruction);
    return instruction;
  }

  open(kind: Scope['kind']): Scope {
    this.scope = { kind, parent: this.scope, start: this.instructions.length, end: undefined };
    return this.scope;
  }

  close(): void {
    this.scope.end = this.instructions.length;
    this.scope = this.scope.parent ?? this.scope;
  }

  /** The label number that a branch to `target` has from the current scope. */
  depthOf(target: Scope): number {
    let depth = 0;
    for (let scope: Scope | undefined = this.scope; scope !== target; scope = scope.parent, depth++) {
      if (!scope) throw new Error('A kernel branched to a loop that it is not inside.');
    }
    return depth;
  }
}

let active: Recorder | undefined;

/** Runs `write` with a fresh recorder. Kernels may be compiled while another is being written. */
export function record(write: () => void): Recorder {
  const outer = active;
  const fresh = new Recorder();
  active = fresh;
  try {
    write();
    fresh.close();
    return fresh;
  } finally {
    active = outer;
  }
}

export function recorder(): Recorder {
  if (!active) throw new Error('Kernel values can be used only while a kernel is being written.');
  return active;
}

export function constant(type: WasmType, code: readonly number[]): Instruction {
  return { code, inputs: [], type, scope: undefined, hasEffect: false, index: -1 };
}

/** Anything that the kernel language computes: one WebAssembly value with a static type. */
export abstract class Value {
  // A class field would be defined by a call of its own, for every value that a kernel computes.
  declare readonly source: Instruction;

  constructor(source: Instruction) {
    this.source = source;
  }
}

/** The class of a value, used to declare parameters, fields and variables. */
export interface ValueType<T extends Value = Value> {
  new (source: Instruction): T;
  readonly wasmType: WasmType;
}

/** Records one operation and wraps its result. */
export function operation<T extends Value>(
  type: ValueType<T>,
  code: readonly number[],
  a?: Value,
  b?: Value,
  c?: Value,
): T {
  const sources = a ? (b ? (c ? [a.source, b.source, c.source] : [a.source, b.source]) : [a.source]) : [];
  return new type(recorder().add(code, sources, type.wasmType));
}

/** Records one step that is kept for its effect. */
export function effect(code: readonly number[], ...inputs: Value[]): void {
  // Once optimised, `map` gives another kind of array, and V8 then compiles all that reads it again.
  const sources: Instruction[] = [];
  for (let index = 0; index < inputs.length; index++) sources.push(inputs[index].source);
  recorder().add(code, sources);
}
