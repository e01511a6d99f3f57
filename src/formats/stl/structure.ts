/** Tells the two kinds of STL apart. The first word does not: binary files often start with "solid" too. */
import { dataViewOf } from '../../bytes.js';

export const HEADER_BYTES = 84;
export const FACET_BYTES = 50;

export function statedFacets(bytes: Uint8Array): number {
  return dataViewOf(bytes).getUint32(HEADER_BYTES - 4, true);
}

/** Whether the file is as long as its count of facets says, give or take some padding. The count may be left at 0. */
export function fitsBinaryStl(bytes: Uint8Array): boolean {
  if (bytes.length < HEADER_BYTES) return false;
  const count = statedFacets(bytes);
  const spare = bytes.length - HEADER_BYTES - count * FACET_BYTES;
  return count > 0 ? spare >= 0 && spare <= 1024 : spare % FACET_BYTES === 0;
}

/** Whether the first facet starts with a unit normal, which tells a file that is cut short or has a wrong count. */
export function hasBinaryFacet(bytes: Uint8Array): boolean {
  if (bytes.length < HEADER_BYTES + 12) return false;
  const [x, y, z] = [0, 4, 8].map((at) => dataViewOf(bytes).getFloat32(HEADER_BYTES + at, true));
  return Math.abs(x * x + y * y + z * z - 1) < 1e-4;
}

export function hasTextFacets(start: string): boolean {
  return /\bouter\s+loop\s+vertex\s/i.test(start) || /^[ \t]*facet\s+normal\s/im.test(start);
}
