import { flag, oneOf, text } from '../checks.js';
import type { OptionTable } from '../frame/option-table.js';
import { SHARED_PICTURE_OPTIONS } from '../frame/picture-options.js';
import { type Choice, checkChoice } from './choice.js';

/** How a file is read. These are options of both `loadModel` and `renderModel`. */
export interface ModelOptions {
  /** The file's axis that points up, in place of what its format says. It becomes +Y. */
  up?: 'x' | 'y' | 'z' | '-x' | '-y' | '-z';
  /** Moves the middle of the model's bounds to its origin. */
  center?: boolean;
  /** Scales the model so that its longest side is 1. */
  normalize?: boolean;
  /** Which file of a zip archive is the model, by its path there or the end of that. */
  entry?: string;
  /** Which of a glTF file's scenes to load, by name or index. */
  scene?: Choice;
  /** Which of a glTF file's material variants or a USD file's variants to load, by name or index. */
  variant?: Choice;
  /** A folder that side files may come from, as well as the model's own. */
  root?: string;
  /** In a browser, the address of the `dist` folder of `occt-import-js`, which reads STEP and IGES. */
  occtUrl?: string;
  threads?: number;
}

export const MODEL_OPTIONS = {
  up: {
    check: oneOf('x', 'y', 'z', '-x', '-y', '-z'),
    flag: { value: 'AXIS', form: 'word', help: "the file's axis that points up: x, y, z, -x, -y or -z" },
  },
  center: { check: flag, flag: { help: "move the model's middle to the origin" } },
  normalize: { check: flag, flag: { help: "scale the model's longest side to 1" } },
  entry: { check: text, flag: { value: 'NAME', form: 'text', help: 'one of the models in a zip archive' } },
  scene: { check: checkChoice, flag: { value: 'NAME|INDEX', form: 'text', help: "one of the file's scenes" } },
  variant: {
    check: checkChoice,
    flag: { value: 'NAME|INDEX', form: 'text', help: "one of the file's variants" },
  },
  root: {
    check: text,
    flag: { value: 'DIR', form: 'text', help: "allow side files from under DIR, not only the model's folder" },
  },
  occtUrl: { check: text },
  threads: SHARED_PICTURE_OPTIONS.threads,
} as const satisfies OptionTable<ModelOptions>;
