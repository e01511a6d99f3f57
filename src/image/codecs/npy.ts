/** NumPy's array file, version 1.0: a text header padded to 64 bytes, then the values, last index fastest. */
export function encodeNpy(values: Float32Array | Uint32Array, shape: readonly number[]): Uint8Array<ArrayBuffer> {
  const type = values instanceof Float32Array ? '<f4' : '<u4';
  const description = `{'descr': '${type}', 'fortran_order': False, 'shape': (${shape.join(', ')}), }`;
  const headerSize = Math.ceil((description.length + 11) / 64) * 64;
  const file = new Uint8Array(headerSize + values.byteLength);
  file.set([0x93, ...new TextEncoder().encode('NUMPY'), 1, 0, (headerSize - 10) & 255, (headerSize - 10) >> 8]);
  file.set(new TextEncoder().encode(`${description.padEnd(headerSize - 11)}\n`), 10);
  file.set(new Uint8Array(values.buffer, values.byteOffset, values.byteLength), headerSize);
  return file;
}
