/** What kernels know of a material: its features when they are generated, and its record when they run. */
import { array, f32, f32x4, i32, struct, type ViewOf } from '../kernel/index.js';
import type { Addressing, Reading } from './textures/sampler.js';

/** Inputs that are a factor, times a map if there is one. */
const FACTORS = {
  baseColor: f32x4,
  emissive: f32x4,
  /** Tints the environment's light. */
  ambient: f32x4,
  /** A non-metal's head-on reflectance. */
  f0: f32x4,
  metalColor: f32x4,
  sheen: f32x4,
  diffuseTransmissionColor: f32x4,
  alpha: f32,
  metallic: f32,
  roughness: f32,
  /** The strength of a non-metal's reflection. */
  specular: f32,
  /** A Blinn-Phong exponent, in place of `roughness`. */
  shininess: f32,
  /** One less the roughness, in its place. */
  glossiness: f32,
  clearcoat: f32,
  clearcoatRoughness: f32,
  sheenRoughness: f32,
  transmission: f32,
  diffuseTransmission: f32,
  thickness: f32,
  dispersion: f32,
  iridescence: f32,
  anisotropy: f32,
  normalScaleY: f32,
};

export type FactorName = keyof typeof FACTORS;
/** `opacity` is a second map for `alpha`. */
export type MapName =
  | FactorName
  | 'opacity'
  | 'normal'
  | 'occlusion'
  | 'clearcoatNormal'
  | 'light'
  | 'screenBump'
  | 'filmThickness'
  | 'anisotropyDirection';

/** The images of one lookup have one size and one transform: `transform` is its 2x2 part, by columns. */
export const LookupRecord = struct({ transform: f32x4, offsetU: f32, offsetV: f32, texels: array(i32, 6) });
export const IMAGES_PER_LOOKUP = 6;

/** As many `lookups` follow as the features list. */
export const MaterialRecord = struct({
  ...FACTORS,
  normalScale: f32,
  occlusionStrength: f32,
  alphaCutoff: f32,
  clearcoatNormalScale: f32,
  ior: f32,
  filmIor: f32,
  thinnestFilm: f32,
  thickestFilm: f32,
  /** As in `Volume`. */
  absorption: f32x4,
  /** Its cosine and sine. */
  anisotropyRotation: f32x4,
  /** As in `WebGlSettings`. The environment is its prefiltered levels. */
  environmentMatrix: array(f32x4, 3),
  environment: i32,
  environmentIntensity: f32,
  lightMapIntensity: f32,
  lookups: array(LookupRecord, 0),
});
export type MaterialView = ViewOf<typeof MaterialRecord>;

/** Images that are read at the same addresses. */
export interface Lookup extends Addressing {
  readonly uvSet: number;
  readonly transformed: boolean;
  readonly images: Reading[];
}

export interface MapUse {
  readonly lookup: number;
  readonly image: number;
  readonly channels: readonly number[];
}

export type ShadowCatcher = 'light' | 'mask';

/** Everything that a material's kernel is specialised on. Materials with equal features share one. */
export interface MaterialFeatures {
  readonly unlit: boolean;
  /** Lines and points that are unlit only for want of normals show their base colour plus their emission, as in glTF. */
  readonly addsEmission?: boolean;
  readonly alphaMode: 'opaque' | 'mask' | 'blend';
  readonly shadowCatcher?: ShadowCatcher | undefined;
  readonly vertexColors: boolean;
  /** Whether its alpha goes on to be blended. */
  readonly blends: boolean;
  readonly webgl?: Readonly<Record<'toneMapped' | 'fog' | 'receiveShadow' | 'environment', boolean>> | undefined;
  /** The factors that the material has. The others cost nothing. */
  readonly factors: readonly FactorName[];
  readonly maps: Partial<Record<MapName, MapUse>>;
  readonly lookups: readonly Lookup[];
}

/** The UV set that tangents must follow, if the material needs any. */
export function tangentUvSet({ maps, factors, lookups }: MaterialFeatures): number | undefined {
  const map = maps.normal ?? maps.clearcoatNormal ?? maps.anisotropyDirection;
  if (map) return lookups[map.lookup].uvSet;
  return factors.includes('anisotropy') ? 0 : undefined;
}

export function transmits({ factors }: MaterialFeatures): boolean {
  return factors.includes('transmission');
}
