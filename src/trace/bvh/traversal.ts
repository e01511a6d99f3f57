/**
 * Stack-based traversal of the two-level, four-wide BVH by a single ray, nearest child first, testing four boxes or
 * triangles at a time (Wald, Benthin and Boulos, "Getting Rid of Packets", 2008).
 */

import {
  block,
  callKernel,
  doWhile,
  F32,
  F32x4,
  I32,
  I32x4,
  type Jump,
  loop,
  packedApply,
  pointer,
  type Variable,
  variable,
  when,
} from '../../kernel/index.js';
import { translationFrom } from '../../prepare/instance-matrix.js';
import { BACK_FACE_BIAS, InstanceRecord, SubmeshFlag, SubmeshRecord } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { callee } from '../../runtime/kernels.js';
import { BvhInstance, BvhNode, firstThreeLanes, KIND_BITS, Kind, Link, Packet } from './bvh-records.js';
import { ENTRY_BYTES, type Path, visitNearestFirst } from './child-order.js';
import { isCutAway } from './clip-table.js';
import { MaterialProgram, RayRecord, type RayView, Traversal, type TraversalView } from './traversal-records.js';
import { crossings, shearFor } from './triangle-intersection.js';

interface TraversalKind {
  /** Any hit will do, as for a shadow. */
  readonly any: boolean;
  /** Whether any-hit kernels are called. */
  readonly alpha: boolean;
}

const AXES = [0, 1, 2];
/** Makes up for rounding in a box's distances (Ize, "Robust BVH Ray Traversal", 2013). */
const SLACK = 1 + 2 ** -19;

interface PreparedRay {
  readonly origin: F32x4;
  readonly reciprocal: F32x4;
  readonly nearPlanes: I32x4;
}

function prepareRay(origin: F32x4, direction: F32x4): PreparedRay {
  const negative = direction.lt(0);
  return {
    origin,
    reciprocal: direction.abs().max(1e-24).reciprocal().negateIf(negative),
    nearPlanes: negative.keep(I32x4.of(16)).add(I32x4.of([0, 32, 64, 0])),
  };
}

/** No other ray may be traced. */
function isFiniteRay(origin: F32x4, direction: F32x4): I32 {
  return firstThreeLanes().keep(origin.abs().add(direction.abs())).lt(Infinity).all();
}

class Traverser implements Path {
  readonly reference: Variable<I32>;
  readonly top: Variable<I32>;
  private readonly instance = variable(0);
  private readonly origin = AXES.map(() => variable(F32x4.of(0)));
  private readonly reciprocal = AXES.map(() => variable(F32x4.of(0)));
  private readonly nearPlanes = AXES.map(() => variable(0));
  private readonly near: F32x4;
  private readonly far: Variable<F32x4>;
  private readonly ignored: { instance: I32; triangle: I32 };

  constructor(
    private readonly traversal: TraversalView,
    private readonly ray: RayView,
    private readonly kind: TraversalKind,
  ) {
    this.near = ray.origin.get().broadcast(3);
    this.far = variable(ray.direction.get().broadcast(3));
    this.ignored = { instance: ray.hit.instance.get(), triangle: ray.hit.triangle.get() };
    ray.hit.instance.set(-1);
    this.reference = variable(traversal.root.get());
    this.top = variable(traversal.stack.place.address);
    this.push(I32.of(Kind.end), I32.of(0));
    // A scene of one instance has no boxes in the world's space.
    when(this.reference.get().and(KIND_BITS).eq(Kind.node), () => this.enterWorld());
  }

  private enterWorld(): void {
    const { traversal, ray } = this;
    const shift = AXES.reduce(
      (lanes, axis) =>
        lanes.withLane(axis, traversal.eye.at(axis).get().sub(traversal.bvhOrigin.at(axis).get()).toF32()),
      F32x4.of(0),
    );
    const [origin, direction] = [ray.origin.get().add(shift), ray.direction.get()];
    const prepared = prepareRay(origin, direction);
    traversal.world.origin.set(origin);
    traversal.world.reciprocal.set(prepared.reciprocal);
    traversal.world.nearPlanes.set(prepared.nearPlanes);
    this.follow(prepared);
    when(isFiniteRay(origin, direction).not(), () => this.reference.set(I32.of(Kind.end)));
  }

