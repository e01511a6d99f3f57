/** The panel's section: an axis of the file, and a slider from one side of the model to the other. */
import type { Model } from '../../formats/model.js';
import { FileSpace, rounded } from '../../studio/measures/file-space.js';
import type { Section } from '../../studio/sections/section-option.js';
import { field } from './look.js';
import { byId } from './page.js';

/** Also brings the slider's label up to date. */
export function readSection(model: Model | undefined): Section | undefined {
  const [name, slider] = [field('section').value as 'x' | 'y' | 'z' | '', field('cut')];
  const space = model && name ? new FileSpace(model) : undefined;
  const bounds = space?.bounds();
  slider.disabled = !bounds;
  byId('cut-at').textContent = '';
  if (!space || !bounds || !name) return undefined;
  const [axis, share] = ['xyz'.indexOf(name), Number(slider.value)];
  const at = rounded(bounds.min[axis] * (1 - share) + bounds.max[axis] * share);
  byId('cut-at').textContent = slider.ariaValueText = space.format(at);
  return `${name}=${at}`;
}
