/** Makes each geometry once for each set of materials, and gives prims instances of it. */
import type { Color } from '../../../math/color.js';
import type { Mesh } from '../../../scene/nodes/mesh.js';
import type { LoadContext } from '../../load-context.js';
import {
  type AnyMaterial,
  colorOf,
  defaultMaterial,
  MATTE_GREY,
  type MaterialUse,
  WHITE,
  within,
} from '../../materials.js';
import { createMesh } from '../../mesh/shape.js';
import { ObjectKeys } from '../../object-keys.js';
import type { Prim } from '../composition/stage.js';
import { boundMaterial } from './bindings.js';
import { addMorphs, addSkin } from './deformers.js';
import { type Geometry, type GeometryInputs, readPoints, readPolygons, type Stored, storedOf } from './geometry.js';
import { type Look, Materials } from './materials.js';
import { inheritedTarget, type Place, primvarOf } from './place.js';
import type { Skeleton } from './skeletons.js';
import { isSolid, solidOf } from './solids.js';
import type { Timeline } from './timeline.js';

/** The looks of a prim and of its subsets, and what it adds to them. */
interface Appearance {
  readonly looks: readonly (Look | undefined)[];
  readonly subsets: readonly Prim[];
  readonly uvNames: readonly string[];
  readonly colors: Stored | undefined;
  readonly opacities: Stored | undefined;
}

const varies = (stored: Stored | undefined): Stored | undefined =>
  stored && stored.values.length > stored.size ? stored : undefined;

/** The sets of UVs that textures name come first. A name that the mesh lacks stands for its first set. */
function uvNamesOf(prim: Prim, looks: Appearance['looks']): string[] {
  const own = prim.propertyNames
    .filter(
      (name) =>
        name.startsWith('primvars:') &&
        /^(?:texCoord2|float2|double2|half2)/.test(String(prim.get(name).field('typeName'))),
    )
    .map((name) => name.slice('primvars:'.length));
  const first = own.includes('st') ? 'st' : own[0];
  const named = looks
    .flatMap((look) => [...(look?.textures.values() ?? [])])
    .map(({ uvName }) => (own.includes(uvName) ? uvName : first));
  return first === undefined ? [] : [...new Set([...named.filter((name) => name === first), ...named, first])];
}

export class Meshes {
  private readonly materials: Materials;
  private readonly wanted: { place: Place; appearance: Appearance; skeletons: (prim: Prim) => Skeleton | undefined }[] =
    [];
  private readonly keys = new ObjectKeys();
  private readonly geometries = new Map<string, Geometry | undefined>();
  private readonly meshes = new Map<string, Mesh>();
  private readonly plain = new Map<string, AnyMaterial>();

  constructor(
    private readonly timeline: Timeline,
    private readonly context: LoadContext,
  ) {
    this.materials = new Materials(context);
  }

  /** Notes a prim for `build`, by when `skeletons` must know its skeleton. */
  request(place: Place, skeletons: (prim: Prim) => Skeleton | undefined): void {
    const { prim } = place;
    const subsets = [...prim.children.values()].filter(
      (child) =>
        child.type === 'GeomSubset' &&
        /^(?:face)?$/.test(child.get('elementType').text()) &&
        child.propertyNames.some((name) => name.startsWith('material:binding')),
    );
    const looks = [place, ...subsets.map((subset) => ({ ...place, prim: subset, parent: place }))].map((each) =>
      this.materials.lookOf(boundMaterial(each)),
    );
    const isBare = looks.every((look) => !look);
    const colorName = looks.find((look) => look?.colorName)?.colorName;
    const color = colorName || looks.includes(undefined) ? primvarOf(place, colorName ?? 'displayColor') : undefined;
    const stored = storedOf(color, /4/.test(String(color?.attribute.field('typeName'))) ? 4 : 3);
    // Vertex colours would tint the subsets that have a material too.
    const colors = isBare || colorName || !varies(stored) ? stored : undefined;
    const opacities = isBare ? storedOf(primvarOf(place, 'displayOpacity'), 1) : undefined;
    const uvNames = uvNamesOf(prim, looks);
    if (uvNames.length > 2) this.context.warn(prim.describe('has textures on more than two sets of UVs'));
    this.wanted.push({ place, appearance: { looks, subsets, uvNames, colors, opacities }, skeletons });
  }

  async build(): Promise<void> {
    const { wanted, context } = this;
    await this.materials.textures.load();
    for (const [index, { place, appearance, skeletons }] of wanted.entries()) {
      if (isSolid(place.prim)) this.addSolid(place, appearance);
      else await this.addMesh(place, appearance, skeletons);
      await context.checkpoint({ stage: 'build', done: index + 1, total: wanted.length });
    }
  }

