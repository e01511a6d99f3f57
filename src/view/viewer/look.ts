import type { PassName } from '../../frame/data-passes.js';
import { pow } from '../../math/elementary.js';
import type { RenderModelOptions } from '../../studio/job-options.js';
import { byId } from './page.js';

const TRACED_SAMPLES = 256;

/** The options of `ninua render` that the panel's form sets, where they differ from the defaults. */
export type Look = Omit<RenderModelOptions, 'pass'> & { readonly pass?: PassName | undefined };

export function field(name: string): HTMLInputElement {
  return byId<HTMLFormElement>('look').elements.namedItem(name) as HTMLInputElement;
}

/** Also brings the form's own labels and switches up to date. */
export function readLook(): Look {
  const unless = <T>(value: unknown, usual: unknown): T | undefined => (value === usual ? undefined : (value as T));
  const [style, pass, background] = ['style', 'pass', 'background'].map((name) => field(name).value);
  const exposure = Number(pow(2, Number(field('stops').value)).toPrecision(3));
  field('trace').disabled = style !== 'shaded' || pass !== '';
  byId('exposure').textContent = field('stops').ariaValueText = `${exposure}×`;
  // A pass has no sky.
  byId('canvas').classList.toggle('clear', background === '' || (background === 'skybox' && pass !== ''));
  return {
    style: unless(style, 'shaded'),
    tone: unless(field('tone').value, 'neutral'),
    exposure: unless(exposure, 1),
    ...(background === 'skybox' ? { skybox: true } : { background: unless(background, '') }),
    pass: unless(pass, ''),
    trace: field('trace').checked && !field('trace').disabled ? TRACED_SAMPLES : undefined,
  };
}
