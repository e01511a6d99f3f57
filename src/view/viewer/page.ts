/** The page's elements and notices. Text always goes in as text, so no name from a model can become markup. */
import { messageOf } from '../../errors.js';
import type { Progress } from '../../formats/load-context.js';
import { blameServer } from './served-files.js';

/** Time to read it in. */
const TOAST_MILLISECONDS_PER_LETTER = 80;
const STAGES: Partial<Record<Progress['stage'], string>> = { read: 'Reading', textures: 'Decoding the textures of' };

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function counted(count: number, noun: string): string {
  return `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
}

/** Without text, the element is hidden. */
export function showText(id: string, text: string): void {
  Object.assign(byId(id), { textContent: text, hidden: !text });
}

/** Errors that come together, as those of a model and an environment may, are all shown. */
export async function showError(error: unknown): Promise<void> {
  const message = messageOf(await blameServer(error));
  const lines = byId('error').hidden ? [] : (byId('problem').textContent ?? '').split('\n');
  byId('problem').textContent = [...new Set([...lines.slice(-1), message])].join('\n');
  byId('error').hidden = false;
}

export function hideError(): void {
  byId('error').hidden = true;
}

export function showProgress(name: string, { stage, done, total }: Progress): void {
  byId('loading').hidden = false;
  byId('stage').textContent = `${STAGES[stage] ?? 'Building'} ${name}…`;
  byId<HTMLProgressElement>('progress').value = done / total || 0;
}

let toastTimer: number | undefined;

export function toast(text: string): void {
  showText('toast', text);
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => showText('toast', ''), text.length * TOAST_MILLISECONDS_PER_LETTER);
}
