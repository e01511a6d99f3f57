import { BY_ANGLE } from '../../scene/geometry/normals/fans.js';
import type { PrimitiveMode } from '../../scene/nodes/mesh.js';
import { MISSING } from '../mesh/raw-mesh.js';
import { addRun, type Runs } from '../mesh/shape.js';
import { indexList, type NumberList } from '../number-list.js';

/** The elements that share an object's and a group's name. */
export interface Part {
  readonly object: string;
  readonly group: string;
  readonly runs: Partial<Record<PrimitiveMode, Runs>>;
}

/** All of an OBJ file's faces, or its lines, or its points. */
export class Elements {
  readonly corners = indexList();
  /** These two stay empty until a corner has one. */
  readonly uvs = indexList();
  readonly normals = indexList();
  readonly sizes = indexList();
  readonly smoothing = indexList();
  /** Corners so far, once polygons are triangles. */
  length = 0;
  private runStart = 0;

  constructor(readonly mode: PrimitiveMode) {}

  /** -1 stands for none. */
  add(position: number, uv: number, normal: number): void {
    const { corners, uvs, normals } = this;
    if (uv >= 0) {
      if (uvs.length < corners.length) uvs.padTo(corners.length, MISSING);
      uvs.push(uv);
    }
    if (normal >= 0) {
      if (normals.length < corners.length) normals.padTo(corners.length, MISSING);
      normals.push(normal);
    }
    corners.push(position);
  }

  /** Forgets the last `count` corners. */
  drop(count: number): void {
    const length = this.corners.length - count;
    for (const list of [this.corners, this.uvs, this.normals]) list.length = Math.min(list.length, length);
  }

  /** Gives the elements since the last call to a part and a material. */
  endRun(part: Part, material: string): void {
    if (this.length === this.runStart) return;
    part.runs[this.mode] ??= new Map();
    addRun(part.runs[this.mode] as Runs, material, this.runStart, this.length);
    this.runStart = this.length;
  }

  /** Gives the triangles since the last call a smoothing group. */
  endSmoothing(group: number): void {
    this.smoothing.padTo(this.length / 3, group);
  }

  /** Undefined if the file names no groups. */
  smoothingGroups(last: number): Uint32Array | undefined {
    if (last === BY_ANGLE) return undefined;
    this.endSmoothing(last);
    return this.smoothing.values;
  }

  /** One index for each corner, or undefined if no corner has one. */
  complete(list: NumberList<Uint32Array>): Uint32Array | undefined {
    if (list.length === 0) return undefined;
    list.padTo(this.corners.length, MISSING);
    return list.values;
  }
}
