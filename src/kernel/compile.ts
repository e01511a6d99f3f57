import { assemble } from './assemble.js';
import { readLocal } from './control.js';
import { effect, record, recorder, type Value, type ValueType, type WasmType } from './recorder.js';

export type Parameters = Record<string, ValueType>;
export type Arguments<P extends Parameters> = { [Name in keyof P]: InstanceType<P[Name]> };
// biome-ignore lint/suspicious/noConfusingVoidType: a body without a result returns nothing
export type KernelBody<P extends Parameters> = (values: Arguments<P>) => Value | void;

/** Runs `body` once to record it, and returns a WebAssembly module. `name` shows in profiles. */
export function compile<P extends Parameters>(
  name: string,
  parameters: P,
  body: KernelBody<P>,
  sharedMemory: boolean,
): Uint8Array<ArrayBuffer> {
  let result: WasmType | undefined;
  const recorded = record(() => {
    const values = Object.entries(parameters).map(([key, type]) => [
      key,
      readLocal(type, recorder().local(type.wasmType)),
    ]);
    const returned = body(Object.fromEntries(values));
    if (!returned) return;
    result = returned.source.type;
    effect([], returned);
  });
  const types = Object.values(parameters).map((type) => type.wasmType);
  return assemble(recorded, { name, parameters: types, result }, sharedMemory);
}
