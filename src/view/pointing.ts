import type { Hit } from '../trace/hit.js';
import { type Listeners, POINTER_EVENTS } from './events.js';
import type { Screen } from './screen.js';

/** A press that strays further, in CSS pixels, is a drag and no click. */
const CLICK_SLACK = 5;

/** Passes the canvas's pointer events on, with what is under them. No ray is cast for an event without a listener. */
export function bindPointing(
  canvas: HTMLCanvasElement,
  screen: Screen,
  listeners: Listeners,
  pickAt: (x: number, y: number) => Hit | null,
  signal: AbortSignal,
): void {
  let press: MouseEvent | undefined;
  let dragged = false;
  const pass = (name: (typeof POINTER_EVENTS)[number], original: MouseEvent): void => {
    if (name === 'pointerdown') [press, dragged] = [original, false];
    if (press && original.buttons > 0)
      dragged ||= Math.abs(original.clientX - press.clientX) + Math.abs(original.clientY - press.clientY) > CLICK_SLACK;
    if (!listeners.has(name) || (dragged && name.endsWith('click'))) return;
    const [x, y] = screen.placeOf(original);
    const hit = name === 'pointerleave' ? null : pickAt(x, y);
    listeners.emit(name, { mesh: hit?.mesh ?? null, surface: hit?.surface ?? null, hit, x, y, original });
  };
  for (const name of POINTER_EVENTS)
    canvas.addEventListener(name, (original) => listeners.guard(() => pass(name, original)), { signal });
}
