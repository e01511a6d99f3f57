import type { PassName } from '../../frame/data-passes.js';
import type { PictureOptions } from '../../frame/picture-options.js';
import { pow } from '../../math/elementary.js';
import { byId } from './page.js';

/** What the panel's form says. */
export interface Look {
  /** Only those that differ from the defaults. */
  readonly picture: PictureOptions;
  readonly pass: PassName | undefined;
  readonly traced: boolean;
  readonly coarseInMotion: boolean;
  readonly statistics: boolean;
  /** A place in the list of loaded environments, or -1 for the studio. */
  readonly environment: number;
}

/** Also brings the form's own labels and switches up to date. */
export function readLook(): Look {
  const form = byId<HTMLFormElement>('look');
  const field = (name: string): HTMLInputElement => form.elements.namedItem(name) as HTMLInputElement;
  const unless = <T>(value: unknown, usual: unknown): T | undefined => (value === usual ? undefined : (value as T));
  const [style, pass, background] = ['style', 'pass', 'background'].map((name) => field(name).value);
  const exposure = Number(pow(2, Number(field('stops').value)).toPrecision(3));
  field('trace').disabled = style !== 'shaded' || pass !== '';
  byId('exposure').textContent = `${exposure}×`;
  byId('canvas').classList.toggle('clear', background === '');
  return {
    picture: {
      style: unless(style, 'shaded'),
      tone: unless(field('tone').value, 'neutral'),
      exposure: unless(exposure, 1),
      ...(background === 'skybox' ? { skybox: true } : { background: unless(background, '') }),
    },
    pass: unless(pass, ''),
    traced: field('trace').checked && !field('trace').disabled,
    coarseInMotion: field('coarse').checked,
    statistics: field('statistics').checked,
    environment: byId<HTMLSelectElement>('environment').selectedIndex - 1,
  };
}
