/** Turns the mouse, touch and keys into moves of the controls. */
import { clamp, exp } from '../math/elementary.js';
import type { OrbitControls } from './orbit-controls.js';

/** For a drag over the canvas's shorter side. */
const DRAG_DEGREES = 240;
const [KEY_DEGREES, KEY_PAN, KEY_ZOOM] = [6, 0.04, 1.15];
const ZOOM_PER_WHEEL_PIXEL = 0.0012;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const ZOOM_KEYS: Record<string, number> = { '+': KEY_ZOOM, '=': KEY_ZOOM, '-': 1 / KEY_ZOOM, _: 1 / KEY_ZOOM };

/** The middle of the pointers that are down, and how far the first two are apart. */
function gripOf(pointers: Map<number, PointerEvent>): { x: number; y: number; spread: number } {
  const [first, second = first] = pointers.values();
  const [across, down] = [second.clientX - first.clientX, second.clientY - first.clientY];
  return {
    x: first.clientX + across / 2,
    y: first.clientY + down / 2,
    spread: Math.sqrt(across * across + down * down),
  };
}

export function bindGestures(canvas: HTMLCanvasElement, controls: OrbitControls, signal: AbortSignal): void {
  const pointers = new Map<number, PointerEvent>();
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    handle: (event: HTMLElementEventMap[Type]) => void,
  ): void => canvas.addEventListener(type, (event) => controls.enabled && handle(event), { signal, passive: false });
  if (!canvas.hasAttribute('tabindex')) canvas.tabIndex = 0;

  on('pointerdown', (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  });
  canvas.addEventListener('lostpointercapture', ({ pointerId }) => pointers.delete(pointerId), { signal });
  on('pointermove', (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = gripOf(pointers);
    const after = gripOf(pointers.set(event.pointerId, event));
    const [right, down] = [before.x - after.x, before.y - after.y];
    if (pointers.size > 1 || event.buttons > 1 || event.shiftKey || event.ctrlKey || event.metaKey) {
      controls.pan(right / canvas.clientHeight, down / canvas.clientHeight);
      if (before.spread > 0 && after.spread > 0) controls.zoom(after.spread / before.spread);
    } else {
      const degrees = DRAG_DEGREES / Math.min(canvas.clientWidth, canvas.clientHeight);
      controls.orbit(right * degrees, down * degrees);
    }
  });
  on('contextmenu', (event) => event.preventDefault());
  // Keeps a finger from scrolling the page instead.
  on('touchmove', (event) => event.cancelable && event.preventDefault());
  on('wheel', (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 33);
    // A pinch on a trackpad comes as small steps with the control key.
    controls.zoom(exp(-clamp(pixels * (event.ctrlKey ? 8 : 1), -300, 300) * ZOOM_PER_WHEEL_PIXEL));
  });
  on('keydown', (event) => {
    const [arrow, zoom] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
    if ((!arrow && !zoom) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (zoom) controls.zoom(zoom);
    else if (event.shiftKey) controls.pan(-arrow[0] * KEY_PAN, -arrow[1] * KEY_PAN);
    else controls.orbit(-arrow[0] * KEY_DEGREES, -arrow[1] * KEY_DEGREES);
  });
}
