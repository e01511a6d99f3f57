/** The varyings and built-in inputs of four queued fragments. Whatever the shader does not read costs nothing. */

import type { Cell } from '../../glsl/lowering/cells.js';
import type { Program, Varying } from '../../glsl/program.js';
import { LIGHTS_WITH_VISIBILITY } from '../../glsl/semantics/built-in-variables.js';
import type { Variable } from '../../glsl/semantics/tree.js';
import {
  F32x4,
  forRange,
  four,
  gather,
  gatherVec4,
  I32,
  variable as local,
  transpose,
  Vec2,
  Vec3,
  Vec4,
  when,
} from '../../kernel/index.js';
import { gradientOf } from '../../prepare/primitive-values.js';
import { CORNERS } from '../../scene/geometry/geometry.js';
import type { PrimitiveMode } from '../../scene/nodes/mesh.js';
import { LightRecord, lightAt } from '../../shading/lights/lighting.js';
import { ShadowRecord, unshadowed } from '../../shading/lights/shadow-lookup.js';
import { BinnedTriangle, type QueueView, type SamplePattern, Tag, TriangleSetUp } from '../records.js';
import type { Stage } from '../stage.js';
import { fragmentPositions } from '../tile/interpolate.js';
import type { FrameView, VertexView } from './records.js';
import { sharedMatrix } from './shader-kernel.js';
import { type SetUpView, verticesOf } from './vertex-shaded-set-up.js';

/**
 * As in WebGL, a fragment is shaded at its pixel's centre even if its triangle does not reach that far. The pixels
 * along a shared edge then show no seam, and the differences across a quad are true derivatives.
 */
export class FragmentInputs {
  readonly triangles: readonly ReturnType<typeof BinnedTriangle.at>[];
  private readonly setUps: readonly SetUpView[];
  private readonly centroid: Vec2;
  private readonly centre: Vec2;
  private readonly weights: Vec2;
  private readonly vertices: readonly VertexView[][] | undefined;

  constructor(
    private readonly stage: Stage,
    private readonly frame: FrameView,
    private readonly program: Program,
    private readonly mode: PrimitiveMode,
    { pattern, queue, index }: { pattern: SamplePattern; queue: QueueView; index: I32 },
  ) {
    const inLanes = (list: QueueView['coverages']): readonly I32[] =>
      four((lane) =>
        list
          .at(index)
          .place.plus(lane * 4)
          .load(I32),
      );
    this.triangles = inLanes(queue.triangles).map((address) => BinnedTriangle.at(address));
    this.setUps = inLanes(stage.scratch.setUpOf).map((address) => TriangleSetUp.at(address));
    this.centroid = fragmentPositions(pattern, queue, index);
    this.centre = this.centroid.map((part) => part.floor().add(0.5));
    this.weights = this.weightsAt(this.centre);
    this.vertices = program.vertex && this.setUps.map((setUp) => verticesOf(stage, setUp));
  }

  /** The shares of the second and third corner. */
  private weightsAt({ x, y }: Vec2): Vec2 {
    if (this.mode === 'points') return new Vec2(0);
    const [second, third, total] = [0, 1, 2].map((row) =>
      gatherVec4(this.setUps.map(({ planes }) => planes.at(row).place)).xyz.dot(new Vec3(x, y, 1)),
    );
    return new Vec2(second, third).mul(total.reciprocal());
  }

  private blend(gradientIn: (lane: number) => readonly F32x4[], { x, y } = this.weights): Vec4 {
    const blended = four((lane) => {
      const [first, ...edges] = gradientIn(lane);
      return edges[0]
        .mul(x.broadcast(lane))
        .add(edges[1].mul(y.broadcast(lane)))
        .add(first);
    });
    return new Vec4(...transpose(blended));
  }

  private fromSetUp(name: 'position' | 'normal' | 'uvs'): Vec4 {
    return this.blend((lane) => [0, 1, 2].map((row) => this.setUps[lane][name].at(row).get()));
  }

