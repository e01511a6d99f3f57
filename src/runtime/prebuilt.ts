/**
 * What most pictures need and takes a new process long to make: the usual kernels, and tables of light. The build makes
 * them with the same code, and keeps them in one file (scripts/prebuild.mjs). Whatever is not there is made at first use.
 */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { dataViewOf } from '../bytes.js';
import { heapIsShared } from './heap.js';
import { installation } from './installation.js';

/** The file has the length of this index, the index as JSON, and then the entries. */
interface Index {
  readonly kernels: readonly (string | null)[];
  readonly entries: Record<string, [start: number, end: number] | undefined>;
}

let file: (Index & { readonly data: Uint8Array<ArrayBuffer> }) | undefined;

function open(): NonNullable<typeof file> {
  if (file) return file;
  file = { kernels: [], entries: {}, data: new Uint8Array() };
  try {
    const bytes = readFileSync(join(installation().folder, 'prebuilt.bin'));
    const end = 4 + dataViewOf(bytes).getUint32(0, true);
    if (heapIsShared) file = { ...JSON.parse(bytes.toString('utf8', 4, end)), data: bytes.subarray(end) };
  } catch {}
  return file as NonNullable<typeof file>;
}

/** The keys of the prebuilt kernels, each at its slot, which those that call it have compiled in. */
export const prebuiltKernels = (): Index['kernels'] => open().kernels;

export function prebuilt(key: string): Uint8Array<ArrayBuffer> | undefined {
  const { entries, data } = open();
  const range = entries[key];
  return range && data.subarray(...range);
}

/** Marks bytes that were made at run time as worth prebuilding. Only the build's own run keeps them. */
export function keepForBuild<Bytes extends Uint8Array>(_key: string, bytes: Bytes): Bytes {
  return bytes;
}
