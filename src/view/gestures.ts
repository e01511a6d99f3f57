/** Turns the mouse, touch and keys into moves of the controls. */
import { clamp, exp } from '../math/elementary.js';
import type { OrbitControls } from './orbit-controls.js';
import type { ViewOptions } from './view-options.js';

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

/** Whether a press has strayed too far for a click. A finger wobbles more than a mouse. */
export function isDrag(press: PointerEvent, { clientX, clientY }: MouseEvent): boolean {
  const slack = press.pointerType === 'mouse' ? 5 : 12;
  return Math.abs(clientX - press.clientX) + Math.abs(clientY - press.clientY) > slack;
}

/** Whether anything round the event's target could scroll. A frame cannot tell, so there the answer is yes. */
function couldScroll(event: Event): boolean {
  const scrolls = (node: Element): boolean =>
    node.scrollHeight > node.clientHeight &&
    (node === document.scrollingElement ? /^(?!hidden|clip)/ : /auto|scroll/).test(getComputedStyle(node).overflowY);
  return top !== window || event.composedPath().some((node) => scrolls(node as Element));
}

export function moveByKey(controls: OrbitControls, event: KeyboardEvent): void {
  const [arrow, zoom] = [ARROWS[event.key], ZOOM_KEYS[event.key]];
  if ((!arrow && !zoom) || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (zoom) controls.zoom(zoom);
  else if (event.shiftKey) controls.pan(-arrow[0] * KEY_PAN, -arrow[1] * KEY_PAN);
  else controls.orbit(-arrow[0] * KEY_DEGREES, -arrow[1] * KEY_DEGREES);
}

interface Controlled {
  readonly canvas: HTMLCanvasElement;
  readonly controls: OrbitControls;
  readonly options: ViewOptions;
}

export function bindGestures(view: Controlled, signal: AbortSignal): void {
  const { canvas, controls } = view;
  const pointers = new Map<number, PointerEvent>();
  /** From a click, tap or drag on the view, until the mouse leaves it or something else is pressed. */
  let engaged = false;
  let [wasEnabled, dragging, takenByListener] = [false, false, false];
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    handle: (event: HTMLElementEventMap[Type]) => unknown,
  ): void => canvas.addEventListener(type, handle, { signal, passive: false });
  const takesScrolling = (event: Event): boolean =>
    engaged || view.options.gestures === 'greedy' || !couldScroll(event);
  const takesSwipes = (event: Event): boolean => {
    const { touchAction } = getComputedStyle(canvas);
    return touchAction === 'none' || (!touchAction.includes('pan-y') && takesScrolling(event));
  };
  if (!canvas.hasAttribute('tabindex')) canvas.tabIndex = 0;

  const beforeListeners = (event: PointerEvent): void => {
    wasEnabled = controls.enabled;
    engaged &&= event.composedPath().includes(canvas);
  };
  canvas.ownerDocument.addEventListener('pointerdown', beforeListeners, { signal, capture: true });
  on('pointerdown', (event) => {
    if (event.isPrimary) takenByListener = false;
    takenByListener ||= wasEnabled && !controls.enabled;
    if (controls.enabled || takenByListener) canvas.setPointerCapture(event.pointerId);
    if (!controls.enabled) return;
    dragging = pointers.set(event.pointerId, event).size > 1;
    engaged ||= event.pointerType === 'mouse';
  });
  on('pointerup', ({ pointerId }) => {
    engaged ||= pointers.has(pointerId);
  });
  on('pointerleave', ({ pointerType }) => {
    engaged &&= pointerType !== 'mouse';
  });
  on('lostpointercapture', ({ pointerId }) => pointers.delete(pointerId));
  on('pointermove', (event) => {
    const last = pointers.get(event.pointerId);
    if (!last || !controls.enabled || !(dragging || isDrag(last, event))) return;
    const isUpright = Math.abs(event.clientY - last.clientY) > Math.abs(event.clientX - last.clientX);
    if (!dragging && isUpright && event.pointerType !== 'mouse' && !takesSwipes(event)) return pointers.clear();
    dragging = true;
    const before = gripOf(pointers);
    const after = gripOf(pointers.set(event.pointerId, event));
    const [right, down] = [before.x - after.x, before.y - after.y];
    const { width, height } = canvas.getBoundingClientRect();
    if (pointers.size > 1 || event.buttons > 1 || event.shiftKey || event.ctrlKey || event.metaKey) {
      controls.pan(right / height, down / height);
      if (before.spread > 0 && after.spread > 0) controls.zoom(after.spread / before.spread);
    } else {
      const degrees = DRAG_DEGREES / Math.min(width, height);
      controls.orbit(right * degrees, down * degrees);
    }
  });
  on('contextmenu', (event) => controls.enabled && event.preventDefault());
  // Keeps a finger that drags from scrolling the page too.
  on('touchmove', (event) => {
    const isOurs = takenByListener || (pointers.size > 0 && (dragging || takesSwipes(event)));
    if (isOurs && event.cancelable) event.preventDefault();
  });
  on('wheel', (event) => {
    // A pinch on a trackpad comes as small steps with the control key.
    if (!controls.enabled || !(event.ctrlKey || takesScrolling(event))) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : 33);
    controls.zoom(exp(-clamp(pixels * (event.ctrlKey ? 8 : 1), -300, 300) * ZOOM_PER_WHEEL_PIXEL));
  });
  on('keydown', (event) => controls.enabled && moveByKey(controls, event));
}
