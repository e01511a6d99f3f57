// The container of a binary glTF file.
export const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);

export function packGlb(text, binary) {
  const json = Buffer.concat([text, Buffer.alloc(-text.length & 3, ' ')]);
  const header = words(0x46546c67, 2, 28 + json.length + binary.length, json.length, 0x4e4f534a);
  return Buffer.concat([header, json, words(binary.length, 0x004e4942), binary]);
}
