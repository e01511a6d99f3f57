/** Counts what a file will have Open CASCADE do, and warns of what it will leave out. */
import type { Budget } from '../../budget.js';
import { inSlices, type LoadContext, quoted, TEXT_SLICE } from '../load-context.js';
import { type Entity, readEntities } from './entities.js';

type Entities = ReadonlyMap<number, Entity>;

const FACE = /^(?:ADVANCED_FACE|FACE_SURFACE|FACE)$/;
/** What places or lists faces, and each other. */
const HOLDER =
  /(?:SHELL|BREP|WITH_VOIDS|SURFACE_MODEL|SHAPE_REPRESENTATION|REPRESENTATION_MAP|MAPPED_ITEM|ORIENTED_FACE)$/;
const SPLINE = /^(?:BOUNDED_(?:CURVE|SURFACE)|B_SPLINE|RATIONAL_B_SPLINE|BEZIER|(?:QUASI_)?UNIFORM)/;
const IGES_LINE = 80;

/** For each product, shape and shell, what it holds. */
function contentsOf(entities: Entities): Map<number, number[]> {
  const contents = new Map<number, number[]>();
  const add = (holder: number | undefined, part: number | undefined): void => {
    if (holder === undefined || part === undefined) return;
    if (!contents.has(holder)) contents.set(holder, []);
    contents.get(holder)?.push(part);
  };
  const productShapes = new Set<number>();
  for (const [id, { type, references }] of entities) {
    if (type === 'NEXT_ASSEMBLY_USAGE_OCCURRENCE') add(references[0], references[1]);
    else if (type === 'SHAPE_DEFINITION_REPRESENTATION') {
      add(entities.get(references[0])?.references[0], references[1]);
      productShapes.add(references[1]);
    } else if (HOLDER.test(type)) for (const part of references) add(id, part);
  }
  // Programs write a product's shape and the one that has its solids in either order.
  for (const { type, references } of entities.values()) {
    const [first, second] = productShapes.has(references[0]) ? references : [references[1], references[0]];
    if (type === 'SHAPE_REPRESENTATION_RELATIONSHIP' && !productShapes.has(second)) add(first, second);
  }
  return contents;
}

/** How often each entity appears, in Kahn's topological order. What is part of itself is never reached. */
function appearancesOf(contents: ReadonlyMap<number, readonly number[]>): Map<number, number> {
  const waiting = new Map<number, number>();
  for (const parts of contents.values()) for (const part of parts) waiting.set(part, (waiting.get(part) ?? 0) + 1);
  const ready = [...contents.keys()].filter((id) => !waiting.has(id));
  const counts = new Map(ready.map((id) => [id, 1]));
  for (const id of ready) {
    for (const part of contents.get(id) ?? []) {
      counts.set(part, (counts.get(part) ?? 0) + (counts.get(id) as number));
      waiting.set(part, (waiting.get(part) as number) - 1);
      if (waiting.get(part) === 0) ready.push(part);
    }
  }
  return counts;
}

function spendOn(entities: Entities, budget: Budget): void {
  const appearances = appearancesOf(contentsOf(entities));
  const splineSizes = new Map<number, number>();
  for (const [id, { type, text }] of entities) if (SPLINE.test(type)) splineSizes.set(id, text.split(',').length);
  for (const [id, { type, references }] of entities) {
    const count = appearances.get(id) ?? 1;
    if (type.startsWith('PRODUCT_DEFINITION') || type === 'MAPPED_ITEM') budget.spend('placed parts', count - 1);
    const isFace = FACE.test(type);
    if (isFace) budget.spend('placed faces', count);
    // Each face and edge works through its own surface or curve, shared or not.
    if (isFace || type === 'EDGE_CURVE')
      for (const other of references) budget.spend('knots and control points', splineSizes.get(other) ?? 0);
  }
}

function warnOfOmissions(entities: Entities, { warn }: LoadContext): void {
  const isSurface = (id: number | undefined): boolean => {
    const type = entities.get(id ?? 0)?.type ?? '';
    return FACE.test(type) || /SHELL|BREP|SURFACE_MODEL/.test(type);
  };
  for (const { type, text, references } of entities.values()) {
    if (type === 'SURFACE_STYLE_TRANSPARENT' && Number.parseFloat(text.slice(text.indexOf('(') + 1)) > 0)
      warn('its transparent surfaces are drawn opaque');
    if (type === 'GEOMETRIC_CURVE_SET') warn('its curves and points are left out');
    if (type === 'INVISIBILITY' && references.some((style) => isSurface(entities.get(style)?.references.at(-1))))
      warn('its hidden surfaces are drawn too');
    if (type === 'DOCUMENT_FILE' || type === 'APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT') {
      const name = text.split("'", 2)[1] ?? '';
      if (/\.(?:ste?pz?|p21|ige?s|jt)$/i.test(name)) warn(`the part in the file ${quoted(name)} is left out`);
    }
  }
}

export async function surveyStep(bytes: Uint8Array, context: LoadContext): Promise<void> {
  const entities = await readEntities(bytes, context);
  spendOn(entities, context.budget);
  warnOfOmissions(entities, context);
}

/** Each entity has two lines in the section `D`, which start with its type, and its numbers in the section `P`. */
export function surveyIges(bytes: Uint8Array, context: LoadContext): Promise<void> {
  const { budget, warn } = context;
  budget.spend('contents', bytes.length);
  return inSlices(context, bytes.length, TEXT_SLICE, (from, to) => {
    const end = Math.max(to, Math.min(bytes.indexOf(10, to) + 1, to + 2 * IGES_LINE));
    for (const [, data, section] of new TextDecoder().decode(bytes.subarray(from, end)).matchAll(/^(.{72})([DP])/gm)) {
      if (section === 'P') budget.spend('knots and control points', data.split(',').length / 4);
      else budget.spend('CAD entities', 1 / 2);
      if (section === 'D' && data.startsWith('     416')) warn('its parts in other files are left out');
    }
    return end;
  });
}
