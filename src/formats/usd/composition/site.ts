/** The tree of places whose opinions make up one prim, which USD calls its prim index. */
import type { Budget } from '../../../budget.js';
import { type LayerOffset, ListEdit, type ListItem, type Spec } from '../layers/spec.js';
import { childPath, isWithin } from '../paths.js';
import type { Layer, LayerStack } from './layer-stack.js';

/** From the strongest to the weakest. */
export enum Arc {
  local,
  inherit,
  variant,
  reference,
  payload,
  specialize,
}

/** What one layer says of a prim. */
export interface Opinion {
  readonly spec: Spec;
  readonly layer: Layer;
  /** Turns the layer's seconds into the stage's. */
  readonly timing: LayerOffset;
}

/** How a site is joined to the one above it. It stays the same for the prims below. */
export interface Link {
  readonly arc: Arc;
  /** The depth of the prim that states the arc. A prim's own arcs are stronger than its ancestors'. */
  readonly depth: number;
  /** The prim that it leads to, and the one that states it. */
  readonly from: string;
  readonly to: string;
  readonly timing: LayerOffset;
  /** For a variant, its key. */
  readonly variant?: string;
}

export class Site {
  readonly children: Site[] = [];

  constructor(
    readonly stack: LayerStack,
    readonly path: string,
    readonly opinions: readonly Opinion[],
    readonly link: Link,
    readonly parent: Site | undefined,
  ) {}

  /** The top of a stack's layers. */
  static root(stack: LayerStack, link: Link, parent?: Site): Site {
    const opinions = stack.map(({ layer, timing }) => ({
      spec: layer.root,
      layer,
      timing: {
        offset: link.timing.offset + link.timing.scale * timing.offset,
        scale: link.timing.scale * timing.scale,
      },
    }));
    return new Site(stack, '/', opinions, link, parent);
  }

  opinionsOn(name: string): Opinion[] {
    return this.opinions.flatMap((opinion) => {
      const spec = opinion.spec.children?.get(name);
      return spec ? { ...opinion, spec } : [];
    });
  }

  /** The same tree for a child of the prim, less the sites that say nothing of it, and less the opinions of those that `isMuted`. */
  descend(name: string, parent: Site | undefined, isMuted?: (site: Site) => boolean): Site {
    const mutes = isMuted?.(this);
    const site = new Site(
      this.stack,
      childPath(this.path, name),
      mutes ? [] : this.opinionsOn(name),
      this.link,
      parent,
    );
    for (const child of this.children) {
      const below = child.descend(name, site, mutes ? isMuted : undefined);
      if (below.opinions.length + below.children.length > 0) site.children.push(below);
    }
    return site;
  }

  add(child: Site): void {
    const { arc, depth } = child.link;
    const weaker = this.children.findIndex(({ link }) => link.arc > arc || (link.arc === arc && link.depth < depth));
    this.children.splice(weaker < 0 ? this.children.length : weaker, 0, child);
  }

  /** It and all below it, from the strongest to the weakest. What is specialized is weaker than all else. */
  flattened(): Site[] {
    const [sites, tops]: Site[][] = [[], [this]];
    const visit = (site: Site): void => {
      sites.push(site);
      for (const child of site.children) {
        if (child.link.arc === Arc.specialize) tops.push(child);
        else visit(child);
      }
    };
    for (const top of tops) visit(top);
    return sites;
  }

  /** What one of its paths is called in the site above. Undefined if another file's path points out of what was referenced. */
  pathAbove(path: string): string | undefined {
    const { from, to } = this.link;
    if (isWithin(path, from)) return to + path.slice(from.length);
    return this.parent?.stack === this.stack ? path : undefined;
  }

  stagePath(path: string): string | undefined {
    if (!this.parent) return path;
    const above = this.pathAbove(path);
    return above && this.parent.stagePath(above);
  }
}

/** Applies each opinion's edits to the list that the weaker ones have made. `resolve` gives an item as the stage knows it. */
export function composedList<O extends Opinion, T>(
  opinions: readonly O[],
  field: string,
  budget: Budget,
  resolve: (item: ListItem, opinion: O) => [key: unknown, item: T] | undefined,
): T[] {
  let items = new Map<unknown, T>();
  for (let index = opinions.length - 1; index >= 0; index--) {
    const edit = opinions[index].spec.field(field);
    if (!(edit instanceof ListEdit)) continue;
    const resolved = (list: ListItem[] = []): [unknown, T][] =>
      list
        .map((item) => {
          budget.spend('references', 2);
          budget.spend('names', typeof item === 'object' ? item.asset.length + item.path.length : `${item}`.length);
          return resolve(item, opinions[index]);
        })
        .filter((entry) => entry !== undefined);
    budget.spend('references', items.size + 1);
    if (edit.explicit) items = new Map(resolved(edit.explicit));
    const [first, last] = [resolved(edit.prepend), resolved(edit.append)];
    for (const [key] of [...resolved(edit.delete), ...first, ...last]) items.delete(key);
    items = new Map([...first, ...items, ...resolved(edit.add), ...last]);
  }
  return [...items.values()];
}
