/**
 * The Rust `png` crate, as jSquash builds it. Its own glue keeps one instance for ever, but a damaged image ends in a
 * throw that frees neither memory nor stack, so after a thousand of those no image would decode. This glue starts anew.
 */
import { compiledOnce } from '../../runtime/wasm-libraries.js';
import type { Bitmap } from '../size.js';

type Decoder = (bytes: Uint8Array) => Bitmap;

interface Exports {
  readonly memory: WebAssembly.Memory;
  __wbindgen_malloc(size: number, alignment: number): number;
  __wbindgen_free(address: number, size: number, alignment: number): void;
  decode(address: number, length: number): void;
}

function createDecoder(module: WebAssembly.Module): Decoder {
  let decoded: Bitmap | undefined;
  const takeImage = (address: number, length: number, width: number, height: number): void => {
    decoded = { width, height, pixels: new Uint8Array(wasm.memory.buffer, address >>> 0, length).slice() };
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
  return (bytes) => {
    const address = wasm.__wbindgen_malloc(bytes.length, 1) >>> 0;
    new Uint8Array(wasm.memory.buffer).set(bytes, address);
    wasm.decode(address, bytes.length);
    const bitmap = decoded ?? fail();
    decoded = undefined;
    return bitmap;
  };
}

/** Held weakly, so that a model's images share one instance's memory, and it is given back some time after. */
let idle: WeakRef<Decoder> | undefined;

export async function decodePng(bytes: Uint8Array): Promise<Bitmap> {
  const module = await compiledOnce('@jsquash/png/codec/pkg/squoosh_png_bg.wasm');
  const decode = idle?.deref() ?? createDecoder(module);
  idle = undefined;
  const bitmap = decode(bytes);
  idle = new WeakRef(decode);
  return bitmap;
}
