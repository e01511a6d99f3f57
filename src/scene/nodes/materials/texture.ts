import { finite, flag, numbers, oneOf, orNull, text } from '../../../checks.js';
import type { Vector2 } from '../../../math/vector.js';
import { nodeOf, type StoredAttribute, setting, slot, view } from '../../graph/attributes.js';
import { declareAttributes } from '../../graph/schema.js';
import { DataArray } from '../data-array.js';
import { Node, type NodeOptions } from '../node.js';
import { Image } from './image.js';

export type Filter = 'nearest' | 'linear';
export type MipmapFilter = Filter | 'none';
export type Wrap = 'repeat' | 'mirror' | 'clamp';
export type TextureQuality = 'nearest' | 'bilinear' | 'trilinear';
/** An `Image`, or pixels to make one from, such as a `Framebuffer`. */
export type ImageInput =
  Image | { readonly width: number; readonly height: number; readonly pixels: ArrayLike<number> };

export interface TextureOptions extends NodeOptions {
  image?: ImageInput | null;
  path?: string;
  type?: Texture['type'];
  quality?: TextureQuality;
  repeat?: Wrap;
  optimize?: boolean;
  anisotropic?: boolean;
  floats?: DataArray | null;
  magFilter?: Filter;
  minFilter?: Filter;
  mipmapFilter?: MipmapFilter;
  wrapU?: Wrap;
  wrapV?: Wrap;
  uvSet?: 0 | 1;
  offset?: Vector2;
  rotation?: number;
  scale?: Vector2;
  matrix?: Texture['matrix'];
}

/**
 * An image and how to sample it. UV (0, 0) is the image's top left corner.
 *
 * @example
 * material.baseColorMap = new Texture(material, { image: frame, quality: 'nearest', repeat: 'clamp' });
 */
export class Texture extends Node {
  /** Where the image came from, as a label. Changing it loads nothing. */
  declare path: string;
  /** Whether the bytes are sRGB `'color'` or linear `'data'`. With `'auto'`, the map that it fills decides. */
  declare type: 'auto' | 'color' | 'data';
  /** Sets the three filters at once. */
  declare quality: TextureQuality;
  /** Sets `wrapU` and `wrapV` at once, and reads `wrapU`. */
  declare repeat: Wrap;
  /** Samples a 16-bit form of the image: RGB 5-6-5, or RGBA 4-4-4-4 where alpha is read. The image stays as it is. */
  declare optimize: boolean;
  /** As a material's map, it is filtered as with the option `anisotropicFiltering`, whatever that says. */
  declare anisotropic: boolean;
  /** Four floats for each of the image's pixels, which shaders read in place of its bytes, without mipmaps. */
  declare floats: DataArray | null;
  declare magFilter: Filter;
  declare minFilter: Filter;
  declare mipmapFilter: MipmapFilter;
  declare wrapU: Wrap;
  declare wrapV: Wrap;
  /** 0 reads a mesh's `uvs`, 1 its `uvs1`. */
  declare uvSet: 0 | 1;
  /** UVs are scaled, then turned by `rotation` degrees, then offset, as in glTF's texture transform. */
  declare offset: Vector2;
  declare rotation: number;
  declare scale: Vector2;
  /** Any other transform, in place of those three: `[a, b, c, d, e, f]` gives `(a u + c v + e, b u + d v + f)`. */
  declare matrix: readonly number[] | null;

  constructor(parent: Node, options?: TextureOptions) {
    super(parent, options);
  }
}

export interface Texture {
  /** Without one, the map that this texture fills counts as unset. */
  get image(): Image | null;
  set image(value: ImageInput | null);
}

const filter = oneOf('nearest', 'linear');
const wrap = oneOf('repeat', 'mirror', 'clamp');
const imageNode = nodeOf('an Image, or { width, height, pixels }', Image);

declareAttributes(Texture, 'Texture', {
  path: setting('', text),
  type: setting('auto', oneOf('auto', 'color', 'data')),
  quality: view(
    oneOf('nearest', 'bilinear', 'trilinear'),
    ({ magFilter, mipmapFilter }: Texture) => {
      if (magFilter === 'nearest') return 'nearest';
      return mipmapFilter === 'linear' ? 'trilinear' : 'bilinear';
    },
    (texture, quality) => {
      texture.magFilter = quality === 'nearest' ? 'nearest' : 'linear';
      texture.minFilter = texture.magFilter;
      texture.mipmapFilter = quality === 'trilinear' ? 'linear' : 'none';
    },
  ),
  repeat: view(
    wrap,
    (texture: Texture) => texture.wrapU,
    (texture, mode) => {
      texture.wrapU = mode;
      texture.wrapV = mode;
    },
  ),
  optimize: setting(false, flag),
  anisotropic: setting(false, flag),
  floats: slot(nodeOf('a DataArray', DataArray)),
  magFilter: setting('linear', filter),
  minFilter: setting('linear', filter),
  mipmapFilter: setting('linear', oneOf('none', 'nearest', 'linear')),
  wrapU: setting('repeat', wrap),
  wrapV: setting('repeat', wrap),
  uvSet: setting(0, oneOf(0, 1)),
  offset: setting([0, 0], numbers<Vector2>(2)),
  rotation: setting(0, finite),
  scale: setting([1, 1], numbers<Vector2>(2)),
  matrix: setting(null, orNull(numbers(6))),
  image: slot((value, name, holder) => {
    if (typeof value !== 'object' || !('pixels' in (value as object))) return imageNode(value, name);
    const { width, height, pixels } = value as Exclude<ImageInput, Image>;
    return new Image(holder, { width, height, pixels });
  }),
});

/** A material's place for a texture. */
export function textureSlot(): StoredAttribute<Node | null> {
  return slot(nodeOf('a Texture', Texture));
}
