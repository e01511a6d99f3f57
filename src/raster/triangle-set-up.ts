/** Works out, once for each triangle in a queue, what interpolating across it takes. */
import {
  choose,
  F32x4,
  forRange,
  I32,
  I32x4,
  packedApply,
  packedCross,
  packedDot,
  packedNormalize,
  pointer,
  type ViewOf,
  variable,
  when,
} from '../kernel/index.js';
import { InstanceRecord, PartFlag, PartRecord, PRIMITIVE_KINDS, type StreamRecord } from '../prepare/records.js';
import type { Slot } from '../runtime/kernel-table.js';
import { CORNERS } from '../scene/geometry.js';
import { vertexAt } from '../scene/vertex-extent.js';
import { isLineKind } from './geometry-stage.js';
import { aroundCamera, clipColumns } from './instance-space.js';
import { BinnedTriangle, Queue, SET_UP_CACHE, type Stage, stageKernel, Tag, TriangleSetUp } from './records.js';

/** Which values a shading kernel interpolates. */
export interface Varyings {
  readonly uvSets: number;
  readonly normal: boolean;
  readonly tangent: boolean;
  readonly color: boolean;
  readonly position: boolean;
}

type SetUpView = ViewOf<typeof TriangleSetUp>;

/** From the values at the three corners. */
function gradientOf([first, second, third]: readonly F32x4[]): F32x4[] {
  return [first, second.sub(first), third.sub(first)];
}

function store(target: SetUpView['uvs'], values: readonly F32x4[]): void {
  values.forEach((value, index) => {
    target.at(index).set(value);
  });
}

function lastLaneFrom(source: F32x4, value: F32x4): F32x4 {
  return I32x4.of([0, 0, 0, 1]).eq(1).select(source, value);
}

function readStream(stream: ViewOf<typeof StreamRecord>, index: I32): F32x4 {
  return pointer(stream.address.get().add(index.mul(stream.stride.get()))).load(F32x4);
}

/** A line repeats its first corner as the third, and a point has it three times. */
function cornersOf(part: ViewOf<typeof PartRecord>, primitive: I32): I32[] {
  const cornerCounts = PRIMITIVE_KINDS.reduce((bits, { mode }, kind) => bits | (CORNERS[mode] << (2 * kind)), 0);
  const count = I32.of(cornerCounts).shr(part.kind.get().shl(1)).and(3);
  const first = part.firstCorner.get().add(primitive.mul(count));
  return [first, first.add(count.gt(1)), first.add(count.gt(2).shl(1))];
}

/**
 * Barycentric planes straight from homogeneous positions (Olano and Greer, 1997), so clipped triangles need no
 * special case. `corner` and the two edges are `(x, y, w)`.
 */
function barycentricPlanes([corner, edge1, edge2]: readonly F32x4[], isLine: I32): F32x4[] {
  // A line's second edge is a step across it on the screen, along which nothing changes.
  const acrossLine = (): F32x4 => packedNormalize(I32x4.of([1, 1, 0, 0]).eq(1).keep(packedCross(corner, edge1)));
  const second = choose(isLine, acrossLine, () => edge2);
  return [packedCross(second, corner), packedCross(corner, edge1), packedCross(edge1, second)];
}

function setUp({ pass }: Stage, clip: readonly F32x4[], address: I32, target: SetUpView, varyings: Varyings): void {
  const triangle = BinnedTriangle.at(address);
  const instance = InstanceRecord.at(pass.instances.get(), triangle.instance.get());
  const part = PartRecord.at(pass.parts.get(), instance.part.get());
  const corners = cornersOf(part, triangle.primitive.get());
  const vertices = corners.map((corner) => vertexAt(part.indices.get(), corner));
  const vectors = (array: I32): F32x4[] => vertices.map((vertex) => pointer(array.add(vertex.mul(12))).load(F32x4));

  const world = aroundCamera(pass, instance);
  const axes = world.slice(0, 3);
  const transform = (columns: readonly F32x4[], gradient: readonly F32x4[]): F32x4[] =>
    gradient.map((value, index) => packedApply(index === 0 ? columns : columns.slice(0, 3), value));
  const position = transform(world, gradientOf(vectors(part.positions.get())));
  let planes = barycentricPlanes(transform(clip, position), isLineKind(part.kind.get()));
  if (varyings.position) {
    const scale = axes
      .map((axis) => packedDot(axis, axis).sqrt())
      .reduce((a, b) => a.add(b))
      .mul(1 / 3);
    store(target.position, [lastLaneFrom(scale, position[0]), position[1], position[2]]);
  }

  if (varyings.normal) {
    const cofactors = axes.map((_, axis) => packedCross(axes[(axis + 1) % 3], axes[(axis + 2) % 3]));
    const mirrored = packedDot(cofactors[0], axes[0]).lt(0);
    const back = triangle.tag.splat().and(Tag.back).ne(0);
    const flipped = mirrored.xor(back);
    const faceNormal = (): F32x4 => packedNormalize(packedCross(position[1], position[2])).negateIf(flipped);
    const normals = vertices.map(() => variable(F32x4.of(0)));
    when(
      part.normals.get(),
      () =>
        vectors(part.normals.get()).forEach((normal, corner) => {
          normals[corner].set(packedNormalize(packedApply(cofactors, normal)).negateIf(flipped));
        }),
      () => {
        const flat = faceNormal();
        for (const normal of normals) normal.set(flat);
      },
    );
    const normal = gradientOf(normals.map((value) => value.get()));
    store(target.normal, normal);
    if (varyings.position) target.faceNormal.set(faceNormal());
    const products = [
      packedDot(normal[1], normal[1]),
      packedDot(normal[2], normal[2]),
      packedDot(normal[1], normal[2]),
    ];
    planes = planes.map((plane, index) => lastLaneFrom(products[index], plane));

    if (varyings.tangent) {
      const tangents = vertices.map((vertex, corner) => {
        const tangent = readStream(
          part.tangents,
          part.flags.get().and(PartFlag.cornerTangents).select(corners[corner], vertex),
        );
        // A back face turns the whole frame round, and a mirror changes its handedness.
        return lastLaneFrom(tangent.negateIf(flipped), packedNormalize(packedApply(axes, tangent)).negateIf(back));
      });
      store(target.tangent, gradientOf(tangents));
    }
  }
  store(target.planes, planes);

  if (varyings.uvSets > 0) {
    const uvs = vertices.map((vertex) => {
      const first = readStream(part.uvs.at(0), vertex);
      return first.shuffle([0, 1, 4, 5], varyings.uvSets > 1 ? readStream(part.uvs.at(1), vertex) : first);
    });
    store(target.uvs, gradientOf(uvs));
  }
  if (varyings.color) {
    const hasAlpha = part.colors.stride.get().eq(16);
    const colors = vertices.map((vertex) => readStream(part.colors, vertex));
    store(target.color, gradientOf(colors.map((color) => hasAlpha.select(color, lastLaneFrom(F32x4.of(1), color)))));
  }
}

export function setUpKernel(varyings: Varyings): Slot {
  return stageKernel('setUpTriangles', varyings, (stage, address) => {
    const { pass, scratch } = stage;
    const queue = Queue.at(address);
    // Measuring from the tile's corner keeps the planes of tiny triangles precise.
    const corner = F32x4.of(0)
      .withLane(0, scratch.pixelX.get().sub(pass.halfWidth.get()))
      .withLane(1, scratch.pixelY.get().sub(pass.halfHeight.get()));
    const clip = clipColumns(pass).map((column) => column.sub(corner.mul(column.broadcast(2))));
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
