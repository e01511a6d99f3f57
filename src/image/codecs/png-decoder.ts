/**
 * The Rust `png` crate, as jSquash builds it. Its own glue keeps one instance for ever, but a damaged image ends in a
 * throw that frees neither memory nor stack, so after a thousand of those no image would decode. This glue starts anew.
 */
import { compiledOnce } from '../../runtime/wasm-libraries.js';
import { type Decoder, type Receiver, reusing } from './decoder.js';

interface Exports {
  readonly memory: WebAssembly.Memory;
  __wbindgen_malloc(size: number, alignment: number): number;
  __wbindgen_free(address: number, size: number, alignment: number): void;
  decode(address: number, length: number): void;
}

export const decodePng: Decoder = /* @__PURE__ */ reusing(async () => {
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
    const address = wasm.__wbindgen_malloc(bytes.length, 1) >>> 0;
    new Uint8Array(wasm.memory.buffer).set(bytes, address);
    wasm.decode(address, bytes.length);
  };
});
