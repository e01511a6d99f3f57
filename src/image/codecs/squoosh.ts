/** MozJPEG's encoder, libwebp and libavif, as the jSquash packages build them. Each is loaded at its first use. */
import { dataViewOf } from '../../bytes.js';
import { NinuaError } from '../../errors.js';
import { compiledOnce, emscriptenSettings } from '../../runtime/wasm-libraries.js';
import type { Bitmap, Size } from '../size.js';
import { checkDecoderMemory, type Decoder, type Receiver, reusing } from './decoder.js';
import { avifSize, webpSize } from './image-sizes.js';

interface Codec {
  decode(bytes: Uint8Array, ...options: unknown[]): object | null;
  encode(pixels: Bitmap['pixels'], width: number, height: number, options: object): Uint8Array<ArrayBuffer> | null;
}

type Glue = Promise<{ default: unknown }>;

/** The build makes the glue take `globals` for the global object, which it would otherwise add to. */
async function instantiate(
  glue: Glue,
  wasm: string,
  globals: object = { Uint8Array },
  complain?: (text: string) => void,
  beforeGrowth?: (bytes: number, total: number) => void,
): Promise<Codec> {
  const [{ default: factory }, module] = await Promise.all([glue, compiledOnce(wasm)]);
  return (factory as (settings: object) => Promise<Codec>)({
    ...emscriptenSettings(module, complain, beforeGrowth),
    globals,
  });
}

async function createDecoder(
  glue: Glue,
  wasm: string,
  sizeOf: (header: DataView) => Size,
  ...options: unknown[]
): Promise<Decoder> {
  let [current, complaint]: [Receiver | undefined, string] = [undefined, ''];
  let file: Uint8Array;
  // The libraries return `new ImageData(new Uint8ClampedArray(view), width, height)`. These two spare that copy.
  const globals = {
    Uint8ClampedArray: class {
      constructor(readonly view: Uint8Array) {}
    },
    ImageData: class {
      constructor({ view }: { view: Uint8Array }, width: number, height: number) {
        current?.take({ width, height, pixels: view });
      }
    },
  };
  const codec = await instantiate(
    glue,
    wasm,
    globals,
    (text) => {
      complaint = text;
    },
    (_, total) => checkDecoderMemory(total, file, sizeOf(dataViewOf(file))),
  );
  return (bytes, receiver) => {
    [current, complaint, file] = [receiver, '', bytes];
    try {
      if (!codec.decode(bytes, ...options)) throw new Error('its data is damaged');
    } catch (error) {
      throw complaint ? new Error(complaint) : error;
    }
  };
}

const AVIF_BITS = 8;

export const loadWebpDecoder = /* @__PURE__ */ reusing(() =>
  createDecoder(import('@jsquash/webp/codec/dec/webp_dec.js'), '@jsquash/webp/codec/dec/webp_dec.wasm', webpSize),
);

/** The package is large for its encoders, so the build takes only the decoder from it. */
export const loadAvifDecoder = /* @__PURE__ */ reusing(() =>
  createDecoder(import('@jsquash/avif/codec/dec/avif_dec.js'), './avif_dec.wasm', avifSize, AVIF_BITS),
);

function encodeWith(
  codec: Codec,
  { pixels, width, height }: Bitmap,
  options: object,
  format: string,
): Uint8Array<ArrayBuffer> {
  const bytes = codec.encode(pixels, width, height, options);
  if (!bytes) throw new NinuaError('LIMIT_EXCEEDED', `a ${width}x${height} picture is too large for ${format}`);
  return bytes;
}

export async function encodeJpeg(bitmap: Bitmap, quality: number): Promise<Uint8Array<ArrayBuffer>> {
  const codec = await instantiate(
    import('@jsquash/jpeg/codec/enc/mozjpeg_enc.js'),
    '@jsquash/jpeg/codec/enc/mozjpeg_enc.wasm',
  );
  const { defaultOptions } = await import('@jsquash/jpeg/meta.js');
  return encodeWith(codec, bitmap, { ...defaultOptions, quality: Math.round(quality), progressive: false }, 'JPEG');
}

export async function encodeWebp(bitmap: Bitmap, quality: number): Promise<Uint8Array<ArrayBuffer>> {
  const codec = await instantiate(
    import('@jsquash/webp/codec/enc/webp_enc_simd.js'),
    '@jsquash/webp/codec/enc/webp_enc_simd.wasm',
  );
  const { defaultOptions } = await import('@jsquash/webp/meta.js');
  // For lossless pictures, libwebp reads the quality as how hard to try.
  const options = quality === 100 ? { lossless: 1, quality: 25, method: 2 } : { quality };
  return encodeWith(codec, bitmap, { ...defaultOptions, ...options }, 'WebP');
}
