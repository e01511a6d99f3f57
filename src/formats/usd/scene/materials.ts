/** `UsdPreviewSurface`, and the like settings of MaterialX's Standard Surface and OpenPBR, as a `Material`. */
import type { Color } from '../../../math/color.js';
import { Material, type MaterialOptions } from '../../../scene/nodes/materials/material.js';
import type { Texture } from '../../../scene/nodes/materials/texture.js';
import type { LoadContext } from '../../load-context.js';
import { colorOf, type MaterialUse, within } from '../../materials.js';
import { TextureSet } from '../../texture-set.js';
import type { Prim } from '../composition/stage.js';
import { type Feed, feedOf, idOf, primvarNameOf, type TextureFeed, textureOf } from './shading-network.js';
import { ALPHA, colorMap, GREEN, greyMap, type Mapped, normalMap, RED } from './texture-maps.js';

/** Each setting's inputs, in `UsdPreviewSurface` first. */
const INPUTS = {
  color: ['diffuseColor', 'base_color'],
  emissive: ['emissiveColor'],
  specular: ['specularColor'],
  isSpecular: ['useSpecularWorkflow'],
  metallic: ['metallic', 'metalness', 'base_metalness'],
  roughness: ['roughness', 'specular_roughness'],
  clearcoat: ['clearcoat', 'coat', 'coat_weight'],
  clearcoatRoughness: ['clearcoatRoughness', 'coat_roughness'],
  opacity: ['opacity', 'geometry_opacity'],
  threshold: ['opacityThreshold'],
  transmission: ['transmission', 'transmission_weight'],
  ior: ['ior', 'specular_IOR', 'specular_ior'],
  normal: ['normal', 'geometry_normal'],
  occlusion: ['occlusion'],
};
type Setting = keyof typeof INPUTS;

const SURFACES = /UsdPreviewSurface|standard_surface|open_pbr_surface/;
const UDIM = '<UDIM>';

/** A material's surface shader. */
export interface Look {
  readonly name: string;
  readonly feeds: Readonly<Record<Setting, Feed>>;
  readonly textures: ReadonlyMap<Setting, TextureFeed>;
  /** The primvar that gives its colour, if one does. */
  readonly colorName: string | undefined;
  readonly made: Map<string, Material>;
}

export class Materials {
  readonly textures: TextureSet;
  private readonly looks = new Map<Prim, Look | undefined>();

  constructor(private readonly context: LoadContext) {
    this.textures = new TextureSet(context);
  }

  /** Also asks for its textures, which must be loaded before any material is made. */
  lookOf(material: Prim | undefined): Look | undefined {
    if (material && !this.looks.has(material)) this.looks.set(material, this.read(material));
    return material && this.looks.get(material);
  }

  /** `secondSet` names the UVs that are the mesh's `uvs1`. `tint` is a colour that the mesh gives it. */
  create(look: Look, use: MaterialUse, secondSet: string | undefined, tint: Color | undefined): Material {
    const key = JSON.stringify([use, secondSet, tint]);
    const material =
      look.made.get(key) ??
      new Material(this.context.staging, {
        ...this.options(look, secondSet, tint),
        name: look.name,
        identifier: use.identifier,
        doubleSided: !use.culled,
      });
    look.made.set(key, material);
    return material;
  }

  private read(material: Prim): Look | undefined {
    const { context } = this;
    const surface = ['outputs:surface', 'outputs:mtlx:surface']
      .map((name) => feedOf(material, name).shader)
      .find((shader) => SURFACES.test(idOf(shader)));
    if (!surface) {
      context.warn(material.describe('is left out: it has no UsdPreviewSurface'));
      return undefined;
    }
    const feeds = {} as Record<Setting, Feed>;
    const textures = new Map<Setting, TextureFeed>();
    for (const [setting, names] of Object.entries(INPUTS) as [Setting, string[]][]) {
      const candidates = names.map((name) => feedOf(surface, `inputs:${name}`));
      const feed = candidates.find(({ shader, value }) => shader || value.source) ?? candidates[0];
      const texture = textureOf(feed);
      feeds[setting] = feed;
      if (texture) {
        textures.set(setting, texture);
        if (texture.asset.name.includes(UDIM))
          context.warn(material.describe('shows only the first of its UDIM tiles'));
        this.textures.request(texture.asset.name, () =>
          texture.asset.folder.files.read(texture.asset.path.replace(UDIM, '1001')),
        );
      } else if (
        feed.shader &&
        !/UsdUVTexture/.test(idOf(feed.shader)) &&
        !(setting === 'color' && primvarNameOf(feed.shader))
      )
        context.warn(feed.shader.describe('is left out: it is not a texture'));
    }
    return { name: material.name, feeds, textures, colorName: primvarNameOf(feeds.color.shader), made: new Map() };
  }

