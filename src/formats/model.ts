import { Clip } from '../animation/clip.js';
import { type Check, checkOptions, orNull, positive, reject, text } from '../checks.js';
import type { Vector3 } from '../math/vector.js';
import { nodeOf, optionalReferences, setting } from '../scene/graph/attributes.js';
import { declareAttributes } from '../scene/graph/schema.js';
import { Camera } from '../scene/nodes/camera.js';
import { Group } from '../scene/nodes/group.js';
import { vector } from '../scene/nodes/object-3d.js';
import { type Choice, checkChoice, choose } from './choice.js';

/** How a file's coordinates became the model's: turned so that `up` is +Y, then scaled, then moved. */
export interface Placement {
  /** The file's axis that points up. */
  readonly up: string;
  /** Null for a file that states no unit. */
  readonly metresPerUnit: number | null;
  /** The unit, times what `normalize` did. */
  readonly scale: number;
  /** What `center` did. */
  readonly offset: Vector3;
}

/** The group that a loaded file becomes. */
export class Model extends Group {
  /** Problems that it was loaded in spite of, such as a missing texture. */
  declare warnings: readonly string[];
  /** The file's format, such as `'gltf'`. */
  declare format: string;
  declare placement: Placement;
  /** The names of the file's scenes, one of which the `scene` option loads. */
  declare scenes: readonly string[];
  /** The names of the file's material variants, one of which the `variant` option loads. */
  declare variants: readonly string[];
  /** The extensions that the file uses. */
  declare extensions: readonly string[];
  /** The file's cameras, in its order. One that is not in the loaded scene is null. */
  declare cameras: readonly (Camera | null)[];

  /** The clips that it owns, in the file's order. */
  get animations(): Clip[] {
    this.assertAlive();
    return [...(this.dependents?.keys() ?? [])].filter((node) => node instanceof Clip);
  }

  animation(nameOrIndex: Choice): Clip {
    const { animations } = this;
    return animations[
      choose(
        animations.map(({ name }) => name),
        checkChoice(nameOrIndex, 'animation'),
        'animation',
      )
    ];
  }

  /** A camera also goes by the name of the node that holds it. */
  camera(nameOrIndex: Choice): Camera {
    const { cameras } = this;
    const names = cameras.map((camera) => {
      const holder = camera?.parents[0]?.name ?? '';
      return camera && (holder === nameOrIndex && camera.name !== nameOrIndex ? holder : camera.name || holder);
    });
    return cameras[choose(names, checkChoice(nameOrIndex, 'camera'), 'camera')] as Camera;
  }
}

const texts: Check<readonly string[]> = (value, name) =>
  Array.isArray(value) ? value.map((item) => text(item, `each of ${name}`)) : reject(name, 'an array', value);

const placement: Check<Placement> = (value) =>
  checkOptions(value as object, {
    up: text,
    metresPerUnit: orNull(positive),
    scale: positive,
    offset: vector,
  }) as Placement;

declareAttributes(Model, 'Model', {
  warnings: setting([], texts),
  format: setting('', text),
  placement: setting({ up: 'y', metresPerUnit: null, scale: 1, offset: [0, 0, 0] }, placement),
  scenes: setting([], texts),
  variants: setting([], texts),
  extensions: setting([], texts),
  cameras: optionalReferences(nodeOf('a Camera', Camera)),
});
