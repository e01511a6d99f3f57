/** The tree of prims that a layer and all that it refers to compose. */
import type { Budget } from '../../../budget.js';
import { checkLimit } from '../../../limits.js';
import { type LoadContext, quoted } from '../../load-context.js';
import { isVariantKey, NO_OFFSET, type Value } from '../layers/spec.js';
import { namesIn } from '../paths.js';
import { Arcs, type VariantPicker } from './arcs.js';
import { Attribute, fieldOf, type SitedOpinion } from './attribute.js';
import type { Layer, Layers } from './layer-stack.js';
import { Arc, Site } from './site.js';

enum Specifier {
  def,
  over,
  class,
}

export class Prim {
  readonly type: string;
  children = new Map<string, Prim>();
  /** Set for an instance: the first of those that have the same children, which may be itself. */
  prototype: Prim | undefined;
  private names: readonly string[] | undefined;

  constructor(
    readonly stage: Stage,
    readonly name: string,
    readonly path: string,
    readonly opinions: readonly SitedOpinion[],
  ) {
    this.type = String(opinions.map(({ spec }) => spec.field('typeName')).find(Boolean) ?? '');
  }

  /** An `over` that nothing defines and a `class` are only there to be referred to. */
  get isConcrete(): boolean {
    const specifiers = this.opinions.map(({ spec, site }) => {
      const specifier = spec.field('specifier') ?? Specifier.over;
      return specifier === Specifier.class && site.parent ? Specifier.over : specifier;
    });
    return specifiers.find((specifier) => specifier !== Specifier.over) === Specifier.def;
  }

  get propertyNames(): readonly string[] {
    if (!this.names) {
      const names = this.opinions.flatMap(({ spec }) => [...(spec.properties?.keys() ?? [])]);
      this.stage.budget.spend('references', names.length);
      this.names = [...new Set(names)];
    }
    this.stage.budget.spend('listed values', this.names.length * this.opinions.length);
    return this.names;
  }

  field(name: string): Value | undefined {
    return fieldOf(this.opinions, name);
  }

  /** An attribute or a relationship. One that is not there has no value and no targets. */
  get(name: string): Attribute {
    const { budget, start, absent } = this.stage;
    budget.spend('listed values', this.opinions.length);
    const opinions: SitedOpinion[] = [];
    for (const opinion of this.opinions) {
      const spec = opinion.spec.properties?.get(name);
      if (spec) opinions.push({ ...opinion, spec });
    }
    budget.spend('references', opinions.length);
    return opinions.length > 0 ? new Attribute(opinions, start, budget) : absent;
  }

  /** The first prim that a relationship points at. */
  related(name: string): Prim | undefined {
    const [path] = this.get(name).targets();
    return path === undefined ? undefined : this.stage.primAt(path);
  }

  describe(problem: string): string {
    return `${quoted(this.path)} ${problem}`;
  }
}

export class Stage {
  readonly root: Prim;
  /** Stands for every property that a prim does not have. */
  readonly absent: Attribute;
  /** In seconds. Where the layer gives none, they are infinite. */
  readonly start: number;
  readonly end: number;
  readonly framesPerSecond: number;
  /** Whether any prim is meant for final pictures only, so that stand-ins for it are not needed. */
  hasRenderPurpose = false;

  constructor(
    layer: Layer,
    readonly budget: Budget,
  ) {
    const [start, end, rate] = ['startTimeCode', 'endTimeCode', 'framesPerSecond'].map((name) =>
      Number(layer.root.field(name)),
    );
    this.start = Number.isFinite(start) ? start / layer.timeCodesPerSecond : -Infinity;
    this.end = end > start ? end / layer.timeCodesPerSecond : Infinity;
    this.framesPerSecond = Math.min(rate > 0 ? rate : layer.timeCodesPerSecond, 240);
    this.absent = new Attribute([], this.start, budget);
    this.root = new Prim(this, '', '/', []);
  }

  /** Of a property's path, it takes the prim. */
  primAt(path: string): Prim | undefined {
    return namesIn(path.split('.')[0]).reduce<Prim | undefined>((prim, name) => prim?.children.get(name), this.root);
  }
}

/** The connections within a shading network lead back to its own inputs, so its instances cannot share their children. */
const SHADING = /^(?:Material|Shader|NodeGraph)$/;

export async function composeStage(
  layer: Layer,
  layers: Layers,
  pickVariant: VariantPicker,
  context: LoadContext,
): Promise<Stage> {
  const stage = new Stage(layer, context.budget);
  const arcs = new Arcs(layers, pickVariant, context);
  const prototypes = new Map<string, Prim>();
  let count = 0;

  const addChildren = async (parent: Prim, top: Site, depth: number, isInstance: boolean): Promise<void> => {
    checkLimit('nesting', depth, 'the depth of its prims');
    // Only what an instance's own arcs bring has a say in its children.
    const isMuted = isInstance ? ({ link }: Site): boolean => link.depth < depth - 1 : undefined;
    const specs = top.flattened().flatMap(({ opinions }) => opinions.map(({ spec }) => spec));
    context.budget.spend(
      'references',
      specs.reduce((sum, { children }) => sum + (children?.size ?? 0), 0),
    );
    for (const name of new Set(specs.toReversed().flatMap((spec) => [...(spec.children?.keys() ?? [])]))) {
      if (isVariantKey(name)) continue;
      const site = await arcs.child(top, name, depth, isMuted);
      await arcs.addVariants(site, depth);
      const sites = site.flattened();
      const opinions = sites.flatMap((each) => each.opinions.map((opinion) => ({ ...opinion, site: each })));
      context.budget.spend('elements', sites.length + opinions.length);
      const prim = new Prim(stage, name, site.path, opinions);
      context.budget.spend('names', site.path.length + prim.type.length);
      await context.checkpoint({ stage: 'parse', done: ++count, total: count + 1 });
      if (opinions.length === 0 || prim.field('active') === 0) continue;
      parent.children.set(name, prim);
      stage.hasRenderPurpose ||= prim.get('purpose').text() === 'render';
      if (prim.field('clips') !== undefined) context.warn(prim.describe('is shown without its value clips'));

      const own =
        prim.field('instanceable') === 1 && !SHADING.test(prim.type)
          ? sites.filter(({ link }) => link.depth === depth)
          : [];
      const key = own
        .map(({ stack, path, link }) => JSON.stringify([stack[0].layer.name, path, link.variant, link.timing]))
        .join();
      prim.prototype = prototypes.get(key);
      if (prim.prototype) prim.children = prim.prototype.children;
      else await addChildren(prim, site, depth + 1, key !== '');
      if (!key) continue;
      prim.prototype ??= prim;
      prototypes.set(key, prim.prototype);
    }
  };
  const link = { arc: Arc.local, depth: 0, from: '/', to: '/', timing: NO_OFFSET };
  await addChildren(stage.root, Site.root(await layers.stackOf(layer), link), 1, false);
  return stage;
}
