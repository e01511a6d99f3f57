import { type Check, reject } from '../../checks.js';
import { setting } from '../graph/attributes.js';
import { declareAttributes } from '../graph/schema.js';
import { Node, type NodeOptions } from './node.js';

export type Identifier = number | string;

export interface IdentifiedOptions extends NodeOptions {
  identifier?: Identifier;
}

/** A surface, material or shader: something that a mesh's lists pair up by `identifier`. */
export abstract class Identified extends Node {
  /** A surface gets the material and shaders in the mesh's lists that have the same one. */
  declare identifier: Identifier;
}

const identifier: Check<Identifier> = (value, name) =>
  typeof value === 'string' || Number.isFinite(value)
    ? (value as Identifier)
    : reject(name, 'a number or a string', value);

declareAttributes(Identified, 'Identified', { identifier: setting(0, identifier) });
