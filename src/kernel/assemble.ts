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
 * Finds the last step that needs each value, leaving out the values that nothing needs.
 * A value read inside a loop that it was computed before is needed until that loop ends.
 */
function lastUses(instructions: readonly Instruction[]): Map<Instruction, number> {
  const last = new Map<Instruction, number>();
  for (let index = instructions.length - 1; index >= 0; index--) {
    const user = instructions[index];
    if (!user.hasEffect && !last.has(user)) continue;
    for (const input of user.inputs) {
      if (!input.scope) continue;
      let until = index;
      for (let scope: Scope | undefined = user.scope; scope && scope !== input.scope; scope = scope.parent) {
        if (scope.kind === 'loop') until = scope.end ?? until;
      }
      if (until > (last.get(input) ?? -1)) last.set(input, until);
    }
  }
  return last;
}

/** Gives each value a local, reusing those of dead values: the baseline compiler's time grows with their number. */
function functionBody({ instructions, locals }: Recorder, parameterCount: number): number[] {
  const last = lastUses(instructions);
  const types = locals.map((local) => local.type);
  const localOf = new Map<Instruction, number>();
  const expiring: number[][] = [];
  const unused = new Map<WasmType, number[]>(Object.values(WasmType).map((type) => [type, []]));
  const code: number[] = [];

  instructions.forEach((instruction, index) => {
    for (const local of expiring[index] ?? []) unused.get(types[local])?.push(local);
    const until = last.get(instruction);
    if (until === undefined && !instruction.hasEffect) return;
    for (const input of instruction.inputs) {
      const local = localOf.get(input);
      if (local === undefined) code.push(...input.code);
      else code.push(LOCAL_GET, ...unsigned(local));
    }
    code.push(...instruction.code);
    if (!instruction.type) return;
    if (until === undefined) {
      code.push(DROP);
      return;
    }
    const local = unused.get(instruction.type)?.pop() ?? types.push(instruction.type) - 1;
    localOf.set(instruction, local);
    expiring[until] ??= [];
    expiring[until].push(local);
    code.push(LOCAL_SET, ...unsigned(local));
  });
  return list(types.slice(parameterCount).map((type) => [1, type])).concat(code, END);
}

function list(items: readonly (readonly number[])[]): number[] {
  return unsigned(items.length).concat(...items);
}

function sized(bytes: readonly number[]): number[] {
  return unsigned(bytes.length).concat(bytes);
}

function text(value: string): number[] {
  return sized(Array.from(new TextEncoder().encode(value)));
}

function section(id: number, bytes: readonly number[]): number[] {
  return [id].concat(sized(bytes));
}

function functionType(parameters: readonly WasmType[], result?: WasmType): number[] {
  return [0x60, ...sized(parameters), ...sized(result ? [result] : [])];
}

/** Builds a module that imports `env.memory` and `env.kernels`, and exports the recorded function as `run`. */
export function assemble(recorded: Recorder, signature: Signature, sharedMemory: boolean): Uint8Array<ArrayBuffer> {
  const calleeType = functionType(new Array<WasmType>(CALLEE_PARAMETERS).fill(WasmType.i32));
  const memoryImport = [...text('env'), ...text('memory'), 0x02, sharedMemory ? 0x03 : 0x01, 1, ...unsigned(MAX_PAGES)];
  const tableImport = [...text('env'), ...text('kernels'), 0x01, 0x70, 0x00, 0];
  const functionNames = section(1, list([[0, ...text(signature.name)]]));
  return Uint8Array.from(
    [0x00, 0x61, 0x73, 0x6d, 1, 0, 0, 0].concat(
      section(1, list([calleeType, functionType(signature.parameters, signature.result)])),
      section(2, list([memoryImport, tableImport])),
      section(3, list([[1]])),
      section(7, list([[...text('run'), 0x00, 0]])),
      section(10, list([sized(functionBody(recorded, signature.parameters.length))])),
      section(0, [...text('name'), ...functionNames]),
    ),
  );
}
