/** How a track's numbers become the value of a node's attribute. */
import type { Node } from '../scene/nodes/node.js';
import { Property } from './property.js';

/** It holds no node, so the copies of a clip share it. */
export interface Binding {
  readonly attribute: string;
  /** How many numbers a value may have. Unset, any number will do. */
  readonly sizes?: readonly number[];
  readonly isFlag?: boolean;
  /** Whether the attribute may refuse finite numbers. */
  readonly hasRange?: boolean;
  /** The attribute's whole value with these numbers in it, or undefined if they say nothing. */
  valueFor(node: Node, numbers: number[]): unknown;
}

export function bindingOf(target: Node, path: string): Binding {
  const declared = target.schema.attributes.get(path);
  if (declared && typeof Reflect.get(target, path) === 'boolean')
    return { attribute: path, sizes: [1], isFlag: true, valueFor: (_, [value]) => value !== 0 };
  if (declared && path === 'morphWeights') return { attribute: path, valueFor: (_, weights) => weights };

  const property = new Property(target, path);
  const { attribute, part, isColor, isList } = property;
  const sizes = part !== undefined ? [1] : isColor ? [3, 4] : [property.read().length];
  const shared = { attribute, sizes, hasRange: declared?.column !== 'view' };
  // Exporters write zeros for a rotation that they do not know.
  if (path === 'quaternion') return { ...shared, valueFor: (_, parts) => (parts.some(Boolean) ? parts : undefined) };
  if (declared) return { ...shared, valueFor: (_, parts) => (isList ? parts : parts[0]) };
  return {
    ...shared,
    valueFor(node, parts) {
      const own = new Property(node, path);
      return own.replacedIn(own.whole, part === undefined ? parts : own.read().with(part, parts[0]));
    },
  };
}
