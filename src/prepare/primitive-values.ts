/** Vertex fetch for both renderers: reads a primitive's attributes and takes them to camera-relative world space. */
import {
  F32x4,
  type I32,
  lastLaneFrom,
  type Mask,
  packedApply,
  packedCross,
  packedDot,
  packedNormalize,
  pointer,
  type ViewOf,
  variable,
  vectorAt,
  when,
} from '../kernel/index.js';
import { vertexAt } from '../scene/geometry/vertex-extent.js';
import { type MaterialFeatures, tangentUvSet } from '../shading/material-record.js';
import { cofactorsOf } from './instance-matrix.js';
import { type StreamRecord, SubmeshFlag, type SubmeshRecord } from './records.js';

/** Which values a shading kernel interpolates. */
export interface Varyings {
  readonly uvSets: number;
  readonly normal: boolean;
  readonly tangent: boolean;
  readonly color: boolean;
  readonly position: boolean;
}

export function varyingsOf(features: MaterialFeatures, normal: boolean, position: boolean): Varyings {
  const uvSets = Math.max(0, ...features.lookups.map((lookup) => lookup.uvSet + 1));
  const tangent = normal && tangentUvSet(features) !== undefined;
  return { uvSets, normal, tangent, color: features.vertexColors, position };
}

/** A value at the first corner, and its change towards the other two. */
export type Gradient = readonly F32x4[];

export function gradientOf([first, second, third]: readonly F32x4[]): Gradient {
  return [first, second.sub(first), third.sub(first)];
}

export function transformGradient(columns: readonly F32x4[], gradient: Gradient): Gradient {
  return gradient.map((value, index) => packedApply(index === 0 ? columns : columns.slice(0, 3), value));
}

function readStream(stream: ViewOf<typeof StreamRecord>, index: I32): F32x4 {
  return pointer(stream.address.get().add(index.mul(stream.stride.get()))).load(F32x4);
}

/** Each value is packed in the lanes of one vector. Whatever is not used costs nothing. */
export class PrimitiveValues {
  /** In the mesh's own space. */
  readonly localCorners: readonly F32x4[];
  readonly position: Gradient;
  private readonly vertices: readonly I32[];
  private readonly axes: readonly F32x4[];
  private readonly cofactors: readonly F32x4[];
  private readonly flipped: Mask;

  /** `world` has the four columns of the instance's matrix. `back` turns the normals round. */
  constructor(
    private readonly submesh: ViewOf<typeof SubmeshRecord>,
    private readonly corners: readonly I32[],
    world: readonly F32x4[],
    private readonly back: Mask,
  ) {
    this.vertices = corners.map((corner) => vertexAt(submesh.indices.get(), corner));
    this.axes = world.slice(0, 3);
    this.cofactors = cofactorsOf(this.axes);
    this.flipped = packedDot(this.cofactors[0], this.axes[0]).lt(0).xor(back);
    this.localCorners = this.vectors(submesh.positions.get());
    this.position = transformGradient(world, gradientOf(this.localCorners));
  }

  private vectors(array: I32): F32x4[] {
    return this.vertices.map((vertex) => vectorAt(array, vertex).load(F32x4));
  }

  /** How many world units one of the mesh's own is, in all lanes. */
  scale(): F32x4 {
    return this.axes
      .map((axis) => packedDot(axis, axis).sqrt())
      .reduce((a, b) => a.add(b))
      .mul(1 / 3);
  }

  faceNormal(): F32x4 {
    return packedNormalize(packedCross(this.position[1], this.position[2])).negateIf(this.flipped);
  }

  normal(): Gradient {
    const normals = this.vertices.map(() => variable(F32x4.of(0)));
    when(
      this.submesh.normals.get(),
      () =>
        this.vectors(this.submesh.normals.get()).forEach((normal, corner) => {
          normals[corner].set(packedNormalize(packedApply(this.cofactors, normal)).negateIf(this.flipped));
        }),
      () => {
        const flat = this.faceNormal();
        for (const normal of normals) normal.set(flat);
      },
    );
    return gradientOf(normals.map((value) => value.get()));
  }

  tangent(): Gradient {
    const byCorner = this.submesh.flags.get().and(SubmeshFlag.cornerTangents);
    const tangents = this.vertices.map((vertex, corner) => {
      const tangent = readStream(this.submesh.tangents, byCorner.select(this.corners[corner], vertex));
      // A back face turns the whole frame round, and a mirror changes its handedness.
      const turned = packedNormalize(packedApply(this.axes, tangent)).negateIf(this.back);
      return lastLaneFrom(tangent.negateIf(this.flipped), turned);
    });
    return gradientOf(tangents);
  }

  /** The first set in two lanes, and the second in the others. */
  uvs(sets: number): Gradient {
    const uvs = this.vertices.map((vertex) => {
      const first = readStream(this.submesh.uvs.at(0), vertex);
      return first.shuffle([0, 1, 4, 5], sets > 1 ? readStream(this.submesh.uvs.at(1), vertex) : first);
    });
    return gradientOf(uvs);
  }

  /** The vertices' colours times the instance's. */
  color(ofInstance: F32x4): Gradient {
    const hasAlpha = this.submesh.colors.stride.get().eq(16);
    const colors = this.vertices.map((vertex) => readStream(this.submesh.colors, vertex));
    return gradientOf(colors.map((color) => hasAlpha.select(color, lastLaneFrom(F32x4.of(1), color)).mul(ofInstance)));
  }
}
