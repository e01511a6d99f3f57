import type { Coordinates } from '../../math/weld.js';
import { Block, withHoldings } from '../../runtime/block.js';
import { DataArray, floatsOf } from '../../scene/data-array.js';
import type { Node } from '../../scene/node.js';
import type { Reader } from '../formats.js';
import { defaultMaterial, oncePerUse } from '../materials.js';
import { assemble } from '../mesh/assemble.js';
import { nearOrigin } from '../mesh/origin.js';
import type { Channel, Polygons } from '../mesh/raw-mesh.js';
import { createMesh, type Shape, ShapeCutter } from '../mesh/shape.js';
import { readBinaryStl } from './binary-stl.js';
import { shareVertices } from './facet-corners.js';
import { fitsBinaryStl, HEADER_BYTES, hasTextFacets } from './structure.js';
import { readTextStl } from './text-stl.js';

export interface Solid {
  readonly name: string;
  /** Its corners, once polygons are triangles. */
  readonly start: number;
  end: number;
}

/** What either kind of STL holds. */
export interface Facets {
  readonly solids: readonly Solid[];
  /** Three numbers for each corner; in a block, 32-bit floats. */
  readonly positions: Coordinates | Block;
  /** Whether the first facet's normal is other than zero. */
  readonly hasNormals: boolean;
  readonly polygons?: Polygons;
  readonly colors?: Channel | undefined;
}

/**
 * An STL's own normals make it faceted, which no author of a curved part means, so smooth ones are generated. But from
 * this many triangles on, a facet is about a pixel of the default picture, and is drawn flat as the file has it.
 */
const DENSE_TRIANGLES = 1_000_000;

function isBinary(bytes: Uint8Array): boolean {
  if (fitsBinaryStl(bytes)) return true;
  // A count of facets has a byte that text has not, even in a file whose size is wrong.
  const start = bytes.subarray(0, HEADER_BYTES * 4);
  const isUtf16 = start[0] >= 0xfe && start[1] >= 0xfe;
  return (
    start.some((byte) => byte < 9) && !isUtf16 && !hasTextFacets(new TextDecoder().decode(start.subarray(HEADER_BYTES)))
  );
}

type Cutter = (start: number, end: number) => Shape;

/** Undefined unless the facets are dense, plain triangles. */
function flatCutter({ positions, hasNormals, polygons, colors }: Facets, staging: Node): Cutter | undefined {
  const triangles = (positions instanceof Block ? positions.size / 4 : positions.length) / 9;
  const arePlain = !colors && triangles === (polygons?.sizes.length ?? triangles);
  if (triangles < DENSE_TRIANGLES || !hasNormals || !arePlain) return undefined;
  return (start, end) => {
    const shape = { surfaces: [{ identifier: '', start: 0, length: end - start }], hasBacks: false };
    if (positions instanceof Block)
      return { ...shape, options: { positions: floatsOf(staging, positions.share(), 'positions') } };
    const { origin, moved } = nearOrigin(positions.subarray(start * 3, end * 3));
    return {
      ...shape,
      options: { position: origin, positions: new DataArray(staging, { name: 'positions', values: moved }) },
    };
  };
}

async function smoothCutter({ positions, polygons, colors }: Facets, staging: Node): Promise<Cutter> {
  const shared = shareVertices(positions instanceof Block ? positions.view(Float32Array) : positions);
  if (positions instanceof Block) positions.release();
  const cutter = new ShapeCutter(
    await assemble({ mode: 'triangles', ...shared, polygons, colors }),
    'triangles',
    staging,
  );
  return (start, end) => cutter.cut(new Map([['', [start, end]]]));
}

export const readStl: Reader = (bytes, root, context) =>
  withHoldings(async (holdings) => {
    const facets = await (isBinary(bytes) ? readBinaryStl(bytes, holdings, context) : readTextStl(bytes, context));
    const cut = flatCutter(facets, context.staging) ?? (await smoothCutter(facets, context.staging));
    const materialOf = oncePerUse((use) => defaultMaterial(context.staging, use));
    for (const [index, { name, start, end }] of facets.solids.entries()) {
      if (end > start) createMesh(root, name, cut(start, end), materialOf);
      await context.checkpoint({ stage: 'build', done: index + 1, total: facets.solids.length });
    }
    return { up: 'z' };
  });
