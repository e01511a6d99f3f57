import type { Budget } from '../../budget.js';
import type { Node } from '../nodes/node.js';
import type { CopyOf } from './attributes.js';
import { Body } from './body.js';
import type { Storage } from './schema.js';

/**
 * The one copy routine. It returns a copy that has no parent yet.
 *
 * Every node is copied once however many paths lead to it, so what the originals shared the copies share.
 * For an instance it stops at bodies and at nodes that are not spatial, and shares those.
 */
export function copyGraph<T extends Node>(root: T, mode: 'full' | 'instance', budget?: Budget): T {
  // Instances of one mesh are made by the hundred thousand, and need no record of what was copied.
  if (mode === 'instance' && !root.dependents) {
    const copy = blankOf(root, budget);
    if (root.body) copy.useBody(root.body);
    copySuperficial(root, copy, (node) => (node === root ? copy : node));
    return copy;
  }

  const copies = new Map<Node, Node>();
  const bodies = mode === 'full' ? new Map<Body, Body>() : undefined;

  const copyOf = (node: Node): Node => {
    let copy = copies.get(node);
    if (!copy) {
      copy = blankOf(node, budget);
      copies.set(node, copy);
    }
    return copy;
  };

  const bodyFor = (body: Body): Body => {
    if (!bodies) return body;
    let copy = bodies.get(body);
    if (!copy) {
      copy = new Body();
      bodies.set(body, copy);
      for (const [attribute, value] of body.values)
        copy.set(attribute, attribute.copy ? attribute.copy(value, copyOf) : value);
    }
    return copy;
  };

  const result = copyOf(root) as T;
  // A map's iterator also visits what is added along the way, so this loop is the whole traversal.
  for (const [node, copy] of copies) {
    if (node.body) copy.useBody(bodyFor(node.body));
    for (const [dependent, edge] of node.dependents ?? []) {
      copy.attach(bodies || followsInstances(dependent) ? copyOf(dependent) : dependent, edge);
    }
  }

  // Only now is it known which references point inside what was copied.
  const copyOrSame = (node: Node): Node => copies.get(node) ?? node;
  for (const [node, copy] of copies) copySuperficial(node, copy, copyOrSame);
  return result;
}

function blankOf<T extends Node>(node: T, budget: Budget | undefined): T {
  budget?.spend('nodes');
  const copy = node.blank();
  if (budget) copy.budget = budget;
  return copy;
}

function copySuperficial(node: Node, copy: Node, copyOf: CopyOf): void {
  for (const { attribute, key } of node.schema.superficial) {
    const value = (node as unknown as Storage)[key];
    if (value === attribute.initial) continue;
    if (attribute.copy && Array.isArray(value)) copy.budget?.spend('listed values', value.length);
    (copy as unknown as Storage)[key] = attribute.copy ? attribute.copy(value, copyOf) : value;
  }
}

/** A node that refers to others, as a clip does, must be copied along with them to refer to their copies. */
function followsInstances(node: Node): boolean {
  return node.isSpatial || node.schema.superficial.some(({ attribute }) => attribute.copy);
}
