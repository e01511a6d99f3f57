/** Units and up axes. An `<asset>` sets them for the element that holds it, and for all within that. */
import { fromColumns, IDENTITY, invert, type Matrix4, multiply } from '../../math/matrix.js';
import type { UpAxis } from '../formats.js';
import type { XmlElement } from '../xml/xml.js';

export interface Space {
  readonly up: UpAxis;
  readonly metresPerUnit: number;
}

const DEFAULT_SPACE: Space = { up: 'y', metresPerUnit: 1 };
const spaces = new WeakMap<XmlElement, Space>();

function statedSpace(element: XmlElement, outer: Space): Space {
  const asset = element.child('asset');
  const up = /^\s*([xyz])_up/i.exec(asset?.child('up_axis')?.text ?? '')?.[1].toLowerCase() as UpAxis | undefined;
  const metres = Number(asset?.child('unit')?.attributes.meter?.replace(',', '.'));
  const hasUnit = metres > 1e-30 && metres < 1e30;
  return up || hasUnit ? { up: up ?? outer.up, metresPerUnit: hasUnit ? metres : outer.metresPerUnit } : outer;
}

export function spaceOf(element: XmlElement | undefined): Space {
  const chain: XmlElement[] = [];
  let at = element;
  for (; at && !spaces.has(at); at = at.parent) chain.push(at);
  let space = (at && spaces.get(at)) ?? DEFAULT_SPACE;
  for (const link of chain.reverse()) {
    space = statedSpace(link, space);
    spaces.set(link, space);
  }
  return space;
}

/** From each kind of space to one in which Y is up. */
const UPRIGHT: Record<UpAxis, Matrix4> = {
  x: fromColumns([0, 1, 0], [-1, 0, 0], [0, 0, 1]),
  y: IDENTITY,
  z: fromColumns([1, 0, 0], [0, 0, -1], [0, 1, 0]),
};

export function conversion(from: Space, to: Space): Matrix4 {
  if (from.up === to.up && from.metresPerUnit === to.metresPerUnit) return IDENTITY;
  const turn = multiply(invert(UPRIGHT[to.up]) as Matrix4, UPRIGHT[from.up]);
  return turn.map((entry, at) => (at < 12 ? (entry * from.metresPerUnit) / to.metresPerUnit : entry));
}

/** The space of something from a library, where a node uses it: the node's, unless it or its library states one. */
export function usedSpace(used: XmlElement, node: XmlElement, root: XmlElement): Space {
  return spaceOf(used) === spaceOf(root) ? spaceOf(node) : spaceOf(used);
}
