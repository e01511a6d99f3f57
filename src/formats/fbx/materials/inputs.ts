import type { Color } from '../../../math/color.js';
import type { Texture } from '../../../scene/nodes/materials/texture.js';
import { colorOf, within } from '../../materials.js';
import type { TextureSet } from '../../texture-set.js';
import type { FbxObject } from '../document.js';

/** What a material's settings are read from. Where several names are given, the first that it has counts. */
export interface Inputs {
  readonly material: FbxObject;
  readonly textures: TextureSet;
  /** Whether vertex colours multiply it. */
  readonly colored: boolean;
  /** Null if no texture with an image is connected to any of these properties. */
  map(...names: string[]): Texture | null;
  /** Whether a texture is, even if its image was not found. */
  isMapped(...names: string[]): boolean;
}

/** A property of three numbers as a colour. */
export function colorAt(material: FbxObject, name: string, usual: Color, space: 'srgb' | 'linear'): Color {
  return colorOf(material.numbers(name, usual), space, 1e6);
}

export function times([r, g, b]: Color, factor: number, most = 1): Color {
  return [within(r * factor, 0, most), within(g * factor, 0, most), within(b * factor, 0, most)];
}

/** Turns a grey map upside down, as from glossiness to roughness. */
export function inverted(map: Texture | null, textures: TextureSet): Texture | null {
  if (map)
    textures.repaint(map, 'inverted', (pixels, at) => {
      for (let channel = at; channel < at + 3; channel++) pixels[channel] = 255 - pixels[channel];
    });
  return map;
}
