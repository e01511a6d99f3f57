/** Which materials a mesh has, with their textures, and the making of each. */
import { Material } from '../../../scene/nodes/materials/material.js';
import { PhongMaterial } from '../../../scene/nodes/materials/phong-material.js';
import type { LoadContext } from '../../load-context.js';
import { type AnyMaterial, defaultMaterial, type MaterialUse, oncePerUse } from '../../materials.js';
import type { FbxDocument, FbxObject } from '../document.js';
import { layersOf, polygonValues } from '../geometry.js';
import type { FbxRecord } from '../syntax/record.js';
import { CLASSIC_MAPS, type Dialect, dialectOf, phongOptions, principledOptions } from './classic.js';
import type { Inputs } from './inputs.js';
import { PhysicalMaterial } from './physical.js';
import { isTexture, Textures } from './textures.js';

/** A material with the textures that it shows, by the property that each is connected to. */
export interface Look {
  readonly material: FbxObject;
  readonly physical: PhysicalMaterial | undefined;
  readonly maps: ReadonlyMap<string, FbxObject>;
  readonly made: Map<string, AnyMaterial>;
}

/** Version 6 gives textures to polygons, in a layer for each property. */
const TEXTURE_LAYERS = {
  Texture: 'DiffuseColor',
  Emissive_Textures: 'EmissiveColor',
  SpecularTextures: 'SpecularColor',
  SpecularFactorTextures: 'SpecularFactor',
  ShininessExponentTextures: 'ShininessExponent',
  TransparentTextures: 'TransparentColor',
  TransparencyFactorTextures: 'TransparencyFactor',
  NormalMapTextures: 'NormalMap',
  BumpTextures: 'Bump',
};

/** The looks of one model's polygons. */
export interface Palette {
  readonly looks: readonly Look[];
  /** A polygon's place in `looks`, given the place of its material among the model's. */
  placeOf(slot: number, polygon: number): number;
}

export class Materials {
  readonly textures: Textures;
  private readonly dialect: Dialect;
  private readonly looks = new Map<FbxObject, Look>();
  private readonly plain: (use: MaterialUse) => AnyMaterial;

  constructor(
    document: FbxDocument,
    private readonly context: LoadContext,
  ) {
    this.textures = new Textures(document, context);
    this.dialect = dialectOf(document);
    this.plain = oncePerUse((use) => defaultMaterial(context.staging, use));
  }

  /** Also asks for its textures, which must be loaded before any material is made. */
  paletteOf(model: FbxObject, geometry: FbxRecord): Palette {
    const own = model.all('Material').map((material) => this.lookOf(material));
    const slotOf = (slot: number): number => (slot in own ? slot : 0);
    const textures = model.sources.map(({ object }) => object).filter(isTexture);
    if (textures.length === 0) return { looks: own, placeOf: slotOf };

    const layers = Object.entries(TEXTURE_LAYERS).flatMap(([kind, property]) => {
      const idOf = polygonValues(layersOf(geometry, kind)[0], 'TextureId');
      return idOf ? { property, idOf } : [];
    });
    const slots = polygonValues(layersOf(geometry, 'Material')[0], 'Materials');
    const polygonCount = geometry.child('PolygonVertexIndex')?.values.filter((index) => Number(index) < 0).length || 1;
    const [looks, known] = [[] as Look[], new Map<string, number>()];
    const places = Array.from({ length: polygonCount }, (_, polygon) => {
      const [slot, ids] = [
        slotOf(slots?.(polygon) ?? 0),
        layers.map(({ idOf }) => idOf(polygon)).map((id) => (id in textures ? id : -1)),
      ];
      const key = `${slot} ${ids}`;
      if (!known.has(key)) {
        const look = own[slot] ?? this.lookOf(model);
        const maps = layers.flatMap(({ property }, index) =>
          ids[index] < 0 ? [] : [[property, textures[ids[index]]] as const],
        );
        for (const [, texture] of maps) this.textures.request(texture);
        known.set(key, looks.push({ ...look, maps: new Map([...look.maps, ...maps]), made: new Map() }) - 1);
      }
      return known.get(key) as number;
    });
    return { looks, placeOf: (_, polygon) => places[polygon] ?? places[0] };
  }

  /** `secondSet` names the UVs that are the mesh's `uvs1`. */
  create(look: Look | undefined, use: MaterialUse, secondSet: string | undefined): AnyMaterial {
    if (!look) return this.plain(use);
    const { textures, dialect, context } = this;
    const { material, maps, physical } = look;
    const key = JSON.stringify([
      use,
      [...maps.values()].some((texture) => textures.uvSetOf(texture) === secondSet) && secondSet,
    ]);
    const known = look.made.get(key);
    if (known) return known;
    const inputs: Inputs = {
      material,
      textures: textures.set,
      colored: use.colored,
      isMapped: (...names) => names.some((name) => maps.has(name)),
      map: (...names) => {
        const texture = names.map((name) => maps.get(name)).find((candidate) => textures.has(candidate));
        return texture ? textures.get(texture, textures.uvSetOf(texture) === secondSet ? 1 : 0) : null;
      },
    };
    const shared = { name: material.name, identifier: use.identifier, doubleSided: !use.culled };
    const options =
      physical?.options(inputs) ?? (dialect.isPrincipled ? principledOptions(inputs, dialect) : undefined);
    const made = options
      ? new Material(context.staging, { ...options, ...shared })
      : new PhongMaterial(context.staging, { ...phongOptions(inputs, dialect), ...shared });
    look.made.set(key, made);
    return made;
  }

  private lookOf(material: FbxObject): Look {
    const known = this.looks.get(material);
    if (known) return known;
    const candidate = new PhysicalMaterial(material);
    const physical = candidate.exists ? candidate : undefined;
    const shown = physical && new Set([...physical.maps, 'NormalMap', 'Bump']);
    const maps = new Map<string, FbxObject>();
    for (const { object, property } of material.sources) {
      if (!isTexture(object) || maps.has(property) || !(shown?.has(property) ?? CLASSIC_MAPS.test(property))) continue;
      maps.set(property, object);
      this.textures.request(object);
    }
    const look = { material, physical, maps, made: new Map() };
    this.looks.set(material, look);
    return look;
  }
}
