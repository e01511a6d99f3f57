/** The world transform of each submesh of each mesh in a flattened scene, and of each light. */
import { checkLimit } from '../limits.js';
import { IDENTITY, type Matrix4, sameMatrix } from '../math/matrix.js';
import { Block } from '../runtime/block.js';
import { heapArray, heapView } from '../runtime/heap.js';
import { vertexMatrix } from '../scene/geometry/skin-space.js';
import { placeUnder } from '../scene/graph/placement.js';
import { Light } from '../scene/nodes/lights/light.js';
import type { FlattenedScene } from './flattened-scene.js';
import { InstanceRecord } from './records.js';
import type { PreparedMesh } from './submesh-table.js';

const { size, offsets } = InstanceRecord;
const WORDS = size / 4;
/** All of a record but `firstPrimitive`, which comes last. */
const INHERITED_WORDS = offsets.firstPrimitive / 4;

/** For each entry of a flattened scene, its prepared mesh if it is a visible mesh. */
export type MeshesByEntry = readonly (PreparedMesh | undefined)[];

/** Its layout is fixed: how many instances each entry has, and their primitives. Records are written field by field, for speed. */
export class InstanceTable {
  readonly block: Block;
  readonly count: number;
  readonly primitives: number;
  /** Entry `i` of the flattened scene has the instances from `firsts[i]` up to `firsts[i + 1]`. */
  readonly firsts: Int32Array;
  /** By entry, in order. */
  lights = new Map<number, { light: Light; world: Matrix4 }>();
  private readonly volatileWorlds = new Map<number, Matrix4>();

  constructor(
    private readonly flattened: FlattenedScene,
    meshes: MeshesByEntry,
  ) {
    const firsts = new Int32Array(meshes.length + 1);
    let count = 0;
    for (let entry = 0; entry < meshes.length; entry++) {
      count += meshes[entry]?.slots.length ?? 0;
      firsts[entry + 1] = count;
    }
    checkLimit('instances', count, 'the number of surfaces, counting every instance,');
    this.firsts = firsts;
    this.count = count;
    this.block = Block.allocate(count * size);

    const memory = heapView();
    let primitives = 0;
    for (let entry = 0, at = this.block.address; entry < meshes.length; entry++) {
      const mesh = meshes[entry];
      for (let index = 0; mesh && index < mesh.slots.length; index++, at += size) {
        memory.setInt32(at + offsets.firstPrimitive, primitives, true);
        primitives += mesh.submeshes[index].record.primitives;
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

  /** Takes over the transforms of the table that this one replaces. `origins` maps entries to its own, if they differ. */
  inherit(old: InstanceTable, origins: Int32Array | undefined): void {
    const { firsts } = this;
    const from = heapArray(Int32Array, old.block.address, old.count * WORDS);
    const to = heapArray(Int32Array, this.block.address, this.count * WORDS);
    for (let entry = 0; entry < firsts.length - 1; entry++) {
      const origin = origins ? origins[entry] : entry;
      if (origin < 0) continue;
      const count = Math.min(firsts[entry + 1] - firsts[entry], old.firsts[origin + 1] - old.firsts[origin]);
      const light = count === 0 && old.lights.get(origin);
      if (light && this.flattened.isVisible(entry)) this.lights.set(entry, light);
      for (let index = 0; index < count; index++) {
        const [source, target] = [(old.firsts[origin] + index) * WORDS, (firsts[entry] + index) * WORDS];
        for (let word = 0; word < INHERITED_WORDS; word++) to[target + word] = from[source + word];
      }
    }
  }

  /**
   * Writes the entries that have moved since `time`, that are new by `origins`, or whose mesh is not the one in
   * `before`. Returns how many those were.
   */
  place(time: number, origins: Int32Array | undefined, meshes: MeshesByEntry, before: MeshesByEntry): number {
    const { flattened, volatileWorlds } = this;
    const { nodes, ends, volatile } = flattened;
    const ancestors = [{ end: nodes.length, world: IDENTITY, moved: false }];
    let placed = 0;
    for (let entry = 0; entry < nodes.length; ) {
      while (ancestors[ancestors.length - 1].end <= entry) ancestors.pop();
      const parent = ancestors[ancestors.length - 1];
      const node = nodes[entry];
      let moved = parent.moved || (origins !== undefined && origins[entry] < 0);
      if (!(moved || node.stamp > time || volatile[entry]) || !flattened.isVisible(entry)) {
        entry = ends[entry];
        continue;
      }
      const world = placeUnder(parent.world, node);
      moved ||= node.ownStamp > time;
      if (volatile[entry]) {
        const last = volatileWorlds.get(entry);
        moved ||= !last || !sameMatrix(world, last);
        volatileWorlds.set(entry, world);
      }
      const mesh = meshes[entry];
      if (moved || mesh !== before[entry]) {
        placed++;
        if (mesh) this.write(entry, mesh, mesh.geometry ? vertexMatrix(mesh.geometry, world) : world);
        else if (node instanceof Light) this.lights.set(entry, { light: node, world });
      }
      if (ends[entry] > entry + 1) ancestors.push({ end: ends[entry], world, moved });
      entry++;
    }
    // Lights add up in this order, which must not depend on when each came.
    if (origins) this.lights = new Map([...this.lights].sort(([a], [b]) => a - b));
    return placed;
  }

  private write(entry: number, { slots }: PreparedMesh, world: Matrix4): void {
    if (slots.length === 0) return;
    this.block.beginWrite();
    const memory = heapView();
    for (
      let index = 0, at = this.block.address + this.firsts[entry] * size;
      index < slots.length;
      index++, at += size
    ) {
      for (let word = 0; word < 12; word++) memory.setFloat32(at + offsets.axes + word * 4, world[word], true);
      for (let axis = 0; axis < 3; axis++)
        memory.setFloat64(at + offsets.translation + axis * 8, world[12 + axis], true);
      memory.setInt32(at + offsets.submesh, slots[index], true);
    }
  }
}
