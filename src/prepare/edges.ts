/** Sorts a mesh's edges for the styles that draw them: those that always show, and those that do as silhouettes. */
import { sinCos } from '../math/elementary.js';
import { extentsOf, faceNormals, nextCorner } from '../math/weld.js';
import { Block } from '../runtime/block.js';
import { type Geometry, trianglesVersion, versionOf } from '../scene/geometry/geometry.js';
import { type HalfEdges, halfEdgesOf } from '../scene/geometry/topology/half-edges.js';

/** Faces that meet at more than this many degrees have a crease between them. */
const CREASE_ANGLE = 30;
/** Where their normals say that they are one curved surface, it takes this many. */
const ROUNDED_CREASE_ANGLE = 75;
/** Two normals less than about five degrees apart are the same. */
const SAME_NORMAL = 0.996;
/** A triangle that is thinner than this share of its mesh has a normal that is mostly rounding. */
const SLIVER = 2e-6;

export interface Edges {
  /** Pairs of vertices. */
  readonly lines: Uint32Array;
  /** The vertex at each corner of the triangles. */
  readonly corners: Uint32Array;
  /** Three numbers for each other edge: its half-edge, a triangle, and twice the other plus one if they are wound apart. */
  readonly smooth: Uint32Array;
}

function dotAt(vectors: Float32Array, a: number, b: number): number {
  return vectors[a] * vectors[b] + vectors[a + 1] * vectors[b + 1] + vectors[a + 2] * vectors[b + 2];
}

/** For each triangle, the one whose normal it has. A sliver, as closes a T-junction, takes that across its longest side. */
function facesOf(positions: Float32Array, { corners, firsts, nexts }: HalfEdges, areas: Float32Array): Uint32Array {
  const faces = new Uint32Array(areas.length);
  for (let face = 0; face < faces.length; face++) faces[face] = face;
  const size = Math.max(...extentsOf(positions));
  const lengthOf = (corner: number): number => {
    const a = corners[corner] * 3;
    const b = corners[nextCorner(corner)] * 3;
    const across = Math.max(Math.abs(positions[a] - positions[b]), Math.abs(positions[a + 1] - positions[b + 1]));
    return Math.max(across, Math.abs(positions[a + 2] - positions[b + 2]));
  };
  const adopt = (corner: number, neighbour: number): void => {
    const face = (corner / 3) | 0;
    if (areas[face] > SLIVER * size * size) return;
    const side = lengthOf(corner);
    if (areas[face] > SLIVER * size * side) return;
    if (side >= lengthOf(nextCorner(corner)) && side >= lengthOf(nextCorner(nextCorner(corner))))
      faces[face] = (neighbour / 3) | 0;
  };
  for (let edge = 0; edge < firsts.length; edge++) {
    const second = nexts[firsts[edge]];
    if (second < 0) continue;
    adopt(firsts[edge], second);
    adopt(second, firsts[edge]);
  }
  return faces;
}

function findEdges(geometry: Geometry, creasesOnly: boolean): Edges {
  const halfEdges = halfEdgesOf(geometry);
  const { corners, places, firsts, nexts } = halfEdges;
  const [positions, shading] = [geometry.positions.view(Float32Array), geometry.normals?.view(Float32Array)];
  const own = creasesOnly ? geometry.edges?.view(Uint32Array).slice() : undefined;
  const areas = new Float32Array(corners.length / 3);
  const normals = faceNormals(positions, corners, areas);
  const faces = facesOf(positions, halfEdges, areas);
  const [[, flatCosine], [, roundedCosine]] = [sinCos(CREASE_ANGLE), sinCos(ROUNDED_CREASE_ANGLE)];
  const faceOf = (corner: number): number => faces[faces[faces[(corner / 3) | 0]]];
  const apexOf = (corner: number): number => places[nextCorner(nextCorner(corner))];
  const shadedAlike = (a: number, b: number): boolean =>
    shading !== undefined && dotAt(shading, corners[a] * 3, corners[b] * 3) > SAME_NORMAL;

  const [lines, smooth] = [new Uint32Array(firsts.length * 2), new Uint32Array(creasesOnly ? corners.length * 3 : 0)];
  let [lineEnd, smoothEnd] = [0, 0];
  for (let edge = 0; edge < firsts.length; edge++) {
    const first = firsts[edge];
    let isBoundary = true;
    let isCrease = false;
    for (let other = nexts[first]; creasesOnly && other >= 0; other = nexts[other]) {
      // A face that is stored twice is no neighbour of itself.
      if (apexOf(other) === apexOf(first)) continue;
      isBoundary = false;
      const a = faceOf(first);
      const b = faceOf(other);
      if (areas[a] === 0 || areas[b] === 0) continue;
      // Neighbours that are wound alike run along their edge in opposite directions.
      const woundApart = places[first] === places[other];
      const cosine = dotAt(normals, a * 3, b * 3) * (woundApart ? -1 : 1) + 1e-4;
      isCrease ||=
        cosine < flatCosine &&
        (cosine < roundedCosine || !shadedAlike(first, nextCorner(other)) || !shadedAlike(nextCorner(first), other));
      if (isCrease && !own) break;
      smooth[smoothEnd++] = first;
      smooth[smoothEnd++] = a;
      smooth[smoothEnd++] = b * 2 + Number(woundApart);
    }
    if (!isBoundary && !isCrease) continue;
    lines[lineEnd++] = corners[first];
    lines[lineEnd++] = corners[nextCorner(first)];
  }
  return { lines: own ?? lines.slice(0, lineEnd), corners, smooth: smooth.subarray(0, smoothEnd) };
}

/** Its lines are each edge of a triangle mesh, once: all of them, or only its own, or else creases and boundaries. */
export function edgesOf(geometry: Geometry, creasesOnly: boolean): Edges {
  const version = `${trianglesVersion(geometry)} ${versionOf(geometry.normals, geometry.edges)}`;
  return geometry.cache.remember(`edges ${creasesOnly}`, version, () => findEdges(geometry, creasesOnly));
}

/** Those lines as indices for the rasterizer. */
export function edgeIndices(geometry: Geometry, creasesOnly: boolean): Block {
  const edges = edgesOf(geometry, creasesOnly);
  return geometry.cache.get(`edge indices ${creasesOnly}`, edges, () => Block.from(edges.lines));
}
