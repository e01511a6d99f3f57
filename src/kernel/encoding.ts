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

// One buffer serves all constants: making a typed array for each is slow.
const scratch = new Uint8Array(16);
const VIEWS = {
  Int8: new Int8Array(scratch.buffer),
  Int16: new Int16Array(scratch.buffer),
  Int32: new Int32Array(scratch.buffer),
  Float32: new Float32Array(scratch.buffer),
  Float64: new Float64Array(scratch.buffer),
};

export type NumberType = keyof typeof VIEWS;

export function withFloat(opcode: number, type: 'Float32' | 'Float64', value: number): number[] {
  VIEWS[type][0] = value;
  return [opcode, ...scratch.subarray(0, VIEWS[type].BYTES_PER_ELEMENT)];
}

/** An instruction of the SIMD set that is followed by 16 bytes. One value fills them all. */
export function withVector(opcode: number, type: NumberType, values: number | readonly number[]): number[] {
  if (typeof values === 'number') VIEWS[type].fill(values);
  else VIEWS[type].set(values);
  const code = [0xfd, opcode, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
  for (let index = 0; index < 16; index++) code[2 + index] = scratch[index];
  return code;
}

const SIMD = Array.from({ length: 256 }, (_, opcode) => [0xfd].concat(unsigned(opcode)));

/** An instruction of the SIMD set, by its number in the specification. */
export function simd(opcode: number, immediate?: number): readonly number[] {
  return immediate === undefined ? SIMD[opcode] : SIMD[opcode].concat(immediate);
}
