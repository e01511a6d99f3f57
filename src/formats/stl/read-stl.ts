import type { Reader } from '../formats.js';
import { defaultMaterial, oncePerUse } from '../materials.js';
import { assemble } from '../mesh/assemble.js';
import { createMesh, ShapeCutter } from '../mesh/shape.js';
import { readBinaryStl } from './binary-stl.js';
import { fitsBinaryStl, HEADER_BYTES, hasTextFacets } from './structure.js';
import { readTextStl } from './text-stl.js';

function isBinary(bytes: Uint8Array): boolean {
  if (fitsBinaryStl(bytes)) return true;
  // A count of facets has a byte that text has not, even in a file whose size is wrong.
  const start = bytes.subarray(0, HEADER_BYTES * 4);
  const isUtf16 = start[0] >= 0xfe && start[1] >= 0xfe;
  return (
    start.some((byte) => byte < 9) && !isUtf16 && !hasTextFacets(new TextDecoder().decode(start.subarray(HEADER_BYTES)))
  );
}

/** A facet's stored normal says no more than its corners do, and is often wrong, so normals are always generated. */
export const readStl: Reader = async (bytes, root, context) => {
  const { mesh, solids } = isBinary(bytes)
    ? { mesh: await readBinaryStl(bytes, context), solids: [{ name: '', start: 0 }] }
    : await readTextStl(bytes, context);
  const vertices = await assemble(mesh);
  const cutter = new ShapeCutter(vertices, 'triangles', context.staging);
  const materialOf = oncePerUse((use) => defaultMaterial(context.staging, use));
  for (const [index, { name, start }] of solids.entries()) {
    const end = solids[index + 1]?.start ?? vertices.corners.length;
    if (end > start) createMesh(root, name, cutter.cut(new Map([['', [start, end]]])), materialOf);
    await context.checkpoint({ stage: 'build', done: index + 1, total: solids.length });
  }
  return { up: 'z' };
};