  leaveInstance(): void {
    const { origin, reciprocal, nearPlanes } = this.traversal.world;
    this.follow({ origin: origin.get(), reciprocal: reciprocal.get(), nearPlanes: nearPlanes.get() });
  }

  private follow({ origin, reciprocal, nearPlanes }: PreparedRay): void {
    for (const axis of AXES) {
      this.origin[axis].set(origin.broadcast(axis));
      this.reciprocal[axis].set(reciprocal.broadcast(axis));
      this.nearPlanes[axis].set(nearPlanes.lane(axis));
    }
  }

  /** Distances are not negative, so their bits sort as integers, which is quicker. */
  push(reference: I32, distance: I32): void {
    const entry = pointer(this.top.get());
    entry.store(reference);
    entry.plus(4).store(distance);
    this.top.update((old) => old.add(ENTRY_BYTES));
  }

  /** Takes the next reference on the stack that is not behind the hit. */
  pop(): void {
    const limit = this.far.get().mul(SLACK).as(I32x4).lane(0);
    doWhile(() => {
      this.top.update((old) => old.sub(ENTRY_BYTES));
      const entry = pointer(this.top.get());
      this.reference.set(entry.load(I32));
      return this.kind.any ? I32.of(0) : entry.plus(4).load(I32).gt(limit);
    });
  }

  /** Goes on to the nearest child that the ray meets, and pushes the others. */
  descend(miss: Jump): void {
    const node = BvhNode.at(this.reference.get());
    const distances = (side: number): I32x4[] =>
      AXES.map((axis) => {
        const offset = this.nearPlanes[axis].get();
        const planes = node.place.plus(side ? offset.xor(16) : offset).load(F32x4);
        return planes.sub(this.origin[axis].get()).mul(this.reciprocal[axis].get()).as(I32x4);
      });
    const [[inX, inY, inZ], [outX, outY, outZ]] = [distances(0), distances(1)];
    const enters = inX.max(inY).max(inZ.max(this.near.as(I32x4)));
    const leaves = outX.min(outY).min(outZ.min(this.far.get().as(I32x4)));
    // Adding to the bits multiplies by at least `SLACK`.
    visitNearestFirst(this, node.children, leaves.add(32).ge(enters), enters, miss);
  }

  followLink(): void {
    const link = Link.at(this.reference.get().sub(Kind.link));
    this.instance.set(link.instance.get());
    this.reference.set(link.target.get());
  }

  enterInstance(miss: Jump): void {
    const { traversal, ray } = this;
    const bvhInstance = BvhInstance.at(this.reference.get().sub(Kind.bvhInstance));
    const inverse = AXES.map((axis) => bvhInstance.inverse.at(axis).get());
    const eye = AXES.map((axis) => traversal.eye.at(axis).get());
    const translation = translationFrom(InstanceRecord.at(traversal.instances.get(), this.instance.get()), eye);
    const direction = packedApply(inverse, ray.direction.get());
    const origin = packedApply(inverse, ray.origin.get().sub(translation));
    miss(isFiniteRay(origin, direction).not());
    this.follow(prepareRay(origin, direction));
    shearFor(traversal, origin, direction);
    const hasMore = this.top.get().ne(traversal.stack.at(1).place.address);
    when(hasMore, () => this.push(I32.of(Kind.leaveInstance), I32.of(0)));
    this.reference.set(bvhInstance.root.get());
  }

