/** The `annotate` option. */
import { type Check, oneOf } from '../../checks.js';

const ANNOTATIONS = ['labels', 'axes', 'dimensions', 'grid'] as const;
export type Annotation = (typeof ANNOTATIONS)[number];

export const checkAnnotations: Check<Annotation[]> = (value, name) =>
  (Array.isArray(value) ? value : [value]).map((item) => oneOf(...ANNOTATIONS)(item, `each of ${name}`));
