/** A browser unpacks all of what it is given at once, which may be a thousand times as much. */
const SLICE_BYTES = 1 << 14;

export async function* gunzip(parts: readonly Uint8Array[]): AsyncIterable<Uint8Array> {
  const packed = new ReadableStream({
    start(controller) {
      for (const part of parts)
        for (let at = 0; at < part.length; at += SLICE_BYTES) controller.enqueue(part.subarray(at, at + SLICE_BYTES));
      controller.close();
    },
  });
  const reader = packed.pipeThrough(new DecompressionStream('gzip')).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
}
