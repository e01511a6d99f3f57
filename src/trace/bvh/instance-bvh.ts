/** The top-level BVH, over a scene's instances. It is all that has to be built again when something moves. */
import { F32x4, F64, forRange, I32, packedApply, packedDot, transpose, variable } from '../../kernel/index.js';
import { type Vector3, vector3 } from '../../math/vector.js';
import { axesOf, cofactorsOf, translationFrom } from '../../prepare/instance-matrix.js';
import { InstanceRecord } from '../../prepare/records.js';
import { Block, ResourceScope } from '../../runtime/block.js';
import type { Releasable } from '../../runtime/cache.js';
import { heapView } from '../../runtime/heap.js';
import { kernelAt, type Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { GrowingBox, setBox } from './binned-sah.js';
import { buildBvh, mostNodes } from './build.js';
import { BvhInstance, BvhNode, childBoxes, firstThreeLanes, Item, Kind, Link, PADDING } from './bvh-records.js';
import type { MeshBvh } from './mesh-bvh.js';
import { braid, type Strand } from './rebraiding.js';

/** Links in all of a scene's braids, beyond one for each mesh. They are shared out by triangles. */
const BRAID_LINKS = 16384;
/** Meshes whose share is smaller are too little of the scene to be worth a braid. */
const FEWEST_LINKS = 256;
const MATRIX_WORDS = InstanceRecord.offsets.submesh / 4;

const sizeOf = (columns: readonly F32x4[]): F32x4 =>
  packedDot(
    columns.map((column) => column.abs()).reduce((a, b) => a.add(b)),
    F32x4.of(1),
  );

/** The inverse's columns. A mesh scaled flat is still drawn, so it is given a trace of thickness. */
function inverseOf(given: readonly F32x4[]): F32x4[] {
  const size = sizeOf(given);
  const unit = given.map((axis) => axis.div(size));
  const across = cofactorsOf(unit);
  const isFlat = packedDot(across[0], unit[0]).abs().lt(sizeOf(across).mul(1e-12));
  const axes = unit.map((axis, index) => axis.add(isFlat.keep(across[index].div(sizeOf(across)).mul(1e-7))));
  const rows = cofactorsOf(axes);
  const [x, y, z] = rows.map((row) => row.div(packedDot(rows[0], axes[0]).mul(size)));
  return transpose([x, y, z, F32x4.of(0)]).slice(0, 3);
}

/** Completes BVH instances, writes a link to each that can be hit, and returns how many those are. */
function placeKernel(): Slot {
  const parameters = { bvhInstances: I32, count: I32, instances: I32, links: I32, x: F64, y: F64, z: F64 };
  return kernel('placeBvhs', 0, parameters, ({ bvhInstances, count, instances, links, x, y, z }) => {
    const linked = variable(0);
    forRange(0, count, 1, (index, next) => {
      const bvhInstance = BvhInstance.at(bvhInstances, index);
      const instance = InstanceRecord.at(instances, bvhInstance.instance.get());
      const axes = axesOf(instance);
      const inverse = inverseOf(axes);
      inverse.forEach((column, axis) => {
        bvhInstance.inverse.at(axis).set(column);
      });
      const translation = translationFrom(instance, [x, y, z]);
      const absolute = axes.map((axis) => axis.abs());
      const box = new GrowingBox();
      for (const { min, max } of childBoxes(BvhNode.at(bvhInstance.root.get()))) {
        const centre = packedApply([...axes, translation], min.add(max).mul(0.5));
        const reach = packedApply([...absolute, translation.abs()], min.abs().max(max.abs()));
        const radius = packedApply(absolute, max.sub(min).mul(0.5)).add(sizeOf([reach]).mul(2 * PADDING));
        box.include({ min: centre.sub(radius), max: centre.add(radius) });
      }
      const { min, max } = box.get();
      next(
        sizeOf([...inverse, firstThreeLanes().keep(max.sub(min))])
          .lt(Infinity)
          .all()
          .not(),
      );
      setBox(Item.at(links, linked.get()), { min, max });
      Link.at(links, linked.get()).target.set(bvhInstance.place.address.or(Kind.bvhInstance));
      Link.at(links, linked.get()).instance.set(bvhInstance.instance.get());
      linked.update((old) => old.add(1));
    });
    return linked.get();
  });
}

/** A mesh at one place in the world. `instance` is the record of its first submesh. */
export interface MeshInstance {
  readonly bvh: MeshBvh;
  readonly instance: number;
}

/** Meshes that follow each other in the scene and have equal matrices. */
interface Run {
  readonly strands: Strand[];
  triangles: number;
}

function runsOf(instances: Block, meshes: Iterable<MeshInstance>): Run[] {
  const stride = InstanceRecord.size / 4;
  const words = instances.view(Int32Array);
  const samePlace = (a: number, b: number): boolean => {
    for (let word = MATRIX_WORDS - 1; word >= 0; word--)
      if (words[a * stride + word] !== words[b * stride + word]) return false;
    return true;
  };
  const runs: Run[] = [];
  for (const { bvh, instance } of meshes) {
    const [strand, last] = [{ root: bvh.block.address, instance }, runs.at(-1)];
    if (last && samePlace(last.strands[0].instance, strand.instance)) {
      last.strands.push(strand);
      last.triangles += bvh.triangles;
    } else runs.push({ strands: [strand], triangles: bvh.triangles });
  }
  return runs;
}

export class InstanceBvh implements Releasable {
  root: number = Kind.empty;
  /** Boxes are measured from here, so that a scene far from the world's origin keeps its precision. */
  origin: Vector3 = [0, 0, 0];
  private readonly memory = new ResourceScope();
  private users = 1;

  /** `instances` holds the `InstanceRecord`s. */
  constructor(instances: Block, meshes: Iterable<MeshInstance>) {
    try {
      const strands = this.braided(runsOf(instances, meshes));
      if (strands.length > 0) this.build(strands, instances.address);
    } catch (error) {
      this.release();
      throw error;
    }
  }

  private braided(runs: readonly Run[]): Strand[] {
    const total = runs.reduce((sum, run) => sum + run.triangles, 0);
    return runs.flatMap(({ strands, triangles }) => {
      const share = Math.floor((BRAID_LINKS * triangles) / total);
      if (strands.length === 1 || share < FEWEST_LINKS) return strands;
      const most = strands.length + Math.min(share, triangles);
      return { root: braid(strands, most, this.memory), instance: strands[0].instance };
    });
  }

  private build(strands: readonly Strand[], instances: number): void {
    const bvhInstances = this.memory.allocate(strands.length * BvhInstance.size);
    const links = this.memory.allocate(strands.length * Link.size);
    const memory = heapView();
    strands.forEach(({ root, instance }, index) => {
      memory.setUint32(bvhInstances + index * BvhInstance.size + BvhInstance.offsets.root, root, true);
      memory.setInt32(bvhInstances + index * BvhInstance.size + BvhInstance.offsets.instance, instance, true);
    });
    const middle = instances + strands[strands.length >> 1].instance * InstanceRecord.size;
    this.origin = vector3((axis) => memory.getFloat64(middle + InstanceRecord.offsets.translation + axis * 8, true));
    const count = kernelAt(placeKernel())(bvhInstances, strands.length, instances, links, ...this.origin);
    if (count === 1) this.root = links + Kind.link;
    if (count <= 1) return;
    this.root = this.memory.own(Block.allocate(mostNodes(count, 1) * BvhNode.size)).address;
    buildBvh(links, count, 1, this.root);
  }

  /** Keeps it for one more user, who must release it too. */
  share(): this {
    this.users++;
    return this;
  }

  release(): void {
    if (--this.users === 0) this.memory.release();
  }
}
