/** Which material a prim has. */
import type { Prim } from '../composition/stage.js';
import { isWithin } from '../paths.js';
import { type Place, upwards } from './place.js';

/** A binding for previews counts first, then one for any purpose, then one for final pictures. */
const PURPOSES = [':preview', '', ':full'];
const COLLECTION = 'material:binding:collection';

/** The nearest of the paths that a collection includes or excludes decides. */
function collects(owner: Prim, collection: string, path: string): boolean {
  const [holder, name] = [owner.stage.primAt(collection), collection.slice(collection.indexOf('.') + 1)];
  const [included, excluded] = ['includes', 'excludes'].map((list) =>
    (holder?.get(`${name}:${list}`).targets() ?? []).reduce(
      (longest, member) => (isWithin(path, member) ? Math.max(longest, member.length) : longest),
      0,
    ),
  );
  return included > excluded;
}

/** What one prim binds to the prim at `path`, which is itself or below it. */
function bindingAt(
  prim: Prim,
  purpose: string,
  path: string,
): { material: Prim | undefined; isStrong: boolean } | undefined {
  const prefix = `${COLLECTION}${purpose}:`;
  const names = prim.propertyNames.filter((name) => name.startsWith(prefix) && !name.includes(':', prefix.length));
  for (const name of [...names, `material:binding${purpose}`]) {
    const relationship = prim.get(name);
    const targets = relationship.targets();
    if (targets.length === 0 || (name.startsWith(prefix) && !collects(prim, targets[0], path))) continue;
    return {
      material: prim.stage.primAt(targets[targets.length - 1]),
      isStrong: relationship.field('bindMaterialAs') === 'strongerThanDescendants',
    };
  }
  return undefined;
}

/** The nearest binding wins, unless one above says that it is stronger. */
export function boundMaterial(place: Place): Prim | undefined {
  const places = upwards(place);
  for (const purpose of PURPOSES) {
    const bindings = places.flatMap(({ prim }) => bindingAt(prim, purpose, place.prim.path) ?? []);
    const { material } = bindings.findLast(({ isStrong }) => isStrong) ?? bindings[0] ?? {};
    if (material) return material;
  }
  return undefined;
}
