/** The world transform of each submesh of each mesh in a flattened scene, and of each light. */

import type { Viewpoint } from '../frame/projection.js';
import { checkLimit } from '../limits.js';
import { IDENTITY, type Matrix4, sameMatrix } from '../math/matrix.js';
import { Block } from '../runtime/block.js';
import { heapView } from '../runtime/heap.js';
import { vertexMatrix } from '../scene/geometry/skin-space.js';
import { billboardUnder, placeUnder } from '../scene/graph/placement.js';
import { Light } from '../scene/nodes/lights/light.js';
import type { Mesh } from '../scene/nodes/mesh.js';
import type { FlattenedScene } from './flattened-scene.js';
import { InstanceRecord } from './records.js';
import type { PreparedMesh } from './submesh-table.js';

const { size, offsets } = InstanceRecord;
const WORDS = size / 4;
const FIRST_PRIMITIVE = offsets.firstPrimitive / 4;

/** For each entry of a flattened scene, its prepared mesh if it is a visible mesh. */
export type MeshesByEntry = readonly (PreparedMesh | undefined)[];

/** The table that a new one replaces. */
export interface Predecessor {
  readonly table: InstanceTable;
  /** Its entry for each new entry, if the scene has been flattened again. */
  readonly origins: Int32Array | undefined;
  /** Its mesh for each new entry. */
  readonly meshes: MeshesByEntry;
}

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

  /** The records of entries whose mesh is the one that they had in the `previous` table are copied from it. */
  constructor(
    private readonly flattened: FlattenedScene,
    meshes: MeshesByEntry,
    previous?: Predecessor,
  ) {
    const [firsts, kept] = [new Int32Array(meshes.length + 1), new Int32Array(meshes.length).fill(-1)];
    let count = 0;
    for (let entry = 0; entry < meshes.length; entry++) {
      const origin = previous?.origins ? previous.origins[entry] : entry;
      if (previous && meshes[entry] && meshes[entry] === previous.meshes[entry]) {
        kept[entry] = previous.table.firsts[origin];
        count += previous.table.firsts[origin + 1] - kept[entry];
      } else if (meshes[entry]) count += (meshes[entry] as PreparedMesh).slots.length;
      else {
        const light = flattened.isVisible(entry) && previous?.table.lights.get(origin);
        if (light) this.lights.set(entry, light);
      }
      firsts[entry + 1] = count;
    }
    checkLimit('instances', count, 'the number of surfaces, counting every instance,');
    this.firsts = firsts;
    this.count = count;
    this.block = Block.allocate(count * size);
    this.primitives = this.layOut(meshes, kept, previous?.table ?? this);
    try {
      checkLimit('triangles', this.primitives, 'the number of triangles, counting every instance,');
    } catch (error) {
      this.block.release();
      throw error;
    }
  }

  /** Numbers the primitives, and returns how many there are. `kept` has each entry's first instance in `old`, or -1. */
  private layOut(meshes: MeshesByEntry, kept: Int32Array, old: InstanceTable): number {
    const { firsts } = this;
    const [from, to] = [old.block.view(Int32Array), this.block.view(Int32Array)];
    const oldFirstPrimitive = (instance: number): number =>
      instance < old.count ? from[instance * WORDS + FIRST_PRIMITIVE] : old.primitives;
    let primitives = 0;
    for (let entry = 0; entry < meshes.length; ) {
      const [first, source] = [firsts[entry], kept[entry]];
      if (source < 0) {
        meshes[entry]?.submeshes.forEach(({ record }, index) => {
          to[(first + index) * WORDS + FIRST_PRIMITIVE] = primitives;
          primitives += record.primitives;
        });
        entry++;
        continue;
      }
      // Records that were neighbours before too are copied in one go.
      while (entry < meshes.length && (!meshes[entry] || kept[entry] === source + firsts[entry] - first)) entry++;
      const end = source + firsts[entry] - first;
      to.set(from.subarray(source * WORDS, end * WORDS), first * WORDS);
      const shift = primitives - oldFirstPrimitive(source);
      for (let instance = first; instance < firsts[entry]; instance++) to[instance * WORDS + FIRST_PRIMITIVE] += shift;
      primitives = oldFirstPrimitive(end) + shift;
    }
    return primitives;
  }

  /**
   * Writes the entries that have moved since `time`, that are new by `origins`, or whose mesh is not the one in
   * `before`. Returns how many those were. Billboards face `view`.
   */
  place(
    time: number,
    origins: Int32Array | undefined,
    meshes: MeshesByEntry,
    before: MeshesByEntry,
    view: Viewpoint | undefined,
  ): number {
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
      const faces = view && volatile[entry] && (node as Mesh).billboard;
      const world = faces ? billboardUnder(parent.world, node, view) : placeUnder(parent.world, node, nodes[0]);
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
    const color = (this.flattened.nodes[entry] as Mesh).instanceColor;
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
      for (let part = 0; part < 4; part++) memory.setFloat32(at + offsets.color + part * 4, color?.[part] ?? 1, true);
      memory.setInt32(at + offsets.submesh, slots[index], true);
    }
  }
}
