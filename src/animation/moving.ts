/** Sets each attribute once for all its channels, since its parts may be valid only together, as a fog's `near` and `far` are. */
import { NinuaError } from '../errors.js';
import { clamp } from '../math/elementary.js';
import type { Node } from '../scene/nodes/node.js';
import type { Channel } from './channel.js';

/** No two different whole numbers have a whole number at this share of the way between them. */
const IRRATIONAL_SHARE = Math.SQRT1_2;

function valuesAt(channels: readonly Channel[], share: number): Map<string, unknown> {
  const values = new Map<string, unknown>();
  for (const channel of channels) {
    const { property } = channel;
    values.set(property.attribute, channel.applyTo(values.get(property.attribute) ?? property.whole, share));
  }
  return values;
}

/** Throws what the node would, for a value out of its range. */
export function checkValue(node: Node, name: string, value: unknown): void {
  const attribute = node.schema.attributes.get(name);
  if (attribute?.column !== 'view') attribute?.accept?.(value, name, node);
}

export function allows(node: Node, name: string, value: unknown): boolean {
  try {
    checkValue(node, name, value);
    return true;
  } catch (error) {
    if (error instanceof NinuaError) return false;
    throw error;
  }
}

/** Checks that the node takes both ends, and the fractions between them. */
export function checkWay(node: Node, channels: readonly Channel[]): void {
  for (const share of [0, 1, IRRATIONAL_SHARE])
    for (const [name, value] of valuesAt(channels, share)) checkValue(node, name, value);
}

/** An ease that overshoots is held at the end of the way where an attribute allows no more. */
export function moveTo(node: Node, channels: readonly Channel[], share: number): void {
  const held = clamp(share, 0, 1);
  for (const [name, value] of valuesAt(channels, share))
    Reflect.set(node, name, share === held || allows(node, name, value) ? value : valuesAt(channels, held).get(name));
}
