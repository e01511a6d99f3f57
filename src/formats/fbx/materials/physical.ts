/**
 * The physical materials of Maya (Standard Surface, Arnold, OpenPBR and Stingray) and 3ds Max (Physical, PBR, glTF and
 * OpenPBR). They keep the same few settings under names of their own, beside a rough Phong stand-in.
 */
import type { Color } from '../../../math/color.js';
import type { MaterialOptions } from '../../../scene/nodes/materials/material.js';
import type { Texture } from '../../../scene/nodes/materials/texture.js';
import { BLACK, diffuseOf, WHITE, within } from '../../materials.js';
import type { FbxObject } from '../document.js';
import { colorAt, type Inputs, inverted, times } from './inputs.js';

/** A setting's names, as `plainName` gives them. */
const NAMES = {
  base: ['base', 'baseweight'],
  baseColor: ['basecolor', 'color'],
  metallic: ['metalness', 'basemetalness', 'metallic'],
  roughness: ['specularroughness', 'roughness', 'glossiness'],
  isGlossiness: ['roughnessinv', 'useglossiness'],
  specular: ['specularweight', 'reflectivity', 'specular'],
  specularColor: ['specularcolor', 'reflcolor'],
  ior: ['specularior', 'transior', 'indexofrefraction'],
  transmission: ['transmissionweight', 'transmission', 'transparency'],
  transmissionColor: ['transmissioncolor', 'transcolor'],
  coat: ['coatweight', 'coating', 'coat', 'clearcoat'],
  coatRoughness: ['coatroughness', 'clearcoatroughness'],
  sheen: ['fuzzweight', 'sheen', 'enablesheen'],
  sheenColor: ['fuzzcolor', 'sheencolor'],
  sheenRoughness: ['fuzzroughness', 'sheenroughness'],
  emission: ['emissionweight', 'emissiveintensity', 'emission'],
  emissionColor: ['emissioncolor', 'emitcolor', 'emissive'],
  opacity: ['geometryopacity', 'opacity', 'cutout', 'alpha'],
  normal: ['normalcamera', 'geometrynormal', 'normal', 'norm', 'bump'],
  occlusion: ['ambientocclusion', 'ao'],
};
type Setting = keyof typeof NAMES;

/** The settings whose textures are shown. */
const MAPPED: readonly Setting[] = [
  'baseColor',
  'metallic',
  'roughness',
  'specular',
  'transmission',
  'coat',
  'coatRoughness',
  'sheenColor',
  'emission',
  'emissionColor',
  'opacity',
  'normal',
  'occlusion',
];

/** `Maya|TEX_color_map` is `colormap`. Empty for a property that is not a program's own. */
function plainName(property: string): string {
  if (!/^(?:Maya|3dsMax)\|/.test(property)) return '';
  return property
    .slice(property.lastIndexOf('|') + 1)
    .replace(/^TEX_|_/g, '')
    .toLowerCase();
}

export class PhysicalMaterial {
  /** The file's name for each plain one. */
  private readonly properties: Map<string, string>;

  constructor(private readonly material: FbxObject) {
    this.properties = new Map(Array.from(material.properties.keys(), (name) => [plainName(name), name]));
  }

  get exists(): boolean {
    return this.properties.has('basecolor') && this.property('roughness') !== '';
  }

  /** The properties whose textures it shows. */
  get maps(): string[] {
    return MAPPED.flatMap((setting) => this.mapsOf(setting));
  }

