/** The common profile's four shading models, as a `PhongMaterial`. */
import type { Color } from '../../math/color.js';
import type { PhongMaterialOptions } from '../../scene/nodes/materials/phong-material.js';
import type { Texture } from '../../scene/nodes/materials/texture.js';
import { quoted } from '../load-context.js';
import { BLACK, colorOf, isBlack, MATTE_GREY, WHITE, within } from '../materials.js';
import type { XmlElement } from '../xml/xml.js';
import { type EffectTextures, isOn } from './effect-textures.js';
import type { Parameters } from './parameters.js';

const MODELS = ['constant', 'lambert', 'phong', 'blinn'];
const TEXTURED = ['emission', 'diffuse', 'specular', 'transparent', 'bump'];

/** What a document's authoring tool means by its numbers. */
export interface Dialect {
  readonly colorSpace: 'srgb' | 'linear';
  /** Whether `<transparency>` is 0 for opaque, against the specification. */
  readonly invertsTransparency: boolean;
}

export function dialectOf(root: XmlElement): Dialect {
  const tool = root.child('asset', 'contributor', 'authoring_tool')?.text ?? '';
  const sketchUp = Number(/SketchUp (\d+\.\d)/.exec(tool)?.[1]);
  return { colorSpace: /blender/i.test(tool) ? 'linear' : 'srgb', invertsTransparency: sketchUp < 7.1 };
}

/** What the `<double_sided>` extras below an element say, if there are any. */
export function sidednessOf(elements: readonly XmlElement[]): boolean | undefined {
  const flags = elements.filter(({ tag }) => tag === 'double_sided');
  return flags.length > 0 ? flags.some(isOn) : undefined;
}

const luminance = (color: ArrayLike<number>, at = 0): number =>
  0.212671 * color[at] + 0.71516 * color[at + 1] + 0.072169 * color[at + 2];

export class Effect {
  readonly doubleSided: boolean | undefined;
  private readonly model: XmlElement | undefined;
  /** Slots that exporters' own profiles add, which stand in for those of the same use. */
  private readonly extras: Record<string, XmlElement | undefined>;
  /** For each of the textured slots. */
  private readonly maps: ({ texcoord: string | undefined; make(uvSet: 0 | 1): Texture | null } | undefined)[];

  constructor(
    private readonly element: XmlElement,
    private readonly parameters: Parameters,
    private readonly textures: EffectTextures,
    private readonly dialect: Dialect,
  ) {
    const below = element.descendants();
    this.doubleSided = sidednessOf(below);
    this.model = element.child('profile_COMMON', 'technique')?.children.find(({ tag }) => MODELS.includes(tag));
    const [bump, specular] = ['bump', 'specularLevel'].map((name) => below.find(({ tag }) => tag === name));
    this.extras = { bump, specular };
    this.maps = TEXTURED.map((slot) => {
      const texture = this.textureOf(slot);
      const make = texture && textures.request(parameters, texture);
      return make && { texcoord: texture.attributes.texcoord, make };
    });
  }

  /** The names of the coordinates that its textures read. */
  get texcoords(): (string | undefined)[] {
    return this.maps.flatMap((map) => (map ? [map.texcoord] : []));
  }

  /** Says what it has that is not drawn. */
  omissions(): string[] {
    const { element, model } = this;
    if (!model)
      return [element.describe(`${quoted(element.name)} is left out: it has no shading of the common profile`)];
    const used = TEXTURED.map((slot) => this.textureOf(slot)?.attributes.texture);
    return (model.parent ?? model)
      .descendants()
      .filter(({ tag, attributes }) => tag === 'texture' && !used.includes(attributes.texture))
      .map((texture) =>
        texture.describe(
          `${quoted(texture.attributes.texture ?? '')} of <${texture.parent?.tag.slice(0, 100)}> is left out`,
        ),
      );
  }

