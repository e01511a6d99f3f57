import { Block, withScope } from '../../runtime/block.js';
import { DataArray, floatsOf } from '../../scene/nodes/data-array.js';
import { Mesh, type MeshOptions } from '../../scene/nodes/mesh.js';
import type { Node } from '../../scene/nodes/node.js';
import type { Reader } from '../formats.js';
import { defaultMaterial, oncePerUse } from '../materials.js';
import { CREASE_ANGLE } from '../mesh/normals.js';
import { nearOrigin } from '../mesh/origin.js';
import { utf8Of } from '../text-encoding.js';
import { readBinaryStl } from './binary-stl.js';
import type { Solid } from './solid.js';
import { fitsBinaryStl, HEADER_BYTES, hasTextFacets } from './structure.js';
import { readTextStl } from './text-stl.js';

function isBinary(bytes: Uint8Array): boolean {
  if (fitsBinaryStl(bytes)) return true;
  // A count of facets has a byte that text has not, even in a file whose size is wrong.
  const start = bytes.subarray(0, HEADER_BYTES * 4);
  // Zeros may also be those of UTF-16.
  const text = new TextDecoder().decode(bytes.subarray(HEADER_BYTES, HEADER_BYTES * 8)).replaceAll('\0', '');
  return start.some((byte) => byte < 9) && !hasTextFacets(text);
}

function placed(positions: Solid['positions'], staging: Node): MeshOptions {
  const { origin, moved } = nearOrigin(positions instanceof Block ? positions.view(Float32Array) : positions);
  return {
    position: origin,
    positions:
      positions instanceof Block && !origin
        ? floatsOf(staging, positions.share(), 'positions')
        : new DataArray(staging, { name: 'positions', values: moved }),
  };
}

export const readStl: Reader = (bytes, root, context) =>
  withScope(async (scope) => {
    const { staging } = context;
    const solids = isBinary(bytes)
      ? await readBinaryStl(bytes, scope, context)
      : await readTextStl(utf8Of(bytes), context);
    const materialOf = oncePerUse((use) => defaultMaterial(staging, use));
    for (const [index, { name, positions, colors }] of solids.entries()) {
      const material = materialOf({ identifier: '', colored: Boolean(colors), culled: false });
      // The file's own normals would make it faceted, which no author of a curved part means.
      new Mesh(root, { name, ...placed(positions, staging), colors, material, creaseAngle: CREASE_ANGLE });
      await context.checkpoint({ stage: 'build', done: index + 1, total: solids.length });
    }
    return { up: 'z' };
  });