  options({ map, isMapped, textures, colored }: Inputs): MaterialOptions {
    const { material } = this;
    const mapOf = (setting: Setting): Texture | null => map(...this.mapsOf(setting));
    const number = (setting: Setting, usual: number): number => material.number(this.property(setting), usual);
    const color = (setting: Setting, usual: Color): Color => colorAt(material, this.property(setting), usual, 'linear');
    /** A texture takes the place of its setting. */
    const share = (setting: Setting, texture: Texture | null, usual: number): number =>
      texture ? 1 : within(number(setting, usual), 0, 1);
    /** 3ds Max's glTF material has a switch for each extension. */
    const enabled = (extension: string): number => Number(this.flag(`enable${extension}`));

    const [baseColorMap, metallicMap, transmissionMap, clearcoatMap, clearcoatRoughnessMap, sheenColorMap] = (
      ['baseColor', 'metallic', 'transmission', 'coat', 'coatRoughness', 'sheenColor'] as const
    ).map(mapOf);
    const isGlossiness = number('isGlossiness', 0) === 1;
    const roughnessMap = isGlossiness ? inverted(mapOf('roughness'), textures) : mapOf('roughness');
    const roughness = share('roughness', roughnessMap, 0.5);
    const transmission = share('transmission', transmissionMap, 0) * enabled('transmission');
    const diffuse = baseColorMap
      ? WHITE
      : diffuseOf(color('baseColor', WHITE), false, isMapped(...this.mapsOf('baseColor')), colored);
    // One colour tints both what is scattered and what passes through.
    const [scattered, passed] = [times(diffuse, number('base', 1)), color('transmissionColor', diffuse)];
    const tint = (channel: number): number =>
      within(scattered[channel] + (passed[channel] - scattered[channel]) * (transmissionMap ? 0 : transmission), 0, 1);
    const emissiveMap = mapOf('emissionColor') ?? mapOf('emission');
    const glow = emissiveMap
      ? WHITE
      : isMapped(...this.mapsOf('emissionColor'))
        ? BLACK
        : color('emissionColor', BLACK);
    const alphaMap = textures.opacity(mapOf('opacity'), baseColorMap);
    // 3ds Max's glTF material numbers its modes from 1.
    const alphaMode = (['opaque', 'mask', 'blend'] as const)[
      material.number(this.properties.get('alphamode') ?? '', 0) - 1
    ];
    const options: MaterialOptions = {
      baseColor: [tint(0), tint(1), tint(2), share('opacity', alphaMap, 1)],
      baseColorMap,
      alphaMap,
      alphaMode,
      alphaCutoff: within(material.number(this.properties.get('alphacutoff') ?? '', 0.5), 0, 1),
      metallic: share('metallic', metallicMap, 0),
      metallicMap,
      roughness: isGlossiness && !roughnessMap ? 1 - roughness : roughness,
      roughnessMap,
      transmission,
      transmissionMap,
      clearcoat: share('coat', clearcoatMap, 0) * enabled('clearcoat'),
      clearcoatMap,
      clearcoatRoughness: share('coatRoughness', clearcoatRoughnessMap, 0),
      clearcoatRoughnessMap,
      sheenColor: times(sheenColorMap ? WHITE : color('sheenColor', BLACK), number('sheen', 0)),
      sheenColorMap,
      sheenRoughness: share('sheenRoughness', null, 0.3),
      emissive: times(glow, number('emission', 1), 1e6),
      emissiveMap,
      occlusionMap: mapOf('occlusion'),
      ...textures.relief(mapOf('normal') ?? map('NormalMap', 'Bump')),
    };
    if (this.property('metallic')) {
      const ior = enabled('indexofrefraction') ? within(number('ior', 1.5), 1, 10) : 1.5;
      const specular = enabled('specular')
        ? { specular: share('specular', null, 1), specularColor: times(color('specularColor', WHITE), 1) }
        : {};
      return { ...options, ior, ...specular };
    }
    // Without metalness it has a specular colour, which is a non-metal's of infinite index, as in glTF.
    const specularColorMap = mapOf('specular');
    return {
      ...options,
      ior: 0,
      specularColorMap,
      specularColor: specularColorMap ? WHITE : times(color('specular', [0.04, 0.04, 0.04]), 1),
    };
  }

  private property(setting: Setting): string {
    return NAMES[setting].map((name) => this.properties.get(name)).find(Boolean) ?? '';
  }

  /** A switch that is not there is on. */
  private flag(name: string): boolean {
    return this.material.number(this.properties.get(name) ?? '', 1) !== 0;
  }

  /** A texture is connected to the setting itself, or to a property beside it that has a switch. */
  private mapsOf(setting: Setting): string[] {
    return NAMES[setting]
      .filter((name) => this.flag(`${name}mapon`) && this.flag(`use${name}map`))
      .flatMap((name) => [this.properties.get(name) ?? [], this.properties.get(`${name}map`) ?? []].flat());
  }
}
