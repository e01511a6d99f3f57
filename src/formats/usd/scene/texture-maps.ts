/** Makes maps of textures whose channel, scale and bias are free to choose. What a setting cannot express is painted into a copy of the image. */
import { linearToSrgb, srgbToLinear } from '../../../math/color.js';
import type { Texture } from '../../../scene/nodes/materials/texture.js';
import { within } from '../../materials.js';
import type { TextureSet } from '../../texture-set.js';
import type { TextureFeed } from './shading-network.js';

export const [RED, GREEN, ALPHA] = [0, 1, 3];

/** A map, and what multiplies it. */
export interface Mapped {
  readonly map: Texture | null;
  readonly factor: readonly number[];
}

const tableOf = (convert: (level: number) => number): Uint8ClampedArray =>
  new Uint8ClampedArray(256).map((_, byte) => 255 * convert(byte / 255));

function repaintChannels(
  textures: TextureSet,
  map: Texture,
  change: string,
  sources: readonly number[],
  tables: readonly Uint8ClampedArray[],
): void {
  const [[first, second, third], [red, green, blue]] = [sources, tables];
  textures.repaint(map, change, (pixels, at) => {
    const r = red[pixels[at + first]];
    const g = green[pixels[at + second]];
    pixels[at + 2] = blue[pixels[at + third]];
    pixels[at] = r;
    pixels[at + 1] = g;
    pixels[at + 3] = 255;
  });
}

export function colorMap(textures: TextureSet, map: Texture, { channel, scale, bias }: TextureFeed): Mapped {
  const sources = [0, 1, 2].map((part) => channel ?? part);
  if (channel === undefined && sources.every((part) => bias[part] === 0)) return { map, factor: scale };
  const isLinear = map.type === 'data';
  const tables = sources.map((part) =>
    tableOf((level) => linearToSrgb(within((isLinear ? level : srgbToLinear(level)) * scale[part] + bias[part], 0, 1))),
  );
  repaintChannels(textures, map, `color ${sources} ${scale} ${bias} ${isLinear}`, sources, tables);
  map.type = 'color';
  return { map, factor: [1, 1, 1] };
}

/** `native` is the channel that the material reads. */
export function greyMap(
  textures: TextureSet,
  map: Texture,
  { channel = RED, scale, bias }: TextureFeed,
  native: number,
): Mapped {
  if (channel === ALPHA && !textures.hasAlpha(map)) return { map: null, factor: [scale[ALPHA] + bias[ALPHA]] };
  const isEncoded = map.type === 'color' && channel !== ALPHA;
  if (channel === native && bias[channel] === 0 && !isEncoded) return { map, factor: [scale[channel]] };
  const table = tableOf((level) => (isEncoded ? srgbToLinear(level) : level) * scale[channel] + bias[channel]);
  repaintChannels(
    textures,
    map,
    `grey ${channel} ${scale[channel]} ${bias[channel]} ${isEncoded}`,
    [channel, channel, channel],
    [table, table, table],
  );
  map.type = 'data';
  return { map, factor: [1] };
}

/** The scale and the bias should turn 0 to 1 into -1 to 1. Many files leave them out, and mean that too. */
export function normalMap(textures: TextureSet, map: Texture, { scale, bias }: TextureFeed): Mapped {
  map.type = 'data';
  const isUsual =
    scale[0] === scale[1] && scale[0] > 0 && Math.abs(scale[0] + 2 * bias[0]) + Math.abs(scale[1] + 2 * bias[1]) < 0.02;
  if (bias.every((part) => part === 0)) return { map, factor: [1] };
  if (isUsual) return { map, factor: [scale[0] / 2] };
  const tables = [0, 1, 2].map((part) => tableOf((level) => (level * scale[part] + bias[part] + 1) / 2));
  repaintChannels(textures, map, `normal ${scale} ${bias}`, [0, 1, 2], tables);
  return { map, factor: [1] };
}
