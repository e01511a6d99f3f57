const floats = new Float32Array(1);
const ints = new Int32Array(floats.buffer);

/** The bits of the nearest 32-bit float. */
export function bitsOf(value: number): number {
  floats[0] = value;
  return ints[0];
}

export function floatIn(bits: number): number {
  ints[0] = bits;
  return floats[0];
}