  /** Offers the packet's crossings nearest first, until one stops the ray. */
  testPacket(miss: Jump, end: Jump): void {
    const { traversal, ray, kind } = this;
    const packet = Packet.at(this.reference.get().sub(Kind.packet));
    const { valid, distance, u, v, back, normal } = crossings(traversal, packet, miss);
    // Back faces rank as a little farther than they are. Until something is hit, `far` is the ray's own exact limit.
    const rank = kind.any ? distance : back.select(distance.mul(1 + BACK_FACE_BIAS), distance);
    const compared = kind.any ? distance : ray.hit.instance.splat().ge(0).select(rank, distance);
    const inRange = valid.and(distance.ge(this.near)).and(compared.le(this.far.get()));
    miss(inRange.any().not());
    [u, v, ...normal.parts, inRange.select(rank.abs(), F32x4.of(Infinity)), distance.abs()].forEach((value, row) => {
      traversal.lanes.at(row).set(value);
    });
    const backs = back.bits();
    loop(() =>
      block((reject) => {
        const waiting = traversal.lanes.at(5).get();
        const pairs = waiting.min(waiting.shuffle([1, 0, 3, 2]));
        const nearest = pairs.min(pairs.shuffle([2, 3, 0, 1]));
        miss(nearest.lane(0).eq(Infinity));
        const lane = waiting.eq(nearest).bits().trailingZeros();
        const valueIn = (row: number): F32 => traversal.lanes.at(row).place.plus(lane.shl(2)).load(F32);
        traversal.lanes.at(5).place.plus(lane.shl(2)).store(F32.of(Infinity));

        const [instance, triangle] = [
          this.instance.get().add(packet.submeshes.at(lane).get()),
          packet.triangles.at(lane).get(),
        ];
        const submesh = SubmeshRecord.at(
          traversal.submeshes.get(),
          InstanceRecord.at(traversal.instances.get(), instance).submesh.get(),
        );
        const [flags, isBack] = [submesh.flags.get(), backs.shr(lane).and(1)];
        const isCulled = isBack
          .xor(flags.and(SubmeshFlag.backSide).ne(0))
          .and(ray.culls.get())
          .and(flags.and(SubmeshFlag.doubleSided).not());
        const isIgnored = instance.eq(this.ignored.instance).and(triangle.eq(this.ignored.triangle));
        reject(flags.and(ray.required.get()).not().or(isCulled).or(isIgnored));
        when(traversal.hidden.get(), () => reject(traversal.hidden.target().plus(instance).loadByte()));
        when(traversal.clipTable.get(), () => {
          const offset = ray.origin.get().add(ray.direction.get().mul(nearest));
          const point = AXES.map((axis) => traversal.eye.at(axis).get().add(offset.lane(axis).toF64()));
          const forShadows = ray.required.get().eq(SubmeshFlag.castsShadow);
          reject(isCutAway(traversal.clipTable.get(), submesh.materialVariant.get(), forShadows, point));
        });
        const record = (hit: RayView['hit']): void => {
          hit.u.set(valueIn(0));
          hit.v.set(valueIn(1));
          hit.instance.set(instance);
          hit.triangle.set(triangle);
        };
        if (kind.alpha) {
          const isClear = flags
            .and(SubmeshFlag.inTransmissionBuffer)
            .not()
            .and(ray.required.get().eq(SubmeshFlag.castsShadow));
          when(flags.and(SubmeshFlag.masked | SubmeshFlag.blended).or(isClear), () => {
            record(traversal.candidate.hit);
            traversal.candidate.distance.set(valueIn(6));
            traversal.candidate.back.set(isBack);
            const program = MaterialProgram.at(traversal.programs.get(), submesh.materialVariant.get());
            callKernel(program.anyHit.get(), traversal.place.address, ray.place.address, program.material.get());
            reject(traversal.stops.get().not());
          });
        }
        record(ray.hit);
        if (kind.any) return end();
        this.far.set(nearest);
        ray.direction.at(3).set(valueIn(6));
        ray.back.set(isBack);
        for (const axis of AXES)
          traversal.normal.place.plus(traversal.axes.at(axis).get().shr(2)).store(valueIn(2 + axis));
        miss();
      }),
    );
  }
}

/** A kernel that takes a `Traversal` and a `RayRecord`, and fills in the ray's hit. */
export function traversalKernel(kind: TraversalKind): Slot {
  return callee(kind.any ? 'findAnyHit' : 'findNearestHit', kind, (address, ray) => {
    const traversal = Traversal.at(address);
    const traverser = new Traverser(traversal, RayRecord.at(ray), kind);
    const kindNow = (): I32 => traverser.reference.get().and(KIND_BITS);
    loop((end) =>
      block((again) => {
        block((miss) => {
          loop((leave) => {
            leave(kindNow());
            traverser.descend(miss);
          });
          const reached = kindNow();
          when(reached.eq(Kind.packet), () => traverser.testPacket(miss, end));
          when(reached.eq(Kind.link), () => {
            traverser.followLink();
            again();
          });
          when(reached.eq(Kind.bvhInstance), () => {
            traverser.enterInstance(miss);
            again();
          });
          end(reached.eq(Kind.end));
          when(reached.eq(Kind.leaveInstance), () => traverser.leaveInstance());
        });
        traverser.pop();
      }),
    );
  });
}
