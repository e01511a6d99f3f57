/**
 * Bins vertex-shaded primitives: those of a mesh with a custom vertex shader. They go a batch at a time through a post-
 * transform vertex cache, so a shared vertex is shaded once and nothing is kept for each instance.
 */

import { forRange, four, gatherVec4, type I32, I32x4, LANES, Vec4, when } from '../../kernel/index.js';
import { SubmeshRecord } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { CORNERS } from '../../scene/geometry/geometry.js';
import { vertexAt } from '../../scene/geometry/vertex-extent.js';
import type { PrimitiveMode } from '../../scene/nodes/mesh.js';
import { clipPlaneBinner } from '../geometry/clip-plane-binner.js';
import type { Fetch } from '../geometry/clip-space.js';
import { lineBinner } from '../geometry/line-binner.js';
import { triangleBinner } from '../geometry/triangle-binner.js';
import { QUEUE_LENGTH, Tag } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';
import {
  frameOf,
  LOOKUP_SIZE,
  ShadedVertex,
  type ShaderScratchView,
  type ShaderView,
  shaderScratch,
  shadersOf,
  toCamera,
} from './records.js';
import { sharedMatrix } from './shader-kernel.js';

/** Lists a vertex for the vertex kernel unless it is there already, and makes it corner number `corner`. */
export function listVertex(list: ShaderScratchView, corner: I32, instance: I32, vertex: I32): void {
  const count = list.vertexCount.get();
  // An entry left by an earlier list is harmless: it is used only if that place now holds this vertex.
  const entry = list.vertexLookup.at(vertex.add(instance.mul(97)).and(LOOKUP_SIZE - 1));
  const known = entry.get().below(count).select(entry.get(), count);
  const holdsIt = list.vertices.at(known).get().eq(vertex).and(list.instances.at(known).get().eq(instance));
  when(known.lt(count).and(holdsIt).not(), () => {
    list.vertices.at(count).set(vertex);
    list.instances.at(count).set(instance);
    list.vertexCount.set(count.add(1));
    entry.set(count);
  });
  list.corners.at(corner).set(list.shadedVertices.at(entry.get()).place.address);
}

function currentShaders(stage: Stage): ShaderView {
  return shadersOf(stage, stage.scratch.tag.get().shrUnsigned(Tag.programShift));
}

const fetchVertexShaded: Fetch = (stage, { mode }, first) => {
  const list = shaderScratch(stage);
  const end = stage.scratch.endPrimitive.get();
  const starts = four((lane) => first.add(lane).min(end.sub(1)).sub(list.firstPrimitive.get()).mul(CORNERS[mode]));
  const vertices = Array.from({ length: CORNERS[mode] }, (_, corner) =>
    starts.map((start) => ShadedVertex.at(list.corners.at(start.add(corner)).get())),
  );
  const [matrix, offset] = [sharedMatrix(stage.pass.clip, 4), toCamera(stage, frameOf(currentShaders(stage)))];
  const corners = vertices.map((lanes) => {
    const { xyz, w: weight } = gatherVec4(lanes.map(({ position }) => position.place));
    const { x, y, z } = xyz.add(offset.mul(weight));
    return matrix.apply(new Vec4(x, y, z, weight));
  });
  const numbers = I32x4.of(first).add(I32x4.of(LANES));
  const sizes = gatherVec4(vertices[0].map(({ normal }) => normal.place)).w;
  return { corners, numbers, active: numbers.lt(end), sizes };
};

/** Widens the thread's bounds. Vertices that a shader placed straight in clip space are left out. */
function noteExtent(list: ShaderScratchView): void {
  forRange(0, list.vertexCount.get(), 1, (index) => {
    const position = list.shadedVertices.at(index).position.get();
    when(position.lane(3).eq(1).and(position.abs().lt(1e30).all()), () => {
      list.min.set(position.min(list.min.get()));
      list.max.set(position.max(list.max.get()));
    });
  });
}

export function vertexShadedBinner(mode: PrimitiveMode, clipped: boolean): Slot {
  const binner = clipped ? clipPlaneBinner : mode === 'triangles' ? triangleBinner : lineBinner;
  return stageKernel('binVertexShaded', [mode, clipped], (stage, start) => {
    const { scratch } = stage;
    const [list, shaders, submesh] = [
      shaderScratch(stage),
      currentShaders(stage),
      SubmeshRecord.at(scratch.submesh.get()),
    ];
    const end = scratch.endPrimitive.get();
    forRange(start, end, QUEUE_LENGTH, (first) => {
      const count = end.sub(first).min(QUEUE_LENGTH);
      const firstCorner = submesh.firstCorner.get().add(first.mul(CORNERS[mode]));
      list.vertexCount.set(0);
      forRange(0, count.mul(CORNERS[mode]), 1, (corner) => {
        listVertex(list, corner, scratch.instance.get(), vertexAt(submesh.indices.get(), firstCorner.add(corner)));
      });
      stage.call(shaders.placeVertices.get(), shaders.place.address);
      noteExtent(list);
      list.firstPrimitive.set(first);
      scratch.endPrimitive.set(first.add(count));
      stage.call(binner({ mode, indexed: true }, fetchVertexShaded), first);
    });
  });
}
