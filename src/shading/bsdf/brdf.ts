/**
 * The one BRDF: glTF's layers, made to conserve energy. From the top they are clear coat, sheen, then a metal mixed
 * with a non-metal whose reflection lies over a diffuse, translucent or transmitting base. Each layer gets only what those above
 * do not reflect, and the light that single scattering loses on rough facets is added back (Turquin, "Practical
 * multiple scattering compensation for microfacet models", 2019). A layer that a material lacks costs nothing.
 */

import { F32x4, Vec3 } from '../../kernel/index.js';
import { lookUpSheenAlbedo, type SheenAlbedo } from './albedo-table.js';
import type { BsdfParameters } from './bsdf-parameters.js';
import { filmOver } from './iridescence.js';
import { frameAround, mirrorAcross, schlickWeight } from './microfacet.js';
import { sheenLobe } from './sheen.js';
import { SpecularLobe } from './specular-lobe.js';
import { type Behind, refractedRoughness, type Seen, seenThrough, transmittance } from './transmission.js';

/** The head-on reflectance of a clear coat, whose index of refraction is 1.5. */
const COAT_F0 = 0.04;

/** Light from all around, blurred by a lobe. */
export interface ImageBasedLighting {
  blurred(direction: Vec3, roughness: F32x4): Vec3;
  /** The cosine-weighted mean radiance about a normal. */
  diffuse(normal: Vec3): Vec3;
}

/** A GGX lobe whose Fresnel term goes from `headOn` to `grazing`. Both include multiple scattering and the layers above. */
export class Reflection {
  /** The share of the light from all around that it reflects. */
  readonly albedo: Vec3;

  constructor(
    readonly lobe: SpecularLobe,
    readonly headOn: Vec3,
    readonly grazing: Vec3,
  ) {
    this.albedo = headOn.mul(lobe.albedo.headOn).add(grazing.mul(lobe.albedo.grazing));
  }

  static of(lobe: SpecularLobe, f0: Vec3, f90: F32x4): Reflection {
    const gain = f0.min(1).mul(lobe.lost).add(1);
    return new Reflection(lobe, f0.mul(gain), gain.mul(f90));
  }

  times(share: F32x4): Reflection {
    return new Reflection(this.lobe, this.headOn.mul(share), this.grazing.mul(share));
  }

  towards(light: Vec3, half: Vec3): Vec3 {
    return this.headOn.mix(this.grazing, schlickWeight(this.lobe.view.dot(half))).mul(this.lobe.towards(light, half));
  }
}

/** Four lobes this rough, a quarter turn apart, overlap into an even ring. */
const RING_ROUGHNESS = 0.625;

/** The mean radiance of the ring near the horizon that sheen gathers its light from. */
function ringLight(ibl: ImageBasedLighting, normal: Vec3, view: Vec3, { height, lean }: SheenAlbedo): Vec3 {
  const bearing = view.sub(normal.mul(normal.dot(view))).normalize();
  // A frame that depends on the normal alone would jump somewhere, and show as a seam.
  const tangent = bearing.where(bearing.dot(bearing).gt(0.5), frameAround(normal).columns[0]);
  const bitangent = normal.cross(tangent);
  const radius = height.square().oneMinus().sqrt();
  const lookups = [tangent, bitangent, tangent.neg(), bitangent.neg()].map((side) => {
    const share = side.dot(bearing).mul(lean).mul(0.5).add(0.25);
    return ibl.blurred(side.mul(radius).add(normal.mul(height)), F32x4.of(RING_ROUGHNESS)).mul(share);
  });
  return sum(lookups);
}

export class Brdf {
  readonly coat: Reflection | undefined;
  /** `tint` multiplies `sheenLobe`. */
  readonly sheen: { tint: Vec3; albedo: Vec3; roughness: F32x4; shape: SheenAlbedo } | undefined;
  readonly specular: Reflection;
  readonly diffuseAlbedo: Vec3;
  /** The share of light that is scattered to the other side, as by a leaf or a lampshade. */
  readonly translucentAlbedo: Vec3 | undefined;
  /** The share of light that passes through, before a volume absorbs any. */
  readonly transmittedAlbedo: Vec3 | undefined;
  /** The mirror image of the lobe that it passes a thin wall in. */
  readonly wall: SpecularLobe | undefined;
  /** The emission that gets out through the clear coat. */
  readonly emitted: Vec3;

