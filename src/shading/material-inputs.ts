import { F32x4, Matrix, Vec2, Vec3, type Vec4 } from '../kernel/index.js';
import type { FactorName, Lookup, MapName, MaterialFeatures, MaterialView } from './material-record.js';
import { type Footprint, sampleImages } from './textures/sampler.js';

/** What a renderer knows of the points that it shades, in world space around the camera. */
export interface SurfacePoint {
  readonly position: Vec3;
  /** How many world units one of the mesh's own is. */
  readonly scale: F32x4;
  /** Towards the viewer, of unit length. */
  readonly view: Vec3;
  /** Of about unit length, and already turned round on a back face. */
  readonly normal: Vec3;
  /** The triangle's own, of unit length. */
  readonly faceNormal: Vec3;
  /** The variance of the normal over the pixel. */
  readonly normalVariance: F32x4;
  /** As in glTF, with the bitangent's sign in `w`. */
  readonly tangent: Vec4;
  readonly color: Vec4;
  /** The share of the environment that the scene leaves open, where ambient occlusion was found. */
  readonly occlusion?: F32x4 | undefined;
  /** For each UV set. */
  readonly footprints: readonly Footprint[];
}

/** Reads a material's factors and maps at some points. Each lookup is made once, when first needed. */
export class MaterialInputs {
  private readonly sampled: F32x4[][][] = [];

  constructor(
    readonly features: MaterialFeatures,
    readonly record: MaterialView,
    readonly point: SurfacePoint,
  ) {}

  has(name: FactorName): boolean {
    return this.features.factors.includes(name);
  }

  ifUsed<T>(name: FactorName, read: () => T): T | undefined {
    return this.has(name) ? read() : undefined;
  }

  /** The channels that a map uses, if the material has that map. */
  map(name: MapName): F32x4[] | undefined {
    const use = this.features.maps[name];
    if (!use) return undefined;
    this.sampled[use.lookup] ??= this.sample(this.features.lookups[use.lookup], use.lookup);
    return use.channels.map((channel) => this.sampled[use.lookup][use.image][channel]);
  }

  scalar(name: FactorName): F32x4 {
    return this.record[name].place.splat(F32x4).mul(this.map(name)?.[0] ?? 1);
  }

  color(name: FactorName): Vec3 {
    const factor = Vec3.from([0, 4, 8].map((offset) => this.record[name].place.plus(offset).splat(F32x4)));
    const map = this.map(name);
    return map ? factor.mul(Vec3.from(map)) : factor;
  }

  baseColor(): Vec3 {
    const color = this.color('baseColor');
    return this.features.vertexColors ? color.mul(this.point.color.xyz) : color;
  }

  unlitColor(): Vec3 {
    return (this.features.addsEmission ? this.baseColor().add(this.color('emissive')) : this.baseColor()).saturate();
  }

  alpha(): F32x4 {
    return this.scalar('alpha')
      .mul(this.map('opacity')?.[0] ?? 1)
      .mul(this.features.vertexColors ? this.point.color.w : 1);
  }

  /** The share of the surface that is there: its alpha as its alpha mode reads it. */
  coverage(): F32x4 {
    const { alphaMode } = this.features;
    if (alphaMode === 'opaque') return F32x4.of(1);
    if (alphaMode === 'blend') return this.alpha().saturate();
    return this.alpha().ge(this.record.alphaCutoff.splat()).keep(F32x4.of(1));
  }

  private sample(lookup: Lookup, index: number): F32x4[][] {
    const record = this.record.lookups.at(index);
    let footprint = this.point.footprints[lookup.uvSet];
    if (lookup.transformed) {
      const { x, y, z, w } = record.transform.vec4();
      const linear = new Matrix([new Vec2(x, y), new Vec2(z, w)]);
      const offset = new Vec2(record.offsetU.splat(), record.offsetV.splat());
      footprint = {
        ...footprint,
        uv: linear.apply(footprint.uv).add(offset),
        dx: linear.apply(footprint.dx),
        dy: linear.apply(footprint.dy),
      };
    }
    const images = lookup.images.map((reading, image) => ({ texels: record.texels.at(image).get(), reading }));
    return sampleImages(images, lookup, footprint);
  }
}
