import { finite, nonNegative, reject } from '../../checks.js';
import { checkImageSize } from '../../image/size.js';
import { Block } from '../../runtime/block.js';
import { Derived } from '../../runtime/derived.js';
import { heapArray } from '../../runtime/heap.js';
import { contents, setting } from '../graph/attributes.js';
import { declareAttributes } from '../graph/schema.js';
import { Node, type NodeOptions } from './node.js';

export interface EnvironmentOptions extends NodeOptions {
  width: number;
  height: number;
  /** Linear red, green and blue for each pixel, top row first. Black if left out. Frames wait for a promise. */
  pixels?: ArrayLike<number> | Promise<ArrayLike<number>>;
  intensity?: number;
  rotation?: number;
}

/** An equirectangular picture in the heap, three floats to a pixel. */
export interface Panorama {
  readonly block: Block;
  readonly width: number;
  readonly height: number;
  /** Set if its pixels were promised. */
  readonly ready?: Promise<void>;
}

function checkPixels(pixels: ArrayLike<number>, { width, height }: Panorama): ArrayLike<number> {
  const length = width * height * 3;
  return pixels?.length === length ? pixels : reject('pixels', `${length} numbers, three to a pixel`, pixels);
}

/**
 * Light from all directions, as an equirectangular picture with +X at its centre and +Y at its top.
 *
 * @example
 * scene.environment = new Environment(scene, { width: 1, height: 1, pixels: [1, 1, 1] }); // even white light
 */
export class Environment extends Node {
  /** @internal */
  declare contents: Panorama;
  declare intensity: number;
  /** Degrees about +Y. */
  declare rotation: number;

  constructor(parent: Node, options: EnvironmentOptions) {
    super(parent, options);
  }

  /** @internal */
  protected override configure({ width, height, pixels, ...settings }: EnvironmentOptions): void {
    super.configure(settings, ['width', 'height', 'pixels']);
    checkImageSize(width, height);
    this.contents = { block: Block.zeroed(width * height * 12), width, height };
    if (pixels instanceof Promise) {
      const { contents } = this;
      const fill = async (address: number): Promise<void> => {
        const values = checkPixels(await pixels, contents);
        heapArray(Float32Array, address, values.length).set(values);
      };
      this.contents = {
        ...contents,
        block: contents.block.share(),
        ready: new Derived(undefined, [contents.block], fill).ready,
      };
    } else if (pixels) this.write(pixels);
  }

  /** Resolves when pixels that were promised are in place. */
  get ready(): Promise<void> {
    return this.contents.ready ?? Promise.resolve();
  }

  get width(): number {
    return this.contents.width;
  }
  get height(): number {
    return this.contents.height;
  }

  /** A copy of the pixels. */
  read(): Float32Array {
    return this.contents.block.view(Float32Array).slice();
  }

  /** Replaces the pixels, for everything that shares them. */
  write(pixels: ArrayLike<number>): void {
    const { block } = this.contents;
    checkPixels(pixels, this.contents);
    block.beginWrite();
    block.view(Float32Array).set(pixels);
    this.deep.changed();
  }
}

declareAttributes(Environment, 'Environment', {
  contents: contents(),
  intensity: setting(1, nonNegative),
  rotation: setting(0, finite),
});
