import { gather } from '../../math/gather.js';
import { IDENTITY, type Matrix4, multiply } from '../../math/matrix.js';
import { Group } from '../../scene/nodes/group.js';
import { PhongMaterial } from '../../scene/nodes/materials/phong-material.js';
import type { Mesh } from '../../scene/nodes/mesh.js';
import { type LoadContext, quoted } from '../load-context.js';
import { type AnyMaterial, defaultMaterial, type MaterialUse } from '../materials.js';
import { assemble } from '../mesh/assemble.js';
import { createMesh, originsOf, type Shape, ShapeCutter } from '../mesh/shape.js';
import { type XmlDocument, XmlElement } from '../xml/xml.js';
import { type Dialect, dialectOf, Effect, sidednessOf } from './effect.js';
import { EffectTextures } from './effect-textures.js';
import { Morph } from './morph.js';
import { Parameters } from './parameters.js';
import { MODES, Primitives } from './primitives.js';
import { bindShapeOf, readSkin, type Skin } from './skin.js';
import type { Sources } from './sources.js';
import { conversion, spaceOf, usedSpace } from './spaces.js';
import { isSane, worldMatrix } from './transforms.js';

/** A geometry, with any controllers that deform it. */
interface Figure {
  readonly shapes: readonly { shape: Shape; uvSets: ReadonlyMap<string, number[]> }[];
  readonly doubleSided: boolean | undefined;
  readonly skin: Skin | undefined;
  readonly morph: Morph | undefined;
  /** Where a skin that has lost its joints stands in its node. */
  readonly bindShape: Matrix4;
  readonly geometry: XmlElement;
  /** By the materials that are bound to it. */
  readonly meshes: Map<string, Mesh[]>;
}

/** All that tells one `<instance_material>` from another. */
const keyOf = (binding: XmlElement | undefined): string =>
  JSON.stringify([binding?.attributes, binding?.children.map(({ attributes }) => attributes)]);

const boundSet = (binding: XmlElement | undefined, texcoord: string | undefined): number | undefined =>
  binding
    ?.all('bind_vertex_input')
    .find(({ attributes }) => attributes.semantic === texcoord)
    ?.count('input_set', 0);

/** For each material symbol whose textures may need other UV sets than a primitive's first two, those that they read. */
type WantedSets = ReadonlyMap<string | undefined, readonly number[]>;

/** Makes each geometry once for each set of materials, and gives nodes instances of it. */
export class Meshes {
  /** By the `<source>` of their weights. */
  readonly morphed = new Map<XmlElement, Mesh[]>();
  private readonly skinned = new Map<Mesh, Skin>();
  private readonly textures: EffectTextures;
  /** By the `<instance_effect>` that sets their parameters, or else by their own element. */
  private readonly effects = new Map<XmlElement, Effect>();
  private readonly effectsByMaterial = new Map<string | undefined, Effect | undefined>();
  private readonly implied = new Map<XmlElement, XmlElement[]>();
  private readonly materials = new Map<string, AnyMaterial>();
  private readonly figures = new Map<string, Figure | undefined>();

  constructor(
    private readonly document: XmlDocument,
    private readonly sources: Sources,
    private readonly context: LoadContext,
  ) {
    this.textures = new EffectTextures(document, context);
  }

  /** Reads the effects that the given instances may use, and their images. */
  async loadEffects(instances: readonly XmlElement[]): Promise<void> {
    const dialect = dialectOf(this.document.root);
    for (const binding of instances.flatMap((instance) => this.bindingsOf(instance))) {
      const { target } = binding.attributes;
      if (this.effectsByMaterial.has(target)) continue;
      const effect = this.readEffect(target, dialect);
      this.effectsByMaterial.set(target, effect);
      if (!effect) this.context.warn(binding.describe(`names ${quoted(target ?? '')}, which leads to no effect`));
    }
    await this.textures.set.load();
  }

  private readEffect(material: string | undefined, dialect: Dialect): Effect | undefined {
    const [element, use] = [
      this.effectOf(material),
      this.document.find('material', material)?.child('instance_effect'),
    ];
    if (!element || !use) return undefined;
    const settings = use.all('setparam');
    const key = settings.length > 0 ? use : element;
    const known = this.effects.get(key);
    if (known) return known;
    const effect = new Effect(element, new Parameters(element, settings), this.textures, dialect);
    this.effects.set(key, effect);
    for (const omission of effect.omissions()) this.context.warn(omission);
    return effect;
  }

