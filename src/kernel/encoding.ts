/** Numbers as the WebAssembly binary format writes them. */

export function unsigned(value: number): number[] {
  const bytes: number[] = [];
  let rest = value >>> 0;
  for (; rest > 0x7f; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80);
  bytes.push(rest);
  return bytes;
}

export function signed(value: number): number[] {
  const bytes: number[] = [];
  let rest = value | 0;
  for (; rest > 0x3f || rest < -0x40; rest >>= 7) bytes.push((rest & 0x7f) | 0x80);
  bytes.push(rest & 0x7f);
  return bytes;
}

const scratch = new DataView(new ArrayBuffer(8));

const NUMBER_TYPES = {
  Int8: { size: 1, write: (value: number) => scratch.setInt8(0, value) },
  Int16: { size: 2, write: (value: number) => scratch.setInt16(0, value, true) },
  Int32: { size: 4, write: (value: number) => scratch.setInt32(0, value, true) },
  Float32: { size: 4, write: (value: number) => scratch.setFloat32(0, value, true) },
  Float64: { size: 8, write: (value: number) => scratch.setFloat64(0, value, true) },
};

export type NumberType = keyof typeof NUMBER_TYPES;

/** Appends numbers to `code`. One buffer serves them all: making a typed array for each is slow. */
export function withNumbers(code: number[], type: NumberType, values: readonly number[]): number[] {
  const { write, size } = NUMBER_TYPES[type];
  for (const value of values) {
    write(value);
    for (let byte = 0; byte < size; byte++) code.push(scratch.getUint8(byte));
  }
  return code;
}

/** An instruction of the SIMD set, by its number in the specification. */
export function simd(opcode: number, immediate?: number): number[] {
  const code = opcode < 0x80 ? [0xfd, opcode] : [0xfd, opcode | 0x80, opcode >> 7];
  if (immediate !== undefined) code.push(immediate);
  return code;
}
