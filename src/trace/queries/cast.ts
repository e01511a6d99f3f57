/** Casts the rays of a query through the BVH, in chunks, on the calling thread. */
import { NinuaError } from '../../errors.js';
import {
  array,
  callKernel,
  type DataOf,
  F32x4,
  F64,
  f32,
  f32x4,
  f64,
  forRange,
  I32,
  i32,
  loop,
  packedApply,
  packedNormalize,
  struct,
  variable,
  when,
} from '../../kernel/index.js';
import { axesOf, normalMatrix } from '../../prepare/instance-matrix.js';
import { InstanceRecord, SubmeshFlag } from '../../prepare/records.js';
import { Block } from '../../runtime/block.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import { kernelAt, type Slot } from '../../runtime/kernel-table.js';
import { kernel } from '../../runtime/kernels.js';
import { traversalKernel } from '../bvh/traversal.js';
import { RayRecord, Traversal } from '../bvh/traversal-records.js';

const CHUNK = 512;
const AXES = [0, 1, 2];

const Chunk = struct({
  traversal: Traversal,
  ray: RayRecord,
  near: f32,
  far: f32,
  origins: array(array(f64, 3), CHUNK),
  directions: array(array(f64, 3), CHUNK),
  /** The directions as `RayRecord` has them. Made in a loop of their own, no ray has to wait for its square root. */
  units: array(f32x4, CHUNK),
  distances: array(f32, CHUNK),
  instances: array(i32, CHUNK),
  triangles: array(i32, CHUNK),
  barycentrics: array(array(f32, 2), CHUNK),
  /** One more, since each is stored as four lanes. */
  normals: array(array(f32, 3), CHUNK + 1),
});
let chunkAddress: number | undefined;

/** What each ray hit. Only the arrays that are present are filled. */
export interface Outcomes {
  readonly instances: Int32Array;
  readonly distances?: Float32Array;
  readonly triangles?: Int32Array;
  readonly barycentrics?: Float32Array;
  readonly normals?: Float32Array;
}

interface Casting {
  readonly traversal: DataOf<typeof Traversal>;
  readonly near: number;
  readonly far: number;
  readonly any: boolean;
  readonly culls: boolean;
}

/** Returns how many rays it cast, which is fewer than `count` if the next is not a ray. */
function castKernel(any: boolean, alpha: boolean): Slot {
  const traverse = traversalKernel({ any, alpha });
  return kernel('castRays', [any, alpha], { address: I32, count: I32 }, ({ address, count }) => {
    const chunk = Chunk.at(address);
    const { traversal, ray } = chunk;
    const counter = variable(0);
    loop((stop) => {
      const index = counter.get();
      stop(index.eq(count));
      const [origin, direction] = [chunk.origins, chunk.directions].map((list) =>
        AXES.map((axis) => list.at(index).at(axis).get()),
      );
      const size = direction.map((part) => part.mul(part)).reduce((a, b) => a.add(b));
      const total = origin.reduce((sum, part) => sum.add(part.abs()), size);
      stop(size.gt(0).and(total.lt(Infinity)).not());
      const toUnit = F64.of(1).div(size.sqrt());
      chunk.units
        .at(index)
        .set(
          AXES.reduce((lanes, axis) => lanes.withLane(axis, direction[axis].mul(toUnit).toF32()), chunk.far.splat()),
        );
      counter.set(index.add(1));
    });

    ray.origin.set(F32x4.of(0).withLane(3, chunk.near.get()));
    forRange(0, counter.get(), 1, (index) => {
      // Each ray is measured from its own origin, which so keeps double precision.
      for (const axis of AXES) traversal.eye.at(axis).set(chunk.origins.at(index).at(axis).get());
      ray.direction.set(chunk.units.at(index).get());
      ray.hit.instance.set(-1);
      callKernel(traverse, traversal.place.address, ray.place.address);

      const instance = ray.hit.instance.get();
      chunk.instances.at(index).set(instance);
      const report = (distance: F32x4, triangle: I32, weights: F32x4, normal: F32x4): void => {
        chunk.distances.at(index).set(distance.lane(3));
        chunk.triangles.at(index).set(triangle);
        for (const lane of [0, 1]) chunk.barycentrics.at(index).at(lane).set(weights.lane(lane));
        chunk.normals.at(index).place.store(normal);
      };
      if (!any) {
        when(
          instance.ge(0),
          () => {
            const matrix = normalMatrix(axesOf(InstanceRecord.at(traversal.instances.get(), instance)));
            const normal = packedNormalize(packedApply(matrix, packedNormalize(traversal.normal.get())));
            report(ray.direction.get(), ray.hit.triangle.get(), ray.hit.place.loadPair(F32x4), normal);
          },
          () => report(F32x4.of(Infinity), I32.of(-1), F32x4.of(0), F32x4.of(0)),
        );
      }
    });
    return counter.get();
  });
}

export function cast(
  givenOrigins: ArrayLike<number>,
  givenDirections: ArrayLike<number>,
  { traversal, near, far, any, culls }: Casting,
  outcomes: Outcomes,
): void {
  chunkAddress ??= Block.permanent(Chunk.size);
  const [address, run] = [chunkAddress, kernelAt(castKernel(any, Boolean(traversal.programs)))];
  Chunk.write(heapView(), address, {
    traversal,
    near,
    far,
    ray: { culls: Number(culls), required: SubmeshFlag.inPasses },
  });
  const [origins, directions] = [givenOrigins, givenDirections].map((values) =>
    values instanceof Float32Array || values instanceof Float64Array ? values : Float64Array.from(values),
  );
  const total = outcomes.instances.length;
  for (let first = 0; first < total; first += CHUNK) {
    const count = Math.min(CHUNK, total - first);
    for (const [name, values] of [['origins', origins] as const, ['directions', directions] as const]) {
      const target = heapArray(Float64Array, address + Chunk.offsets[name], count * 3);
      target.set(values.subarray(first * 3, (first + count) * 3));
    }
    const done = run(address, count);
    if (done < count) {
      const message = `ray ${first + done} needs a finite origin, and a finite direction that is not zero`;
      throw new NinuaError('INVALID_ARGUMENT', message);
    }
    for (const [name, values] of Object.entries(outcomes) as [keyof Outcomes, Float32Array][]) {
      const width = values.length / total;
      const type = values.constructor as Float32ArrayConstructor;
      values.set(heapArray(type, address + Chunk.offsets[name], count * width), first * width);
    }
  }
}
