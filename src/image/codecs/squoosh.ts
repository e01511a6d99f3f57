/** MozJPEG and libwebp, as the jSquash packages build them. Each is loaded at its first use. */
import { NinuaError } from '../../errors.js';
import { compiledOnce, emscriptenSettings } from '../../runtime/wasm-libraries.js';
import type { Bitmap } from '../size.js';

interface Decoded {
  readonly width: number;
  readonly height: number;
  readonly data: Uint8ClampedArray;
}

interface Codec {
  decode(bytes: Uint8Array, keepOrientation?: boolean): Decoded | null;
  encode(pixels: Bitmap['pixels'], width: number, height: number, options: object): Uint8Array | null;
}

/** The libraries return `ImageData`. Where there is none they define it inside their first instance, which then lives for good. */
class PlainImageData implements Decoded {
  constructor(
    readonly data: Uint8ClampedArray,
    readonly width: number,
    readonly height: number,
  ) {}
}

/** An instance is not kept for good: its memory never shrinks, and is in no known state after an error. */
async function instantiate(
  glue: Promise<{ default: unknown }>,
  wasm: string,
  complain?: (text: string) => void,
): Promise<Codec> {
  const [{ default: factory }, module] = await Promise.all([glue, compiledOnce(wasm)]);
  globalThis.ImageData ??= PlainImageData as typeof ImageData;
  return (factory as (settings: object) => Promise<Codec>)(emscriptenSettings(module, complain));
}

function bitmapOf(decoded: Decoded | null): Bitmap {
  if (!decoded) throw new Error('its data is damaged');
  return { width: decoded.width, height: decoded.height, pixels: decoded.data };
}

/** Held weakly, so that a model's images share one instance's memory, and it is given back some time after. */
let idleJpegDecoder: WeakRef<Codec> | undefined;
let jpegComplaint = '';

/** libjpeg decodes what it can of a damaged file, and says so through `warn`. */
export async function decodeJpeg(bytes: Uint8Array, warn: (text: string) => void): Promise<Bitmap> {
  const codec =
    idleJpegDecoder?.deref() ??
    (await instantiate(
      import('@jsquash/jpeg/codec/dec/mozjpeg_dec.js'),
      '@jsquash/jpeg/codec/dec/mozjpeg_dec.wasm',
      (text) => {
        jpegComplaint = text;
      },
    ));
  [idleJpegDecoder, jpegComplaint] = [undefined, ''];
  try {
    // glTF has any orientation tag ignored.
    const bitmap = bitmapOf(codec.decode(bytes, false));
    if (/premature end/i.test(jpegComplaint)) warn(jpegComplaint);
    idleJpegDecoder = new WeakRef(codec);
    return bitmap;
  } catch (error) {
    throw jpegComplaint ? new Error(jpegComplaint) : error;
  }
}

export async function decodeWebp(bytes: Uint8Array): Promise<Bitmap> {
  const codec = await instantiate(
    import('@jsquash/webp/codec/dec/webp_dec.js'),
    '@jsquash/webp/codec/dec/webp_dec.wasm',
  );
  return bitmapOf(codec.decode(bytes));
}

function encodeWith(codec: Codec, { pixels, width, height }: Bitmap, options: object, format: string): Uint8Array {
  const bytes = codec.encode(pixels, width, height, options);
  if (!bytes) throw new NinuaError('LIMIT_EXCEEDED', `a ${width}x${height} picture is too large for ${format}`);
  return bytes;
}

export async function encodeJpeg(bitmap: Bitmap, quality: number): Promise<Uint8Array> {
  const codec = await instantiate(
    import('@jsquash/jpeg/codec/enc/mozjpeg_enc.js'),
    '@jsquash/jpeg/codec/enc/mozjpeg_enc.wasm',
  );
  const { defaultOptions } = await import('@jsquash/jpeg/meta.js');
  return encodeWith(codec, bitmap, { ...defaultOptions, quality: Math.round(quality), progressive: false }, 'JPEG');
}

export async function encodeWebp(bitmap: Bitmap, quality: number): Promise<Uint8Array> {
  const codec = await instantiate(
    import('@jsquash/webp/codec/enc/webp_enc_simd.js'),
    '@jsquash/webp/codec/enc/webp_enc_simd.wasm',
  );
  const { defaultOptions } = await import('@jsquash/webp/meta.js');
  // For lossless pictures, libwebp reads the quality as how hard to try.
  const options = quality === 100 ? { lossless: 1, quality: 25, method: 2 } : { quality };
  return encodeWith(codec, bitmap, { ...defaultOptions, ...options }, 'WebP');
}