  /** Undefined for an effect that has only shader programs. `uvSetOf` takes the name of a texture's coordinates. */
  options(colored: boolean, uvSetOf: (name: string | undefined) => 0 | 1): PhongMaterialOptions | undefined {
    if (!this.model) return undefined;
    const [emissiveMap, diffuseMap, specularMap, transparentMap, bump] = this.maps.map(
      (map) => map?.make(uvSetOf(map.texcoord)) ?? null,
    );
    const emissiveColor = emissiveMap ? WHITE : (this.color('emission') ?? BLACK);
    const opacity = this.opacity(this.textures.set.opacity(transparentMap, diffuseMap));
    const plain = colored ? WHITE : MATTE_GREY;
    if (this.model.tag === 'constant') {
      // SketchUp keeps the colour of its edges in <transparent>.
      const diffuseColor = emissiveMap || this.slot('emission') ? emissiveColor : (this.color('transparent') ?? plain);
      return {
        ...opacity,
        unlit: true,
        diffuseColor: colored && isBlack(diffuseColor) ? WHITE : diffuseColor,
        diffuseMap: emissiveMap,
      };
    }
    // 3ds Max and Maya write glossiness from 0 to 1 in place of an exponent.
    const stated = within(this.value('shininess', 'float')?.[0] ?? 30, 0, 1e6);
    const refraction = this.value('index_of_refraction', 'float')?.[0] ?? 0;
    const mirror = this.color('reflective') ?? BLACK;
    const reflectiveLevel = Math.max(...mirror) * within(this.value('reflectivity', 'float')?.[0] ?? 0, 0, 1);
    const diffuseColor = diffuseMap ? WHITE : (this.color('diffuse') ?? plain);
    const isMirror = reflectiveLevel > 0.5 && Math.max(...diffuseColor) < 0.02;
    const highlight = this.model.tag === 'lambert' ? BLACK : (this.color('specular', 'linear') ?? BLACK);
    return {
      ...opacity,
      ...this.textures.set.relief(bump),
      diffuseColor,
      diffuseMap,
      emissiveColor,
      emissiveMap,
      specularColor: isMirror ? mirror : specularMap ? [0.5, 0.5, 0.5] : highlight,
      specularMap,
      shininess: stated < 1 ? stated * 128 : stated,
      reflectiveLevel: Number(isMirror),
      refraction: refraction > 1 ? within(refraction, 1, 10) : 1.5,
    };
  }

  private slot(name: string): XmlElement | undefined {
    return this.model?.child(name);
  }

  private textureOf(slot: string): XmlElement | undefined {
    return this.slot(slot)?.child('texture') ?? this.extras[slot]?.child('texture');
  }

  /** A slot's numbers, written in place or in a parameter. */
  private value(name: string, kind: 'color' | 'float'): Float64Array | undefined {
    const slot = this.slot(name);
    const parameter = this.parameters.value(slot?.child('param')?.attributes.ref, /^(?:float|color)/);
    const numbers = (slot?.child(kind) ?? parameter)?.numbers();
    return numbers?.length ? numbers : undefined;
  }

  private color(name: string, space = this.dialect.colorSpace): Color | undefined {
    const parts = this.value(name, 'color');
    return parts && colorOf(parts, space, name === 'emission' ? 1e6 : 1);
  }

  /** `opaque` says which channels count, A or RGB, and whether ONE or ZERO hides what is behind. */
  private opacity(map: Texture | null): PhongMaterialOptions {
    const mode = this.slot('transparent')?.attributes.opaque;
    const [byColor, zeroHides] = [mode?.startsWith('RGB'), mode?.endsWith('ZERO')];
    const stated = this.value('transparency', 'float')?.[0];
    const inverted = this.dialect.invertsTransparency && !mode && stated !== undefined;
    const amount = within(inverted ? 1 - stated : (stated ?? 1), 0, 1);
    if (map && !zeroHides && !byColor) return { alphaMap: map, alpha: amount || 1 };
    if (map) {
      // Exporters put cut-outs here under any mode, so an image that has alpha is taken at its word.
      if (byColor && this.textures.set.hasAlpha(map)) return { alphaMap: map };
      this.textures.set.repaint(map, `${mode} ${amount}`, (pixels, at) => {
        const level = amount * (byColor ? luminance(pixels, at) : pixels[at + 3]);
        pixels.fill(zeroHides ? 255 - level : level, at, at + 3);
        pixels[at + 3] = 255;
      });
      return { alphaMap: map };
    }
    const color = this.value('transparent', 'color');
    // A lost map, or no colour at all, leaves the surface solid.
    const level = amount * within(color ? (byColor ? luminance(color) : (color[3] ?? 1)) : Number(!zeroHides), 0, 1);
    const alpha = zeroHides ? 1 - level : level;
    // Exporters disagree on which end is opaque, and nobody exports a material to have it invisible.
    return { alpha: alpha < 1e-4 ? 1 : alpha };
  }
}
