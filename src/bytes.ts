/** Reading the bytes of a file. */

export function hasSignature(bytes: Uint8Array, signature: string | readonly number[], offset = 0): boolean {
  const codes = typeof signature === 'string' ? new TextEncoder().encode(signature) : signature;
  return Array.from(codes).every((code, index) => bytes[offset + index] === code);
}

export function dataViewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
