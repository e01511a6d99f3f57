/**
 * Layers of colours and textures, each with UVs of its own, are more than a material holds. So they are blended into an
 * atlas, in which each triangle has half of a square cell.
 */
import { linearToSrgb } from '../../math/color.js';
import { clamp } from '../../math/elementary.js';
import { nextCorner } from '../../math/weld.js';
import { Image } from '../../scene/nodes/materials/image.js';
import type { MaterialOptions } from '../../scene/nodes/materials/material.js';
import { Texture, type Wrap } from '../../scene/nodes/materials/texture.js';
import type { LoadContext } from '../load-context.js';
import { type LayeredGroup, linearOf, type TextureGroup } from './properties.js';

const [LARGEST_ATLAS, SMALLEST_CELL, LARGEST_CELL] = [2048, 4, 1024];
const STEPS = 4095;
const SRGB = Uint8Array.from({ length: STEPS + 1 }, (_, step) => Math.round(linearToSrgb(step / STEPS) * 255));

function wrapped(texel: number, size: number, wrap: Wrap): number {
  if (wrap === 'clamp') return clamp(texel, 0, size - 1);
  const period = wrap === 'mirror' ? size * 2 : size;
  const at = ((texel % period) + period) % period;
  return at < size ? at : period - 1 - at;
}

/** Writes the linear RGBA of a layer at a UV. */
type Lookup = (u: number, v: number, out: Float32Array) => void;

function lookupOf({ texture, endsAt }: TextureGroup, { budget }: LoadContext): Lookup {
  if (!texture?.image) return (_u, _v, out) => out.fill(0);
  const { image, wrapU, wrapV, magFilter } = texture;
  const { width, height } = image;
  budget.spend('copied texels', width * height);
  const pixels = image.read();
  return (u, v, out) => {
    out.fill(0);
    if ((endsAt[0] && (u < 0 || u > 1)) || (endsAt[1] && (v < 0 || v > 1))) return;
    const x = magFilter === 'nearest' ? Math.floor(u * width) : u * width - 0.5;
    const y = magFilter === 'nearest' ? Math.floor(v * height) : v * height - 0.5;
    for (let tap = 0; tap < 4; tap++) {
      const column = Math.floor(x) + (tap & 1);
      const row = Math.floor(y) + (tap >> 1);
      const weight = (1 - Math.abs(x - column)) * (1 - Math.abs(y - row));
      const at = (wrapped(row, height, wrapV) * width + wrapped(column, width, wrapU)) * 4;
      for (let channel = 0; channel < 3; channel++) out[channel] += weight * linearOf(pixels[at + channel]);
      out[3] += (weight * pixels[at + 3]) / 255;
    }
  };
}

/** The most texels that a side of any of the triangles crosses, in any layer. */
function finestDetail({ layers, indices }: LayeredGroup, entries: readonly number[]): number {
  let most = 0;
  for (const [layer, { group }] of layers.entries()) {
    const image = group.kind === 'texture' && group.texture?.image;
    for (let corner = 0; image && corner < entries.length; corner++) {
      const [from, to] = [corner, nextCorner(corner)].map((at) => indices[entries[at] * layers.length + layer] * 2);
      const [across, down] = [0, 1].map((axis) => Math.abs(group.values[from + axis] - group.values[to + axis]) || 0);
      most = Math.max(most, across * image.width, down * image.height);
    }
  }
  return most;
}

/** `entries` has an index in the group for each corner. Gives their UVs, and the maps of their material. */
export function bakeLayers(
  group: LayeredGroup,
  entries: readonly number[],
  context: LoadContext,
): { uvs: Float32Array; maps: MaterialOptions } {
  const { layers, indices } = group;
  const count = entries.length / 3;
  const columns = Math.ceil(Math.sqrt(count));
  const wanted = Math.min(finestDetail(group, entries) + SMALLEST_CELL, LARGEST_CELL, LARGEST_ATLAS / columns);
  const cell = Math.max(SMALLEST_CELL, Math.floor(wanted));
  const [width, height] = [columns * cell, Math.ceil(count / columns) * cell];
  context.budget.spend('blended texels', width * height * layers.length);
  const lookups = layers.map((layer) => layer.group.kind === 'texture' && lookupOf(layer.group, context));
  // The second image has how much of the bottom layer shows, since what is printed over a metal is no metal, nor glass.
  const [colors, bare] = [new Uint8Array(width * height * 4).fill(255), new Uint8Array(width * height * 4).fill(255)];
  const [uvs, sample, sum] = [new Float32Array(count * 6), new Float32Array(4), new Float32Array(4)];
  // Filters reach past a triangle's sides, so the layers go on into a margin.
  const margin = Math.ceil(cell / 16);
  const span = cell - 1 - 2 * margin;
  for (let triangle = 0; triangle < count; triangle++) {
    const [left, top] = [(triangle % columns) * cell, Math.floor(triangle / columns) * cell];
    const [u, v] = [(left + margin + 0.5) / width, (top + margin + 0.5) / height];
    uvs.set([u, v, u + span / width, v, u, v + span / height], triangle * 6);
    for (let y = 0; y < cell; y++) {
      for (let x = 0; x < cell; x++) {
        const [second, third] = [(x - margin) / span, (y - margin) / span];
        sum.fill(1);
        for (let layer = 0; layer < layers.length; layer++) {
          const { values } = layers[layer].group;
          const lookup = lookups[layer];
          const size = lookup ? 2 : 4;
          const a = indices[entries[triangle * 3] * layers.length + layer] * size;
          const b = indices[entries[triangle * 3 + 1] * layers.length + layer] * size;
          const c = indices[entries[triangle * 3 + 2] * layers.length + layer] * size;
          for (let at = 0; at < size; at++)
            sample[at] =
              values[a + at] + second * (values[b + at] - values[a + at]) + third * (values[c + at] - values[a + at]);
          if (lookup) lookup(sample[0], sample[1], sample);
          const alpha = layer === 0 ? 1 : clamp(sample[3], 0, 1);
          for (let at = 0; at < 3; at++)
            sum[at] = layers[layer].multiplies ? sum[at] * sample[at] : sum[at] + alpha * (sample[at] - sum[at]);
          if (layer > 0 && !layers[layer].multiplies) sum[3] *= 1 - alpha;
        }
        const out = ((top + y) * width + left + x) * 4;
        for (let at = 0; at < 3; at++) {
          colors[out + at] = SRGB[Math.round(clamp(sum[at], 0, 1) * STEPS)];
          bare[out + at] = Math.round(sum[3] * 255);
        }
      }
    }
  }
  // Smaller levels would mix small cells.
  const quality = margin >= 4 ? 'trilinear' : 'bilinear';
  const mapOf = (pixels: Uint8Array): Texture =>
    new Texture(context.staging, { image: new Image(context.staging, { width, height, pixels }), quality });
  const { metallic, transmission } = group.lookOf(entries[0]);
  const [metallicMap, transmissionMap] = [metallic, transmission].map((level) => (level ? mapOf(bare) : null));
  return { uvs, maps: { baseColorMap: mapOf(colors), metallicMap, transmissionMap } };
}
