/** Data passes as files: the exact values for programs, and a picture of each for people. */
import { encodeNpy } from '../image/codecs/npy.js';
import { encodePng } from '../image/codecs/png-encoder.js';
import type { Size } from '../image/size.js';
import type { Passes } from '../raster/data-passes.js';
import type { NodePath } from '../scene/node-path.js';

/** One file of a job. */
export interface Output {
  /** Its path if the job has an `output`; otherwise a name that begins with `render`. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

/** `wordAt` gives a pixel's RGB in its low bytes, or undefined where nothing is there. */
function preview({ width, height }: Size, wordAt: (pixel: number) => number | undefined): Promise<Uint8Array> {
  const words = new Int32Array(width * height).map((_, pixel) => {
    const word = wordAt(pixel);
    return word === undefined ? 0 : word | 0xff000000;
  });
  return encodePng({ width, height, pixels: new Uint8Array(words.buffer) });
}

/** Near is white. */
function depthPreview(size: Size, depth: Float32Array): Promise<Uint8Array> {
  const nearest = depth.reduce((least, value) => (value === 0 ? least : Math.min(least, value)), Infinity);
  const range = depth.reduce((most, value) => Math.max(most, value), nearest) - nearest || 1;
  return preview(size, (pixel) =>
    depth[pixel] === 0 ? undefined : 0x010101 * Math.round(255 - (224 * (depth[pixel] - nearest)) / range),
  );
}

function normalPreview(size: Size, normal: Float32Array): Promise<Uint8Array> {
  return preview(size, (pixel) => {
    const [x, y, z] = [normal[pixel * 3], normal[pixel * 3 + 1], normal[pixel * 3 + 2]];
    const byte = (value: number): number => Math.round(127.5 + 127.5 * value);
    return x || y || z ? byte(x) | (byte(y) << 8) | (byte(z) << 16) : undefined;
  });
}

/** Multiplying by an odd number scatters neighbouring ids, and gives no two the same colour. */
function idColor(id: number): number {
  return Math.imul(id, 0x3779b1) & 0xffffff;
}

function idTable(ids: NonNullable<Passes['ids']>): Uint8Array {
  const names = (path: NodePath): string[] => path.nodes.map((node) => node.name).filter(Boolean);
  const entries = [...ids]
    .sort(([a], [b]) => a - b)
    .map(([id, { surface, path }]) => {
      const color = `#${[0, 8, 16].map((shift) => ((idColor(id) >> shift) & 255).toString(16).padStart(2, '0')).join('')}`;
      return [id, { name: names(path).at(-1) ?? '', path: names(path), surface: surface?.identifier ?? null, color }];
    });
  return new TextEncoder().encode(`${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
}

export async function passFiles({ depth, normal, id, ids }: Passes, size: Size, stem: string): Promise<Output[]> {
  const shape = [size.height, size.width];
  const files: Record<string, Uint8Array | undefined> = {
    'depth.npy': depth && encodeNpy(depth, shape),
    'depth.png': depth && (await depthPreview(size, depth)),
    'normal.npy': normal && encodeNpy(normal, [...shape, 3]),
    'normal.png': normal && (await normalPreview(size, normal)),
    'id.npy': id && encodeNpy(id, shape),
    'id.png': id && (await preview(size, (pixel) => (id[pixel] ? idColor(id[pixel]) : undefined))),
    'id.json': ids && idTable(ids),
  };
  return Object.entries(files).flatMap(([ending, bytes]) => (bytes ? [{ name: `${stem}.${ending}`, bytes }] : []));
}
