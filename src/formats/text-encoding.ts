/** Text is UTF-8, unless it states another encoding. Nothing is guessed. */
import { concatenate, hasSignature } from '../bytes.js';
import { invalidFile, TEXT_SLICE } from './load-context.js';

type Decoder = InstanceType<typeof TextDecoder>;

/** A decoder for the encoding that a byte order mark or an XML declaration states. */
export function decoderFor(bytes: Uint8Array): Decoder {
  if (hasSignature(bytes, [0xff, 0xfe])) return new TextDecoder('utf-16le');
  if (hasSignature(bytes, [0xfe, 0xff])) return new TextDecoder('utf-16be');
  // A declaration that can be read a byte at a time is not in UTF-16, whatever it says.
  const start = String.fromCharCode(...bytes.subarray(0, 100));
  const declared = /^\s*<\?xml[^>]*\sencoding\s*=\s*["'](?!utf-?16|unicode|ucs)([\w.:-]+)/i.exec(start)?.[1];
  try {
    return new TextDecoder(declared);
  } catch {
    // Only names can suffer from an unknown code page, and those that do are warned of.
    return new TextDecoder();
  }
}

/** Turns the pieces of a text into UTF-8, one after the other. `start` is the first. */
export function transcoderFor(start: Uint8Array): (piece: Uint8Array) => Uint8Array {
  const decoder = decoderFor(start);
  if (decoder.encoding === 'utf-8') return (piece) => piece;
  return (piece) => new TextEncoder().encode(decoder.decode(piece, { stream: true }));
}

/** In slices, because a file may hold more text than a string can. */
function transcoded(bytes: Uint8Array): Uint8Array {
  const [transcode, count] = [transcoderFor(bytes), Math.ceil(bytes.length / TEXT_SLICE)];
  return concatenate(
    Array.from({ length: count }, (_, at) => transcode(bytes.subarray(at * TEXT_SLICE, (at + 1) * TEXT_SLICE))),
  );
}

/** A text file as UTF-8, which is what the readers scan. Zero bytes at the start mean that it is something else. */
export function utf8Of(bytes: Uint8Array): Uint8Array {
  const text = decoderFor(bytes).encoding === 'utf-8' ? bytes : transcoded(bytes);
  const zero = text.subarray(0, 4).indexOf(0);
  if (zero >= 0) throw invalidFile(`byte ${zero}: it is not text in an encoding that it states; save it as UTF-8`);
  return text;
}
