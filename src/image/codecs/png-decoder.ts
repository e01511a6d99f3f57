/**
 * The Rust `png` crate, as jSquash builds it. Its own glue keeps one instance for ever, but a damaged image ends in a
 * throw that frees neither memory nor stack, so after a thousand of those no image would decode. This glue starts anew.
 */
import { concatenate, dataViewOf } from '../../bytes.js';
import { compiledOnce } from '../../runtime/wasm-libraries.js';
import { type Receiver, reusing } from './decoder.js';

interface Exports {
  readonly memory: WebAssembly.Memory;
  __wbindgen_malloc(size: number, alignment: number): number;
  __wbindgen_free(address: number, size: number, alignment: number): void;
  decode(address: number, length: number): void;
}

const [GREY, RGB, PALETTE] = [0, 2, 3];

/**
 * The file in pieces, without the ancillary chunks that change no pixel. The library refuses an image for a flaw in
 * one, or for its size, where other readers pass over it.
 */
function essentialParts(bytes: Uint8Array): Uint8Array[] {
  const [view, colorType] = [dataViewOf(bytes), bytes[25]];
  const parts: Uint8Array[] = [];
  let [kept, isTransparencyDue] = [0, colorType === GREY || colorType === RGB];
  for (let at = 8; at + 12 <= bytes.length; ) {
    const [length, type] = [view.getUint32(at), String.fromCharCode(...bytes.subarray(at + 4, at + 8))];
    const fits = colorType === PALETTE ? length <= 256 : length === (colorType === RGB ? 6 : 2);
    if (type[0] >= 'a' && !(type === 'tRNS' && isTransparencyDue && fits)) {
      if (at > kept) parts.push(bytes.subarray(kept, at));
      kept = at + 12 + length;
    } else if (type !== 'IHDR') isTransparencyDue = type === 'PLTE' && colorType <= PALETTE;
    at += 12 + length;
  }
  return [...parts, bytes.subarray(kept)];
}

export const loadPngDecoder = /* @__PURE__ */ reusing(async () => {
  const module = await compiledOnce('@jsquash/png/codec/pkg/squoosh_png_bg.wasm');
  let current: Receiver;
  const takeImage = (address: number, length: number, width: number, height: number): void => {
    current.take({ width, height, pixels: new Uint8Array(wasm.memory.buffer, address >>> 0, length) });
    wasm.__wbindgen_free(address, length, 1);
  };
  const fail = (): never => {
    throw new Error('its data is damaged or cut short');
  };
  // The names end in hashes. Decoding to 8 bits calls only the one that makes an ImageData, and the one that throws.
  const imports = WebAssembly.Module.imports(module).map(({ name }) => [
    name,
    name.includes('u8clampedarray') ? takeImage : fail,
  ]);
  const wasm = new WebAssembly.Instance(module, { wbg: Object.fromEntries(imports) }).exports as unknown as Exports;
  return (bytes, receiver) => {
    current = receiver;
    const parts = essentialParts(bytes);
    const file = parts.length === 1 ? parts[0] : concatenate(parts);
    const address = wasm.__wbindgen_malloc(file.length, 1) >>> 0;
    new Uint8Array(wasm.memory.buffer).set(file, address);
    wasm.decode(address, file.length);
  };
});