  /** The UV sets that a binding's textures read. */
  private uvSetsOf(binding: XmlElement): number[] {
    const texcoords = this.effectsByMaterial.get(binding.attributes.target)?.texcoords ?? [];
    return texcoords.map((name) => boundSet(binding, name) ?? 0);
  }

  /** Takes an `<instance_geometry>` or `<instance_controller>`. */
  async place(instance: XmlElement, group: Group): Promise<void> {
    const bindings = this.bindingsOf(instance);
    const wanted = bindings
      .map((binding) => [binding.attributes.symbol, this.uvSetsOf(binding)] as const)
      .filter(([, sets]) => sets.some((set) => set > 1));
    const figure = await this.figureOf(instance, new Map(wanted));
    if (!figure) return;
    const key = bindings.map(keyOf).join();
    const meshes = figure.meshes.get(key) ?? this.createMeshes(figure, bindings);
    figure.meshes.set(key, meshes);
    const { skin, morph, geometry, bindShape } = figure;
    const node = instance.parent as XmlElement;
    const placement = multiply(conversion(usedSpace(geometry, node, this.document.root), spaceOf(node)), bindShape);
    for (const mesh of meshes) {
      const copy = mesh.copyInstance(group);
      if (skin) this.skinned.set(copy, skin);
      else if (placement !== IDENTITY && isSane(placement)) copy.matrix = multiply(placement, copy.matrix);
      if (!morph?.weightSource) continue;
      if (!this.morphed.has(morph.weightSource)) this.morphed.set(morph.weightSource, []);
      this.morphed.get(morph.weightSource)?.push(copy);
    }
  }

  /** Gives skins their joints, once all nodes have groups. A joint that the scene leaves out stands still. */
  bindSkins(groups: ReadonlyMap<XmlElement, Group>, root: Group): void {
    const { staging, budget } = this.context;
    if (this.skinned.size === 0) return;
    // A joint is placed along its first parents, which must lead to the root.
    for (const group of groups.values()) if (group !== root) staging.remove(group);
    const standIns = new Map<XmlElement | 'scene', Group>();
    const groupOf = (joint: XmlElement | 'scene'): Group => {
      const known = (joint !== 'scene' && groups.get(joint)) || standIns.get(joint);
      const group = known ?? new Group(root, joint === 'scene' ? {} : { name: joint.name, matrix: worldMatrix(joint) });
      standIns.set(joint, group);
      return group;
    };
    for (const [mesh, { joints }] of this.skinned) {
      budget.spend('listed values', joints.length);
      mesh.joints = joints.map(groupOf);
    }
  }

  /** Some exporters bind nothing, and give each primitive the id of its material. */
  private bindingsOf(instance: XmlElement): XmlElement[] {
    const { document, implied } = this;
    const stated = instance.child('bind_material', 'technique_common')?.all('instance_material') ?? [];
    const mesh = stated.length === 0 && document.find('geometry', instance.attributes.url)?.child('mesh');
    if (!mesh) return stated;
    const bindings =
      implied.get(mesh) ??
      [...new Set(mesh.children.map(({ attributes }) => attributes.material))]
        .filter((symbol) => this.effectOf(symbol))
        .map((symbol) => new XmlElement('instance_material', { symbol, target: symbol }, instance, 1));
    implied.set(mesh, bindings);
    return bindings;
  }

  private effectOf(material: string | undefined): XmlElement | undefined {
    const { document } = this;
    return document.find('effect', document.find('material', material)?.child('instance_effect')?.attributes.url);
  }

  private createMeshes({ geometry, shapes, doubleSided }: Figure, bindings: readonly XmlElement[]): Mesh[] {
    const bySymbol = new Map(bindings.map((binding) => [binding.attributes.symbol, binding]));
    // With one material on offer there is no doubt, even if a primitive's symbol is wrong or missing.
    const only =
      bindings.length === 1 && shapes.length === 1 && shapes[0].shape.surfaces.length === 1 ? bindings[0] : undefined;
    return shapes.map(({ shape, uvSets }) =>
      createMesh(this.context.staging, geometry.name, shape, (use) => {
        const [binding, sets] = [bySymbol.get(use.identifier) ?? only, uvSets.get(use.identifier) ?? []];
        const key = JSON.stringify([use, doubleSided, sets]) + keyOf(binding);
        const material = this.materials.get(key) ?? this.createMaterial(use, binding, sets, doubleSided);
        this.materials.set(key, material);
        return material;
      }),
    );
  }

