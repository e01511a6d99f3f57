import type { pick } from '../trace/queries.js';
import { type Listeners, POINTER_EVENTS } from './events.js';
import type { Screen } from './screen.js';
import type { View } from './view.js';

type PointerEventName = (typeof POINTER_EVENTS)[number];

/** A press that strays further, in CSS pixels, is a drag and no click. */
const CLICK_SLACK = 5;

/** Passes the canvas's pointer events on, with what is under them. No ray is cast for an event without a listener. */
export class Pointing {
  private pick: typeof pick | undefined;
  private loading: Promise<void> | undefined;
  private press: MouseEvent | undefined;
  private dragged = false;

  constructor(
    private readonly view: View,
    private readonly screen: Screen,
    private readonly listeners: Listeners,
    signal: AbortSignal,
  ) {
    for (const name of POINTER_EVENTS)
      view.canvas.addEventListener(name, (original) => this.receive(name, original), { signal });
  }

  /** Only a page that listens for pointer events loads the ray tracer. */
  prepareFor(eventName: string): void {
    if (!POINTER_EVENTS.includes(eventName as PointerEventName)) return;
    this.loading ??= import('../trace/queries.js').then(
      (queries) => {
        this.pick = queries.pick;
      },
      (error) => this.listeners.emit('error', error),
    );
  }

  private receive(name: PointerEventName, original: MouseEvent): void {
    if (name === 'pointerdown') [this.press, this.dragged] = [original, false];
    const { clientX, clientY } = this.press ?? original;
    if (original.buttons > 0)
      this.dragged ||= Math.abs(original.clientX - clientX) + Math.abs(original.clientY - clientY) > CLICK_SLACK;
    if (!this.listeners.has(name) || (this.dragged && name.endsWith('click'))) return;
    const [x, y] = this.screen.placeOf(original);
    const pass = (): void => this.listeners.guard(() => this.pass(name, x, y, original));
    if (this.pick) pass();
    else void this.loading?.then(pass);
  }

  private pass(name: PointerEventName, x: number, y: number, original: MouseEvent): void {
    const { view, screen, pick } = this;
    if (!pick || !screen.isShown || view.destroyed) return;
    const [{ width, height }, size] = [screen.size, screen.pixelsAt(1)];
    const place = [(x * size.width) / width, (y * size.height) / height] as const;
    const hit = name === 'pointerleave' ? null : pick(view.scene, view.camera, ...place, size);
    this.listeners.emit(name, { mesh: hit?.mesh ?? null, surface: hit?.surface ?? null, hit, x, y, original });
  }
}
