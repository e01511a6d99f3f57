/** A path vertex for four paths at once: the surface point that each has just hit, and the rays that it spawns there. */
import { F32x4, gather, I32x4, type Mask, type Vec3, type Vec4 } from '../../kernel/index.js';
import { type FogKind, fogVisibility } from '../../shading/fog.js';
import type { SurfacePoint } from '../../shading/material-inputs.js';
import { surfacePoint } from '../bvh/hit-attributes.js';
import type { RayView } from '../bvh/traversal-records.js';
import { hash } from '../hash.js';
import { pointsAt } from './hit-points.js';
import { PathPacket, type Records } from './path-packet.js';
import type { Stage } from './path-records.js';

export class Vertex {
  readonly paths: PathPacket;
  readonly point: SurfacePoint;
  /** How far the ray came. */
  readonly distance: F32x4;
  readonly back: Mask;
  /** The ray cone's width here, and its spread. */
  readonly width: F32x4;
  readonly spread: F32x4;
  /** As in `Point`. */
  readonly measures: Vec4;
  readonly instance: I32x4;
  readonly triangle: I32x4;
  private readonly clearance: F32x4;

  constructor(readonly stage: Stage) {
    const points = pointsAt(stage.scratch.points);
    this.paths = new PathPacket(stage);
    const [direction, cone] = [this.paths.get((path) => path.ray.direction), this.paths.get((path) => path.cone)];
    this.distance = direction.w;
    this.back = gather(this.paths.records.map((path) => path.ray.back.place)).ne(0);
    [this.width, this.spread] = [cone.x.add(cone.y.mul(this.distance)), cone.y];
    const point = surfacePoint(
      (name) => points.get((own) => own[name]).parts,
      direction.xyz.neg(),
      this.back,
      this.width,
    );
    // On a huge triangle the ray tells better where along it the hit is, while the corners tell where its plane is.
    const onRay = this.paths.get((path) => path.ray.origin).xyz.add(direction.xyz.mul(this.distance));
    const position = onRay.add(point.faceNormal.mul(point.faceNormal.dot(point.position.sub(onRay))));
    this.point = { ...point, position };
    this.measures = points.get((point) => point.measures);
    this.clearance = points.get((point) => point.faceNormal).w;
    [, , this.instance, this.triangle] = this.paths.get((path) => path.ray.hit).parts.map((part) => part.as(I32x4));
  }

  /** The share that fog leaves, for the paths that come straight from the camera. */
  visibility(fog: FogKind): F32x4 {
    const [{ integrator }, { position }] = [this.stage, this.point];
    return fogVisibility(
      integrator.fog,
      fog,
      integrator.perspective.get().select(position.length(), position.dot(integrator.forward.vec3())),
    );
  }

  /** Whether a direction leads through the triangle. */
  crosses(direction: Vec3): Mask {
    return this.point.faceNormal.dot(direction).lt(0);
  }

  /** Starts rays from just off the surface, on the side that they leave by. */
  spawn<T extends { readonly ray: RayView }>(rays: Records<T>, direction: Vec3, far: F32x4, required: I32x4): void {
    const { point, paths } = this;
    const origin = point.position.add(point.faceNormal.mul(this.clearance.negateIf(this.crosses(direction))));
    const [zero, random] = [I32x4.of(0), hash(hash(paths.pixelSeed.add(paths.bounce)).xor(paths.reversedSample))];
    rays.set(({ ray }) => ray.origin, origin, F32x4.of(0));
    rays.set(({ ray }) => ray.direction, direction, far);
    rays.setWords(({ ray }) => ray.hit, [zero, zero, this.instance, this.triangle]);
    rays.setWords(({ ray }) => ray.back, [zero, zero, random, required]);
  }
}
