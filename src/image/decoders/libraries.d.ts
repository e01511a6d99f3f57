declare module 'omggif' {
  export class GifReader {
    constructor(bytes: Uint8Array);
    readonly width: number;
    readonly height: number;
    frameInfo(frame: number): { x: number; y: number; width: number; height: number };
    decodeAndBlitFrameRGBA(frame: number, pixels: Uint8Array): void;
  }
}

declare module 'three/examples/jsm/libs/basis/basis_transcoder.js' {
  interface Ktx2File {
    isValid(): boolean;
    getWidth(): number;
    getHeight(): number;
    startTranscoding(): boolean;
    transcodeImage(
      target: Uint8Array,
      level: number,
      layer: number,
      face: number,
      format: number,
      alphaOnly: number,
      channel0: number,
      channel1: number,
    ): boolean;
  }
  export default function create(
    settings: object,
  ): Promise<{ initializeBasis(): void; KTX2File: new (bytes: Uint8Array) => Ktx2File }>;
}
