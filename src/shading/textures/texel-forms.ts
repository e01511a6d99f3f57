/** The forms of an image that samplers read. Each is made once, and kept with the image's contents. */
import type { Budget } from '../../budget.js';
import type { Size } from '../../image/size.js';
import { allocateTexels, Level, LevelTable, levelsOf, type Texels } from '../../image/texels.js';
import { writeTexels } from '../../image/write-texels.js';
import { Block } from '../../runtime/block.js';
import { Derived } from '../../runtime/derived.js';
import { heapArray, heapView } from '../../runtime/heap.js';
import { buildMipmaps } from './mipmaps.js';
import type { TexelFormat } from './sampler.js';

export interface TexelForm {
  /** What the bytes mean. `height` is turned into a normal map. */
  readonly content: 'color' | 'data' | 'height';
  readonly format: TexelFormat;
}

/** White stands above black by this much of the image's width. */
const BUMP_HEIGHT = 0.01;

/** All levels of an image in one form. */
export function texelsIn(image: Texels, { content, format }: TexelForm, threads: number, budget?: Budget): Derived {
  const { block, width, height } = image;
  const size = { width, height };
  return block.cache.get(`${content} ${format}`, 0, () => {
    if (format !== 'rgba8') {
      const full = texelsIn(image, { content, format: 'rgba8' }, threads, budget);
      return new Derived(allocateTexels(size, 2).block, [full.blockFrom(block)], async (target, [source]) => {
        await full.ready;
        packLevels(source, target, size, format);
      });
    }
    // The image has room for one set of smaller levels. A second use, which is rare, gets a copy.
    const inPlace = content !== 'height' && block.cache.remember('levels', 0, () => content) === content;
    if (!inPlace) budget?.spend('texels', width * height);
    if (content === 'height') budget?.spend('copied texels', width * height);
    return new Derived(inPlace ? undefined : allocateTexels(size).block, [block], (target, [source]) => {
      if (content === 'height') writeTexels(target, { ...size, pixels: normalsFromHeights(source, size) });
      else if (!inPlace) heapArray(Uint8Array, target, block.size).set(heapArray(Uint8Array, source, block.size));
      return buildMipmaps(target, size, content === 'color', threads);
    });
  });
}

/** A texture's floats, behind a table that gives every level the full size. */
export function floatTexelsIn(floats: Block, { width, height }: Size): Derived {
  return floats.cache.get(`texels ${width}`, 0, () => {
    const block = Block.allocate(LevelTable.size + floats.size);
    const levels = new Array(LevelTable.size / Level.size).fill({ width, height });
    LevelTable.write(heapView(), block.address, levels);
    block.view(Uint8Array).set(floats.view(Uint8Array), LevelTable.size);
    return new Derived(block, [], async () => {});
  });
}

function packLevels(source: number, target: number, size: Size, format: TexelFormat): void {
  const last = levelsOf(size).at(-1) ?? { offset: 0, stride: 0 };
  const count = (last.offset + last.stride * 2 - LevelTable.size) / 4;
  const bytes = heapArray(Uint8Array, source + LevelTable.size, count * 4);
  const packed = heapArray(Uint16Array, target + LevelTable.size, count).fill(0);
  let shift = 0;
  (format === 'rgb565' ? [5, 6, 5] : [4, 4, 4, 4]).forEach((bits, channel) => {
    const scale = ((1 << bits) - 1) / 255;
    for (let index = 0; index < count; index++)
      packed[index] |= Math.round(bytes[index * 4 + channel] * scale) << shift;
    shift += bits;
  });
}

/** Central differences of the green channel, wrapping at the edges. */
function normalsFromHeights(source: number, { width, height }: Size): Uint8ClampedArray {
  const bytes = heapArray(Uint8Array, source + LevelTable.size, (width + 1) * (height + 1) * 4);
  const heightAt = (x: number, y: number): number => bytes[(y * (width + 1) + x) * 4 + 1];
  const steepness = (BUMP_HEIGHT * width) / (2 * 255);
  const normals = new Uint8ClampedArray(width * height * 4).fill(255);
  for (let y = 0, at = 0; y < height; y++) {
    for (let x = 0; x < width; x++, at += 4) {
      const right = (heightAt((x || width) - 1, y) - heightAt(x + 1, y)) * steepness;
      const up = (heightAt(x, y + 1) - heightAt(x, (y || height) - 1)) * steepness;
      const scale = 127.5 / Math.sqrt(right * right + up * up + 1);
      normals[at] = 127.5 + right * scale;
      normals[at + 1] = 127.5 + up * scale;
      normals[at + 2] = 127.5 + scale;
    }
  }
  return normals;
}
