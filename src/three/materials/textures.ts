/** Textures, with their samplers and transforms. */
import * as THREE from 'three';
import { type DataArray, Image, Texture } from '../../index.js';
import { arrayOf } from '../geometry/attributes.js';
import type { NodeCache } from '../node-cache.js';
import { unsupported } from '../unsupported.js';
import { imageVersion, isFlipped, isFloat, isReady, readPixels, rgbaFloatsOf, rgbaOf } from './images.js';

const WRAPS = {
  [THREE.RepeatWrapping]: 'repeat',
  [THREE.MirroredRepeatWrapping]: 'mirror',
  [THREE.ClampToEdgeWrapping]: 'clamp',
};
/** Within a mip level, and between two. */
const FILTERS = {
  [THREE.NearestFilter]: ['nearest', 'none'],
  [THREE.LinearFilter]: ['linear', 'none'],
  [THREE.NearestMipmapNearestFilter]: ['nearest', 'nearest'],
  [THREE.NearestMipmapLinearFilter]: ['nearest', 'linear'],
  [THREE.LinearMipmapNearestFilter]: ['linear', 'nearest'],
  [THREE.LinearMipmapLinearFilter]: ['linear', 'linear'],
};

/** What reads a texture. An alpha map is made opaque, so that ninua reads its green, as three.js always does. */
export type TextureUse = 'map' | 'alpha map' | 'shader';

const layoutOf = (texture: THREE.Texture): string => `${isFlipped(texture.image, texture)} ${texture.premultiplyAlpha}`;

function floatsOf(resources: NodeCache, texture: THREE.Texture): DataArray {
  return arrayOf(resources, texture.source, `floats ${layoutOf(texture)}`, imageVersion(texture), () =>
    rgbaFloatsOf(readPixels(texture.image as object, texture), texture),
  );
}

function imageOf(resources: NodeCache, texture: THREE.Texture, use: TextureUse): Image {
  const { parent } = resources;
  // What three.js binds until the image has loaded.
  if (!isReady(texture))
    return resources.versioned(parent, 'blank', 0, () => new Image(parent, { width: 1, height: 1 }));
  const [opaque, checked] = [use === 'alpha map', use !== 'shader' && isFloat(texture)];
  const key = `${layoutOf(texture)} ${opaque} ${checked}`;
  return resources.versioned<Image>(texture.source, key, imageVersion(texture), (old) => {
    const read = readPixels(texture.image as object, texture);
    if (checked && !rgbaFloatsOf(read, texture).every((value) => value >= 0 && value <= 1))
      unsupported('a float texture with values outside 0 to 1, as a map of this material,');
    const [{ width, height }, pixels] = [read, rgbaOf(read, texture, opaque)];
    if (old?.width !== width || old.height !== height) return new Image(parent, { width, height, pixels });
    old.write(pixels);
    return old;
  });
}

/** The texture's transform, by columns. */
export function uvMatrixOf(texture: THREE.Texture): number[] {
  if (texture.matrixAutoUpdate) texture.updateMatrix();
  return texture.matrix.elements.slice();
}

export function textureOf(
  resources: NodeCache,
  texture: THREE.Texture | null | undefined,
  use: TextureUse = 'map',
): Texture | null {
  if (!texture) return null;
  return resources.following(
    texture,
    use,
    (parent) => new Texture(parent, { name: texture.name }),
    () => {
      if (texture.channel > 1) unsupported(`UV channel ${texture.channel}`);
      if ('isCubeTexture' in texture) unsupported('a cube texture as a flat map');
      if (texture.mipmaps?.length > 1) unsupported('a texture with mipmaps of its own');
      (texture as Partial<THREE.VideoTexture>).update?.();
      const [minFilter, mipmapFilter] = FILTERS[texture.minFilter];
      const [a, b, , c, d, , u, v] = uvMatrixOf(texture);
      return {
        image: imageOf(resources, texture, use),
        floats: use === 'shader' && isFloat(texture) && isReady(texture) ? floatsOf(resources, texture) : null,
        anisotropic: texture.anisotropy > 1 && texture.magFilter === THREE.LinearFilter,
        type: texture.colorSpace === THREE.SRGBColorSpace && texture.type === THREE.UnsignedByteType ? 'color' : 'data',
        magFilter: FILTERS[texture.magFilter][0],
        minFilter,
        mipmapFilter: texture.generateMipmaps ? mipmapFilter : 'none',
        wrapU: WRAPS[texture.wrapS],
        wrapV: WRAPS[texture.wrapT],
        uvSet: texture.channel,
        matrix: [a, b, c, d, u, v],
      };
    },
  );
}
