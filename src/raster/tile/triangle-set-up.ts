/** Triangle set-up: fetches a visible triangle's attributes and finds their gradients, once for each queue it is in. */

import {
  choose,
  F32x4,
  forRange,
  I32,
  I32x4,
  lastLaneFrom,
  packedCross,
  packedDot,
  packedNormalize,
  type ViewOf,
  variable,
  when,
} from '../../kernel/index.js';
import { PrimitiveValues, transformGradient, type Varyings } from '../../prepare/primitive-values.js';
import { InstanceRecord, PRIMITIVE_KINDS, SubmeshRecord } from '../../prepare/records.js';
import type { Slot } from '../../runtime/kernel-table.js';
import { CORNERS } from '../../scene/geometry/geometry.js';
import { isLineKind } from '../geometry/geometry-stage.js';
import { aroundCamera, clipColumns } from '../geometry/instance-space.js';
import { BinnedTriangle, Queue, SET_UP_CACHE, Tag, TriangleSetUp } from '../records.js';
import { type Stage, stageKernel } from '../stage.js';

type SetUpView = ViewOf<typeof TriangleSetUp>;

export function store(target: SetUpView['uvs'], values: readonly F32x4[]): void {
  values.forEach((value, index) => {
    target.at(index).set(value);
  });
}

/** A line repeats its first corner as the third, and a point has it three times. */
export function cornersOf(submesh: ViewOf<typeof SubmeshRecord>, primitive: I32): I32[] {
  const cornerCounts = PRIMITIVE_KINDS.reduce((bits, { mode }, kind) => bits | (CORNERS[mode] << (2 * kind)), 0);
  const count = I32.of(cornerCounts).shr(submesh.kind.get().shl(1)).and(3);
  const first = submesh.firstCorner.get().add(primitive.mul(count));
  return [first, first.add(count.gt(1)), first.add(count.gt(2).shl(1))];
}

/**
 * Barycentric planes straight from homogeneous positions (Olano and Greer, 1997), so clipped triangles need no
 * special case. `corner` and the two edges are `(x, y, w)`.
 */
export function barycentricPlanes([corner, edge1, edge2]: readonly F32x4[], isLine: I32): F32x4[] {
  // A line's second edge is a step across it on the screen, along which nothing changes.
  const acrossLine = (): F32x4 => packedNormalize(I32x4.of([1, 1, 0, 0]).eq(1).keep(packedCross(corner, edge1)));
  const second = choose(isLine, acrossLine, () => edge2);
  return [packedCross(second, corner), packedCross(corner, edge1), packedCross(edge1, second)];
}

function setUp({ pass }: Stage, clip: readonly F32x4[], address: I32, target: SetUpView, varyings: Varyings): void {
  const triangle = BinnedTriangle.at(address);
  const instance = InstanceRecord.at(pass.instances.get(), triangle.instance.get());
  const submesh = SubmeshRecord.at(pass.submeshes.get(), instance.submesh.get());
  const back = triangle.tag.splat().and(Tag.back).ne(0);
  const values = new PrimitiveValues(
    submesh,
    cornersOf(submesh, triangle.primitive.get()),
    aroundCamera(pass, instance),
    back,
  );
  const { position } = values;
  let planes = barycentricPlanes(transformGradient(clip, position), isLineKind(submesh.kind.get()));
  if (varyings.position) store(target.position, [lastLaneFrom(values.scale(), position[0]), position[1], position[2]]);

  if (varyings.normal) {
    const normal = values.normal();
    store(target.normal, normal);
    if (varyings.position) target.faceNormal.set(values.faceNormal());
    const products = [
      packedDot(normal[1], normal[1]),
      packedDot(normal[2], normal[2]),
      packedDot(normal[1], normal[2]),
    ];
    planes = planes.map((plane, index) => lastLaneFrom(products[index], plane));
    if (varyings.tangent) store(target.tangent, values.tangent());
  }
  store(target.planes, planes);
  if (varyings.uvSets > 0) store(target.uvs, values.uvs(varyings.uvSets));
  if (varyings.color) store(target.color, values.color(instance.color.get()));
}

/** The clip matrix with its origin at the tile's corner, which keeps the planes of tiny triangles precise. */
export function tileClipColumns({ pass, scratch }: Stage): F32x4[] {
  const corner = F32x4.of(0)
    .withLane(0, scratch.pixelX.get().sub(pass.centreX.get()))
    .withLane(1, scratch.pixelY.get().sub(pass.centreY.get()));
  return clipColumns(pass).map((column) => column.sub(corner.mul(column.broadcast(2))));
}

export function setUpKernel(varyings: Varyings): Slot {
  return stageKernel('setUpTriangles', varyings, (stage, address) => {
    const { scratch } = stage;
    const queue = Queue.at(address);
    const clip = tileClipColumns(stage);
    const unused = variable(scratch.setUps.place.address);
    const [lastTriangle, lastSetUp] = [variable(0), variable(0)];
    forRange(0, queue.count.get().add(3).and(~3), 1, (index) => {
      const triangle = queue.triangles.at(index).get();
      when(triangle.ne(lastTriangle.get()), () => {
        // An entry left by an earlier queue is harmless: it is used only if that set-up is now this triangle's.
        const entry = scratch.setUpCache.at(triangle.shrUnsigned(4).and(SET_UP_CACHE - 1));
        when(
          entry.get().below(unused.get()).and(TriangleSetUp.at(entry.get()).triangle.get().eq(triangle)).not(),
          () => {
            const target = TriangleSetUp.at(unused.get());
            setUp(stage, clip, triangle, target, varyings);
            target.triangle.set(triangle);
            entry.set(unused.get());
            unused.update((old) => old.add(TriangleSetUp.size));
          },
        );
        lastTriangle.set(triangle);
        lastSetUp.set(entry.get());
      });
      scratch.setUpOf.at(index).set(lastSetUp.get());
    });
  });
}
