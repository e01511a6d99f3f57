import { type Channel, flipV, MISSING, type RawMesh } from '../mesh/raw-mesh.js';
import { addRun, type Runs } from '../mesh/shape.js';
import { eachStripTriangle, triangleCount } from '../mesh/triangulate.js';
import { indexList } from '../number-list.js';
import type { List } from './table.js';

/** The columns of the `face` and `tristrips` elements. */
export interface FaceColumns {
  readonly faces: List<Uint32Array> | undefined;
  readonly strips: List<Uint32Array> | undefined;
  /** Two numbers for each corner of each face. */
  readonly uvs: List<Float64Array> | undefined;
  readonly colors: Channel | undefined;
  /** Which of the header's textures each face has. */
  readonly textureNumbers: ArrayLike<number> | undefined;
}

/** Strips end at the end of a list or at -1, and turn corners with triangles that repeat a vertex. */
function addStrips({ sizes, items }: List<Uint32Array>, faces: List<Uint32Array>): void {
  const vertices = items.values;
  const emit = (a: number, b: number, c: number): void => {
    if (vertices[a] === vertices[b] || vertices[b] === vertices[c] || vertices[a] === vertices[c]) return;
    for (const at of [a, b, c]) faces.items.push(vertices[at]);
    faces.sizes.push(3);
  };
  let at = 0;
  for (const size of sizes.values) {
    for (const end = at + size; at < end; ) {
      const start = at;
      while (at < end && vertices[at] !== MISSING) at++;
      eachStripTriangle(start, at, emit);
      if (at < end) at++;
    }
  }
}

/** The polygons that have at least three corners, and their runs of each texture. */
export function polygonsOf({
  faces = { sizes: indexList(), items: indexList() },
  strips,
  uvs,
  colors,
  textureNumbers,
}: FaceColumns): {
  mesh: Pick<RawMesh, 'corners' | 'polygons' | 'uvs' | 'colors'>;
  runs: Runs;
  /** How many have fewer. */
  leftOut: number;
} {
  if (strips) addStrips(strips, faces);
  const [sizes, corners, uvSizes] = [faces.sizes.values, faces.items.values, uvs?.sizes.values];
  // As many corners as triangles would have, and no face with fewer than three: they are all triangles.
  if (
    !uvs &&
    !colors &&
    !textureNumbers &&
    corners.length === sizes.length * 3 &&
    ![0, 1, 2].some((size) => sizes.includes(size))
  )
    return { mesh: { corners }, runs: new Map(corners.length > 0 ? [['0', [0, corners.length]]] : []), leftOut: 0 };
  const uvIndices = uvs && uvs.items.length > 0 ? new Uint32Array(corners.length) : undefined;
  const colorIndices = colors && new Uint32Array(corners.length);
  const runs: Runs = new Map();
  let [kept, length, triangles, runStart, texture] = [0, 0, 0, 0, 0];
  // Faces that are kept move down in place, over those that are not.
  for (let face = 0, from = 0, uv = 0; face < sizes.length; face++) {
    const size = sizes[face];
    if (size >= 3) {
      for (let corner = 0; corner < size; corner++, length++) {
        corners[length] = corners[from + corner];
        if (uvIndices) uvIndices[length] = uvSizes?.[face] === size * 2 ? (uv >>> 1) + corner : MISSING;
        if (colorIndices) colorIndices[length] = face;
      }
      const number = textureNumbers?.[face] ?? 0;
      if (number !== texture) {
        addRun(runs, String(texture), runStart, triangles * 3);
        [runStart, texture] = [triangles * 3, number];
      }
      sizes[kept++] = size;
      triangles += triangleCount(size);
    }
    from += size;
    uv += uvSizes?.[face] ?? 0;
  }
  addRun(runs, String(texture), runStart, triangles * 3);
  return {
    mesh: {
      corners: corners.subarray(0, length),
      polygons: { sizes: sizes.subarray(0, kept) },
      uvs: uvs && uvIndices && { values: flipV(uvs.items.values), size: 2, indices: uvIndices.subarray(0, length) },
      colors: colors && { ...colors, indices: colorIndices?.subarray(0, length) },
    },
    runs,
    leftOut: sizes.length - kept,
  };
}
