/** The texel formats of graphics cards, in which DDS and KTX2 files store their images. */
import { dataViewOf } from '../../bytes.js';
import type { Size } from '../size.js';
import { decodeBc7 } from './bc7.js';
import type { SampleType } from './pixels.js';

export interface GpuFormat {
  /** How many of red, green, blue and alpha it has. The others decode as 0, or 255 for alpha. */
  readonly channels: number;
  bytesFor(size: Size): number;
  /** `data` must have all of those. */
  decode(data: Uint8Array, size: Size): Uint8ClampedArray;
}

/** Texels of one type, whose channels are in the given order, such as `'bgra'`. */
export function plain(order: string, type: SampleType): GpuFormat {
  const targets = Array.from(order, (letter) => 'rgba'.indexOf(letter));
  return {
    channels: order.length,
    bytesFor: ({ width, height }) => width * height * order.length * type.bytes,
    decode(data, size) {
      const [view, pixels] = [dataViewOf(data), new Uint8ClampedArray(size.width * size.height * 4)];
      for (let out = 0, at = 0; out < pixels.length; out += 4) {
        pixels[out + 3] = 255;
        for (let index = 0; index < targets.length; index++, at += type.bytes)
          pixels[out + targets[index]] = type.read(view, at, true);
      }
      return pixels;
    },
  };
}

/** Texels of up to four bytes, in which red, green, blue and alpha have the bits of a mask each. */
export function masked(texelBytes: number, masks: readonly number[]): GpuFormat {
  return {
    channels: 4,
    bytesFor: ({ width, height }) => width * height * texelBytes,
    decode(data, size) {
      const pixels = new Uint8ClampedArray(size.width * size.height * 4);
      for (let out = 0, at = 0; out < pixels.length; out += 4) {
        let word = 0;
        for (let byte = 0; byte < texelBytes; byte++) word |= data[at++] << (byte * 8);
        for (let channel = 0; channel < 4; channel++) {
          const mask = masks[channel];
          pixels[out + channel] = mask ? (((word & mask) >>> 0) * 255) / mask : channel === 3 ? 255 : 0;
        }
      }
      return pixels;
    },
  };
}

/** Writes the 4x4 RGBA texels of the block at `at`. */
type BlockDecoder = (data: Uint8Array, at: number, texels: Uint8Array) => void;

function blocks(channels: number, blockBytes: number, decodeBlock: BlockDecoder): GpuFormat {
  return {
    channels,
    bytesFor: ({ width, height }) => Math.ceil(width / 4) * Math.ceil(height / 4) * blockBytes,
    decode(data, { width, height }) {
      const [pixels, texels] = [new Uint32Array(width * height), new Uint32Array(16).fill(0xff000000)];
      const texelBytes = new Uint8Array(texels.buffer);
      for (let top = 0, at = 0; top < height; top += 4) {
        for (let left = 0; left < width; left += 4, at += blockBytes) {
          decodeBlock(data, at, texelBytes);
          for (let y = top; y < Math.min(top + 4, height); y++)
            for (let x = left; x < Math.min(left + 4, width); x++)
              pixels[y * width + x] = texels[(y & 3) * 4 + (x & 3)];
        }
      }
      return new Uint8ClampedArray(pixels.buffer);
    },
  };
}

const palette = new Uint8Array(16);

/** Two RGB565 colours, and two bits a texel to pick or mix them. BC1 has a mode with a clear black. */
function colorBlock(data: Uint8Array, at: number, texels: Uint8Array, isBc1: boolean): void {
  const ends = [data[at] | (data[at + 1] << 8), data[at + 2] | (data[at + 3] << 8)];
  for (let end = 0; end < 2; end++) {
    palette[end * 4] = ((ends[end] >> 11) * 33) >> 2;
    palette[end * 4 + 1] = (((ends[end] >> 5) & 63) * 65) >> 4;
    palette[end * 4 + 2] = ((ends[end] & 31) * 33) >> 2;
    palette[end * 4 + 3] = 255;
  }
  const hasFour = !isBc1 || ends[0] > ends[1];
  for (let channel = 0; channel < 4; channel++) {
    const first = palette[channel];
    const second = palette[4 + channel];
    palette[8 + channel] = hasFour ? (2 * first + second) / 3 : (first + second) / 2;
    palette[12 + channel] = hasFour ? (first + 2 * second) / 3 : 0;
  }
  for (let index = 0; index < 64; index++)
    texels[index] = palette[((data[at + 4 + (index >> 4)] >> ((index >> 1) & 6)) & 3) * 4 + (index & 3)];
}

/** Two bytes, and three bits a texel to pick or mix them. Signed bytes are moved to 0 to 255. */
function channelBlock(data: Uint8Array, at: number, texels: Uint8Array, channel: number, signed = false): void {
  const first = signed ? data[at] ^ 128 : data[at];
  const second = signed ? data[at + 1] ^ 128 : data[at + 1];
  const steps = first > second ? 7 : 5;
  palette[0] = first;
  palette[1] = second;
  palette[6] = 0;
  palette[7] = 255;
  for (let step = 1; step < steps; step++) palette[1 + step] = ((steps - step) * first + step * second) / steps;
  for (let texel = 0, bit = 16; texel < 16; texel++, bit += 3) {
    const pair = data[at + (bit >> 3)] | (data[at + Math.min(7, (bit >> 3) + 1)] << 8);
    texels[texel * 4 + channel] = palette[(pair >> (bit & 7)) & 7];
  }
}

const bc5 = (signed: boolean): GpuFormat =>
  blocks(2, 16, (data, at, texels) => {
    channelBlock(data, at, texels, 0, signed);
    channelBlock(data, at + 8, texels, 1, signed);
  });

/** Block compression, after the Khronos Data Format Specification's chapters on S3TC, RGTC and BPTC. */
export const BC1 = blocks(4, 8, (data, at, texels) => colorBlock(data, at, texels, true));
export const BC2 = blocks(4, 16, (data, at, texels) => {
  colorBlock(data, at + 8, texels, false);
  for (let texel = 0; texel < 16; texel++)
    texels[texel * 4 + 3] = ((data[at + (texel >> 1)] >> ((texel & 1) * 4)) & 15) * 17;
});
export const BC3 = blocks(4, 16, (data, at, texels) => {
  colorBlock(data, at + 8, texels, false);
  channelBlock(data, at, texels, 3);
});
export const BC4 = blocks(1, 8, (data, at, texels) => channelBlock(data, at, texels, 0));
export const [BC5, BC5_SIGNED] = [bc5(false), bc5(true)];
export const BC7 = blocks(4, 16, decodeBc7);
