import type { Bitmap } from '../size.js';

/** What a decoder tells its caller. */
export interface Receiver {
  /** The pixels may lie in the decoder's own memory, and are good only during this call. */
  take(bitmap: Bitmap): void;
  warn(text: string): void;
}

export type Decoder = (bytes: Uint8Array, receiver: Receiver) => void | Promise<void>;

/**
 * Decodes with an instance of a WebAssembly library. Its memory never shrinks, so it is held weakly: a model's images
 * share it, and it is given back some time after. An error leaves it in no known state, so then it is dropped.
 */
export function reusing(create: () => Promise<Decoder>): Decoder {
  let idle: WeakRef<Decoder> | undefined;
  return async (bytes, receiver) => {
    const kept = idle?.deref();
    idle = undefined;
    const decode = kept ?? (await create());
    await decode(bytes, receiver);
    idle = new WeakRef(decode);
  };
}
