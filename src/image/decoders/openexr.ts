/** OpenEXR pictures, after "OpenEXR File Layout". The header is checked here, before the library allocates by it. */
import parseExr from 'parse-exr';
import { dataViewOf } from '../../bytes.js';
import { messageOf, NinuaError } from '../../errors.js';
import type { FloatPicture } from '../codecs/decoder.js';
import { checkImageSize, type Size } from '../size.js';

const FLOATS = 1015;
const [DEEP_OR_MULTIPART, CUBE] = [0x18, 1];
const LARGEST_HALF = 65_504;

/** Where the value of each attribute starts. */
function attributesOf(bytes: Uint8Array): Map<string, number> {
  const starts = new Map<string, number>();
  for (let at = 8; bytes[at] !== 0; ) {
    const nameEnd = bytes.indexOf(0, at);
    const start = bytes.indexOf(0, nameEnd + 1) + 5;
    if (nameEnd < 0 || start <= at || start > bytes.length)
      throw new NinuaError('INVALID_FILE', `byte ${at}: the header is cut short`);
    starts.set(new TextDecoder().decode(bytes.subarray(at, Math.min(nameEnd, at + 256))), start);
    at = start + dataViewOf(bytes).getUint32(start - 4, true);
  }
  return starts;
}

function exrSize(bytes: Uint8Array): Size {
  const attributes = attributesOf(bytes);
  const window = attributes.get('dataWindow') ?? bytes.length;
  if (window + 16 > bytes.length) throw new NinuaError('INVALID_FILE', 'the header has no data window');
  if (bytes[5] & DEEP_OR_MULTIPART)
    throw new NinuaError('UNSUPPORTED', 'deep and multi-part OpenEXR are not supported');
  if (bytes[attributes.get('envmap') ?? -1] === CUBE)
    throw new NinuaError('UNSUPPORTED', 'it is a cube map; convert it to latitude and longitude');
  const [left, top, right, bottom] = [0, 4, 8, 12].map((at) => dataViewOf(bytes).getInt32(window + at, true));
  if (right < left || bottom < top) throw new NinuaError('INVALID_FILE', 'the picture has no pixels');
  checkImageSize(right - left + 1, bottom - top + 1);
  return { width: right - left + 1, height: bottom - top + 1 };
}

function decode(bytes: Uint8Array, { width, height }: Size, pixels: Float32Array): void {
  let data: Float32Array;
  try {
    data = parseExr(new Uint8Array(bytes).buffer, FLOATS).data as Float32Array;
  } catch (cause) {
    const problem = messageOf(cause).replace(/^EXRLoader[.\w]*: /, '');
    if (/unsupported/.test(problem)) throw new NinuaError('UNSUPPORTED', problem, { cause });
    throw new NinuaError('INVALID_FILE', `the OpenEXR data is damaged or cut short (${problem})`, { cause });
  }
  const channels = data.length / (width * height);
  for (let y = 0, to = 0; y < height; y++) {
    for (let x = 0, from = (height - 1 - y) * width * channels; x < width; x++, from += channels) {
      for (let channel = 0; channel < 3; channel++) {
        // Lossy compression rings below zero, and a sun overflows half floats.
        const value = data[from + (channel % channels)];
        pixels[to++] = value === Infinity ? LARGEST_HALF : Math.max(value || 0, 0);
      }
    }
  }
}

export function openExr(bytes: Uint8Array): FloatPicture {
  const size = exrSize(bytes);
  return { ...size, fill: (pixels) => decode(bytes, size, pixels) };
}
