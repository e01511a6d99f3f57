import type { Budget } from '../../budget.js';
import { concatenate } from '../../bytes.js';
import { messageOf, NinuaError } from '../../errors.js';
import { invalidFile, TEXT_SLICE } from '../load-context.js';
import { gunzip } from './gunzip.js';
import type { ZipEntry } from './zip.js';

/** Unpacks the archives of one model, and counts all that comes out of them against one limit. */
export class Unpacker {
  constructor(
    readonly budget: Budget,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** An entry in pieces of up to a megabyte. */
  async *stream({ size, contents }: ZipEntry): AsyncIterable<Uint8Array> {
    this.budget.unpack(size, 'this file');
    const data = contents();
    if (!Array.isArray(data)) {
      for (let at = 0; at < size; at += TEXT_SLICE) yield data.subarray(at, at + TEXT_SLICE);
      return;
    }
    let done = 0;
    for await (const piece of this.inflate(data)) {
      done += piece.length;
      if (done > size) throw invalidFile(`byte ${size}: it unpacks to more than the archive states`);
      yield piece;
    }
  }

  async read(entry: ZipEntry): Promise<Uint8Array> {
    const data = entry.contents();
    if (Array.isArray(data)) return joined(this.stream(entry));
    this.budget.unpack(entry.size, 'this file');
    return data;
  }

  /** A gzip file states its size only modulo 4 GB and after its data, so it is counted as it comes. */
  gunzip(bytes: Uint8Array): Promise<Uint8Array> {
    return joined(this.inflate([bytes]), ({ length }) => this.budget.unpack(length, 'this file'));
  }

  private async *inflate(parts: readonly Uint8Array[]): AsyncIterable<Uint8Array> {
    let done = 0;
    try {
      for await (const piece of gunzip(parts)) {
        this.signal?.throwIfAborted();
        done += piece.length;
        yield piece;
      }
    } catch (cause) {
      this.signal?.throwIfAborted();
      const problem = `the packed data is damaged or cut short after byte ${done} (${messageOf(cause)})`;
      throw new NinuaError('INVALID_FILE', problem, { cause });
    }
  }
}

async function joined(stream: AsyncIterable<Uint8Array>, onPiece?: (piece: Uint8Array) => void): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [];
  for await (const piece of stream) {
    onPiece?.(piece);
    pieces.push(piece);
  }
  return concatenate(pieces);
}
