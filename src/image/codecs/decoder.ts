import type { Bitmap, Size } from '../size.js';

/** What a decoder tells its caller. */
export interface Receiver {
  /**
   * Takes the whole image, or each band of its rows in turn, from row `top`. The pixels may lie in the decoder's own
   * memory, and are good only during this call.
   */
  take(band: Bitmap, top?: number): void;
  warn(text: string): void;
}

export type Decoder = (bytes: Uint8Array, receiver: Receiver) => void;

/**
 * Loads an instance of a WebAssembly decoder. Its memory never shrinks, so it is held weakly: a model's images share
 * it, and it is given back some time after. An error leaves it in no known state, so then it is dropped.
 */
export function reusing(create: () => Promise<Decoder>): () => Promise<Decoder> {
  let idle: WeakRef<Decoder> | undefined;
  return async () => {
    const kept = idle?.deref();
    idle = undefined;
    const decode = kept ?? (await create());
    return (bytes, receiver) => {
      idle = undefined;
      decode(bytes, receiver);
      idle = new WeakRef(decode);
    };
  };
}

/** A picture of light, whose header has been read and checked. */
export interface FloatPicture extends Size {
  /** Decodes it as linear RGB, top row first. */
  fill(pixels: Float32Array): void;
}

/** Denies a library more memory than an image of the stated size can need, since only that size has been paid for. */
export function checkDecoderMemory(total: number, file: Uint8Array, { width, height }: Size): void {
  if (total > (32 << 20) + 2 * file.length + 32 * width * height) throw new Error('it is larger than its header says');
}
