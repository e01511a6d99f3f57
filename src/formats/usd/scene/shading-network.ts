/** Follows the connections of a material to its surface shader, and from that to values, textures and primvars. */
import type { TextureOptions, Wrap } from '../../../scene/nodes/materials/texture.js';
import { uvPlacement } from '../../uv-placement.js';
import type { Attribute } from '../composition/attribute.js';
import { type Asset, assetIn } from '../composition/layer-stack.js';
import type { Prim } from '../composition/stage.js';

/** Graphs nest a few deep. Connections may also lead in a circle. */
const MOST_STEPS = 32;

const WRAPS = new Map<string, Wrap>([
  ['clamp', 'clamp'],
  ['black', 'clamp'],
  ['constant', 'clamp'],
  ['mirror', 'mirror'],
]);

/** What feeds an input: a shader's output, or else a value. */
export interface Feed {
  readonly value: Attribute;
  readonly shader?: Prim;
  readonly output?: string;
}

/** Materials and node graphs only pass values on. The outermost that has one counts. */
export function feedOf(prim: Prim, name: string): Feed {
  let attribute = prim.get(name);
  let value = attribute;
  for (let step = 0; step < MOST_STEPS; step++) {
    const [path] = attribute.targets('connectionPaths');
    const source = path === undefined ? undefined : prim.stage.primAt(path);
    if (!source) break;
    const property = path.slice(path.indexOf('.') + 1);
    if (source.type === 'Shader' && property.startsWith('outputs:'))
      return { value, shader: source, output: property.slice('outputs:'.length) };
    attribute = source.get(property);
    if (attribute.source) value = attribute;
  }
  return { value };
}

export const inputOf = (shader: Prim, name: string): Attribute => feedOf(shader, `inputs:${name}`).value;
export const idOf = (shader: Prim | undefined): string => shader?.get('info:id').text() ?? '';

/** The primvar that a shader reads, if that is what it does. */
export function primvarNameOf(shader: Prim | undefined): string | undefined {
  if (!shader || !/UsdPrimvarReader|geompropvalue/.test(idOf(shader))) return undefined;
  return inputOf(shader, 'varname').text() || inputOf(shader, 'geomprop').text();
}

export interface TextureFeed {
  readonly asset: Asset;
  /** The place in RGBA of its output, or undefined for a colour. */
  readonly channel: number | undefined;
  readonly scale: readonly number[];
  readonly bias: readonly number[];
  /** The name of its texture coordinates. Empty for the mesh's first. */
  readonly uvName: string;
  readonly options: TextureOptions;
}

/** Undefined unless an image feeds it, directly or through MaterialX's node for normal maps. */
export function textureOf(feed: Feed): TextureFeed | undefined {
  const { shader, output = '' } =
    feed.shader && /normalmap/.test(idOf(feed.shader)) ? feedOf(feed.shader, 'inputs:in') : feed;
  const file = shader && inputOf(shader, 'file');
  if (!shader || !file?.source || !file.text()) return undefined;
  let coordinates = feedOf(shader, 'inputs:st').shader ?? feedOf(shader, 'inputs:texcoord').shader;
  let placement = {};
  if (coordinates && idOf(coordinates).includes('UsdTransform2d')) {
    const [scale, rotation, translation] = ['scale', 'rotation', 'translation'].map((name) =>
      inputOf(coordinates as Prim, name),
    );
    placement = uvPlacement(scale.tuple([1, 1]), rotation.number(0), translation.tuple([0, 0]));
    coordinates = feedOf(coordinates, 'inputs:in').shader;
  }
  const [wrapU, wrapV] = ['wrapS', 'wrapT'].map((name) => WRAPS.get(inputOf(shader, name).text()));
  const space = inputOf(shader, 'sourceColorSpace').text().toLowerCase();
  return {
    asset: assetIn(file.source.layer.folder, file.text()),
    channel: output.length === 1 ? Math.max(0, 'rgba'.indexOf(output)) : undefined,
    scale: inputOf(shader, 'scale').tuple([1, 1, 1, 1]),
    bias: inputOf(shader, 'bias').tuple([0, 0, 0, 0]),
    uvName: primvarNameOf(coordinates) ?? '',
    options: {
      ...placement,
      wrapU,
      wrapV,
      ...(space === 'raw' ? { type: 'data' } : space === 'srgb' && { type: 'color' }),
    },
  };
}