  constructor(readonly surface: BsdfParameters) {
    const { view, normal, coat, sheen, film, transmission, diffuseTransmission, metallic } = surface;
    const lobe = new SpecularLobe(view, normal, surface.roughness, surface.anisotropy);
    const one = F32x4.of(1);

    this.coat =
      coat &&
      Reflection.of(new SpecularLobe(view, coat.normal, coat.roughness), new Vec3(COAT_F0), one).times(coat.amount);
    let arriving = this.coat?.albedo.x.oneMinus();
    this.emitted = surface.emissive.mul(arriving ?? 1);

    if (sheen) {
      const shape = lookUpSheenAlbedo(lobe.cosView, sheen.roughness);
      const tint = sheen.color.div(shape.total.max(1)).mul(arriving ?? 1);
      this.sheen = { tint, albedo: tint.mul(shape.total), roughness: sheen.roughness, shape };
      arriving = (arriving ?? one).sub(this.sheen.albedo.largest()).max(0);
    }

    const filmed = film ? filmOver(film, lobe.cosView) : (f0: Vec3): Vec3 => f0;
    const [plain, metal] = [
      Reflection.of(lobe, filmed(surface.f0), surface.f90),
      Reflection.of(lobe, filmed(surface.metalColor), one),
    ];
    const mixed = new Reflection(
      lobe,
      plain.headOn.mix(metal.headOn, metallic),
      plain.grazing.mix(metal.grazing, metallic),
    );
    this.specular = arriving ? mixed.times(arriving) : mixed;

    const entering = plain.albedo
      .largest()
      .oneMinus()
      .mul(metallic.oneMinus())
      .mul(arriving ?? 1);
    const base = surface.baseColor.mul(entering);
    const diffuse = transmission?.amount.oneMinus();
    const diffuseAlbedo = diffuse ? base.mul(diffuse) : base;
    this.diffuseAlbedo = diffuseTransmission ? diffuseAlbedo.mul(diffuseTransmission.amount.oneMinus()) : diffuseAlbedo;
    this.translucentAlbedo = diffuseTransmission?.color.mul(diffuseTransmission.amount.mul(entering).mul(diffuse ?? 1));
    this.transmittedAlbedo = transmission && base.mul(transmission.amount);
    this.wall = transmission && new SpecularLobe(view, normal, refractedRoughness(surface.roughness, transmission.ior));
  }

  /** The radiance reflected or diffusely transmitted for each unit of illuminance that arrives from the direction `light`. */
  reflected(light: Vec3): Vec3 {
    const { normal, view } = this.surface;
    const { coat, sheen, specular } = this;
    const half = light.add(view).normalize();
    const cosLight = normal.dot(light).saturate();
    return sum([
      specular.towards(light, half),
      this.diffuseAlbedo.mul(cosLight.mul(1 / Math.PI)),
      this.translucentAlbedo?.mul(
        normal
          .dot(light)
          .neg()
          .saturate()
          .mul(1 / Math.PI),
      ),
      sheen?.tint.mul(sheenLobe(specular.lobe.cosView, cosLight, normal.dot(half), sheen.roughness)),
      coat?.towards(light, half),
    ]);
  }

  /** Like `reflected`, with the light that shines through from behind, as the mirror image of a reflection. */
  towards(light: Vec3): Vec3 {
    const { surface, wall, transmittedAlbedo } = this;
    if (!wall || !transmittedAlbedo) return this.reflected(light);
    const [volume, mirrored] = [surface.transmission?.volume, mirrorAcross(light, surface.normal)];
    const lobe = wall.towards(mirrored, mirrored.add(surface.view).normalize());
    const through = transmittedAlbedo.mul(lobe.mul(wall.lost.add(1)));
    return this.reflected(light).add(volume ? through.mul(transmittance(volume, volume.thickness)) : through);
  }

  /** The radiance reflected from the image-based lighting, by the split-sum approximation. */
  under(ibl: ImageBasedLighting): Vec3 {
    const { sheen, diffuseAlbedo } = this;
    const mirror = ({ lobe, albedo }: Reflection): Vec3 => ibl.blurred(lobe.centre(), lobe.roughness).mul(albedo);
    const { normal, view } = this.surface;
    const fuzz = sheen && ringLight(ibl, normal, view, sheen.shape).mul(sheen.albedo);
    const backlight = this.translucentAlbedo?.mul(ibl.diffuse(normal.neg()));
    return sum([
      mirror(this.specular),
      ibl.diffuse(normal).mul(diffuseAlbedo),
      backlight,
      fuzz,
      this.coat && mirror(this.coat),
    ]);
  }

  /** What comes through from behind, if anything does. */
  through(behind: Behind): Seen | undefined {
    const { surface, transmittedAlbedo } = this;
    return (
      surface.transmission && transmittedAlbedo && seenThrough(surface.transmission, surface, transmittedAlbedo, behind)
    );
  }

  /** What one of a volume's two surfaces lets pass. Together they tint light once. */
  get albedoOfOneSide(): Vec3 | undefined {
    return this.transmittedAlbedo?.div(this.surface.baseColor.map((channel) => channel.max(1e-12).sqrt()));
  }

  /** What is left of light that goes straight through along the view, as it is taken to for shadows. */
  shadowTint(): Vec3 {
    const volume = this.surface.transmission?.volume;
    const passed = volume
      ? this.albedoOfOneSide?.mul(transmittance(volume, volume.thickness.mul(0.5)))
      : this.transmittedAlbedo;
    return passed?.saturate() ?? new Vec3(0);
  }
}

export function sum(terms: readonly (Vec3 | undefined)[]): Vec3 {
  return terms.filter((term) => term !== undefined).reduce((a, b) => a.add(b));
}
