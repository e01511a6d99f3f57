/** The camera as shaders see it: with the matrices that three.js would give them. */

import { projectionMatrix, type Viewpoint, viewMatrix } from '../../frame/projection.js';
import type { DataOf } from '../../kernel/index.js';
import { column, invert, type Matrix4 } from '../../math/matrix.js';
import { length, scale, subtract, vector3 } from '../../math/vector.js';
import { InstanceRecord } from '../../prepare/records.js';
import type { SubmeshTable } from '../../prepare/submesh-table.js';
import { heapView } from '../../runtime/heap.js';
import type { FrameRecord } from './records.js';

/** A float in `gl_Position.z` tells depths apart only if the near plane is at least this share of their distance. */
const NEAREST_SHARE = 1e-5;

/** A distance from the eye that no vertex of the scene is beyond, before vertex shaders run. */
export function sceneReach({ submeshes }: SubmeshTable, instances: number, count: number, { eye }: Viewpoint): number {
  const radii = submeshes.map(({ record: { boxMin = [], boxMax = [] } }) =>
    length(vector3((axis) => Math.max(Math.abs(boxMin[axis]), Math.abs(boxMax[axis])))),
  );
  const [memory, { size, offsets }] = [heapView(), InstanceRecord];
  let reach = 0;
  for (let at = instances; at < instances + count * size; at += size) {
    let squares = 0;
    for (let index = 0; index < 12; index++) {
      const entry = memory.getFloat32(at + offsets.axes + index * 4, true);
      squares += entry * entry;
    }
    const origin = vector3((axis) => memory.getFloat64(at + offsets.translation + axis * 8, true));
    const distance =
      length(subtract(origin, eye)) + Math.sqrt(squares) * radii[memory.getInt32(at + offsets.submesh, true)];
    if (distance > reach && distance < Infinity) reach = distance;
  }
  return reach || 1;
}

/** The camera's own planes still do the clipping. These only say how `gl_Position.z` stands for a depth. */
function projectionOf(view: Viewpoint, reach: number): Matrix4 {
  const near = view.perspective ? Math.max(view.near, Math.min(reach, view.far) * NEAREST_SHARE) : view.near;
  const far = view.perspective || view.far < Infinity ? view.far : Math.abs(near) + 2 * reach;
  return projectionMatrix(view, near, far).map(Math.fround);
}

export interface ShaderCamera {
  readonly record: DataOf<typeof FrameRecord>;
  readonly uniforms: ReadonlyMap<string, readonly number[]>;
}

export function shaderCamera(view: Viewpoint, reach: number): ShaderCamera {
  const axes = [view.right, view.up, scale(view.forward, -1)];
  const toView = viewMatrix(view);
  const projection = projectionOf(view, reach);
  const columnsOf = (matrix: Matrix4): Matrix4[] => [0, 4, 8, 12].map((first) => matrix.slice(first, first + 4));
  return {
    record: {
      eye: view.eye,
      toView: [0, 1, 2].map((index) => column(toView, index)),
      fromView: axes,
      projection: columnsOf(projection),
      inverseProjection: columnsOf(invert(projection) ?? projection),
    },
    uniforms: new Map<string, readonly number[]>([
      ['projectionMatrix', projection],
      ['viewMatrix', toView],
      ['cameraPosition', view.eye],
      ['isOrthographic', [Number(!view.perspective)]],
    ]),
  };
}
