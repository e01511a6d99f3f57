import type { Color } from '../../math/color.js';
import { Material } from '../../scene/nodes/materials/material.js';
import { PhongMaterial } from '../../scene/nodes/materials/phong-material.js';
import type { Node } from '../../scene/nodes/node.js';
import { looseName } from '../files/side-files.js';
import { type LoadContext, quoted } from '../load-context.js';
import {
  type AnyMaterial,
  BLACK,
  colorOf,
  defaultMaterial,
  diffuseOf,
  isBlack,
  type MaterialUse,
  oncePerUse,
  WHITE,
  within,
} from '../materials.js';
import { TextureSet } from '../texture-set.js';
import { type MtlEntry, namesIn, readLibraries, readNamesake } from './mtl-file.js';
import { MtlMaps } from './mtl-maps.js';
import type { ObjFile } from './obj-file.js';

/** What programs write for faces that have no material. */
const NO_MATERIAL = /^(?:|\(null\)|none|default)$/i;
/** The illumination models with mirror reflection and no glass. */
const MIRRORS = [3, 5, 8];
/** MTL has no word for it, so it is Blender's default. */
const SHEEN_ROUGHNESS = 0.5;

function opacityOf({ values }: MtlEntry, hasMap: boolean): number {
  const [dissolve, transparency] = [values.get('d')?.[0], values.get('tr')?.[0]];
  if (dissolve !== undefined) return hasMap && dissolve === 0 ? 1 : within(dissolve, 0, 1);
  // MeshLab and many scanning programs write "Tr 1" for opaque, and nobody exports a material to have it invisible.
  if (transparency !== undefined) return transparency < 1 ? within(1 - transparency, 0, 1) : 1;
  // Maya writes neither, and keeps opacity in the transmission filter.
  const filter = values.get('illum')?.[0] === 4 && values.get('tf');
  return (filter && within(filter.reduce((sum, part) => sum + part) / filter.length, 0, 1)) || 1;
}

function createMaterial(parent: Node, entry: MtlEntry, textures: TextureSet, use: MaterialUse): AnyMaterial {
  const { values } = entry;
  const maps = new MtlMaps(entry, textures);
  const isPhysical = values.has('pr') || values.has('pm') || maps.statement('roughness') || maps.statement('metallic');
  const value = (keyword: string, usual: number): number => values.get(keyword)?.[0] ?? usual;
  const color = (
    keyword: string,
    space: 'srgb' | 'linear' = isPhysical ? 'linear' : 'srgb',
    most = 1,
  ): Color | undefined => {
    const parts = values.get(keyword);
    return parts && colorOf(parts, space, most);
  };
  /** A map shows even if the colour that it multiplies was left black. */
  const under = (map: unknown, stated: Color | undefined, usual: Color): Color =>
    stated && !(map && isBlack(stated)) ? stated : usual;

  const [diffuseMap, specularMap, emissiveMap, statedAlphaMap, normalMap] = (
    ['diffuse', 'specular', 'emissive', 'alpha', 'normal'] as const
  ).map((slot) => maps.texture(slot));
  const alphaMap = textures.opacity(statedAlphaMap, diffuseMap);
  const diffuse = diffuseOf(color('kd'), Boolean(diffuseMap), Boolean(maps.statement('diffuse')), use.colored);
  const emissive = under(emissiveMap, color('ke', undefined, 1e6), emissiveMap ? WHITE : BLACK);
  const alpha = opacityOf(entry, Boolean(statedAlphaMap));
  const shininess = within(value('ns', 30), 0, 1e6);
  // An index of 1 or 0 is what exporters write when they have none.
  const refraction = value('ni', 0) > 1 ? within(value('ni', 0), 1, 10) : 1.5;
  const shared = {
    name: use.identifier,
    identifier: use.identifier,
    doubleSided: !use.culled,
    alphaMap,
    emissiveMap,
    ...(normalMap
      ? { normalMap, normalScale: maps.numbers('normal', 'bm', 1)[0] }
      : textures.relief(maps.texture('bump'), maps.numbers('bump', 'bm', 1)[0])),
  };
  if (isPhysical) {
    const [roughnessMap, metallicMap] = [maps.texture('roughness'), maps.texture('metallic')];
    return new Material(parent, {
      ...shared,
      baseColor: [diffuse[0], diffuse[1], diffuse[2], alpha],
      baseColorMap: diffuseMap,
      emissive,
      ior: refraction,
      roughness: roughnessMap ? 1 : within(value('pr', Math.sqrt(Math.sqrt(2 / (shininess + 2)))), 0, 1),
      roughnessMap,
      metallic: metallicMap ? 1 : within(value('pm', 0), 0, 1),
      metallicMap,
      clearcoat: within(value('pc', 0), 0, 1),
      clearcoatRoughness: within(value('pcr', 0), 0, 1),
      sheenColor: color('ps') ?? BLACK,
      sheenRoughness: SHEEN_ROUGHNESS,
      anisotropy: within(value('aniso', 0), 0, 1),
      anisotropyRotation: within(value('anisor', 0), 0, 1) * 360,
    });
  }
  const model = value('illum', 2);
  // Ks is a strength, on which 0.5 is natural, so it is not converted.
  const specularColor = model < 2 ? BLACK : under(specularMap, color('ks', 'linear'), [0.5, 0.5, 0.5]);
  const isMirror = MIRRORS.includes(model) && Math.max(...diffuse) < 0.02 && Math.max(...specularColor) > 0.5;
  return new PhongMaterial(parent, {
    ...shared,
    alpha,
    diffuseColor: diffuse,
    diffuseMap,
    emissiveColor: emissive,
    specularColor,
    specularMap,
    shininess,
    shininessMap: maps.texture('shininess'),
    reflectiveLevel: Number(isMirror),
    refraction,
  });
}

