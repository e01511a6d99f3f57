/** The `section` option. */
import { type Check, reject } from '../../checks.js';

/** A plane across one of the file's axes, at a coordinate in the file's unit or else through the model's middle. */
export type Section = 'x' | 'y' | 'z' | `${'x' | 'y' | 'z'}=${number}`;

const MOST_SECTIONS = 6;

export const checkSections: Check<Section[]> = (value, name) => {
  const items = Array.isArray(value) ? value : [value];
  if (items.length > MOST_SECTIONS) reject(name, `at most ${MOST_SECTIONS} planes`, value);
  return items.map((item) => {
    const [, axis, at] = (typeof item === 'string' && /^\s*([xyz])\s*(?:=\s*(\S+)\s*)?$/i.exec(item)) || [];
    if (!axis || !Number.isFinite(Number(at ?? 0))) reject(name, 'x, y or z, or like z=12.5', item);
    return (axis.toLowerCase() + (at ? `=${Number(at)}` : '')) as Section;
  });
};
