import { degreesOf } from '../../math/elementary.js';
import { Texture, type TextureOptions } from '../../scene/nodes/materials/texture.js';
import { type ImageRequest, loadImages } from '../images.js';
import { decodeUri, type LoadContext } from '../load-context.js';
import { type Buffers, isDataUri, onceEach, readUri } from './buffers.js';
import type { Json } from './json.js';
import type { Made } from './pointers.js';

const WRAPS = { 10497: 'repeat', 33071: 'clamp', 33648: 'mirror' } as const;
const MIN_FILTERS = {
  9728: { minFilter: 'nearest', mipmapFilter: 'none' },
  9729: { minFilter: 'linear', mipmapFilter: 'none' },
  9984: { minFilter: 'nearest', mipmapFilter: 'nearest' },
  9985: { minFilter: 'linear', mipmapFilter: 'nearest' },
  9986: { minFilter: 'nearest', mipmapFilter: 'linear' },
  9987: { minFilter: 'linear', mipmapFilter: 'linear' },
} as const;

/** Extensions that give a texture an image in another format, which wins over its plain one. */
export const IMAGE_EXTENSIONS = ['EXT_texture_avif', 'EXT_texture_webp', 'KHR_texture_basisu'];
export const TEXTURE_TRANSFORM = 'KHR_texture_transform';

function samplerOptions(sampler: Json): TextureOptions {
  return {
    // Some exporters write a mipmap filter here too.
    magFilter: sampler.get('magFilter').choice(MIN_FILTERS, 9729).minFilter,
    ...sampler.get('minFilter').choice<TextureOptions>(MIN_FILTERS, 9987),
    wrapU: sampler.get('wrapS').choice(WRAPS, 10497),
    wrapV: sampler.get('wrapT').choice(WRAPS, 10497),
  };
}

/** The `n` of the `TEXCOORD_n` that fills a mesh's `uvs`, and its `uvs1`, under one material. */
export type UvSets = (number | undefined)[];

/** Gives a material its textures. `info` is its reference to one. */
export interface Textures {
  get(info: Json): Texture | null;
}

/** Sets 0 and 1 keep their places if they can. Undefined if both places are taken. */
function placeFor(set: number, sets: UvSets): 0 | 1 | undefined {
  const places = set === 1 ? ([1, 0] as const) : ([0, 1] as const);
  const place = places.find((at) => sets[at] === set) ?? places.find((at) => sets[at] === undefined);
  if (place !== undefined) sets[place] = set;
  return place;
}

/** Makes textures as materials ask for them, then loads just the images that those need. */
export class TextureLibrary {
  private readonly byOptions = new Map<string, Texture>();
  /** For each texture, the images that it may show, best first. */
  private readonly choices = new Map<Texture, Json[]>();

  constructor(
    private readonly json: Json,
    private readonly buffers: Buffers,
    private readonly made: Made,
    private readonly context: LoadContext,
  ) {}

  /** For one material, whose `uvSets` it fills in. */
  using(uvSets: UvSets): Textures {
    return { get: (info) => (info.exists ? this.get(info, uvSets) : null) };
  }

  private get(info: Json, uvSets: UvSets): Texture | null {
    const texture = info.get('index').itemOf(this.json.get('textures'));
    const images = [...IMAGE_EXTENSIONS.map((name) => texture.extension(name)), texture]
      .map((holder) => holder.get('source'))
      .filter(({ exists }) => exists)
      .map((source) => source.itemOf(this.json.get('images')));
    const transform = info.extension(TEXTURE_TRANSFORM);
    const set = transform.get('texCoord').count(info.get('texCoord').count(0));
    const uvSet = images.length > 0 ? placeFor(set, uvSets) : undefined;
    if (uvSet === undefined) {
      const reason = images.length > 0 ? 'a material can read only two UV sets' : 'its texture has no image';
      this.context.warn(`${info.path} is left out: ${reason}`);
      return null;
    }
    const sampler = texture.get('sampler');
    const options: TextureOptions = {
      name: texture.name,
      ...samplerOptions(sampler.exists ? sampler.itemOf(this.json.get('samplers')) : sampler),
      uvSet,
      offset: transform.get('offset').numbers([0, 0]),
      rotation: degreesOf(transform.get('rotation').within(-1e9, 1e9, 0)),
      scale: transform.get('scale').numbers([1, 1]),
    };
    const key = this.made.isPointedAt(info.path) ? info.path : JSON.stringify([texture.path, options]);
    const known = this.byOptions.get(key);
    if (known) return known;
    const made = this.made.add(info.path, new Texture(this.context.staging, options));
    this.byOptions.set(key, made);
    this.choices.set(made, images);
    return made;
  }

  private requestFor(image: Json): ImageRequest & { path: string; textures: Texture[] } {
    const uri = image.get('uri');
    const path = uri.exists && !isDataUri(uri.text()) ? decodeUri(uri.text()) : '';
    const read = async (): Promise<Uint8Array> =>
      uri.exists ? readUri(uri, this.context) : (await this.buffers.view(image.get('bufferView'))).bytes;
    if (!uri.exists) image.get('bufferView').indexInto(this.json.get('bufferViews'));
    return { name: path || image.name || image.path, path, textures: [], read };
  }

  /** A fallback is read only for a texture whose better image is missing or broken. */
  async load(): Promise<void> {
    for (let rank = 0; rank <= IMAGE_EXTENSIONS.length; rank++) {
      const requests = new Set<ImageRequest>();
      const requestOf = onceEach((image) => this.requestFor(image));
      for (const [texture, images] of this.choices) {
        if (texture.image || rank >= images.length) continue;
        const request = requestOf(images[rank]);
        texture.path = request.path;
        request.textures.push(texture);
        requests.add(request);
      }
      await loadImages([...requests], this.context);
    }
  }
}