  private options(
    { feeds, textures: textureFeeds }: Look,
    secondSet: string | undefined,
    tint: Color | undefined,
  ): MaterialOptions {
    const { textures } = this;
    /** A texture that is missing leaves the input's own value, since its fallback is usually black. */
    const mapped = (
      setting: Setting,
      usual: readonly number[],
      make: (map: Texture, feed: TextureFeed) => Mapped,
    ): Mapped => {
      const feed = textureFeeds.get(setting);
      const map = feed && textures.get(feed.asset.name, { ...feed.options, uvSet: feed.uvName === secondSet ? 1 : 0 });
      return map ? make(map, feed) : { map: null, factor: feeds[setting].value.tuple(usual) };
    };
    const color = (setting: Setting, usual: number, most = 1): [Texture | null, Color] => {
      const { map, factor } = mapped(setting, [usual, usual, usual], (...given) => colorMap(textures, ...given));
      return [map, colorOf(factor, 'linear', most)];
    };
    const grey = (setting: Setting, usual: number, channelOf: (map: Texture) => number): [Texture | null, number] => {
      const { map, factor } = mapped(setting, [usual], (texture, feed) =>
        greyMap(textures, texture, feed, channelOf(texture)),
      );
      return [map, within(factor[0], 0, 1)];
    };

    const [baseColorMap, diffuse] = color('color', 0.18);
    const [emissiveMap, emissive] = color('emissive', 0, 1e6);
    const [roughnessMap, roughness] = grey('roughness', 0.5, () => GREEN);
    const [clearcoatMap, clearcoat] = grey('clearcoat', 0, () => RED);
    const [clearcoatRoughnessMap, clearcoatRoughness] = grey('clearcoatRoughness', 0.01, () => GREEN);
    const [transmissionMap, transmission] = grey('transmission', 0, () => RED);
    const [alphaMap, alpha] = grey('opacity', 1, (map) => (textures.hasAlpha(map) ? ALPHA : GREEN));
    const normal = mapped('normal', [1], (...given) => normalMap(textures, ...given));
    const threshold = within(feeds.threshold.value.number(0), 0, 1);
    const [r, g, b] = tint ?? diffuse;
    const options: MaterialOptions = {
      baseColor: [r, g, b, alpha],
      baseColorMap,
      // The colour map's own alpha counts already.
      alphaMap: alphaMap?.image === baseColorMap?.image && alphaMap && textures.hasAlpha(alphaMap) ? null : alphaMap,
      alphaMode: threshold > 0 ? 'mask' : alphaMap || alpha < 1 ? 'blend' : 'opaque',
      alphaCutoff: threshold,
      emissive,
      emissiveMap,
      roughness,
      roughnessMap,
      clearcoat,
      clearcoatMap,
      clearcoatRoughness,
      clearcoatRoughnessMap,
      transmission,
      transmissionMap,
      normalMap: normal.map,
      normalScale: normal.map ? normal.factor[0] : 1,
      occlusionMap: grey('occlusion', 1, () => RED)[0],
    };
    if (feeds.isSpecular.value.number(0) === 0) {
      const [metallicMap, metallic] = grey('metallic', 0, () => GREEN);
      return { ...options, metallic, metallicMap, ior: within(feeds.ior.value.number(1.5), 1, 10) };
    }
    // A specular colour is that of a non-metal of infinite index, as in glTF.
    const [specularColorMap, specularColor] = color('specular', 0);
    return { ...options, ior: 0, specularColor, specularColorMap };
  }
}
