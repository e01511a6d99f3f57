/**
 * Turns a material's inputs into a variant: the features that its shading kernel is specialised on, and the record that
 * the kernel reads. Maps that have one size, sampler and transform share a texture lookup.
 */

import { reject } from '../checks.js';
import { hasAlpha } from '../image/texels.js';
import type { DataOf } from '../kernel/index.js';
import { sinCos } from '../math/elementary.js';
import type { Image } from '../scene/nodes/materials/image.js';
import type { Texture } from '../scene/nodes/materials/texture.js';
import { prefilteredPanorama } from '../shading/lights/prefilter.js';
import {
  type FactorName,
  IMAGES_PER_LOOKUP,
  type Lookup,
  type LookupRecord,
  type MapName,
  type MapUse,
  type MaterialFeatures,
  type MaterialRecord,
} from '../shading/material-record.js';
import { ALPHA, type Sampling, type TexelFormat } from '../shading/textures/sampler.js';
import { floatTexelsIn, texelsIn } from '../shading/textures/texel-forms.js';
import type { MapSpec, MaterialSpec } from './material-spec.js';
import type { Sources } from './sources.js';

export interface MaterialVariant {
  readonly features: MaterialFeatures;
  /** Equal for equal features. */
  readonly variant: string;
  readonly record: DataOf<typeof MaterialRecord>;
}

interface ImageUse {
  readonly image: Image;
  readonly content: MapSpec['content'];
  readonly channels: Set<number>;
}

interface LookupUse {
  readonly key: string;
  readonly texture: Texture;
  readonly images: ImageUse[];
}

function matrixOf({ matrix, offset, rotation, scale }: Texture): readonly number[] {
  const [sin, cos] = sinCos(rotation);
  return matrix ?? [cos * scale[0], -sin * scale[0], sin * scale[1], cos * scale[1], ...offset];
}

function transformOf(texture: Texture): DataOf<typeof LookupRecord> {
  const matrix = matrixOf(texture);
  return { transform: matrix.slice(0, 4), offsetU: matrix[4], offsetV: matrix[5] };
}

function samplingOf(texture: Texture): Omit<Lookup, 'images'> {
  const { magFilter, minFilter, mipmapFilter, wrapU, wrapV, uvSet, anisotropic } = texture;
  const transformed = matrixOf(texture).some((value, index) => value !== Number(index === 0 || index === 3));
  return {
    magFilter,
    minFilter,
    mipmapFilter,
    wrapU,
    wrapV,
    bytesPerTexel: texture.optimize ? 2 : 4,
    anisotropic,
    uvSet,
    transformed,
  };
}

/** Finds the lookup and image that serve a map, adding them if no earlier map has. */
function placeMap(lookups: LookupUse[], { texture, channels, content }: MapSpec): MapUse {
  const image = texture.image as Image;
  const key = JSON.stringify([samplingOf(texture), transformOf(texture), image.width, image.height]);
  const matches = (use: ImageUse): boolean =>
    use.image.contents.block.version === image.contents.block.version && use.content === content;
  let lookup = lookups.find(
    (use) => use.key === key && (use.images.some(matches) || use.images.length < IMAGES_PER_LOOKUP),
  );
  if (!lookup) {
    lookup = { key, texture, images: [] };
    lookups.push(lookup);
  }
  if (!lookup.images.some(matches)) lookup.images.push({ image, content, channels: new Set() });
  const index = lookup.images.findIndex(matches);
  for (const channel of channels) lookup.images[index].channels.add(channel);
  return { lookup: lookups.indexOf(lookup), image: index, channels };
}

function formatOf(texture: Texture, { channels }: ImageUse): TexelFormat {
  if (!texture.optimize) return 'rgba8';
  return channels.has(ALPHA) ? 'rgba4' : 'rgb565';
}

function texelAddress(texture: Texture, use: ImageUse, sources: Sources): number {
  const { contents } = use.image;
  const form = { content: use.content, format: formatOf(texture, use) };
  const asItIs = texture.mipmapFilter === 'none' && form.format === 'rgba8' && form.content !== 'height';
  return asItIs
    ? sources.use(contents.block)
    : sources.useDerived(texelsIn(contents, form, sources.threads, use.image.budget), contents.block);
}

/** A texture as a shader reads it: every channel, decoded only if it is marked as colour. */
export function wholeTexture(texture: Texture, sources: Sources): { texels: number; sampling: Sampling } | undefined {
  const { image, type, optimize, floats } = texture;
  if (!image) return undefined;
  const channels = optimize && !hasAlpha(image.contents) ? [0, 1, 2] : [0, 1, 2, ALPHA];
  const use: ImageUse = { image, content: type === 'color' ? 'color' : 'data', channels: new Set(channels) };
  const reading = { format: formatOf(texture, use), srgb: type === 'color', channels };
  const sampling = { addressing: samplingOf(texture), reading };
  if (!floats) return { texels: texelAddress(texture, use, sources), sampling };
  const length = image.width * image.height * 4;
  if (floats.type !== 'float32' || floats.length !== length)
    reject("a texture's floats", `${length} floats, four to a pixel`, floats.read());
  const { block } = floats.contents;
  return { texels: sources.useDerived(floatTexelsIn(block, image), block), sampling: { ...sampling, floats: true } };
}

export function materialVariantOf(
  spec: MaterialSpec,
  { vertexColors, unlit }: Pick<MaterialFeatures, 'vertexColors' | 'unlit'>,
  sources: Sources,
): MaterialVariant {
  const { alphaMode, shadowCatcher, webgl, environment } = spec;
  const blends = alphaMode === 'blend' || spec.drawState !== undefined;
  const addsEmission = unlit && !spec.unlit && [spec.factors.emissive].flat().some(Boolean);
  const isUsed = (name: string): boolean =>
    name === 'alpha' || name === 'opacity'
      ? blends || alphaMode === 'mask'
      : !unlit || name === 'baseColor' || (addsEmission && name === 'emissive');

  const uses: LookupUse[] = [];
  const maps: MaterialFeatures['maps'] = {};
  for (const [name, map] of Object.entries(spec.maps)) {
    if (map && isUsed(name)) maps[name as MapName] = placeMap(uses, map);
  }
  const lookups = uses.map(({ texture, images }) => ({
    ...samplingOf(texture),
    images: images.map((use) => ({
      format: formatOf(texture, use),
      srgb: use.content === 'color',
      channels: [...use.channels].sort(),
    })),
  }));
  const factors = (Object.keys(spec.factors) as FactorName[]).filter(
    (name) => spec.factors[name] !== undefined && isUsed(name),
  );
  const features: MaterialFeatures = {
    unlit,
    addsEmission,
    alphaMode,
    shadowCatcher,
    blends,
    webgl,
    vertexColors,
    factors,
    maps,
    lookups,
  };
  const record = {
    ...spec.factors,
    ...spec.settings,
    environment:
      environment && sources.useDerived(prefilteredPanorama(environment, sources.threads, true), environment.block),
    lookups: uses.map(({ texture, images }) => ({
      ...transformOf(texture),
      texels: images.map((use) => texelAddress(texture, use, sources)),
    })),
  } as MaterialVariant['record'];
  return { features, variant: JSON.stringify(features), record };
}
