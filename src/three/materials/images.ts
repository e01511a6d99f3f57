/** The pixels of a three.js texture, whatever holds them, in the order of its v coordinate. */
import {
  Color,
  DataUtils,
  FloatType,
  HalfFloatType,
  RedFormat,
  RGBAFormat,
  RGBFormat,
  RGFormat,
  SRGBColorSpace,
  type Texture,
  UnsignedByteType,
} from 'three';
import { NinuaError } from '../../index.js';
import { unsupported } from '../unsupported.js';

export interface Pixels {
  readonly width: number;
  readonly height: number;
  readonly channels: number;
  /** Bytes, half floats or floats. */
  readonly data: ArrayLike<number>;
}

type Picture = Partial<Pixels> & {
  videoWidth?: number;
  videoHeight?: number;
  naturalWidth?: number;
  naturalHeight?: number;
  getContext?(kind: '2d'): CanvasRenderingContext2D | null;
};

const CHANNELS: Record<number, number> = { [RGBAFormat]: 4, [RGBFormat]: 3, [RGFormat]: 2, [RedFormat]: 1 };
const REFUSED = {
  isCompressedTexture: 'a compressed texture',
  isData3DTexture: 'a 3D texture',
  isDataArrayTexture: 'a texture array',
  isDepthTexture: 'a depth texture',
  isFramebufferTexture: 'FramebufferTexture',
  isRenderTargetTexture: "a render target's texture",
};

/** Whether three.js would have anything to upload. A texture that is still loading has not. */
export function isReady(texture: Texture): boolean {
  for (const [flag, feature] of Object.entries(REFUSED)) if (Reflect.get(texture, flag)) unsupported(feature);
  return texture.version > 0 && Boolean(texture.image);
}

/** Changes when three.js would upload the texture again. */
export function imageVersion({ source, type, format }: Texture): unknown {
  return [source.version, type, format];
}

/** Reads raw data, `ImageData`, a canvas of any library, or in a browser whatever a canvas can draw. */
export function readPixels(picture: Picture, { format, type }: Texture): Pixels {
  const width = picture.videoWidth ?? picture.naturalWidth ?? picture.width ?? 0;
  const height = picture.videoHeight ?? picture.naturalHeight ?? picture.height ?? 0;
  if (ArrayBuffer.isView(picture.data)) {
    const known = [UnsignedByteType, HalfFloatType, FloatType].includes(type as typeof FloatType);
    if (!known || !CHANNELS[format]) unsupported(`a data texture of format ${format} and type ${type}`);
    return { width, height, channels: CHANNELS[format], data: picture.data };
  }
  let context = picture.getContext?.('2d');
  if (!context) {
    if (typeof OffscreenCanvas === 'undefined') unsupported('an image that is neither pixel data nor a canvas');
    context = new OffscreenCanvas(width, height).getContext('2d') as unknown as CanvasRenderingContext2D;
    context.drawImage(picture as CanvasImageSource, 0, 0);
  }
  return { width, height, channels: 4, data: context.getImageData(0, 0, width, height).data };
}

/** WebGL does not flip an `ImageBitmap`. */
export function isFlipped(picture: unknown, { flipY }: Texture): boolean {
  return flipY && !(typeof ImageBitmap !== 'undefined' && picture instanceof ImageBitmap);
}

/** Gives the number that a stored value stands for. */
function valueReader({ data }: Pixels): (stored: number) => number {
  if (data instanceof Float32Array) return (value) => value;
  return data instanceof Uint16Array ? DataUtils.fromHalfFloat : (byte) => byte / 255;
}

/** Gives the linear light that a stored value stands for. */
export function lightReader(pixels: Pixels, { colorSpace }: Texture): (stored: number) => number {
  if (!isBytes(pixels) || colorSpace !== SRGBColorSpace) return valueReader(pixels);
  const linear = Float32Array.from({ length: 256 }, (_, byte) => new Color(byte / 255, 0, 0).convertSRGBToLinear().r);
  return (byte) => linear[byte];
}

export function isBytes({ data }: Pixels): boolean {
  return data instanceof Uint8Array || data instanceof Uint8ClampedArray;
}

/** Whether a texture holds floats or half floats. */
export const isFloat = ({ type }: Texture): boolean => type === FloatType || type === HalfFloatType;

/** Four numbers to a pixel, in `target`'s type. `one` stands for 1 there. */
function fillRgba<T extends Uint8ClampedArray | Float32Array>(
  target: T,
  one: number,
  pixels: Pixels,
  texture: Texture,
): T {
  const { width, height, channels, data } = pixels;
  if (data.length < width * height * channels)
    throw new NinuaError('INVALID_ARGUMENT', `a texture of ${width}x${height} has only ${data.length} numbers`);
  const [read, flipped] = [valueReader(pixels), isFlipped(texture.image, texture)];
  const asItIs = channels === 4 && (one === 1 ? data instanceof Float32Array : isBytes(pixels));
  for (let row = 0; row < height; row++) {
    const [from, to] = [row * width * channels, (flipped ? height - 1 - row : row) * width * 4];
    if (asItIs) target.set((data as T).subarray(from, from + width * 4), to);
    else
      for (let at = 0; at < width * 4; at++)
        target[to + at] =
          one * (at % 4 < channels ? read(data[from + (at >> 2) * channels + (at % 4)]) : Number(at % 4 === 3));
  }
  if (texture.premultiplyAlpha)
    for (let at = 0; at < target.length; at++) if (at % 4 < 3) target[at] *= target[at | 3] / one;
  return target;
}

/** RGBA bytes. `opaque` leaves the image's own alpha out. */
export function rgbaOf(pixels: Pixels, texture: Texture, opaque: boolean): Uint8ClampedArray {
  const bytes = fillRgba(new Uint8ClampedArray(pixels.width * pixels.height * 4), 255, pixels, texture);
  if (opaque) for (let at = 3; at < bytes.length; at += 4) bytes[at] = 255;
  return bytes;
}

export function rgbaFloatsOf(pixels: Pixels, texture: Texture): Float32Array {
  return fillRgba(new Float32Array(pixels.width * pixels.height * 4), 1, pixels, texture);
}
