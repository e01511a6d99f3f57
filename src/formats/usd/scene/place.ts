import type { Matrix4 } from '../../../math/matrix.js';
import type { Group } from '../../../scene/nodes/group.js';
import type { Attribute } from '../composition/attribute.js';
import type { Prim } from '../composition/stage.js';

/** A prim as it is reached. Instances share their children, so what those inherit depends on the way to them. */
export interface Place {
  readonly prim: Prim;
  readonly parent: Place | undefined;
  readonly group: Group;
  /** Its own, or else the nearest above it. */
  readonly purpose: string;
  /** In the stage's space, before any clip plays. */
  readonly world: Matrix4;
}

/** The place and those above it, nearest first. */
export function upwards(place: Place): Place[] {
  const places: Place[] = [];
  for (let above: Place | undefined = place; above; above = above.parent) places.push(above);
  place.prim.stage.budget.spend('references', places.length);
  return places;
}

/** The prim that the nearest relationship of this name points at. */
export function inheritedTarget(place: Place, name: string): Prim | undefined {
  return upwards(place)
    .find(({ prim }) => prim.get(name).field('targetPaths'))
    ?.prim.related(name);
}

export interface Primvar {
  readonly prim: Prim;
  readonly name: string;
  readonly attribute: Attribute;
}

/** A prim's own, or else a constant one from above. */
export function primvarOf(place: Place, shortName: string): Primvar | undefined {
  const name = `primvars:${shortName}`;
  for (const { prim } of upwards(place)) {
    const attribute = prim.get(name);
    if (attribute.numbers().length === 0) continue;
    return prim === place.prim || (attribute.field('interpolation') ?? 'constant') === 'constant'
      ? { prim, name, attribute }
      : undefined;
  }
  return undefined;
}
