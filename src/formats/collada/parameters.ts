/** An effect's parameters, as one material sets them. */
import type { XmlElement } from '../xml/xml.js';

const declarations = new WeakMap<XmlElement, Map<string | undefined, XmlElement>>();

export class Parameters {
  private readonly declared: Map<string | undefined, XmlElement>;
  private readonly set = new Map<string | undefined, XmlElement[]>();

  /** `settings` are the material's `<setparam>` elements. */
  constructor(effect: XmlElement, settings: readonly XmlElement[]) {
    this.declared =
      declarations.get(effect) ??
      new Map(
        effect
          .descendants()
          .filter(({ tag }) => tag === 'newparam')
          .map((param) => [param.attributes.sid, param]),
      );
    declarations.set(effect, this.declared);
    for (const { attributes, children } of settings) {
      // The reference may be a whole address, from the effect's id.
      const sid = attributes.ref?.trim().split('/').at(-1);
      const values = this.set.get(sid) ?? [];
      for (const child of children) values.unshift(child);
      this.set.set(sid, values);
    }
  }

  /** A parameter's value whose tag matches `kind`: the material's, or else the effect's own. */
  value(sid: string | undefined, kind: RegExp): XmlElement | undefined {
    if (sid === undefined) return undefined;
    const matches = ({ tag }: XmlElement): boolean => kind.test(tag);
    return this.set.get(sid.trim())?.find(matches) ?? this.declared.get(sid.trim())?.children.find(matches);
  }
}
