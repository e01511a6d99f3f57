/** How a strip or tile of a TIFF file is packed. Each method fills a buffer of the known size, and no more. */
import { unzlibSync } from 'fflate/browser';

/** Returns how many bytes it wrote. */
type Unpack = (data: Uint8Array, out: Uint8Array) => number;

const [CLEAR, END, FIRST_CODE, MOST_CODES] = [256, 257, 258, 4096];

/** Lempel-Ziv-Welch (TIFF 6.0, section 13). Every code stands for a stretch of what has been written. */
const lzw: Unpack = (data, out) => {
  const starts = new Uint32Array(MOST_CODES + 1);
  let [length, bit, width, next] = [0, 0, 9, FIRST_CODE];
  while (length < out.length && bit + width <= data.length * 8) {
    const at = Math.floor(bit / 8);
    const code =
      (((data[at] << 16) | (data[at + 1] << 8) | data[at + 2]) >> (24 - (bit % 8) - width)) & ((1 << width) - 1);
    bit += width;
    if (code === END || code >= next) break;
    if (code === CLEAR) {
      width = 9;
      next = FIRST_CODE;
      continue;
    }
    // A new code is for what this step writes, and the first byte of the next step.
    if (next <= MOST_CODES) starts[next++] = length;
    if (code < CLEAR) out[length++] = code;
    else for (let from = starts[code]; from <= starts[code + 1] && length < out.length; ) out[length++] = out[from++];
    if (next === 1 << width && width < 12) width++;
  }
  return length;
};

const packBits: Unpack = (data, out) => {
  let length = 0;
  for (let at = 0; at < data.length && length < out.length; ) {
    const code = data[at++];
    if (code > 128) out.fill(data[at++], length, length + 257 - code);
    else if (code < 128) for (let step = 0; step <= code; step++) out[length + step] = data[at++];
    length += code > 128 ? 257 - code : code < 128 ? code + 1 : 0;
  }
  return length;
};

const copy: Unpack = (data, out) => {
  out.set(data.subarray(0, out.length));
  return data.length;
};

const inflate: Unpack = (data, out) => unzlibSync(data, { out }).length;

/** By the values of the Compression tag. */
export const UNPACKERS = new Map([
  [1, copy],
  [5, lzw],
  [8, inflate],
  [32946, inflate],
  [32773, packBits],
]);
