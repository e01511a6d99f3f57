/** The property groups that triangles refer to: those of the core, and of the materials extension. */
import { type Color, srgbToLinear } from '../../math/color.js';
import type { MaterialOptions } from '../../scene/nodes/materials/material.js';
import type { Texture, Wrap } from '../../scene/nodes/materials/texture.js';
import { readEither } from '../files/side-files.js';
import { decodeUri, type LoadContext, quoted } from '../load-context.js';
import { MATTE_GREY, within } from '../materials.js';
import { flipV } from '../mesh/raw-mesh.js';
import { TextureSet } from '../texture-set.js';
import type { XmlElement } from '../xml/xml.js';
import type { ModelPart } from './model-part.js';

interface Group {
  readonly count: number;
  /** A name, and what the display properties say, for the material of one entry. */
  lookOf(index: number): MaterialOptions;
}

/** Linear RGBA. A `material` is the same all over a triangle, while `colors` are interpolated. */
export interface ColorGroup extends Group {
  readonly kind: 'material' | 'colors';
  readonly values: Float32Array;
}

export interface TextureGroup extends Group {
  readonly kind: 'texture';
  /** With V from the top. */
  readonly values: Float32Array;
  readonly texture: Texture | null;
  /** Whether it is clear outside its image, along U and V. */
  readonly endsAt: readonly boolean[];
}

export interface LayeredGroup extends Group {
  readonly kind: 'layers';
  /** From the bottom up. */
  readonly layers: readonly { group: ColorGroup | TextureGroup; multiplies: boolean }[];
  /** For each entry, its index in each layer. */
  readonly indices: Uint32Array;
}

export type PropertyGroup = ColorGroup | TextureGroup | LayeredGroup;

const WRAPS = new Map<string | undefined, Wrap>([
  ['mirror', 'mirror'],
  ['clamp', 'clamp'],
  ['none', 'clamp'],
]);
const LINEAR = Float32Array.from({ length: 256 }, (_, byte) => srgbToLinear(byte / 255));

export const linearOf = (byte: number): number => LINEAR[byte];

/** From `#RRGGBB` or `#RRGGBBAA`. */
export function colorFromHex(text = ''): Color | undefined {
  const digits = /^\s*#([\da-f]{6}(?:[\da-f]{2})?)\s*$/i.exec(text)?.[1];
  if (!digits) return undefined;
  const word = Number.parseInt(digits.padEnd(8, 'f'), 16);
  return [LINEAR[word >>> 24], LINEAR[(word >>> 16) & 255], LINEAR[(word >>> 8) & 255], (word & 255) / 255];
}

const numbersIn = (text = ''): number[] => text.trim().split(/\s+/).map(Number);

/** The look of one entry of some display properties. */
function displayed({ tag, attributes }: XmlElement): MaterialOptions {
  const value = (name: string, usual: number): number => within(Number(attributes[name] ?? usual), 0, 1);
  if (tag === 'pbmetallic') return { metallic: value('metallicness', 0), roughness: value('roughness', 1) };
  if (tag === 'translucent') {
    const ior = within(numbersIn(attributes.refractiveindex)[0], 1, 10);
    return { transmission: 1, ior, roughness: value('roughness', 0) };
  }
  // A strong specular colour is that of a metal.
  const [r, g, b] = colorFromHex(attributes.specularcolor) ?? [0, 0, 0];
  return {
    roughness: 1 - value('glossiness', 0),
    ...(Math.max(r, g, b) > 0.2 && { metallic: 1, baseColor: [r, g, b] }),
  };
}

/** The groups of one model part, each read when it is first used. */
export class Properties {
  private readonly groups = new Map<number, PropertyGroup | undefined>();
  readonly textures: TextureSet;

  constructor(
    private readonly part: ModelPart,
    private readonly context: LoadContext,
  ) {
    this.textures = new TextureSet(context);
  }

  /** Must come before any `group`. */
  loadTextures(): Promise<void> {
    for (const { attributes } of this.part.root.child('resources')?.all('texture2dgroup') ?? []) {
      const path = this.part.resource(attributes.texid)?.attributes.path;
      if (path) this.textures.request(path, () => readEither(this.context.files, decodeUri(path), path));
    }
    return this.textures.load();
  }

  group(id: number): PropertyGroup | undefined {
    if (this.groups.has(id)) return this.groups.get(id);
    const element = this.part.resource(id);
    const group = element && this.read(element);
    if (!group) this.context.warn(`some triangles have no colour: property group ${id} is missing or incomplete`);
    this.groups.set(id, group);
    return group;
  }

