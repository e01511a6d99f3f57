/** Data passes as files: the exact values for programs, and a picture of each for people. */

import { encodeNpy } from '../image/codecs/npy.js';
import { encodePng } from '../image/codecs/png-encoder.js';
import type { Size } from '../image/size.js';
import { unpackRgba } from '../math/color.js';
import type { Passes } from '../raster/passes/data-passes.js';
import type { NodePath } from '../scene/graph/node-path.js';
import { idColor, passPicture } from './pass-pictures.js';

/** One file of a job. */
export interface Output {
  /** Its path if the job has an `output`; otherwise a name that begins with `render`. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

function idTable(ids: NonNullable<Passes['ids']>): Uint8Array {
  const names = (path: NodePath): string[] => path.nodes.map((node) => node.name).filter(Boolean);
  const entries = [...ids]
    .sort(([a], [b]) => a - b)
    .map(([id, { surface, path }]) => {
      const rgb = unpackRgba(idColor(id)).slice(0, 3);
      const color = `#${rgb.map((byte) => byte.toString(16).padStart(2, '0')).join('')}`;
      return [id, { name: names(path).at(-1) ?? '', path: names(path), surface: surface?.identifier ?? null, color }];
    });
  return new TextEncoder().encode(`${JSON.stringify(Object.fromEntries(entries), null, 2)}\n`);
}

export async function passFiles(passes: Passes, size: Size, stem: string): Promise<Output[]> {
  const { depth, normal, id, ids } = passes;
  const shape = [size.height, size.width];
  const files: Record<string, Uint8Array | undefined> = {
    'depth.npy': depth && encodeNpy(depth, shape),
    'depth.png': depth && (await encodePng(passPicture('depth', passes, size))),
    'normal.npy': normal && encodeNpy(normal, [...shape, 3]),
    'normal.png': normal && (await encodePng(passPicture('normal', passes, size))),
    'id.npy': id && encodeNpy(id, shape),
    'id.png': id && (await encodePng(passPicture('id', passes, size))),
    'id.json': ids && idTable(ids),
  };
  return Object.entries(files).flatMap(([ending, bytes]) => (bytes ? [{ name: `${stem}.${ending}`, bytes }] : []));
}