  private createMaterial(
    use: MaterialUse,
    binding: XmlElement | undefined,
    uvSets: readonly number[],
    geometrySays: boolean | undefined,
  ): AnyMaterial {
    const target = binding?.attributes.target;
    const effect = this.effectsByMaterial.get(target);
    const doubleSided = !use.culled && (geometrySays || (effect?.doubleSided ?? geometrySays ?? true));
    const options = effect?.options(use.colored, (name) => {
      const place = uvSets.indexOf(boundSet(binding, name) ?? -1);
      if (binding && place > 1)
        this.context.warn(binding.describe(`has a third UV set, ${quoted(name ?? '')}, for which the first stands in`));
      return place === 1 ? 1 : 0;
    });
    if (!options) return defaultMaterial(this.context.staging, use, { doubleSided });
    const name = this.document.find('material', target)?.name;
    return new PhongMaterial(this.context.staging, { ...options, name, identifier: use.identifier, doubleSided });
  }

  private async figureOf(instance: XmlElement, wanted: WantedSets): Promise<Figure | undefined> {
    const skeletons = instance.all('skeleton').map(({ text }) => text);
    const key = JSON.stringify([instance.tag, instance.attributes.url, skeletons, [...wanted]]);
    if (!this.figures.has(key)) this.figures.set(key, await this.readFigure(instance, skeletons, wanted));
    return this.figures.get(key);
  }

  private async readFigure(
    instance: XmlElement,
    skeletons: readonly string[],
    wanted: WantedSets,
  ): Promise<Figure | undefined> {
    const { document, sources, context } = this;
    let reference = instance.attributes.url;
    let [skinElement, morphElement]: (XmlElement | undefined)[] = [];
    // A skin may be of a morph.
    const followed = new Set<XmlElement>();
    for (
      let controller = instance.tag === 'instance_controller' ? document.find('controller', reference) : undefined;
      controller && !followed.has(controller);
    ) {
      followed.add(controller);
      skinElement ??= controller.child('skin');
      morphElement ??= controller.child('morph');
      reference = (controller.child('skin') ?? controller.child('morph'))?.attributes.source;
      controller = document.find('controller', reference);
    }
    const geometry = document.find('geometry', reference);
    const mesh = geometry?.child('mesh') ?? geometry?.child('convex_mesh');
    if (!geometry || !mesh) {
      context.warn(
        instance.describe(`is left out: ${quoted(reference ?? '')} is ${geometry ? 'not a mesh' : 'not in this file'}`),
      );
      return undefined;
    }
    const roots = skeletons.flatMap((id) => document.find('node', id) ?? []);
    const skin = skinElement && readSkin(skinElement, roots, document, sources, context);
    const morph = morphElement && new Morph(morphElement, geometry, document, sources, context);
    return {
      geometry,
      shapes: await this.readShapes(
        mesh,
        [skin, morph].filter((controller) => !!controller),
        wanted,
      ),
      doubleSided: sidednessOf(geometry.all('extra').flatMap((extra) => extra.descendants())),
      skin,
      morph,
      bindShape: skinElement ? bindShapeOf(skinElement) : IDENTITY,
      meshes: new Map(),
    };
  }

  private async readShapes(
    mesh: XmlElement,
    controllers: readonly (Skin | Morph)[],
    wanted: WantedSets,
  ): Promise<Figure['shapes']> {
    const { document, sources, context } = this;
    const shapes: Figure['shapes'][number][] = [];
    for (const mode of ['triangles', 'lines'] as const) {
      const primitives = new Primitives(mode, (symbol) => wanted.get(symbol) ?? [], document, sources, context);
      for (const element of mesh.children) if (MODES.get(element.tag) === mode) primitives.add(element);
      if (primitives.runs.size === 0) continue;
      const vertices = await assemble(primitives.mesh, context.budget);
      const shape = new ShapeCutter(vertices, mode, context.staging).cut(primitives.runs);
      for (const controller of controllers) {
        const entries = gather(primitives.positions.entries.values, 1, originsOf(shape, vertices), Uint32Array);
        Object.assign(shape.options, controller.options(shape, entries));
      }
      shapes.push({ shape, uvSets: primitives.uvSets });
    }
    return shapes;
  }
}