  private read(element: XmlElement): PropertyGroup | undefined {
    const { tag, attributes, children } = element;
    const rows = this.part.rowsOf(element);
    const count = rows?.count ?? children.length;
    const lookOf = (index: number): MaterialOptions => this.lookOf(element, index);
    const colors = (
      kind: ColorGroup['kind'],
      colorAt: (index: number) => ArrayLike<number> | undefined,
    ): ColorGroup => {
      this.context.budget.spend('texts in rows', count);
      const values = new Float32Array(count * 4);
      for (let index = 0; index < count; index++) {
        const color = colorAt(index);
        if (!color) this.context.warn(element.describe('has a colour that is not like "#RRGGBB"'));
        values.set(color ?? [...MATTE_GREY, 1], index * 4);
      }
      return { kind, count, values, lookOf };
    };
    if (tag === 'basematerials')
      return colors('material', (index) => colorFromHex(children[index].attributes.displaycolor));
    if (tag === 'colorgroup') return colors('colors', (index) => colorFromHex(rows?.texts('color')?.get(index)));
    if (tag === 'compositematerials') {
      const [bases, indices] = [this.part.resource(attributes.matid)?.children, numbersIn(attributes.matindices)];
      const parts = indices.map((index) => colorFromHex(bases?.[index]?.attributes.displaycolor) ?? MATTE_GREY);
      this.context.budget.spend('references', count * parts.length);
      return colors('material', (index) => mixture(parts, numbersIn(children[index].attributes.values)));
    }
    if (tag === 'multiproperties') return this.layered(element, count);
    if (tag !== 'texture2dgroup') return undefined;
    const image = this.part.resource(attributes.texid)?.attributes ?? {};
    if (!image.path)
      this.context.warn(
        element.describe(`names the texture ${quoted(attributes.texid ?? '')}, which is not in the file`),
      );
    const styles = [image.tilestyleu, image.tilestylev];
    const texture = this.textures.get(image.path ?? '', {
      wrapU: WRAPS.get(styles[0]),
      wrapV: WRAPS.get(styles[1]),
      magFilter: image.filter === 'nearest' ? 'nearest' : 'linear',
    });
    const values = flipV(Float32Array.from(rows?.required.values ?? []));
    return {
      kind: 'texture',
      count: values.length / 2,
      values,
      texture,
      endsAt: styles.map((style) => style === 'none'),
      lookOf,
    };
  }

  private layered(element: XmlElement, count: number): LayeredGroup | undefined {
    const methods = element.attributes.blendmethods?.trim().split(/\s+/) ?? [];
    const layers: LayeredGroup['layers'][number][] = [];
    for (const id of numbersIn(element.attributes.pids)) {
      const group = this.part.resource(id)?.tag === 'multiproperties' ? undefined : this.group(id);
      if (!group || group.kind === 'layers') return undefined;
      layers.push({ group, multiplies: methods[layers.length - 1] === 'multiply' });
    }
    this.context.budget.spend('listed values', count * layers.length);
    const indices = new Uint32Array(count * layers.length);
    for (const [row, text] of this.part.rowsOf(element)?.texts('pindices') ?? [])
      indices.set(numbersIn(text).slice(0, layers.length), row * layers.length);
    const lookOf = (index: number): MaterialOptions => layers[0].group.lookOf(indices[index * layers.length]);
    return { kind: 'layers', count, layers, indices, lookOf };
  }

  private lookOf(group: XmlElement, index: number): MaterialOptions {
    const entry = group.children[index]?.attributes ?? {};
    const display = this.part.resource(entry.displaypropertiesid ?? group.attributes.displaypropertiesid);
    if (display?.tag.includes('texture')) this.context.warn(display.describe('is left out'));
    const look = display?.children[index] ?? display?.children[0];
    return { name: entry.name ?? '', ...(look && displayed(look)) };
  }
}

/** Shares that are all zero count as equal. */
function mixture(colors: readonly Color[], stated: readonly number[]): number[] {
  const given = colors.map((_, index) => within(stated[index], 0, 1));
  const shares = given.some(Boolean) ? given : given.fill(1);
  const total = shares.reduce((sum, share) => sum + share);
  return [0, 1, 2, 3].map(
    (channel) => colors.reduce((sum, color, index) => sum + (color[channel] ?? 1) * shares[index], 0) / total,
  );
}
