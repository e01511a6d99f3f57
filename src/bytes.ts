/** Reading the bytes of a file. */

export function hasSignature(bytes: Uint8Array, signature: string | readonly number[], offset = 0): boolean {
  const codes = typeof signature === 'string' ? new TextEncoder().encode(signature) : signature;
  return Array.from(codes).every((code, index) => bytes[offset + index] === code);
}

export function dataViewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function concatenate(pieces: readonly Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(pieces.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of pieces) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}
