/** Data passes as files: the exact values for programs, and a picture of each for people. */

import { encodeNpy } from '../image/codecs/npy.js';
import { encodeGreyPng, encodePng } from '../image/codecs/png-encoder.js';
import { unpackRgba } from '../math/color.js';
import { clamp } from '../math/elementary.js';
import type { Passes } from '../raster/passes/data-passes.js';
import type { NodePath } from '../scene/graph/node-path.js';
import type { JobSettings } from './job-settings.js';
import { idColor, passPicture } from './pass-pictures.js';
import type { Picture } from './picture.js';

/** One file of a job. */
export interface Output {
  /** Its path if the job has an `output`; otherwise a name that begins with `render`. */
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

function idTable(ids: NonNullable<Passes['ids']>): Uint8Array<ArrayBuffer> {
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

/** The passes that are arrays of numbers, with the ending of their files and the numbers to a pixel. */
const ARRAYS = [
  ['depth', 'depth', []],
  ['normal', 'normal', [3]],
  ['id', 'id', []],
  ['baseColor', 'base-color', [3]],
  ['cameraNormal', 'camera-normal', [3]],
] as const;

/** `depthScale` is metres to a step of 16-bit depth. */
export async function passFiles(
  picture: Picture,
  stem: string,
  settings: JobSettings,
  depthScale: number,
): Promise<Output[]> {
  const { frame: size, depth, mask, ids } = picture;
  const { pass = [], previews = true } = settings;
  const files: Record<string, Uint8Array<ArrayBuffer> | Promise<Uint8Array<ArrayBuffer>>> = {};
  for (const [name, ending, components] of ARRAYS) {
    const values = picture[name];
    if (!values || !pass.includes(name)) continue;
    files[`${ending}.npy`] = encodeNpy(values, [size.height, size.width, ...components]);
    if (previews) files[`${ending}.png`] = encodePng(passPicture(name, picture, size, settings.background));
  }
  if (ids) files['id.json'] = idTable(ids);
  if (mask) files['mask.png'] = encodeGreyPng(size, mask);
  if (depth && pass.includes('depth16')) {
    // 0 stands for nothing there, so even the nearest surface is 1.
    const steps = new Uint16Array(depth.map((metres) => metres && clamp(Math.round(metres / depthScale), 1, 65535)));
    files['depth16.png'] = encodeGreyPng(size, steps, ['integer_depth_scale', String(depthScale)]);
  }
  return Promise.all(
    Object.entries(files).map(async ([ending, bytes]) => ({ name: `${stem}.${ending}`, bytes: await bytes })),
  );
}

/** The finest power of ten at which 16 bits reach this many metres. */
export function depthScaleFor(farthest: number): number {
  return Number(`1e${Number((farthest / 65535).toExponential().split('e')[1]) + 1}`);
}
