import type { Budget } from '../../budget.js';
import { located } from '../../errors.js';
import { decodeBase64 } from '../../runtime/platform.js';
import { readEither } from '../files/side-files.js';
import { decodeUri, type LoadContext, quoted } from '../load-context.js';
import { decodeMeshopt, MESHOPT } from './compression.js';
import type { Container } from './container.js';
import type { Json } from './json.js';

export function isDataUri(uri: string): boolean {
  return uri.slice(0, 5).toLowerCase() === 'data:';
}

const PERCENT = 0x25;

function percentDecoded(text: string): Uint8Array {
  const bytes = new TextEncoder().encode(text);
  const digit = (at: number): number => Number.parseInt(String.fromCharCode(bytes[at]), 16);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) {
    const escaped = bytes[at] === PERCENT ? digit(at + 1) * 16 + digit(at + 2) : -1;
    bytes[length++] = escaped >= 0 ? escaped : bytes[at];
    if (escaped >= 0) at += 2;
  }
  return bytes.subarray(0, length);
}

/** The bytes of a buffer's or an image's `uri`. */
export async function readUri(uri: Json, { files }: LoadContext): Promise<Uint8Array> {
  const text = uri.text();
  // A query or a fragment is no part of a file's name, unless its exporter did not encode that.
  if (!isDataUri(text)) return readEither(files, decodeUri(text.replace(/[?#].*/s, '')), decodeUri(text));
  const comma = text.indexOf(',');
  if (comma < 0) throw uri.error('is a data URI without a comma');
  const data = text.slice(comma + 1);
  if (!/;\s*base64\s*$/i.test(text.slice(0, comma))) return percentDecoded(data);
  return decodeBase64(data.includes('%') ? new TextDecoder().decode(percentDecoded(data)) : data);
}

/** Computes a value once for each item of the file, which is known by its path. */
export function onceEach<T>(compute: (item: Json) => T): (item: Json) => T {
  const known = new Map<string, T>();
  return (item) => {
    if (!known.has(item.path)) known.set(item.path, compute(item));
    return known.get(item.path) as T;
  };
}

/** A file's binary data. A buffer is read only if something that is shown needs it. */
export class Buffers {
  constructor(
    private readonly container: Container,
    private readonly context: LoadContext,
  ) {}

  get budget(): Budget {
    return this.context.budget;
  }

  private readonly buffer = onceEach(async (buffer): Promise<Uint8Array> => {
    const uri = buffer.get('uri');
    if (uri.exists) {
      return readUri(uri, this.context).catch((error) => {
        throw isDataUri(uri.text()) ? error : located(error, `buffer ${quoted(decodeUri(uri.text()))}`);
      });
    }
    if (!this.container.binary || buffer.path !== 'buffers[0]')
      throw buffer.error('has no uri, and is not the binary chunk of a GLB');
    return this.container.binary;
  });

  private async range(range: Json): Promise<Uint8Array> {
    const buffer = range.get('buffer').itemOf(this.container.json.get('buffers'));
    const bytes = await this.buffer(buffer);
    const start = range.get('byteOffset').count(0);
    const end = start + range.get('byteLength').count();
    if (end <= bytes.length) return bytes.subarray(start, end);
    const uri = buffer.get('uri').text('data:');
    throw range.error(
      `ends at byte ${end}, but ${isDataUri(uri) ? buffer.path : quoted(uri)} has only ${bytes.length}: it may be truncated`,
    );
  }

  private readonly viewBytes = onceEach(async (view) => {
    const packed = MESHOPT.map((name) => view.extension(name)).find(({ exists }) => exists);
    return packed ? decodeMeshopt(packed, await this.range(packed), this.budget) : this.range(view);
  });

  /** `reference` is the index of a buffer view. A stride of 0 means that elements are packed. */
  async view(reference: Json): Promise<{ bytes: Uint8Array; stride: number }> {
    const view = reference.itemOf(this.container.json.get('bufferViews'));
    const stride = view.get('byteStride').count(0);
    return { bytes: await this.viewBytes(view), stride };
  }
}
