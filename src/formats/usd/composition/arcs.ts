/** Follows a prim's inherits, variants, references, payloads and specializes. */
import { invalidFile, type LoadContext, quoted } from '../../load-context.js';
import { isVariantKey, type Reference, variantKey } from '../layers/spec.js';
import { isWithin, namesIn } from '../paths.js';
import { assetIn, type LayerStack, type Layers, nestedTiming } from './layer-stack.js';
import { Arc, composedList, type Link, type Opinion, Site } from './site.js';

/** Assets nest a few arcs deep. */
const LONGEST_CHAIN = 200;

const CLASS_ARCS = [
  [Arc.inherit, 'inheritPaths'],
  [Arc.specialize, 'specializes'],
] as const;
const FILE_ARCS = [
  [Arc.reference, 'references'],
  [Arc.payload, 'payload'],
] as const;

/** Picks a variant in place of the one that the layers select, given those that a set has. */
export type VariantPicker = (set: string, variants: readonly string[]) => string | undefined;

export class Arcs {
  constructor(
    private readonly layers: Layers,
    private readonly pickVariant: VariantPicker,
    private readonly context: LoadContext,
  ) {}

  /** The sites of a prim's child, but for its variants. */
  async child(top: Site, name: string, depth: number, isMuted?: (site: Site) => boolean): Promise<Site> {
    const child = top.descend(name, top.parent, isMuted);
    this.context.budget.spend('sites of prims');
    this.context.budget.spend(
      'references',
      top.flattened().reduce((sum, { opinions }) => sum + opinions.length + 1, 0),
    );
    for (const site of child.flattened()) await this.follow(site, depth);
    return child;
  }

  /** Adds the variants. They come last, since any site may select them, and what they bring may have more. */
  async addVariants(top: Site, depth: number): Promise<void> {
    const done = new Set<Site>();
    for (let sites = top.flattened(), at = 0; at < sites.length; at++) {
      const site = sites[at];
      if (done.has(site)) continue;
      done.add(site);
      for (const set of this.namesOf(site, 'variantSetNames')) {
        const variant = variantKey(set, this.selection(sites, site, set));
        const link = { ...site.link, arc: Arc.variant, depth, from: site.path, to: site.path, variant };
        const chosen = new Site(site.stack, site.path, site.opinionsOn(variant), link, site);
        if (chosen.opinions.length === 0) continue;
        this.checkChain(site);
        site.add(chosen);
        await this.follow(chosen, depth);
        [sites, at] = [top.flattened(), -1];
      }
    }
  }

  private namesOf({ opinions }: Site, field: string): string[] {
    return composedList(opinions, field, this.context.budget, (item) => [item, String(item)]);
  }

  private selection(sites: readonly Site[], site: Site, set: string): string {
    const keys = site.opinions.flatMap(({ spec }) => [...(spec.children?.keys() ?? [])]);
    const opinions = sites.flatMap(({ opinions }) => opinions);
    this.context.budget.spend('references', keys.length + opinions.length);
    const variants = keys
      .filter((key) => isVariantKey(key) && key.startsWith(`{${set}=`))
      .map((key) => key.slice(set.length + 2, -1));
    const picked = this.pickVariant(set, variants.filter(Boolean));
    if (picked !== undefined) return picked;
    for (const { spec } of opinions) {
      const selections = spec.field('variantSelection');
      if (selections instanceof Map && selections.has(set)) return selections.get(set);
    }
    return '';
  }

  private async follow(site: Site, depth: number): Promise<void> {
    const { layers, context } = this;
    context.budget.spend('sites of prims');
    for (const [arc, field] of CLASS_ARCS) {
      for (const path of this.namesOf(site, field)) {
        // Each file that references this one may have its own say on the class.
        let [holder, from]: [Site | undefined, string] = [site, path];
        for (let stack: LayerStack | undefined; holder; holder = holder.parent) {
          if (holder.stack !== stack)
            await this.attach(holder, holder.stack, { arc, depth, from, to: holder.path, timing: holder.link.timing });
          stack = holder.stack;
          from = holder.pathAbove(from) ?? from;
          // A site that is still on its way down to its prim has no place above.
          if (!isWithin(holder.path, holder.link.from)) break;
        }
      }
    }
    for (const [arc, field] of FILE_ARCS) {
      const references = composedList(site.opinions, field, context.budget, (item, opinion) => {
        if (typeof item !== 'object') return undefined;
        const name = item.asset && assetIn(opinion.layer.folder, item.asset).name;
        return [`${name} ${item.path} ${item.offset} ${item.scale}`, [item, opinion] as [Reference, Opinion]];
      });
      for (const [reference, opinion] of references) {
        const layer = reference.asset ? await layers.open(reference.asset, opinion.layer) : site.stack[0].layer;
        if (!layer) continue;
        const stack = reference.asset ? await layers.stackOf(layer) : site.stack;
        // Without a default prim USD takes nothing, but a file's only prim is surely what is meant.
        const [only, second] = layer.root.children?.keys() ?? [];
        const from = `/${namesIn(reference.path || String(layer.root.field('defaultPrim') ?? (second ? '' : (only ?? '')))).join('/')}`;
        const timing = nestedTiming(opinion.timing, opinion.layer, reference);
        const target =
          from === '/' ? undefined : await this.attach(site, stack, { arc, depth, from, to: site.path, timing });
        if (!target?.flattened().some(({ opinions }) => opinions.length > 0))
          context.warn(
            `${quoted(site.path)} refers to ${quoted(from)} in ${quoted(layer.name)}, which is not there or leads back to it`,
          );
      }
    }
  }

  /** A prim that is deep in its layers brings the arcs of its ancestors there. Undefined if the arc would close a loop. */
  private async attach(site: Site, stack: LayerStack, link: Link): Promise<Site | undefined> {
    this.checkChain(site);
    for (let above: Site | undefined = site; above; above = above.parent)
      if (above.stack === stack && (isWithin(above.path, link.from) || isWithin(link.from, above.path)))
        return undefined;
    let target = Site.root(stack, link, site);
    const names = namesIn(link.from);
    for (const [index, name] of names.entries()) {
      // The ancestors' depths need only be less than the prim's, and in order.
      const above = index + 1 - names.length;
      target = await this.child(target, name, above || link.depth);
      if (above) await this.addVariants(target, above);
    }
    site.add(target);
    return target;
  }

  private checkChain(site: Site): void {
    let length = 0;
    for (let above: Site | undefined = site; above; above = above.parent) length++;
    this.context.budget.spend('references', length + site.children.length);
    if (length > LONGEST_CHAIN)
      throw invalidFile(`${quoted(site.path)} is reached through more than ${LONGEST_CHAIN} references and variants`);
  }
}
