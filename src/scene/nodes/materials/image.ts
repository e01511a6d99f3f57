import { reject } from '../../../checks.js';
import { type Bitmap, checkImageSize } from '../../../image/size.js';
import { allocateTexels, readTexels, type Texels } from '../../../image/texels.js';
import { writeTexels } from '../../../image/write-texels.js';
import { contents } from '../../graph/attributes.js';
import { declareAttributes } from '../../graph/schema.js';
import { Node, type NodeOptions } from '../node.js';

export interface ImageOptions extends NodeOptions {
  width: number;
  height: number;
  /** RGBA bytes, top row first. Transparent black if left out. */
  pixels?: ArrayLike<number>;
}

/**
 * The pixels behind one or more textures.
 *
 * @example
 * const checks = new Image(scene, { width: 2, height: 1, pixels: [0, 0, 0, 255, 255, 255, 255, 255] });
 */
export class Image extends Node {
  /** @internal */
  declare contents: Texels;

  constructor(parent: Node, options: ImageOptions) {
    super(parent, options);
  }

  /** @internal Loaders pass `texels` that are already in the heap. */
  protected override configure(options: ImageOptions & { texels?: Texels }): void {
    const { width, height, pixels, texels, ...settings } = options;
    super.configure(settings, ['width', 'height', 'pixels']);
    checkImageSize(width, height);
    if (!texels) this.budget?.spend('texels', width * height);
    this.contents = texels ?? allocateTexels({ width, height });
    if (!texels) this.write(pixels ?? new Uint8Array(width * height * 4));
  }

  get width(): number {
    return this.contents.width;
  }
  get height(): number {
    return this.contents.height;
  }

  /** A copy of the pixels. */
  read(): Uint8ClampedArray {
    this.budget?.spend('copied texels', this.width * this.height);
    return readTexels(this.contents);
  }

  /** Replaces the pixels, for every texture that shares them. */
  write(pixels: ArrayLike<number>): void {
    const { block, width, height } = this.contents;
    if (pixels?.length !== width * height * 4) reject('pixels', `${width * height * 4} bytes, four to a pixel`, pixels);
    const isBytes = pixels instanceof Uint8Array || pixels instanceof Uint8ClampedArray;
    const bitmap: Bitmap = { width, height, pixels: isBytes ? pixels : Uint8ClampedArray.from(pixels) };
    block.beginWrite();
    writeTexels(block.address, bitmap);
    this.deep.changed();
  }
}

declareAttributes(Image, 'Image', { contents: contents() });

/** Makes an image that takes over decoded texels. */
export function imageOf(parent: Node, texels: Texels, name: string): Image {
  return new Image(parent, { name, width: texels.width, height: texels.height, texels } as ImageOptions);
}
