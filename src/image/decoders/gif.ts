/** The first frame of a GIF file. */
import { GifReader } from 'omggif';
import type { Decoder } from '../codecs/decoder.js';

export const decodeGif: Decoder = (bytes, { take }) => {
  const reader = new GifReader(bytes);
  const { width, height } = reader;
  const frame = reader.frameInfo(0);
  if (frame.x + frame.width > width || frame.y + frame.height > height) throw new Error('its frame lies outside it');
  const pixels = new Uint8Array(width * height * 4);
  reader.decodeAndBlitFrameRGBA(0, pixels);
  take({ width, height, pixels });
};
