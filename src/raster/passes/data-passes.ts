/** Draws data for each pixel (AOVs) without MSAA: the depth, normal and id in one pass, and the base colour in another. */

import { FAINTEST_ALPHA } from '../../frame/data-passes.js';
import type { RenderSettings } from '../../frame/picture-options.js';
import type { Viewpoint } from '../../frame/projection.js';
import type { Size } from '../../image/size.js';
import { dot, type Vector3 } from '../../math/vector.js';
import type { SplatsAppearance } from '../../prepare/placed-splats.js';
import type { Appearance } from '../../prepare/prepared-scene.js';
import { SubmeshFlag } from '../../prepare/records.js';
import { Block } from '../../runtime/block.js';
import type { Rasterizer } from '../rasterizer.js';
import { samplePattern } from '../records.js';
import type { SplatPass } from '../splats/splat-pass.js';
import { DataPixel } from '../tile/data-output.js';
import { dataProgram, depthProgram } from '../tile/material-programs.js';
import { outputLayout } from '../viewport.js';

/** Values at pixel centres, top row first. Nothing is blended at edges, and a pixel that shows nothing holds zeros. */
export interface Passes {
  /** Metres along the view axis. */
  depth?: Float32Array;
  /** The world normal that shading uses: x, y and z for each pixel. */
  normal?: Float32Array;
  /** A number from 1 for each surface of each appearance of a mesh or of splats. It stays the same while the scene's structure does. */
  id?: Uint32Array;
  /** What each id in the picture stands for. */
  ids?: Map<number, Appearance | SplatsAppearance>;
  /** Linear red, green and blue, with textures and vertex colours but no light. */
  baseColor?: Float32Array;
  /** `normal` in the camera's axes: x to the right, y up, and z towards the camera. */
  cameraNormal?: Float32Array;
  /** 255 where the pixel shows a surface. */
  mask?: Uint8Array;
}

/** Reads `count` words of each pixel's `DataPixel`, from a field on. */
type Extract = (field: 'normal' | 'depth' | 'id', count: number) => Uint32Array<ArrayBuffer>;

/** `value` says what the pixels' `normal` field holds, if it is to be read. */
async function drawData(
  rasterizer: Rasterizer,
  { lineWidth, pointSize }: RenderSettings,
  value: 'normal' | 'baseColor' | undefined,
  splats: SplatPass | undefined,
): Promise<Extract> {
  const view = rasterizer.camera;
  const pattern = samplePattern(1);
  const { bytes, outputStride } = outputLayout(view, pattern, DataPixel.size);
  const output = rasterizer.scope.own(Block.zeroed(bytes));
  await rasterizer.draw({
    view,
    pattern,
    target: { kind: 'data' },
    required: SubmeshFlag.inPasses,
    blendedCutoff: FAINTEST_ALPHA,
    programOf: (materialVariant) =>
      value ? dataProgram(rasterizer.scope, materialVariant, pattern, value) : depthProgram(pattern),
    fields: { lineWidth, pointSize, output: output.address, outputStride, keep: 1 },
  });
  await splats?.addToData({ output: output.address, outputStride }, value ?? 'normal');

  return (name, count) =>
    wordsOfPixels(output.view(Uint32Array).subarray(DataPixel.offsets[name] / 4), outputStride / 4, view, count);
}

function wordsOfPixels(
  source: Uint32Array,
  rowWords: number,
  { width, height }: Size,
  count: number,
): Uint32Array<ArrayBuffer> {
  const [values, step] = [new Uint32Array(width * height * count), DataPixel.size / 4];
  for (let y = 0; y < height; y++) {
    for (let part = 0; part < count; part++) {
      const end = (y + 1) * width * count;
      for (let to = y * width * count + part, from = y * rowWords + part; to < end; to += count, from += step)
        values[to] = source[from];
    }
  }
  return values;
}

function maskOf(ids: Uint32Array): Uint8Array {
  const mask = new Uint8Array(ids.length);
  for (let at = 0; at < ids.length; at++) if (ids[at] !== 0) mask[at] = 255;
  return mask;
}

function turnToCamera(normals: Float32Array, { right, up, forward }: Viewpoint): Float32Array {
  for (let at = 0; at < normals.length; at += 3) {
    const normal: Vector3 = [normals[at], normals[at + 1], normals[at + 2]];
    normals[at] = dot(normal, right) + 0;
    normals[at + 1] = dot(normal, up) + 0;
    normals[at + 2] = 0 - dot(normal, forward);
  }
  return normals;
}

export async function drawDataPasses(
  rasterizer: Rasterizer,
  settings: RenderSettings,
  splats?: SplatPass,
): Promise<Passes> {
  const names = settings.passes;
  const passes: Passes = {};
  if (names.includes('baseColor'))
    passes.baseColor = new Float32Array(
      (await drawData(rasterizer, settings, 'baseColor', splats))('normal', 3).buffer,
    );
  if (names.every((name) => name === 'baseColor')) return passes;

  const hasNormals = names.includes('normal') || names.includes('cameraNormal');
  const extract = await drawData(rasterizer, settings, hasNormals ? 'normal' : undefined, splats);
  if (names.includes('cameraNormal'))
    passes.cameraNormal = turnToCamera(new Float32Array(extract('normal', 3).buffer), rasterizer.camera);
  if (names.includes('mask')) passes.mask = maskOf(extract('id', 1));
  if (names.includes('depth')) passes.depth = new Float32Array(extract('depth', 1).buffer);
  if (names.includes('normal')) passes.normal = new Float32Array(extract('normal', 3).buffer);
  if (names.includes('id')) {
    passes.id = extract('id', 1);
    const [{ tables }, placed] = [rasterizer, splats?.placed ?? []];
    const seen = new Uint8Array(tables.instances.count + placed.length + 1);
    for (const id of passes.id) seen[id] = 1;
    passes.ids = new Map();
    for (let id = 1; id < seen.length; id++)
      if (seen[id])
        passes.ids.set(id, placed[id - 1 - tables.instances.count]?.appearance ?? tables.appearanceOf(id - 1));
  }
  return passes;
}
