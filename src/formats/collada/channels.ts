/** An animation's `<channel>`: a curve, and the numbers of the document that it replaces. */
import { NinuaError } from '../../errors.js';
import { type LoadContext, quoted } from '../load-context.js';
import type { XmlDocument, XmlElement } from '../xml/xml.js';
import { Curve } from './curves.js';
import type { Sources } from './sources.js';
import { isTransform, visibilityOf } from './transforms.js';

export interface Channel {
  readonly curve: Curve;
  /** A node's transform or visibility, or the `<source>` of a morph's weights. */
  readonly element: XmlElement;
  /** The `<node>` that has the element, or the source again. */
  readonly owner: XmlElement;
  /** Where among the element's numbers the curve's first goes. */
  readonly first: number;
}

const MEMBERS: Record<string, number | undefined> = { X: 0, Y: 1, Z: 2, W: 3, ANGLE: 3 };
/** An address may end in a member, as `.X`, or in indices, as `(3)`. A matrix's `(3)(0)` is a column and a row. */
const SELECTION = /\.(X|Y|Z|W|ANGLE)$|\((\d+)\)(?:\((\d+)\))?$/i;

function targetOf(address: string, document: XmlDocument, context: LoadContext): Omit<Channel, 'curve'> | undefined {
  const [selection = '', member, column = 0, row = 0] = SELECTION.exec(address) ?? [];
  const first = MEMBERS[member?.toUpperCase()] ?? Number(column) + 4 * Number(row);
  const [id, ...sids] = address.slice(0, address.length - selection.length).split('/');
  if (sids.length === 0) {
    const source = document.find('source', id) ?? document.find('float_array', id)?.parent;
    return source && { element: source, owner: source, first };
  }
  let [owner, element] = [undefined, document.find('node', id)] as (XmlElement | undefined)[];
  for (const sid of sids) {
    owner = element;
    if (!owner) return undefined;
    context.budget.spend('searched elements', owner.children.length);
    element = owner.children.find(({ attributes }) => attributes.sid === sid);
    if (!element && sid === 'visibility') element = visibilityOf(owner);
  }
  return owner && element && (isTransform(element) || element.tag === 'visibility')
    ? { element, owner, first }
    : undefined;
}

/** Undefined, with a warning, for one that is broken or animates anything else. */
export function readChannel(
  channel: XmlElement,
  document: XmlDocument,
  sources: Sources,
  context: LoadContext,
): Channel | undefined {
  const address = channel.attributes.target?.trim() ?? '';
  const target = targetOf(address, document, context);
  try {
    if (!target) throw channel.error(`is left out: ${quoted(address)} is no transform, visibility or morph weight`);
    return { ...target, curve: new Curve(document.need('sampler', channel, 'source'), document, sources, context) };
  } catch (error) {
    if (!(error instanceof NinuaError && error.code === 'INVALID_FILE')) throw error;
    context.warn(error.message);
    return undefined;
  }
}