  /** A flat value is the last corner's. */
  private fromVertices(pick: (vertex: VertexView) => VertexView['clip'], how?: Varying['interpolation']): Vec4 {
    const vertices = this.vertices as VertexView[][];
    if (how === 'flat' || this.mode === 'points') {
      return gatherVec4(vertices.map((corners) => pick(corners[CORNERS[this.mode] - 1]).place));
    }
    const weights = how === 'centroid' ? this.weightsAt(this.centroid) : this.weights;
    return this.blend((lane) => gradientOf(vertices[lane].map((vertex) => pick(vertex).get())), weights);
  }

  private clipPosition(): Vec4 {
    if (this.vertices) return this.fromVertices(({ clip }) => clip);
    const inView = sharedMatrix(this.frame.toView, 3).apply(this.fromSetUp('position').xyz);
    return sharedMatrix(this.frame.projection, 4).apply(inView.xyz);
  }

  /** In pixels from the lower left corner of the picture. */
  private onScreen(): Vec2 {
    const { pass, scratch } = this.stage;
    const { x, y } = this.centre.add(new Vec2(scratch.pixelX.splat(), scratch.pixelY.splat()));
    return new Vec2(x, pass.centreY.splat().mul(2).sub(y));
  }

  private pointCoord(): Vec2 {
    const { pass } = this.stage;
    const half = new Vec2(pass.centreX.splat(), pass.centreY.splat());
    const { x, y, w } = this.clipPosition();
    const size = this.vertices ? this.fromVertices(({ normal }) => normal).w : pass.pointSize.splat();
    const offset = this.onScreen().sub(new Vec2(x, y).div(w).add(1).mul(half)).div(size);
    return new Vec2(offset.x, offset.y.neg()).add(0.5);
  }

  /** How much of each of the first punctual lights its shadow lets through. */
  private lightVisibility(): F32x4[] {
    const { lights, lightCount } = this.stage.pass.lighting;
    const position = this.fromSetUp('position').xyz;
    const faceNormal = gatherVec4(this.setUps.map((setUp) => setUp.faceNormal.place)).xyz;
    const shares = Array.from({ length: LIGHTS_WITH_VISIBILITY }, () => local(F32x4.of(1)));
    forRange(0, lightCount.get().min(shares.length), 1, (index) => {
      const light = LightRecord.at(lights.get(), index);
      when(light.shadow.get(), () => {
        const seen = unshadowed(
          ShadowRecord.at(light.shadow.get()),
          position,
          faceNormal,
          lightAt(light, position).direction,
        );
        for (const [number, share] of shares.entries()) share.update((old) => index.eq(number).select(seen, old));
      });
    });
    return shares.map((share) => share.get());
  }

  private builtIn(name: string): readonly Cell[] {
    switch (name) {
      case 'gl_FragCoord': {
        const { z, w } = this.clipPosition();
        return [...this.onScreen().parts, z.div(w).mul(0.5).add(0.5), w.reciprocal()];
      }
      case 'gl_FrontFacing':
        return [
          gather(this.triangles.map(({ tag }) => tag.place))
            .and(Tag.back)
            .eq(0),
        ];
      case 'gl_PointCoord':
        return (this.mode === 'points' ? this.pointCoord() : new Vec2(0)).parts;
      case 'surfacePosition': {
        const eye = Vec3.from([0, 1, 2].map((axis) => this.stage.pass.eye.at(axis).get().toF32()));
        return this.fromSetUp('position').xyz.add(eye).parts;
      }
      case 'lightVisibility':
        return this.lightVisibility();
      case 'surfaceNormal':
        return this.fromSetUp('normal').xyz.normalize().parts;
      default:
        return this.fromSetUp('uvs').parts.slice(0, 2);
    }
  }

  read(variable: Variable): readonly Cell[] {
    const varying = this.program.varyings.find(({ input }) => input === variable);
    if (!varying) return this.builtIn(variable.name);
    const parts: F32x4[] = [];
    for (let vector = varying.first; parts.length < variable.type.size; vector++) {
      parts.push(...this.fromVertices(({ varyings }) => varyings.at(vector), varying.interpolation).parts);
    }
    return parts.slice(0, variable.type.size);
  }
}
