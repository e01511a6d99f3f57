/** What the `variant` option means for a stage: variants by their names, or as `set=variant`, with commas between. */
import { type Choice, choose } from '../choice.js';
import type { VariantPicker } from './composition/arcs.js';

export class Variants {
  /** The `set=variant` of each that the stage has offered, with its own name. */
  private readonly offered = new Map<string, string>();
  private readonly sets = new Set<string>();
  private wanted: string[];

  constructor(private readonly choice: Choice | undefined) {
    this.wanted =
      choice === undefined
        ? []
        : String(choice)
            .split(',')
            .map((part) => part.trim().replace(/\s*=\s*/, '='));
  }

  /** Where there are several sets, each name has its set before it. */
  get names(): string[] {
    return [...(this.sets.size > 1 ? this.offered.keys() : this.offered.values())];
  }

  /** It applies to every prim that has such a variant. */
  readonly pick: VariantPicker = (set, variants) => {
    if (variants.length > 0) this.sets.add(set);
    for (const variant of variants) this.offered.set(`${set}=${variant}`, variant);
    return variants.find((variant) => this.wanted.includes(variant) || this.wanted.includes(`${set}=${variant}`));
  };

  /** Once the stage has been composed, reads indices and names in another letter case. True if that changes the choice. */
  settle(): boolean {
    const [full, plain] = [[...this.offered.keys()], [...this.offered.values()]];
    const before = this.wanted.join();
    this.wanted = this.wanted.map((part) => {
      if (typeof this.choice !== 'number' && (full.includes(part) || plain.includes(part))) return part;
      const loosely = [...full, ...plain].find((name) => name.toLowerCase() === part.toLowerCase());
      return (
        (typeof this.choice !== 'number' && loosely) ||
        full[choose(this.names, typeof this.choice === 'number' ? this.choice : part, 'variant')]
      );
    });
    return this.wanted.join() !== before;
  }
}
