import { hasAlpha } from '../image/texels.js';
import { Image } from '../scene/nodes/materials/image.js';
import { Texture, type TextureOptions } from '../scene/nodes/materials/texture.js';
import { type ImageRequest, loadImages } from './images.js';
import type { LoadContext } from './load-context.js';

/** The images of a format that names them by path. Ask for them all, `load`, then make textures of those that came. */
export class TextureSet {
  private readonly requests = new Map<string, ImageRequest>();
  private readonly repainted = new Map<string, Image>();
  private readonly normalMaps = new Map<Image, boolean>();

  constructor(private readonly context: LoadContext) {}

  request(name: string, read = (): Promise<Uint8Array> => this.context.files.read(name)): void {
    if (!this.requests.has(name))
      this.requests.set(name, { name, textures: [new Texture(this.context.staging)], read });
  }

  load(): Promise<void> {
    return loadImages([...this.requests.values()], this.context);
  }

  has(name: string): boolean {
    return Boolean(this.requests.get(name)?.textures[0].image);
  }

  /** Null if the image is missing or broken. */
  get(name: string, options?: TextureOptions): Texture | null {
    const { image, type } = this.requests.get(name)?.textures[0] ?? {};
    return image ? new Texture(this.context.staging, { path: name, image, type, ...options }) : null;
  }

  hasAlpha({ image }: Texture): boolean {
    return image !== null && hasAlpha(image.contents);
  }

  /** A colour map that is named for opacity too means its alpha. If it has none, its grey is no stand-in. */
  opacity(map: Texture | null, colorMap: Texture | null): Texture | null {
    return map && map.image === colorMap?.image && !this.hasAlpha(map) ? null : map;
  }

  /** Gives a texture a changed copy of its image. `change` names what `paint` does to the pixel that starts at `at`. */
  repaint(texture: Texture, change: string, paint: (pixels: Uint8ClampedArray, at: number) => void): void {
    const key = `${change} ${texture.path}`;
    let image = this.repainted.get(key);
    if (!image) {
      const original = texture.image as Image;
      const { name, width, height } = original;
      const pixels = original.read();
      for (let at = 0; at < pixels.length; at += 4) paint(pixels, at);
      image = new Image(this.context.staging, { name, width, height, pixels });
      this.repainted.set(key, image);
    }
    texture.image = image;
  }

  /** Exporters put normal maps in the slot for heights. Heights are grey, and normals are mostly lilac. */
  relief(
    texture: Texture | null,
    strength = 1,
  ): { normalMap?: Texture; normalScale?: number; bumpMap?: Texture; bumpScale?: number } {
    const image = texture?.image;
    if (!texture || !image) return {};
    const isNormalMap = this.normalMaps.get(image) ?? holdsNormals(image.read());
    this.normalMaps.set(image, isNormalMap);
    return isNormalMap ? { normalMap: texture, normalScale: strength } : { bumpMap: texture, bumpScale: strength };
  }
}

function holdsNormals(pixels: Uint8ClampedArray): boolean {
  let [lilac, others] = [0, 0];
  for (let at = 0; at < pixels.length; at += 4) {
    const [x, y, z] = [pixels[at] - 128, pixels[at + 1] - 128, pixels[at + 2] - 128];
    const size = x * x + y * y + z * z;
    const isGrey = Math.abs(z - x) + Math.abs(z - y) < 16;
    // The unused parts of an atlas are often black or white, and say nothing.
    if (!isGrey && z > 0 && size > 90 * 90 && size < 160 * 160) lilac++;
    else if (size < 3 * 120 * 120) others++;
  }
  return lilac > others;
}
