import { checkLimit } from '../limits.js';
import { IDENTITY, type Matrix4, sameMatrix } from '../math/matrix.js';
import { Block } from '../runtime/block.js';
import { heapView } from '../runtime/heap.js';
import { placeUnder } from '../scene/graph/placement.js';
import { Light } from '../scene/nodes/lights/light.js';
import type { FlattenedScene } from './flattened-scene.js';
import { InstanceRecord } from './records.js';
import type { SubmeshTable } from './submesh-table.js';

const { size, offsets } = InstanceRecord;

/** Where each part of each mesh is in the world, and each light. Records are written field by field, for speed. */
export class InstanceTable {
  readonly block: Block;
  readonly count: number;
  readonly primitives: number;
  /** Entry `i` of the flattened scene has the instances from `firsts[i]` up to `firsts[i + 1]`. */
  readonly firsts: Int32Array;
  /** By flattened scene entry. */
  readonly lights = new Map<number, { light: Light; world: Matrix4 }>();
  private readonly restlessWorlds = new Map<number, Matrix4>();

  constructor(
    private readonly flattened: FlattenedScene,
    { firstSubmeshes, submeshes }: SubmeshTable,
  ) {
    const { nodes, shapeOf } = flattened;
    this.firsts = new Int32Array(nodes.length + 1);
    let count = 0;
    for (let entry = 0; entry < nodes.length; entry++) {
      const shape = shapeOf[entry];
      if (shape >= 0) count += firstSubmeshes[shape + 1] - firstSubmeshes[shape];
      this.firsts[entry + 1] = count;
    }
    checkLimit('instances', count, 'the number of surfaces, counting every instance,');
    this.count = count;
    this.block = Block.zeroed(count * size);

    const memory = heapView();
    let primitives = 0;
    for (let entry = 0, at = this.block.address; entry < nodes.length; entry++) {
      const shape = shapeOf[entry];
      if (shape < 0) continue;
      for (let submesh = firstSubmeshes[shape]; submesh < firstSubmeshes[shape + 1]; submesh++, at += size) {
        memory.setInt32(at + offsets.submesh, submesh, true);
        memory.setInt32(at + offsets.firstPrimitive, primitives, true);
        primitives += submeshes[submesh].record.primitives;
      }
    }
    this.primitives = primitives;
    try {
      checkLimit('triangles', primitives, 'the number of triangles, counting every instance,');
    } catch (error) {
      this.block.release();
      throw error;
    }
  }

  /** Places again what has moved since `time`, and returns how many entries that was. */
  place(time: number): number {
    const { nodes, ends, restless } = this.flattened;
    const trail = [{ end: nodes.length, world: IDENTITY, moved: false }];
    let placed = 0;
    for (let entry = 0; entry < nodes.length; ) {
      while (trail[trail.length - 1].end <= entry) trail.pop();
      const above = trail[trail.length - 1];
      const node = nodes[entry];
      const isRestless = restless.size > 0 && restless.has(entry);
      if (!(above.moved || node.stamp > time || isRestless) || !this.flattened.isVisible(entry)) {
        entry = ends[entry];
        continue;
      }
      const world = placeUnder(above.world, node);
      let moved = above.moved || node.ownStamp > time;
      if (isRestless) {
        moved ||= !sameMatrix(world, this.restlessWorlds.get(entry) ?? world);
        this.restlessWorlds.set(entry, world);
      }
      if (moved) {
        placed++;
        if (node instanceof Light) this.lights.set(entry, { light: node, world });
        else this.write(entry, world);
      }
      if (ends[entry] > entry + 1) trail.push({ end: ends[entry], world, moved });
      entry++;
    }
    return placed;
  }

  private write(entry: number, world: Matrix4): void {
    const [first, end] = [this.firsts[entry], this.firsts[entry + 1]];
    if (first === end) return;
    this.block.beginWrite();
    const memory = heapView();
    for (let at = this.block.address + first * size, instance = first; instance < end; instance++, at += size) {
      for (let index = 0; index < 12; index++) memory.setFloat32(at + offsets.axes + index * 4, world[index], true);
      for (let axis = 0; axis < 3; axis++)
        memory.setFloat64(at + offsets.translation + axis * 8, world[12 + axis], true);
    }
  }
}
