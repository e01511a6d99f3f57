import { unsigned } from './encoding.js';
import { type Instruction, type Recorder, type Scope, WasmType } from './recorder.js';

const LOCAL_GET = 0x20;
const LOCAL_SET = 0x21;
const DROP = 0x1a;
const END = 0x0b;

/** The largest heap, in 64 KiB pages: all that 32-bit addresses reach. */
export const MAX_PAGES = 65536;

/** Every kernel that other kernels call takes this many `I32` parameters and returns nothing. */
export const CALLEE_PARAMETERS = 3;

export interface Signature {
  readonly name: string;
  readonly parameters: readonly WasmType[];
  readonly result: WasmType | undefined;
}

/**
 * Finds the last step that needs each value, or 0 for a value that nothing needs.
 * A value read inside a loop that it was computed before is needed until that loop ends.
 */
function lastUses(instructions: readonly Instruction[]): Int32Array {
  const last = new Int32Array(instructions.length);
  for (let index = instructions.length - 1; index >= 0; index--) {
    const user = instructions[index];
    if (!user.hasEffect && last[index] === 0) continue;
    for (let place = 0; place < user.inputs.length; place++) {
      const input = user.inputs[place];
      if (!input.scope) continue;
      let until = index;
      for (let scope: Scope | undefined = user.scope; scope && scope !== input.scope; scope = scope.parent) {
        if (scope.kind === 'loop') until = scope.end ?? until;
      }
      if (until > last[input.index]) last[input.index] = until;
    }
  }
  return last;
}

/** Writes at `end`, and returns the new end. */
function access(code: Uint8Array, end: number, opcode: number, local: number): number {
  let next = end;
  code[next++] = opcode;
  let rest = local;
  for (; rest > 0x7f; rest >>= 7) code[next++] = rest | 0x80;
  code[next++] = rest;
  return next;
}

/** No step takes more bytes than this: four inputs that are constants, its own code, and setting a local. */
const LONGEST_STEP = 96;

/** Gives each value a local, reusing those of dead values: the baseline compiler's time grows with their number. */
function functionBody(
  { instructions, locals }: Recorder,
  parameterCount: number,
): { declarations: number[]; code: Uint8Array } {
  const last = lastUses(instructions);
  const types = Array.from(locals, (local) => local.type);
  const localOf = new Int32Array(instructions.length);
  // For each step, a linked list of the values whose last use it is. Links are indices plus one.
  const [expiring, nextExpiring] = [new Int32Array(instructions.length + 1), new Int32Array(instructions.length)];
  // By type, counting down from the highest code.
  const unused: number[][] = [[], [], [], [], []];
  const code = new Uint8Array(instructions.length * LONGEST_STEP + 1);
  let end = 0;
  let onStack = false;

  for (let index = 0; index < instructions.length; index++) {
    for (let link = expiring[index]; link > 0; link = nextExpiring[link - 1]) {
      unused[WasmType.i32 - types[localOf[link - 1]]].push(localOf[link - 1]);
    }
    const { inputs, type, hasEffect, code: own } = instructions[index];
    const until = last[index];
    if (until === 0 && !hasEffect) continue;
    for (let place = onStack ? 1 : 0; place < inputs.length; place++) {
      const input = inputs[place];
      if (input.scope) end = access(code, end, LOCAL_GET, localOf[input.index]);
      else {
        code.set(input.code, end);
        end += input.code.length;
      }
    }
    for (let place = 0; place < own.length; place++) code[end++] = own[place];
    onStack = false;
    if (!type) continue;
    if (until === 0) {
      code[end++] = DROP;
      continue;
    }
    // A value that only the next step needs, as its first input, takes no local.
    if (until === index + 1 && instructions[until].inputs.lastIndexOf(instructions[index]) === 0) {
      onStack = true;
      continue;
    }
    const local = unused[WasmType.i32 - type].pop() ?? types.push(type) - 1;
    localOf[index] = local;
    nextExpiring[index] = expiring[until];
    expiring[until] = index + 1;
    end = access(code, end, LOCAL_SET, local);
  }
  code[end++] = END;
  const declared = types.slice(parameterCount);
  return {
    declarations: unsigned(declared.length).concat(declared.flatMap((type) => [1, type])),
    code: code.subarray(0, end),
  };
}

function list(items: readonly (readonly number[])[]): number[] {
  return unsigned(items.length).concat(...items);
}

function sized(bytes: readonly number[]): number[] {
  return unsigned(bytes.length).concat(bytes);
}

const encoder = new TextEncoder();

function text(value: string): number[] {
  return sized(Array.from(encoder.encode(value)));
}

function section(id: number, bytes: readonly number[]): number[] {
  return [id].concat(sized(bytes));
}

function functionType(parameters: readonly WasmType[], result?: WasmType): number[] {
  return [0x60, ...sized(parameters), ...sized(result ? [result] : [])];
}

/**
 * Builds a module that imports `env.memory` and exports the recorded function as `run`. It imports the table
 * `env.kernels` only if it calls others, because V8 never frees an instance that imports a living table.
 */
export function assemble(recorded: Recorder, signature: Signature, sharedMemory: boolean): Uint8Array<ArrayBuffer> {
  const calleeType = functionType(new Array<WasmType>(CALLEE_PARAMETERS).fill(WasmType.i32));
  const memoryImport = [...text('env'), ...text('memory'), 0x02, sharedMemory ? 0x03 : 0x01, 1, ...unsigned(MAX_PAGES)];
  const tableImport = [...text('env'), ...text('kernels'), 0x01, 0x70, 0x00, 0];
  const functionNames = section(1, list([[0, ...text(signature.name)]]));
  const { declarations, code } = functionBody(recorded, signature.parameters.length);
  // The code is nearly all of the module, so it is copied only once.
  const bodySize = declarations.length + code.length;
  const bodies = [1, ...unsigned(bodySize)];
  const before = [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0].concat(
    section(1, list([calleeType, functionType(signature.parameters, signature.result)])),
    section(2, list(recorded.callsKernels ? [memoryImport, tableImport] : [memoryImport])),
    section(3, list([[1]])),
    section(7, list([[...text('run'), 0x00, 0]])),
    [10, ...unsigned(bodies.length + bodySize), ...bodies],
    declarations,
  );
  const after = section(0, [...text('name'), ...functionNames]).concat(
    section(0, [...text('callees'), ...encoder.encode(recorded.callees.join())]),
  );
  const module = new Uint8Array(before.length + code.length + after.length);
  module.set(before);
  module.set(code, before.length);
  module.set(after, before.length + code.length);
  return module;
}
