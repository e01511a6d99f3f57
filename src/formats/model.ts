import { setting } from '../scene/attributes.js';
import { Group } from '../scene/group.js';
import { declareAttributes } from '../scene/schema.js';

/** The group that a loaded file becomes. */
export class Model extends Group {
  /** Problems that it was loaded in spite of, such as a missing texture. */
  declare warnings: readonly string[];
  /** The file's format, such as `'gltf'`. */
  declare format: string;
}

const asGiven = <T>(value: unknown): T => value as T;

declareAttributes(Model, 'Model', {
  warnings: setting<readonly string[]>([], asGiven),
  format: setting('', asGiven<string>),
});
