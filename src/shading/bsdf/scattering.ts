/** Importance sampling of the BSDF for the path tracer: it picks a lobe, samples a direction, and gives its density. */
import { cosTurns, F32x4, Mask, sinTurns, type Vec2, Vec3 } from '../../kernel/index.js';
import { type Brdf, type Reflection, sum } from './brdf.js';
import { frameAround, mirrorAcross, reflect, schlickWeight } from './microfacet.js';
import { reflectionDensity, sampleMicrofacet } from './microfacet-sampling.js';
import { SpecularLobe } from './specular-lobe.js';
import { refract } from './transmission.js';

/** At an index of exactly 1, every facet would give the same direction, which has no density. */
const LEAST_IOR = 1.01;

/** One way to sample a direction. `pick` is a third number from 0 up to 1, for a choice within the lobe. */
interface Strategy {
  readonly albedo: Vec3;
  readonly roughness: F32x4;
  sample(random: Vec2, pick: F32x4): Vec3;
  /** Over the whole sphere, for each unit of solid angle. */
  density(light: Vec3): F32x4;
}

const halfway = (view: Vec3, light: Vec3): Vec3 => view.add(light).normalize();

function matte(normal: Vec3, albedo: Vec3): Strategy {
  return {
    albedo,
    roughness: F32x4.of(1),
    sample({ x, y }) {
      const radius = y.sqrt();
      return frameAround(normal).apply(new Vec3(radius.mul(cosTurns(x)), radius.mul(sinTurns(x)), y.oneMinus().sqrt()));
    },
    density: (light) =>
      normal
        .dot(light)
        .max(0)
        .mul(1 / Math.PI),
  };
}

function reflecting({ lobe, albedo }: Pick<Reflection, 'lobe' | 'albedo'>): Strategy {
  return {
    albedo,
    roughness: lobe.roughness,
    sample: (random) => reflect(lobe.view, sampleMicrofacet(lobe, random)),
    density: (light) => reflectionDensity(lobe, halfway(lobe.view, light)),
  };
}

function throughWall(lobe: SpecularLobe, albedo: Vec3): Strategy {
  const image = reflecting({ lobe, albedo });
  return {
    ...image,
    sample: (random, pick) => mirrorAcross(image.sample(random, pick), lobe.normal),
    density: (light) => image.density(mirrorAcross(light, lobe.normal)),
  };
}

/**
 * Into or out of a volume, by the visible facets (Walter et al., "Microfacet Models for Refraction through Rough
 * Surfaces", 2007). On the way out, a facet reflects more and more up to the critical angle, and all beyond it.
 */
function refracting(lobe: SpecularLobe, albedo: Vec3, ior: F32x4, leaving: Mask): Strategy {
  const { view, normal } = lobe;
  const ratio = leaving.select(ior.reciprocal(), ior);
  const trapped = (facet: Vec3): F32x4 => {
    const cosBeyond = view.dot(facet).square().oneMinus().div(ratio.square()).oneMinus().max(0).sqrt();
    return leaving.keep(schlickWeight(cosBeyond));
  };
  return {
    albedo,
    roughness: lobe.roughness,
    sample(random, pick) {
      const facet = sampleMicrofacet(lobe, random);
      return reflect(view, facet).where(pick.lt(trapped(facet)), refract(view, facet, ratio));
    },
    density(light) {
      const mirror = halfway(view, light);
      const between = halfway(view, light.mul(ratio));
      const facet = between.negateIf(between.dot(normal).lt(0));
      const [cosView, cosLight] = [view.dot(facet), light.dot(facet)];
      const stretch = cosView.mul(cosLight).mul(ratio.square()).mul(-4).div(cosLight.mul(ratio).add(cosView).square());
      const bent = reflectionDensity(lobe, facet).mul(stretch).mul(trapped(facet).oneMinus());
      return cosView
        .gt(0)
        .and(cosLight.lt(0))
        .keep(bent)
        .add(reflectionDensity(lobe, mirror).mul(trapped(mirror)));
    },
  };
}

export class Scattering {
  /** The share of the light from all around that goes to the viewer. */
  readonly albedo: Vec3;
  private readonly strategies: Strategy[];
  private readonly chances: F32x4[];
  private readonly refraction: Strategy | undefined;

  /** `leaving` marks the lanes whose viewer is inside the surface's volume. */
  constructor(
    private readonly brdf: Brdf,
    leaving: Mask,
  ) {
    const { surface, coat, sheen, specular, transmittedAlbedo, translucentAlbedo, albedoOfOneSide, wall } = brdf;
    const { view, normal, roughness, transmission } = surface;
    this.refraction =
      transmission?.volume &&
      albedoOfOneSide &&
      refracting(new SpecularLobe(view, normal, roughness), albedoOfOneSide, transmission.ior.max(LEAST_IOR), leaving);
    this.strategies = [
      matte(normal, sum([brdf.diffuseAlbedo, sheen?.albedo])),
      translucentAlbedo && matte(normal.neg(), translucentAlbedo),
      reflecting(specular),
      coat && reflecting(coat),
      this.refraction ?? (wall && transmittedAlbedo && throughWall(wall, transmittedAlbedo)),
    ].filter((strategy) => strategy !== undefined);
    this.albedo = sum(this.strategies.map(({ albedo }) => albedo));
    const weights = this.strategies.map(({ albedo }) => albedo.largest().max(0));
    const scale = weights
      .reduce((a, b) => a.add(b))
      .max(1e-30)
      .reciprocal();
    this.chances = weights.map((weight) => weight.mul(scale));
  }

  /** The chance of sampling a lobe that is smoother than `roughness`. */
  shareSmootherThan(roughness: number): F32x4 {
    return this.strategies
      .map((strategy, index) => strategy.roughness.lt(roughness).keep(this.chances[index]))
      .reduce((a, b) => a.add(b));
  }

  /** A unit direction towards the light. `choice`, from 0 up to 1, picks the lobe. */
  sample(random: Vec2, choice: F32x4): Vec3 {
    let [rest, direction] = [choice, new Vec3(0)];
    this.strategies.forEach((strategy, index) => {
      const chance = this.chances[index];
      const isChosen = index === 0 ? Mask.of(true) : rest.ge(0).and(chance.gt(0));
      direction = strategy.sample(random, rest.div(chance)).where(isChosen, direction);
      rest = rest.sub(chance);
    });
    return direction.normalize();
  }

  /** What `Brdf.towards` gives, but with true refraction, and the density with which `sample` finds that direction. */
  towards(light: Vec3): { value: Vec3; density: F32x4 } {
    const { brdf, refraction, strategies } = this;
    const densities = strategies.map((strategy) => strategy.density(light));
    // The refracted lobe is its own density, so that rough glass loses no light.
    const value = refraction
      ? brdf.reflected(light).add(refraction.albedo.mul(densities[densities.length - 1]))
      : brdf.towards(light);
    return {
      value,
      density: densities.map((density, index) => density.mul(this.chances[index])).reduce((a, b) => a.add(b)),
    };
  }
}