export interface Materials {
  materialOf(use: MaterialUse): AnyMaterial;
  /** Whether the material with this name has a colour map that was found. */
  isTextured(name: string): boolean;
}

/** Reads the libraries, and the images of just the materials that are `used`. */
export async function loadMaterials(
  { libraries, materials: own }: ObjFile,
  used: ReadonlySet<string>,
  context: LoadContext,
): Promise<Materials> {
  let { entries, complete } = await readLibraries([...new Set([...libraries].flatMap(namesIn))], context);
  if (own.problem) context.warn(own.problem.message);
  for (const [name, entry] of own.entries) entries.set(name, entry);
  // People rename a model and its library, but not the line that names it.
  if (entries.size === 0 && (libraries.size > 0 || [...used].some((name) => !NO_MATERIAL.test(name))))
    entries = await readNamesake(context);
  const loosely = new Map(Array.from(entries, ([name, entry]) => [looseName(name), entry]));
  // Scanners write a library of one material, and then forget to use it.
  const only = used.size === 1 && used.has('') && entries.size === 1 ? [...entries.values()][0] : undefined;
  const entryOf = (name: string): MtlEntry | undefined => entries.get(name) ?? loosely.get(looseName(name)) ?? only;
  const textures = new TextureSet(context);
  for (const name of used) {
    const entry = entryOf(name);
    if (entry) {
      const maps = new MtlMaps(entry, textures);
      maps.request(context.files);
      for (const part of [...maps.leftOut, ...entry.spectral.map((keyword) => `spectral ${keyword}`)])
        context.warn(`the material ${quoted(name)} is drawn without its ${quoted(part)}`);
    } else if (complete && !NO_MATERIAL.test(name))
      context.warn(`the material ${quoted(name)} is in no material library`);
  }
  // Exporters disagree on which end of the scale is opaque, and nobody exports a model to have it invisible.
  const defined = [...used].flatMap((name) => entryOf(name) ?? []);
  if (defined.every((entry) => opacityOf(entry, false) === 0)) for (const { values } of defined) values.set('d', [1]);
  await textures.load();
  return {
    materialOf: oncePerUse((use) => {
      const entry = entryOf(use.identifier);
      return entry ? createMaterial(context.staging, entry, textures, use) : defaultMaterial(context.staging, use);
    }),
    isTextured(name) {
      const entry = entryOf(name);
      return entry !== undefined && new MtlMaps(entry, textures).has('diffuse');
    },
  };
}
