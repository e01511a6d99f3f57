/** From assembled vertices to scene nodes. */

import { gather } from '../../math/gather.js';
import { type Coordinates, mix } from '../../math/weld.js';
import { ownAlphaOf } from '../../scene/geometry/drawn-extent.js';
import { DataArray } from '../../scene/nodes/data-array.js';
import { MaterialMulti } from '../../scene/nodes/lists/material-multi.js';
import { SurfaceMulti } from '../../scene/nodes/lists/surface-multi.js';
import { Mesh, type MeshOptions, type PrimitiveMode } from '../../scene/nodes/mesh.js';
import type { Node } from '../../scene/nodes/node.js';
import { Surface } from '../../scene/nodes/surface.js';
import type { AnyMaterial, MaterialUse } from '../materials.js';
import { indexList } from '../number-list.js';
import { CREASE_ANGLE } from './normals.js';
import { nearOrigin } from './origin.js';
import { shadePoints } from './point-shading.js';
import { CHANNELS } from './raw-mesh.js';
import { sequence, type Vertices } from './vertices.js';

/** For each material's name, the corners that have it: the start and the end of each run. */
export type Runs = Map<string, number[]>;

export function addRun(runs: Runs, material: string, start: number, end: number): void {
  if (end === start) return;
  const known = runs.get(material);
  if (known) known.push(start, end);
  else runs.set(material, [start, end]);
}

/** A mesh but for its materials. Its arrays can be shared by any number of meshes. */
export interface Shape {
  readonly options: MeshOptions;
  readonly surfaces: readonly { identifier: string; start: number; length: number }[];
  /** It has several materials, and every triangle has a twin that faces the other way. Back faces need no drawing. */
  readonly hasBacks: boolean;
  /** The same of all the triangles that it was cut from, whatever their materials. */
  allHaveBacks(): boolean;
  /** Which of the vertices that it was cut from it has. Undefined for all. */
  readonly picks?: Uint32Array | undefined;
}

/** Adds up a hash that changes its sign when a triangle is turned over. */
function facesCancel(positions: Coordinates, indices: Uint32Array): boolean {
  const bits = new Int32Array(new Float32Array(positions).buffer);
  const hashOf = (at: number): number => mix(mix(mix(bits[at * 3]) + bits[at * 3 + 1]) + bits[at * 3 + 2]);
  let [sum, any] = [0, 0];
  for (let first = 0; first < indices.length; first += 3) {
    const a = hashOf(indices[first]);
    const b = hashOf(indices[first + 1]);
    const c = hashOf(indices[first + 2]);
    const hash = Math.sign(a - b) * Math.sign(b - c) * Math.sign(c - a) * mix(a + b + c);
    sum = (sum + hash) | 0;
    any |= hash;
  }
  return sum === 0 && any !== 0;
}

/** Cuts shapes out of one set of vertices, each in time that depends only on its own size. */
export class ShapeCutter {
  /** Each vertex's number in the shape being cut, plus one. */
  private numbers: Uint32Array | undefined;
  private allHaveBacks: boolean | undefined;

  constructor(
    private readonly vertices: Vertices,
    private readonly mode: PrimitiveMode,
    private readonly staging: Node,
  ) {}

  cut(runs: Runs): Shape {
    const { vertices, mode, staging } = this;
    let total = 0;
    const surfaces = Array.from(runs, ([identifier, ends]) => {
      const start = total;
      for (let at = 0; at < ends.length; at += 2) total += ends[at + 1] - ends[at];
      return { identifier, start, length: total - start };
    });
    const isWhole = runs.size === 1 && total === vertices.corners.length && total >= vertices.count;
    const { indices, picks } = isWhole ? { indices: vertices.corners, picks: undefined } : this.select(runs, total);

    const exact = picks ? gather(vertices.positions, 3, picks, Float64Array) : vertices.positions;
    const { origin: position, moved: positions } = nearOrigin(exact);
    const arrayOf = (name: string, values: ArrayLike<number>): DataArray => new DataArray(staging, { name, values });
    const options: MeshOptions = {
      mode,
      creaseAngle: CREASE_ANGLE,
      position,
      positions: arrayOf('positions', positions),
      indices: arrayOf('indices', indices),
    };
    for (const name of CHANNELS) {
      const values = vertices.arrays[name];
      if (values)
        options[name] = arrayOf(
          name,
          picks ? gather(values, values.length / vertices.count, picks, Float32Array) : values,
        );
    }
    const isBare = mode === 'points' && !options.normals && !options.colors;
    if (isBare) staging.budget?.spend('shaded points', positions.length / 3);
    const shades = isBare && shadePoints(positions);
    if (shades) options.colors = arrayOf('colors', shades);
    return {
      options,
      surfaces,
      picks,
      hasBacks: mode === 'triangles' && runs.size > 1 && facesCancel(positions, indices),
      allHaveBacks: () => {
        this.allHaveBacks ??= mode === 'triangles' && facesCancel(vertices.positions, vertices.corners);
        return this.allHaveBacks;
      },
    };
  }

  /** The runs' corners, renumbered for just the vertices that they use. */
  private select(runs: Runs, total: number): { indices: Uint32Array; picks: Uint32Array } {
    const { corners, count } = this.vertices;
    this.numbers ??= new Uint32Array(count);
    const { numbers } = this;
    const indices = new Uint32Array(total);
    const picks = indexList(Math.min(total, count));
    let length = 0;
    for (const ends of runs.values()) {
      for (let at = 0; at < ends.length; at += 2) {
        for (let corner = ends[at]; corner < ends[at + 1]; corner++) {
          const vertex = corners[corner];
          if (numbers[vertex] === 0) {
            picks.push(vertex);
            numbers[vertex] = picks.length;
          }
          indices[length++] = numbers[vertex] - 1;
        }
      }
    }
    for (const vertex of picks.values) numbers[vertex] = 0;
    return { indices, picks: picks.values };
  }
}

/** For each of a shape's vertices, the number that its position has in the file. Skins and morphs go by those. */
export function originsOf({ picks }: Shape, vertices: Vertices): Uint32Array {
  const origins = vertices.origins ?? sequence(vertices.count);
  return picks ? gather(origins, 1, picks, Uint32Array) : origins;
}

const isSeeThrough = (material: AnyMaterial): boolean =>
  material.alphaMode === 'blend' || material.alphaMap !== null || ownAlphaOf(material) < 1;

/** `materialOf` must give each material the identifier that it is asked for. */
export function createMesh(
  parent: Node,
  name: string,
  { options, surfaces, hasBacks, allHaveBacks }: Shape,
  materialOf: (use: MaterialUse) => AnyMaterial,
): Mesh {
  const mesh = new Mesh(parent, { ...options, name });
  const materials = surfaces.map(({ identifier }) => {
    const use = { identifier, colored: Boolean(options.colors), culled: hasBacks };
    const material = materialOf(use);
    // An opaque face hides its twin's back, but through any other that would show.
    return !hasBacks && isSeeThrough(material) && allHaveBacks() ? materialOf({ ...use, culled: true }) : material;
  });
  if (surfaces.length === 1) {
    mesh.material = materials[0];
    return mesh;
  }
  mesh.material = new MaterialMulti(mesh, { items: materials });
  const list = new SurfaceMulti(mesh);
  for (const surface of surfaces) new Surface(list, surface);
  mesh.surface = list;
  return mesh;
}
