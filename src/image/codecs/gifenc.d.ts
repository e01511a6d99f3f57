declare module 'gifenc' {
  type Pixels = Uint8Array | Uint8ClampedArray;
  type Palette = number[][];
  export function quantize(pixels: Pixels, colors: number): Palette;
  export function applyPalette(pixels: Pixels, palette: Palette): Uint8Array;
  export function GIFEncoder(): {
    writeFrame(indices: Uint8Array, width: number, height: number, options: { palette: Palette; delay: number }): void;
    finish(): void;
    bytes(): Uint8Array;
  };
}
