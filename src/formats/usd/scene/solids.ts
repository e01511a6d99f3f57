/** The basic shapes. */
import type { Vector3 } from '../../../math/vector.js';
import { createBox, createCylinder, createPlane, createSphere } from '../../../scene/geometry/shapes.js';
import type { DataArray } from '../../../scene/nodes/data-array.js';
import type { Mesh } from '../../../scene/nodes/mesh.js';
import type { Node } from '../../../scene/nodes/node.js';
import { within } from '../../materials.js';
import type { Prim } from '../composition/stage.js';

/** Takes a shape that stands along Y to an axis. */
const UPRIGHT: Record<string, Vector3> = { X: [0, 0, -90], Y: [0, 0, 0], Z: [90, 0, 0] };
const SOLID = /^(Cube|Sphere|Cylinder|Cone|Capsule|Plane)(?:_1)?$/;

export const isSolid = ({ type }: Prim): boolean => SOLID.test(type);

/** The two halves of a sphere, moved apart. With this many segments, no vertex is on its equator. */
function createCapsule(parent: Node, height: number, bottom: number, top: number): Mesh {
  const mesh = createSphere(parent, { radius: 1, segments: 50 });
  const positions = mesh.positions as DataArray;
  positions.write(
    positions.read().map((value, at, all) => {
      const isTop = all[at - (at % 3) + 1] > 0;
      return value * (isTop ? top : bottom) + (at % 3 === 1 ? (isTop ? height : -height) / 2 : 0);
    }),
  );
  return mesh;
}

/** The key is the same for prims of the same shape. */
export function solidOf(prim: Prim): { key: string; create(parent: Node): Mesh } {
  const kind = SOLID.exec(prim.type)?.[1];
  const size = (name: string, usual: number): number => within(prim.get(name).number(usual), 1e-20, 1e20);
  const radius = size('radius', kind === 'Capsule' ? 0.5 : 1);
  const [bottom, top] = [size('radiusBottom', radius), kind === 'Cone' ? 0 : size('radiusTop', radius)];
  const [height, side, width, length] = [
    size('height', kind === 'Capsule' ? 1 : 2),
    size('size', 2),
    size('width', 2),
    size('length', 2),
  ];
  const axis = /^[XY]$/.exec(prim.get('axis').text())?.[0] ?? 'Z';
  const create = (parent: Node): Mesh => {
    if (kind === 'Cube') return createBox(parent, { size: side });
    let mesh: Mesh;
    if (kind === 'Sphere') mesh = createSphere(parent, { radius });
    else if (kind === 'Plane') mesh = createPlane(parent, { size: axis === 'X' ? [length, width] : [width, length] });
    else if (kind === 'Capsule') mesh = createCapsule(parent, height, bottom, top);
    else mesh = createCylinder(parent, { radius: bottom, topRadius: top, height });
    mesh.rotation = UPRIGHT[axis];
    return mesh;
  };
  return { key: [kind, radius, bottom, top, height, side, width, length, axis].join(), create };
}
