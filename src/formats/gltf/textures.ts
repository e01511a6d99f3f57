import { degreesOf } from '../../math/elementary.js';
import { Texture, type TextureOptions } from '../../scene/nodes/materials/texture.js';
import { type ImageRequest, loadImages } from '../images.js';
import { decodeUri, type LoadContext } from '../load-context.js';
import { type Buffers, isDataUri, onceEach, readUri } from './buffers.js';
import type { Json } from './json.js';

const WRAPS = { 10497: 'repeat', 33071: 'clamp', 33648: 'mirror' } as const;
const MIN_FILTERS = {
  9728: { minFilter: 'nearest', mipmapFilter: 'none' },
  9729: { minFilter: 'linear', mipmapFilter: 'none' },
  9984: { minFilter: 'nearest', mipmapFilter: 'nearest' },
  9985: { minFilter: 'linear', mipmapFilter: 'nearest' },
  9986: { minFilter: 'nearest', mipmapFilter: 'linear' },
  9987: { minFilter: 'linear', mipmapFilter: 'linear' },
} as const;

/** Extensions that give a texture an image in another format. */
export const IMAGE_EXTENSIONS = ['EXT_texture_webp', 'KHR_texture_basisu'];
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

/** Makes textures as materials ask for them, then loads just the images that those need. */
export class Textures {
  private readonly byOptions = new Map<string, Texture>();
  private readonly requests: ImageRequest[] = [];

  constructor(
    private readonly json: Json,
    private readonly buffers: Buffers,
    private readonly context: LoadContext,
  ) {}

  private readonly request = onceEach((image) => {
    const uri = image.get('uri');
    const path = uri.exists && !isDataUri(uri.text()) ? decodeUri(uri.text()) : '';
    const read = async (): Promise<Uint8Array> =>
      uri.exists ? readUri(uri, this.context) : (await this.buffers.view(image.get('bufferView'))).bytes;
    if (!uri.exists) image.get('bufferView').indexInto(this.json.get('bufferViews'));
    const request = { name: path || image.name || image.path, path, textures: [] as Texture[], read };
    this.requests.push(request);
    return request;
  });

  /** `info` is a material's reference to a texture. */
  get(info: Json): Texture | null {
    if (!info.exists) return null;
    const texture = info.get('index').itemOf(this.json.get('textures'));
    // The plain image, where there is one, is the original that the others were compressed from.
    const source = [texture, ...IMAGE_EXTENSIONS.map((name) => texture.extension(name))]
      .map((holder) => holder.get('source'))
      .find(({ exists }) => exists);
    const transform = info.extension(TEXTURE_TRANSFORM);
    const uvSet = transform.get('texCoord').count(info.get('texCoord').count(0));
    if (!source || uvSet > 1) {
      this.context.warn(
        `${info.path} is left out: ${source ? `it uses UV set ${uvSet}, and only 0 and 1 are read` : 'its texture has no image'}`,
      );
      return null;
    }
    const request = this.request(source.itemOf(this.json.get('images')));
    const sampler = texture.get('sampler');
    const options: TextureOptions = {
      name: texture.name,
      path: request.path,
      ...samplerOptions(sampler.exists ? sampler.itemOf(this.json.get('samplers')) : sampler),
      uvSet: uvSet as 0 | 1,
      offset: transform.get('offset').numbers([0, 0]),
      rotation: degreesOf(transform.get('rotation').within(-1e9, 1e9, 0)),
      scale: transform.get('scale').numbers([1, 1]),
    };
    const key = JSON.stringify([texture.path, options]);
    const known = this.byOptions.get(key);
    if (known) return known;
    const made = new Texture(this.context.staging, options);
    this.byOptions.set(key, made);
    request.textures.push(made);
    return made;
  }

  load(): Promise<void> {
    return loadImages(this.requests, this.context);
  }
}