  private addSolid({ prim, group }: Place, appearance: Appearance): void {
    const solid = solidOf(prim);
    const material = this.materialOf(appearance, { identifier: '0', colored: false, culled: false });
    this.instance(`${solid.key} ${this.keys.of([material])}`, prim, group, () => {
      const mesh = solid.create(this.context.staging);
      this.context.budget.spend('corners', mesh.indices?.length);
      return Object.assign(mesh, { material });
    });
  }

  private async addMesh(
    place: Place,
    appearance: Appearance,
    skeletons: (prim: Prim) => Skeleton | undefined,
  ): Promise<void> {
    const { context, timeline } = this;
    const { prim, group } = place;
    const target = inheritedTarget(place, 'skel:skeleton');
    const isDeformed = Boolean(target || prim.get('skel:blendShapes').source) || prim.get('points').times.length > 0;
    const inputs = inputsOf(place, appearance, isDeformed);
    const key = this.keys.of([
      prim.type,
      ...Object.values(inputs).flatMap((input) => (input?.constructor === Object ? Object.values(input) : input)),
    ]);
    if (!this.geometries.has(key))
      this.geometries.set(
        key,
        await (prim.type === 'Mesh' ? readPolygons(prim, inputs, context) : readPoints(inputs, context)),
      );
    const geometry = this.geometries.get(key);
    if (!geometry) return;

    const materialOf = (use: MaterialUse): AnyMaterial => this.materialOf(appearance, use);
    const { shape, origins } = geometry;
    if (!origins) {
      const { surfaces, options, hasBacks } = shape;
      const materials = surfaces.map(({ identifier }) =>
        materialOf({ identifier, colored: Boolean(options.colors), culled: hasBacks }),
      );
      const whole = `${key} ${this.keys.of(materials)}`;
      this.instance(whole, prim, group, () => createMesh(context.staging, prim.name, shape, materialOf));
      return;
    }
    const skeleton = target && skeletons(target);
    const mesh = createMesh(group, prim.name, shape, materialOf);
    addMorphs(
      mesh,
      prim,
      skeleton?.animation ?? inheritedTarget(place, 'skel:animationSource'),
      { shape, origins },
      timeline,
      context,
    );
    if (skeleton) addSkin(mesh, place, skeleton, { shape, origins }, context);
    else if (target) context.warn(prim.describe('is shown without its skin: its skeleton is not on the stage'));
  }

  private instance(key: string, { name }: Prim, group: Place['group'], create: () => Mesh): void {
    const original = this.meshes.get(key) ?? create();
    this.meshes.set(key, original);
    original.copyInstance(group).name = name;
  }

  private materialOf({ looks, uvNames, colors, opacities }: Appearance, use: MaterialUse): AnyMaterial {
    const look = looks[Number(use.identifier)];
    const tint: Color | undefined =
      colors && (use.colored && varies(colors) ? WHITE : colorOf(colors.values, 'linear'));
    if (look) return this.materials.create(look, use, uvNames[1], look.colorName ? tint : undefined);
    const [r, g, b] = tint ?? MATTE_GREY;
    const alpha = opacities && !(use.colored && varies(opacities)) ? within(opacities.values[0], 0, 1) : 1;
    const options = { baseColor: [r, g, b, alpha], alphaMode: varies(opacities) ? 'blend' : 'auto' } as const;
    const key = JSON.stringify([use, options]);
    const material =
      this.plain.get(key) ?? defaultMaterial(this.context.staging, use, colors || opacities ? options : {});
    this.plain.set(key, material);
    return material;
  }
}

function inputsOf(
  place: Place,
  { subsets, uvNames, colors, opacities }: Appearance,
  isDeformed: boolean,
): GeometryInputs {
  const { prim } = place;
  const [points, counts, corners, holes] = ['points', 'faceVertexCounts', 'faceVertexIndices', 'holeIndices'].map(
    (name) => prim.get(name).numbers(),
  );
  const own = { prim, name: 'normals', attribute: prim.get('normals') };
  const [uvs, uvs1] = [0, 1].map((set) =>
    set < uvNames.length ? storedOf(primvarOf(place, uvNames[set]), 2) : undefined,
  );
  return {
    points,
    counts,
    corners,
    holes,
    isDeformed,
    isClockwise: prim.get('orientation').text() === 'leftHanded',
    isSmooth: !/^(?:none|bilinear)$/.test(prim.get('subdivisionScheme').text()),
    normals: storedOf(primvarOf(place, 'normals') ?? (own.attribute.numbers().length > 0 ? own : undefined), 3),
    uvs,
    uvs1,
    colors: varies(colors),
    opacities: varies(opacities),
    subsets: subsets.map((subset) => subset.get('indices').numbers()),
  };
}
