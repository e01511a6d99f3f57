import { dataViewOf } from '../../bytes.js';
import { checkLimit } from '../../limits.js';
import { linearToSrgb } from '../../math/color.js';
import { gather } from '../../math/gather.js';
import { Block, type ResourceScope } from '../../runtime/block.js';
import { inSlices, invalidFile, type LoadContext } from '../load-context.js';
import { MATTE_GREY } from '../materials.js';
import { linearColors } from '../mesh/raw-mesh.js';
import type { Solid } from './solid.js';
import { FACET_BYTES, HEADER_BYTES, statedFacets } from './structure.js';

const [NORMAL_BYTES, ATTRIBUTE_OFFSET] = [12, 48];
const FLAG = 0x8000;

function facetCount(bytes: Uint8Array, context: LoadContext): number {
  if (bytes.length < HEADER_BYTES) throw invalidFile(`byte ${bytes.length}: the file ends inside its header`);
  const [stated, present] = [statedFacets(bytes), (bytes.length - HEADER_BYTES) / FACET_BYTES];
  // Programs that write to a stream cannot go back to fill the count in.
  if ((stated === 0 || stated === 0xffffffff) && Number.isInteger(present)) return present;
  if (stated > present || stated === 0) {
    throw invalidFile(
      `byte ${bytes.length}: the file ends after ${Math.floor(present)} triangles, but its header gives ${stated}`,
    );
  }
  if (present >= stated + 1)
    context.warn(
      `the ${bytes.length - HEADER_BYTES - stated * FACET_BYTES} bytes after its ${stated} triangles are ignored`,
    );
  return stated;
}

/** Returns the bits that are set in any of the facets' attribute words. */
function copyFacets(view: DataView, from: number, to: number, target: Int32Array): number {
  let attributes = 0;
  for (let facet = from; facet < to; facet++) {
    const start = HEADER_BYTES + facet * FACET_BYTES;
    for (let at = start + NORMAL_BYTES, out = facet * 9; out < facet * 9 + 9; at += 12, out += 3) {
      target[out] = view.getInt32(at, true);
      target[out + 1] = view.getInt32(at + 4, true);
      target[out + 2] = view.getInt32(at + 8, true);
    }
    attributes |= view.getUint16(start + ATTRIBUTE_OFFSET, true);
  }
  return attributes;
}

/**
 * An attribute word may hold five bits each of a colour. Materialise Magics names a colour for the whole part in the
 * header, clears the flag of facets that have their own, and puts red lowest. VisCAM sets the flag and puts blue lowest.
 */
function facetColors(bytes: Uint8Array, count: number, attributes: number): Float32Array | undefined {
  const mark = String.fromCharCode(...bytes.subarray(0, HEADER_BYTES - 8)).indexOf('COLOR=');
  const isMagics = mark >= 0;
  if (isMagics ? attributes === 0 && !bytes.subarray(mark + 6, mark + 9).some(Boolean) : attributes < FLAG)
    return undefined;
  const values = isMagics
    ? Array.from(bytes.subarray(mark + 6, mark + 9), (byte) => byte / 255)
    : MATTE_GREY.map(linearToSrgb);
  const [view, entries, indices] = [dataViewOf(bytes), new Uint32Array(FLAG * 2), new Uint32Array(count * 3)];
  for (let facet = 0; attributes !== 0 && facet < count; facet++) {
    const word = view.getUint16(HEADER_BYTES + facet * FACET_BYTES + ATTRIBUTE_OFFSET, true);
    if (word >= FLAG === isMagics) continue;
    entries[word] ||=
      values.push(...(isMagics ? [0, 5, 10] : [10, 5, 0]).map((low) => ((word >> low) & 31) / 31)) / 3 - 1;
    indices[facet * 3] = indices[facet * 3 + 1] = indices[facet * 3 + 2] = entries[word];
  }
  return gather(linearColors(new Float32Array(values), 3, 1), 3, indices, Float32Array);
}

/** The positions go straight into the heap, where the mesh uses them as they are. */
export async function readBinaryStl(bytes: Uint8Array, scope: ResourceScope, context: LoadContext): Promise<Solid[]> {
  const count = facetCount(bytes, context);
  checkLimit('triangles', count, 'the number of triangles');
  const [view, positions] = [dataViewOf(bytes), scope.own(Block.allocate(count * 36))];
  let attributes = 0;
  await inSlices(context, count, 1 << 13, (from, to) => {
    attributes |= copyFacets(view, from, to, positions.view(Int32Array));
    return to;
  });
  return count > 0 ? [{ name: '', positions, colors: facetColors(bytes, count, attributes) }] : [];
}
