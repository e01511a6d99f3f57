import type { Camera } from '../scene/nodes/camera.js';
import type { Scene } from '../scene/nodes/scene.js';
// Not loaded on demand: a listener must run within its event, before the controls move the camera.
import { pick } from '../trace/queries/queries.js';
import { type Listeners, POINTER_EVENTS } from './events.js';
import type { Screen } from './screen.js';

type PointerEventName = (typeof POINTER_EVENTS)[number];

interface PointedAt {
  readonly canvas: HTMLCanvasElement;
  readonly scene: Scene;
  readonly camera: Camera;
  readonly destroyed: boolean;
}

/** A press that strays further, in CSS pixels, is a drag and no click. */
const CLICK_SLACK = 5;

/** Passes the canvas's pointer events on, with what is under them. No ray is cast for an event without a listener. */
export function bindPointing(view: PointedAt, screen: Screen, listeners: Listeners, signal: AbortSignal): void {
  let press: MouseEvent | undefined;
  let dragged = false;

  function pass(name: PointerEventName, original: MouseEvent): void {
    const [[x, y], { width, height }, size] = [screen.placeOf(original), screen.size, screen.pixelsAt(1)];
    const place = [(x * size.width) / width, (y * size.height) / height] as const;
    const hit = name === 'pointerleave' ? null : pick(view.scene, view.camera, ...place, size);
    listeners.emit(name, { mesh: hit?.mesh ?? null, surface: hit?.surface ?? null, hit, x, y, original });
  }

  function receive(name: PointerEventName, original: MouseEvent): void {
    if (name === 'pointerdown') [press, dragged] = [original, false];
    const { clientX, clientY } = press ?? original;
    if (original.buttons > 0)
      dragged ||= Math.abs(original.clientX - clientX) + Math.abs(original.clientY - clientY) > CLICK_SLACK;
    if (dragged && name.endsWith('click')) return;
    if (listeners.has(name) && screen.isShown && !view.destroyed) listeners.guard(() => pass(name, original));
  }

  for (const name of POINTER_EVENTS) view.canvas.addEventListener(name, (event) => receive(name, event), { signal });
}
